"""Fix Clipping: reshape a garment, in a shape key, until it clears what it is worn on."""

from ...ui.registration import Feature
from . import operator, panel

FEATURE = Feature(
    modules=[operator, panel],
    properties={f"Scene.{operator.NAME}": operator.ELBOWROOM_PG_clipping},
    menu=["fix_clipping", "fix_clipping_over_frames"],
)

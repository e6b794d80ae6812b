"""Fix Clipping: reshape a garment, in a shape key, until it clears what it is worn on."""

from ...ui.registration import Feature
from . import operator, panel, settings

FEATURE = Feature(
    modules=[settings, operator, panel],
    properties={f"Scene.{settings.NAME}": settings.ELBOWROOM_PG_clipping},
    menu=["fix_clipping"],
)

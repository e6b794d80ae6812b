"""Fixing clashes by moving objects: Separate, Drop, Slide, and one row's push."""

from ...ui.registration import Feature
from . import display, operators, panels, row_push, slide

FEATURE = Feature(
    modules=[operators, slide, row_push, panels],
    menu=["separate", "drop", "slide", "apply_push"],
    clean_up=[display.end],
)

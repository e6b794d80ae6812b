"""Fixing clashes by moving objects: Separate, Drop, Settle, Slide, turning, and one row's push."""

from ...ui.registration import Feature
from . import display, operators, panels, range_display, row_drop, row_push, slide, turn

FEATURE = Feature(
    modules=[operators, slide, turn, row_push, row_drop, panels],
    menu=[
        "separate",
        "drop",
        "settle",
        "slide",
        "turn_to_contact",
        "range_of_motion",
        "apply_push",
        "drop_floating",
    ],
    appended={"VIEW3D_MT_pose": panels.draw_pose_menu},
    clean_up=[display.end, range_display.end],
)

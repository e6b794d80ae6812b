"""Fixing clashes by moving objects: Separate, Drop, Slide, and one row's push."""

import bpy

from . import display, operators, panels, row_push, slide

register, _unregister_classes = bpy.utils.register_classes_factory(
    [
        operators.ELBOWROOM_OT_separate,
        operators.ELBOWROOM_OT_drop,
        slide.ELBOWROOM_OT_slide,
        row_push.ELBOWROOM_OT_apply_push,
        panels.ELBOWROOM_PT_moves,
    ]
)


def unregister() -> None:
    display.end()
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in "separate", "drop", "slide", "apply_push":
        layout.operator(f"elbowroom.{name}")

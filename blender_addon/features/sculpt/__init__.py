"""Sculpt: pull a mesh by its nearest vertex, keep the result as a slider, and poke it."""

import bpy

from . import grab_operator, panels, pointing, poke, settings, slider_operators, tool
from .marker import marker

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        settings.ELBOWROOM_PG_sculpt,
        grab_operator.ELBOWROOM_OT_grab_vertex,
        grab_operator.ELBOWROOM_OT_snap_cursor_to_vertex,
        poke.ELBOWROOM_OT_poke,
        slider_operators.ELBOWROOM_OT_add_slider,
        slider_operators.ELBOWROOM_OT_sculpt_slider,
        slider_operators.ELBOWROOM_OT_remove_slider,
        slider_operators.ELBOWROOM_OT_reset_sliders,
        slider_operators.ELBOWROOM_OT_randomize_sliders,
        slider_operators.ELBOWROOM_OT_weld_seams,
        tool.ELBOWROOM_OT_mark_vertex,
        tool.ELBOWROOM_OT_ignore_drag,
        panels.ELBOWROOM_MT_sliders,
        panels.ELBOWROOM_UL_sliders,
        panels.ELBOWROOM_PT_sculpt,
        panels.ELBOWROOM_PT_sliders,
        panels.ELBOWROOM_PT_poke,
    ]
)
_SETTINGS = "elbowroom_sculpt"


def register() -> None:
    _register_classes()
    setattr(bpy.types.Scene, _SETTINGS, bpy.props.PointerProperty(type=settings.ELBOWROOM_PG_sculpt))
    bpy.utils.register_tool(tool.GrabVertexTool, separator=True)


def unregister() -> None:
    pointing.interrupt()
    marker.hide()
    bpy.utils.unregister_tool(tool.GrabVertexTool)
    delattr(bpy.types.Scene, _SETTINGS)
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in "grab_vertex", "snap_cursor_to_vertex":
        layout.operator(f"elbowroom.{name}")
    panels.draw_poke_buttons(layout)
    layout.menu(panels.ELBOWROOM_MT_sliders.__name__)

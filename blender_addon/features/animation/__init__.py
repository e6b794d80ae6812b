"""Clashes over time, and Line of Sight. The command line uses `scanning` too."""

import bpy

from . import listing, markers, operators, panels, session, sight

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        listing.ELBOWROOM_PG_moment_row,
        listing.ELBOWROOM_PG_moment_list,
        listing.ELBOWROOM_UL_moments,
        operators.ELBOWROOM_OT_scan_animation,
        operators.ELBOWROOM_OT_show_moment,
        operators.ELBOWROOM_OT_clear_animation,
        markers.ELBOWROOM_OT_add_clash_markers,
        markers.ELBOWROOM_OT_remove_clash_markers,
        sight.ELBOWROOM_OT_line_of_sight,
        sight.ELBOWROOM_OT_clear_line_of_sight,
        panels.ELBOWROOM_PT_animation,
        panels.ELBOWROOM_PT_animated_findings,
        panels.ELBOWROOM_PT_line_of_sight,
    ]
)


def register() -> None:
    _register_classes()
    rows = bpy.props.PointerProperty(type=listing.ELBOWROOM_PG_moment_list)
    bpy.types.WindowManager.elbowroom_animation = rows  # type: ignore[attr-defined]
    radius = bpy.props.FloatProperty(**sight.RADIUS, update=sight.on_new_radius)
    bpy.types.Scene.elbowroom_sight_radius = radius  # type: ignore[attr-defined]
    bpy.types.TimelineMarker.elbowroom_clash = bpy.props.BoolProperty()  # type: ignore[attr-defined]


def unregister() -> None:
    session.clear()
    sight.clear()
    del bpy.types.WindowManager.elbowroom_animation  # type: ignore[attr-defined]
    del bpy.types.Scene.elbowroom_sight_radius  # type: ignore[attr-defined]
    del bpy.types.TimelineMarker.elbowroom_clash  # type: ignore[attr-defined]
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in (
        "scan_animation",
        "show_moment",
        "add_clash_markers",
        "remove_clash_markers",
        "clear_animation",
    ):
        layout.operator(f"elbowroom.{name}")
    layout.operator("elbowroom.line_of_sight")
    layout.operator("elbowroom.clear_line_of_sight")

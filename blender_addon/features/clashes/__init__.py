"""Clashes: scan the scene, list the findings, and show them in the viewport."""

import bpy

from ...findings import groups, listing, session, settings
from . import exporting, operators, panels, scanning

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        settings.ELBOWROOM_PG_clash_settings,
        listing.ELBOWROOM_PG_clash_row,
        listing.ELBOWROOM_PG_clash_list,
        listing.ELBOWROOM_UL_clashes,
        groups.ELBOWROOM_UL_clash_groups,
        scanning.ELBOWROOM_OT_scan,
        scanning.ELBOWROOM_OT_rescan,
        scanning.ELBOWROOM_OT_clear_findings,
        operators.ELBOWROOM_OT_show_finding,
        operators.ELBOWROOM_OT_treat_as_hollow,
        exporting.ELBOWROOM_OT_export_report,
        panels.ELBOWROOM_PT_clashes,
        panels.ELBOWROOM_PT_clash_options,
        panels.ELBOWROOM_PT_findings,
        panels.ELBOWROOM_PT_skipped,
    ]
)
_PROPERTIES = [
    (bpy.types.Scene, "elbowroom_clashes", settings.ELBOWROOM_PG_clash_settings),
    (bpy.types.WindowManager, "elbowroom_list", listing.ELBOWROOM_PG_clash_list),
]


def register() -> None:
    _register_classes()
    for owner, name, group in _PROPERTIES:
        setattr(owner, name, bpy.props.PointerProperty(type=group))


def unregister() -> None:
    session.clear()
    for owner, name, _ in _PROPERTIES:
        delattr(owner, name)
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in "scan", "rescan", "show_finding", "treat_as_hollow", "export_report", "clear_findings":
        layout.operator(f"elbowroom.{name}")

"""Review: accept findings, ignore objects and pairs of collections, and look at one pair alone."""

import bpy

from . import accepting, ignoring, isolating, panel

register, unregister = bpy.utils.register_classes_factory(
    [
        accepting.ELBOWROOM_OT_accept_finding,
        accepting.ELBOWROOM_OT_reopen_finding,
        ignoring.ELBOWROOM_OT_ignore_objects,
        ignoring.ELBOWROOM_OT_ignore_collections,
        ignoring.ELBOWROOM_OT_clear_review,
        isolating.ELBOWROOM_OT_isolate_pair,
        panel.ELBOWROOM_PT_review,
    ]
)


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in "accept_finding", "reopen_finding", "isolate_pair":
        layout.operator(f"elbowroom.{name}")
    for name in "ignore_objects", "ignore_collections", "clear_review":
        layout.operator(f"elbowroom.{name}")

"""Accepted and Ignored: what is stored with the scene. It is there with or without a scan."""

from typing import Any

import bpy

from ...scene.stored_review import read_review
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.wording import counted

_MOST_OBJECTS = 20


class ELBOWROOM_PT_review(SidebarPanel):
    bl_label = "Accepted and Ignored"
    bl_parent_id = "ELBOWROOM_PT_findings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        assert context.scene
        stored_review = read_review(context.scene)
        if stored_review.problem:
            draw_wrapped(layout, context, stored_review.problem, "ERROR")
            return
        column = layout.column(align=True)
        column.operator("elbowroom.ignore_objects", text="Ignore Selected", icon="OBJECT_DATA")
        column.operator(
            "elbowroom.ignore_collections", text="Ignore Collections…", icon="OUTLINER_COLLECTION"
        )
        names = stored_review.object_names()
        column = layout.column(align=True)
        for name in names[:_MOST_OBJECTS]:
            _entry(column, name, "OBJECT_DATA", "elbowroom.ignore_objects").object = name
        if len(names) > _MOST_OBJECTS:
            column.label(text=f"And {len(names) - _MOST_OBJECTS:,} more", icon="BLANK1")
        if names:
            column.operator("elbowroom.ignore_objects", text="Stop Ignoring Selected").ignore = False
        for a, b in stored_review.collection_names():
            button = _entry(layout, f"{a}, {b}", "OUTLINER_COLLECTION", "elbowroom.ignore_collections")
            button.collection_a, button.collection_b = a, b
        if stored_review.accepted:
            layout.label(
                text=counted(len(stored_review.accepted), "accepted pair", "accepted pairs"), icon="CHECKMARK"
            )
        if stored_review.accepted or names or stored_review.collections or stored_review.rules:
            layout.operator("elbowroom.clear_review", icon="TRASH")


def _entry(layout: Any, text: str, icon: str, operator: str) -> Any:
    row = layout.row(align=True)
    row.label(text=text, icon=icon, translate=False)
    button = row.operator(operator, text="", icon="X", emboss=False)
    button.ignore = False
    return button

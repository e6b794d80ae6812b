"""The Colliders panel."""

from typing import Any

import bpy

from ...scene.bounds.records import bulge_of
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.units import format_length
from . import bulges
from .settings import settings_of
from .sources import refusal


def draw_add_button(layout: bpy.types.UILayout, text: str = "Add Colliders") -> None:
    button: Any = layout.operator("elbowroom.add_bounds", text=text, icon="ADD")
    button.collider = True


class ELBOWROOM_PT_colliders(SidebarPanel):
    bl_label = "Colliders"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout and context.scene
        settings, column = settings_of(context), self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(settings, "naming", text="Engine")
        column.prop(settings, "collider_kind")
        column.prop(settings, "group")
        names = {"HULLS": ("max_hulls", "collider_vertices", "error_percent"), "HULL": ("collider_vertices",)}
        for name in names.get(settings.collider_kind, ()):
            column.prop(settings, name)
        draw_add_button(
            self.layout, "Add for Selected Faces" if context.mode == "EDIT_MESH" else "Add Colliders"
        )
        self.layout.operator("elbowroom.use_colliders", icon="RIGID_BODY")
        if settings.naming == "GODOT":
            self.layout.operator("elbowroom.export_for_godot", icon="EXPORT")
        if reason := refusal(context):
            draw_wrapped(self.layout, context, f"{reason}.", "INFO")
        elif context.active_object and (bulge := bulge_of(context.active_object)):
            length = format_length(bulge.length, context.scene)
            draw_wrapped(
                self.layout, context, f"Worst bulge: {length}, or {bulge.share:.1%} of the diagonal."
            )
            if not bulges.overlay.is_on:  # These hulls were made before Blender was started.
                bulges.overlay.show()

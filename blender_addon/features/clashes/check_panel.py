"""The Check panel: the settings of a scan."""

from typing import Any

import bpy

from ...findings.settings import settings_of
from ...scene.objects import HOLLOW_MARK
from ...ui.sidebar import SidebarPanel, field


class ELBOWROOM_PT_clashes(SidebarPanel):
    bl_label = "Check"

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, settings_of(context)
        assert layout
        column = layout.column()
        field(column, "Scope").prop(settings, "scope", text="")
        if settings.scope == "COLLECTIONS":
            field(column, "Check").prop(settings, "collection_a", text="")
            field(column, "Against").prop(settings, "collection_b", text="")
        field(column, "Clearance").prop(settings, "clearance", text="")
        column.prop(settings, "floating")
        button = layout.row()
        button.scale_y = 1.2
        button.operator("elbowroom.scan", icon="VIEWZOOM")


class ELBOWROOM_PT_clash_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "ELBOWROOM_PT_clashes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, settings_of(context)
        assert layout
        column = layout.column()
        field(column, "Shape").prop(settings, "shape", text="")
        tolerance = field(column, "Tolerance")
        tolerance.prop(settings, "use_tolerance", text="")
        if settings.use_tolerance:
            tolerance.prop(settings, "tolerance", text="")
        else:
            tolerance.label(text="Automatic")
        column = layout.column()
        column.active = settings.shape == "MESH"
        column.prop(settings, "self_check")
        column = layout.column()
        column.active = settings.shape != "PHYSICS"
        column.prop(settings, "parts")
        obj = context.active_object
        is_selected = bool(obj and obj.select_get())
        is_hollow = bool(is_selected and obj and obj.get(HOLLOW_MARK))
        row = column.row()
        row.enabled = is_selected
        button: Any = row.operator(
            "elbowroom.treat_as_hollow",
            text="Treat as Hollow" if is_selected else "Treat as Hollow (select first)",
            icon="CHECKBOX_HLT" if is_hollow else "CHECKBOX_DEHLT",
            depress=is_hollow,
        )
        button.hollow = not is_hollow

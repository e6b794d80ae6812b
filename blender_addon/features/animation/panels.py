"""The Animation and Line of Sight panels."""

import bpy

from ...findings.settings import settings_of
from ...ui.sidebar import SidebarPanel, draw_wrapped
from . import sight


class ELBOWROOM_PT_animation(SidebarPanel):
    bl_label = "Animation"
    bl_parent_id = "ELBOWROOM_PT_clashes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        assert layout and scene
        prefix = "frame_preview" if scene.use_preview_range else "frame"
        settings, row = settings_of(context), layout.row(align=True)
        if settings.use_clips:
            row.prop(settings, "clips", text="", icon="ACTION", placeholder="*")
        else:
            row.prop(scene, f"{prefix}_start", text="Start")
            row.prop(scene, f"{prefix}_end", text="End")
        column = layout.column(align=True)
        column.prop(settings, "use_clips")
        column.prop(settings, "against_rest")
        layout.operator("elbowroom.scan_animation", icon="TIME")


class ELBOWROOM_PT_line_of_sight(SidebarPanel):
    bl_label = "Line of Sight"
    bl_parent_id = "ELBOWROOM_PT_clashes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, shown = self.layout, sight.shown_in(context)
        assert layout and context.scene
        layout.prop(context.scene, "elbowroom_sight_radius")
        row = layout.row(align=True)
        row.operator("elbowroom.line_of_sight", icon="HIDE_OFF")
        if shown:
            row.operator("elbowroom.clear_line_of_sight", text="", icon="X")
        if shown and shown.items:
            column = layout.column()
            column.active = not shown.is_behind
            draw_wrapped(
                column, context, shown.sentence(context.scene), "CANCEL" if shown.blockers else "CHECKMARK"
            )
        elif len(context.selected_objects or ()) != 2:
            draw_wrapped(layout, context, "Select two objects.", "INFO")

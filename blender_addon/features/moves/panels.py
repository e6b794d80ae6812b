"""The Fix panel."""

import bpy

from ...ui.sidebar import SidebarPanel, draw_wrapped


class ELBOWROOM_PT_moves(SidebarPanel):
    bl_label = "Fix"
    bl_parent_id = "ELBOWROOM_PT_clashes"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        column = self.layout.column(align=True)
        column.operator_context = "INVOKE_REGION_WIN"
        column.operator("elbowroom.separate", icon="FULLSCREEN_ENTER")
        row = column.row(align=True)
        row.operator("elbowroom.drop", icon="TRIA_DOWN_BAR")
        row.operator("elbowroom.slide", icon="VIEW_PAN")
        if context.mode == "OBJECT" and not context.selected_objects:
            draw_wrapped(self.layout, context, "Select the objects to move.", "INFO")

"""The Fix and Turn panels."""

from typing import Any

import bpy

from ...ui.sidebar import SidebarPanel, draw_wrapped
from . import range_display


class ELBOWROOM_PT_moves(SidebarPanel):
    bl_label = "Fix"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        column = self.layout.column(align=True)
        column.operator_context = "INVOKE_REGION_WIN"
        row = column.row(align=True)
        row.operator("elbowroom.separate", icon="FULLSCREEN_ENTER")
        row.operator("elbowroom.slide", icon="VIEW_PAN")
        row = column.row(align=True)
        row.operator("elbowroom.drop", icon="TRIA_DOWN_BAR")
        row.operator("elbowroom.settle", icon="RIGID_BODY")
        if context.mode == "OBJECT" and not context.selected_objects:
            draw_wrapped(self.layout, context, "Select the objects to move.", "INFO")


class ELBOWROOM_PT_turn(SidebarPanel):
    bl_label = "Turn"
    bl_parent_id = "ELBOWROOM_PT_moves"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        column = self.layout.column(align=True)
        column.operator_context = "INVOKE_REGION_WIN"
        for name in "elbowroom.turn_to_contact", "elbowroom.range_of_motion":
            split = column.split(factor=0.64, align=True)
            split.operator(name)
            row = split.row(align=True)
            for axis in "XYZ":
                button: Any = row.operator(name, text=axis)
                button.axis = axis
        if shown := range_display.shown_in(context):
            box = self.layout.box()
            row = box.row()
            row.label(text=shown.title, translate=False)
            row.operator("elbowroom.clear_range", text="", icon="X", emboss=False)
            for line in shown.ends:
                draw_wrapped(box, context, line)
            if shown.can_limit(context):
                button = box.operator(
                    "elbowroom.range_of_motion", text="Add Limit Rotation", icon="CON_ROTLIMIT"
                )
                button.axis, button.clearance, button.add_limit = shown.axis, shown.clearance, True


def draw_pose_menu(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    """Pose Mode has no Object menu, and F3 finds only what is in a menu."""
    assert menu.layout
    menu.layout.separator()
    menu.layout.operator_context = "INVOKE_REGION_WIN"
    menu.layout.operator("elbowroom.range_of_motion")

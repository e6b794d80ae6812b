"""Grab Vertex in the toolbar."""

from contextlib import suppress

import bpy

from ...edit import shape_keys as keys
from ...ui.operators import Outcome
from ...ui.viewport import Viewport
from .marker import marker
from .panels import destination
from .pointing import active_object, is_running
from .settings import draw_brush, settings_of


class GrabVertexTool(bpy.types.WorkSpaceTool):
    bl_space_type = "VIEW_3D"
    bl_context_mode = "OBJECT"
    bl_idname = "elbowroom.grab_vertex_tool"
    bl_label = "Grab Vertex"
    bl_description = "Pull the nearest vertex of the active mesh. Its neighbors follow and seams stay closed"
    bl_icon = "ops.transform.vert_slide"
    bl_keymap = (
        (
            "elbowroom.grab_vertex",
            {"type": "LEFTMOUSE", "value": "PRESS"},
            {"properties": [("at_mouse", True)]},
        ),
        # A press that misses the mesh is passed on, so that a click can select. Its drag would move objects.
        ("elbowroom.ignore_drag", {"type": "LEFTMOUSE", "value": "CLICK_DRAG"}, None),
        ("elbowroom.mark_vertex", {"type": "MOUSEMOVE", "value": "ANY", "any": True}, None),
    )

    @staticmethod
    def draw_settings(
        context: bpy.types.Context, layout: bpy.types.UILayout, tool: bpy.types.WorkSpaceTool
    ) -> None:
        draw_brush(layout, settings_of(context))
        layout.label(text=keys.refusal(context.active_object) or destination(active_object(context)))


def _is_in_use() -> bool:
    workspace = bpy.context.workspace
    tool = workspace.tools.from_space_view3d_mode("OBJECT") if workspace else None
    return bool(tool and tool.idname == GrabVertexTool.bl_idname and bpy.context.mode == "OBJECT")


class ELBOWROOM_OT_mark_vertex(bpy.types.Operator):
    """Mark the vertex that Grab Vertex would take"""

    bl_idname = "elbowroom.mark_vertex"
    bl_label = "Mark Vertex"
    bl_options = {"INTERNAL"}

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        playing = context.screen and context.screen.is_animation_playing
        if not is_running() and not playing and not keys.refusal(context.active_object):
            marker.keep_while(_is_in_use)
            with suppress(ValueError):  # A click will say why.
                marker.hover(
                    active_object(context), Viewport.at(context, (event.mouse_x, event.mouse_y), event)
                )
        return {"PASS_THROUGH"}


class ELBOWROOM_OT_ignore_drag(bpy.types.Operator):
    """Do nothing with a drag that began away from the active mesh"""

    bl_idname = "elbowroom.ignore_drag"
    bl_label = "Ignore Drag"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        self.report({"INFO"}, keys.refusal(context.active_object) or "Start the drag on the active mesh")
        return {"CANCELLED"}

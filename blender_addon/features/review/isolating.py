"""Isolate Pair."""

import bpy

from ...findings import focus, isolation, store
from ...ui.operators import Outcome, refuse


class ELBOWROOM_OT_isolate_pair(bpy.types.Operator):
    """Show only the chosen pair in this viewport, or go back to the view as it was"""

    bl_idname = "elbowroom.isolate_pair"
    bl_label = "Isolate Pair"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        current = store.listed_in(context)
        if isolation.is_on():
            return True
        if not (current and current.chosen):
            cls.poll_message_set("Choose a finding in the list first")
            return False
        cls.poll_message_set("This needs a 3D viewport in Object Mode")
        return isinstance(context.space_data, bpy.types.SpaceView3D) and context.mode == "OBJECT"

    def execute(self, context: bpy.types.Context) -> Outcome:
        current = store.listed_in(context)
        if isolation.is_on():
            isolation.leave(context)
        else:
            assert current and current.chosen
            focus.select_pair(context, current, current.chosen)
            if not (context.selected_objects or getattr(context.space_data, "local_view", None)):
                return refuse(self, "The pair is hidden, deleted or cannot be selected")
            isolation.enter(context, current.owners(current.chosen))
            focus.select_pair(context, current, current.chosen)  # It may have been outside a local view.
            focus.frame_pair(context, current, current.chosen)
        if current:
            current.redraw()
        return {"FINISHED"}

"""Use for Rigid Body."""

import bpy

from ...edit.compound import make_compounds
from ...ui.operators import Outcome, enabled_unless, outside_object_mode, refuse
from ...ui.summary import Summary
from ...ui.wording import counted
from .sources import refusal, sources_of


class ELBOWROOM_OT_use_colliders(bpy.types.Operator):
    """Make each selected object a rigid body whose shape is a compound of its colliders"""

    bl_idname = "elbowroom.use_colliders"
    bl_label = "Use for Rigid Body"
    bl_options = {"REGISTER", "UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, outside_object_mode(context) or refusal(context))

    def execute(self, context: bpy.types.Context) -> Outcome:
        counts, refused = make_compounds(sources_of(context))
        if not counts:
            return refuse(self, refused[0])
        bodies = counted(len(counts), "rigid body", "rigid bodies")
        summary = Summary(f"Made {bodies} of {counted(sum(counts), 'collider', 'colliders')}")
        summary.add("Left out", refused)
        summary.report(self)
        return {"FINISHED"}

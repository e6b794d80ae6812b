"""Turn to Contact and Range of Motion."""

import math
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty

from ....core.base import Job, checked_array
from ...edit.hinge import Hinge, usual_axis
from ...edit.rotation_limit import add_limit
from ...edit.swing import Swing, turn_to_contact
from ...findings.settings import CLEARANCE
from ...ui.operators import Outcome, enabled_unless, fill_in, outside_object_mode
from . import range_display
from .operators import MoveOperator


class HingeOperator(MoveOperator):
    """The base of operators on the active object or bone."""

    axis: EnumProperty(  # type: ignore[valid-type]
        name="Axis",
        description="Its own axis to turn about, through its origin",
        items=[(axis, axis, f"About its own {axis} axis") for axis in "XYZ"],
        default="Z",
        options={"SKIP_SAVE"},
    )
    clearance: FloatProperty(  # type: ignore[valid-type]
        **CLEARANCE | {"description": "Stop this far from what is in the way. What is nearer gets no nearer"}
    )

    def hinge(self, context: bpy.types.Context) -> Hinge:
        bone: Any = context.active_pose_bone if context.mode == "POSE" else None
        fill_in(self, {"axis": usual_axis(bone or context.active_object)})
        return Hinge.of(bone.id_data if bone else context.active_object, self.axis, bone.name if bone else "")


class ELBOWROOM_OT_turn_to_contact(HingeOperator):
    """Turn the active object, with its children, about one of its own axes until it meets something"""

    bl_idname = "elbowroom.turn_to_contact"
    bl_label = "Turn to Contact"
    bl_options = {"REGISTER", "UNDO"}

    angle: FloatProperty(  # type: ignore[valid-type]
        name="Angle",
        description="The most to turn by. A negative angle turns the other way",
        subtype="ANGLE",
        default=math.tau,
        soft_min=-math.tau,
        soft_max=math.tau,
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = "" if context.active_object else "Click the object to turn"
        return enabled_unless(cls, outside_object_mode(context) or reason)

    def job(self, context: bpy.types.Context) -> Job[None]:
        angle, request = float(checked_array(self.angle, "Angle")), self.request(context, gap=self.clearance)
        (yield from turn_to_contact(self.hinge(context), request, angle)).report(self)


class ELBOWROOM_OT_range_of_motion(HingeOperator):
    """Find how far the active object or bone can turn each way about its own axis, and what it hits"""

    bl_idname = "elbowroom.range_of_motion"
    bl_label = "Range of Motion"
    bl_options = {"REGISTER", "UNDO"}

    add_limit: BoolProperty(  # type: ignore[valid-type]
        name="Add Limit Rotation",
        description="Add a constraint that keeps it within the range",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Click an object in Object Mode, or a bone in Pose Mode")
        active = {"OBJECT": context.active_object, "POSE": context.active_pose_bone}
        return active.get(context.mode) is not None

    def job(self, context: bpy.types.Context) -> Job[None]:
        range_display.end()
        swing = yield from Swing.of(self.hinge(context), self.request(context, gap=self.clearance))
        hinge, free, trouble = swing.hinge, swing.free, ""
        if self.add_limit and not (free.low_stop and free.high_stop):
            trouble = "No limit was added, as it can turn all the way round"
        elif self.add_limit and not add_limit(hinge, free.low, free.high):
            trouble = (
                "No limit was added, as no Euler angle follows this turn. Apply the rotation first, "
                "or put it on a parent"
            )
        shown = range_display.show(context, swing, self.clearance)
        summary = swing.summary(". ".join([shown.title, *shown.ends]))
        if trouble:
            summary.add(trouble, [hinge.name])
        summary.report(self)


class ELBOWROOM_OT_clear_range(bpy.types.Operator):
    """Stop showing the range of motion"""

    bl_idname = "elbowroom.clear_range"
    bl_label = "Clear Range"
    bl_options = {"INTERNAL"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        range_display.end()
        return {"FINISHED"}

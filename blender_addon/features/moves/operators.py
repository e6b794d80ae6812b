"""Separate, Drop and Settle, and what they share with the other moves."""

from typing import Any

import bpy
import numpy as np
from bpy.props import EnumProperty, FloatProperty, FloatVectorProperty

from ....core.base import Job, checked_direction
from ....core.solve import FRICTION
from ...edit import dropping, separating, settling
from ...edit.locks import along_axes
from ...findings.kept import StillScan
from ...findings.settings import CLEARANCE, SHAPE, TOLERANCE, settings_of
from ...scene.bodies import View
from ...scene.request import Request, Scope, resolve_scope
from ...scene.tracker import Follower
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome, enabled_unless, fill_in, outside_object_mode


class MoveOperator(JobOperator):
    """The base of operators that move the selection among everything visible."""

    tolerance: FloatProperty(**TOLERANCE, options={"SKIP_SAVE", "HIDDEN"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        reason = "" if context.selected_objects else "Select the objects to move"
        return enabled_unless(cls, outside_object_mode(context) or reason)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        settings = settings_of(context)
        if settings.use_tolerance:
            fill_in(self, {"tolerance": settings.tolerance})
        return super().invoke(context, event)

    def request(self, context: bpy.types.Context, shape: View = "MESH", gap: float = 0.0) -> Request:
        tolerance = self.tolerance if self.properties.is_property_set("tolerance") else None
        return Request(resolve_scope(context, "VISIBLE"), shape, tolerance, gap)


class ELBOWROOM_OT_separate(MoveOperator):
    """Move the selected objects as little as possible until they clash with nothing visible"""

    bl_idname = "elbowroom.separate"
    bl_label = "Separate"
    bl_options = {"REGISTER", "UNDO"}

    along: EnumProperty(  # type: ignore[valid-type]
        name="Along",
        description="The world axis or plane that objects may move along",
        items=[
            ("XYZ", "Any Direction", "Whichever way is shortest"),
            *((axis, f"{axis} Axis", f"Only along the world's {axis} axis") for axis in "XYZ"),
            *((axes, f"{axes} Plane", f"Only along the world's {axes} plane") for axes in ("XY", "XZ", "YZ")),
        ],
    )
    gap: FloatProperty(  # type: ignore[valid-type]
        **CLEARANCE
        | {
            "name": "Gap",
            "description": "The room to leave round each selected object, except from what it stands on",
        }
    )
    shape: EnumProperty(**SHAPE, options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        fill_in(self, {"shape": settings_of(context).shape})
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        request = self.request(context, self.shape, self.gap)
        summary = yield from separating.separate(selection(context), request, along_axes(self.along))
        summary.report(self)


class ELBOWROOM_OT_drop(MoveOperator):
    """Let the selected objects fall straight to their first contact, lowest first so that they stack"""

    bl_idname = "elbowroom.drop"
    bl_label = "Drop"
    bl_options = {"REGISTER", "UNDO"}

    direction: FloatVectorProperty(  # type: ignore[valid-type]
        name="Direction", description="The way to fall, in world space", subtype="XYZ", default=(0, 0, -1)
    )
    offset: FloatProperty(  # type: ignore[valid-type]
        name="Offset",
        description="Stop this far short of contact. A negative length sinks in",
        subtype="DISTANCE",
        precision=4,
        step=0.1,
    )

    def job(self, context: bpy.types.Context) -> Job[None]:
        direction = checked_direction(np.array(self.direction), "Direction")
        summary = yield from dropping.drop(selection(context), self.request(context), direction, self.offset)
        summary.report(self)


class ELBOWROOM_OT_settle(MoveOperator):
    """Let the selected objects fall, tip and roll to rest on everything else that is visible"""

    bl_idname = "elbowroom.settle"
    bl_label = "Settle"
    bl_options = {"REGISTER", "UNDO"}

    friction: FloatProperty(  # type: ignore[valid-type]
        name="Friction",
        description="With more, heaps are steeper and things stay leaning",
        default=FRICTION,
        min=0.0,
        max=2.0,
        soft_max=1.0,
    )

    def job(self, context: bpy.types.Context) -> Job[None]:
        is_shown = self.options.is_invoke and not bpy.app.background
        summary = yield from settling.settle(
            selection(context), self.request(context), self.friction, is_shown
        )
        summary.report(self)


def selection(context: bpy.types.Context) -> list[Any]:
    return list(context.selected_objects or ())


def everything_in(current: StillScan) -> Request:
    """For the move of a row. What it meets may be outside the scan's scope, or hidden by Isolate Pair."""
    scanned = current.request
    return Request(
        Scope("VISIBLE", scanned.scope.chosen), scanned.shape, scanned.tolerance, parts=scanned.parts
    )


def update_list(operator: JobOperator, current: StillScan) -> None:
    """Scan again after a move, unless Live does so. The scan must not replace the move's message."""
    if not isinstance(current.tracker, Follower):
        how = "INVOKE_DEFAULT" if operator.options.is_invoke else "EXEC_DEFAULT"
        bpy.ops.elbowroom.rescan(how, animated=False, quiet=True)  # type: ignore[attr-defined]

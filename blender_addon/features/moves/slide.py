"""Slide: a move that stops at contact and glides along it."""

from copy import copy
from itertools import compress
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatVectorProperty

from ....core.base import Floats, Job, checked_vector, finish
from ....core.solve import Slide, in_common
from ....core.world import World
from ...edit.anchors import Groups
from ...edit.keying import Starts
from ...edit.move_group import MoveGroup
from ...edit.move_review import MoveReview
from ...scene.request import Request
from ...ui.drag import Steering
from ...ui.job_operator import Outcome, is_navigation
from ...ui.summary import Summary
from ...ui.units import format_length
from ...ui.viewport import Viewport
from . import display
from .operators import MoveOperator, selection

_HALVINGS = 8  # Of a step that would disturb an accepted pair.


class _Sliding:
    """The selection on its way. It holds no Blender data."""

    def __init__(
        self, move_group: MoveGroup, review: MoveReview, starts: Starts, slide: Slide, centre: Floats
    ) -> None:
        self.move_group, self.centre, self.shift = move_group, centre, np.zeros(3)
        self._review, self._groups, self._starts = review, Groups(move_group, review, together=True), starts
        self._at_start, self.slide = slide, copy(slide)
        self._freedom = self._groups.freedom(np.zeros(1, dtype=bool))[0]

    @classmethod
    def of(cls, chosen: list[Any], request: Request) -> Job["_Sliding"]:
        reading = yield from request.read()
        move_group = MoveGroup(chosen, reading, together=True)
        if (move_group.mover < 0).all():
            reasons = (f"{name} {reason}, so it cannot slide" for name, reason in move_group.held.items())
            raise ValueError(next(reasons, "Nothing that is selected has a shape to check"))
        review = yield from MoveReview.of(move_group, request)
        slide = yield from Slide.of(
            reading.bodies, move_group.mover >= 0, request.tolerance, review.obstacles(reading)
        )
        # An imported object's origin can be far from its shape.
        world = yield from World.of(list(compress(reading.bodies, move_group.mover >= 0)))
        return cls(
            move_group,
            review,
            Starts(chosen),
            slide,
            world.centre.mean(axis=1),
        )

    def start_again(self) -> None:
        self.slide = copy(self._at_start)

    def towards(self, target: Floats, limit: Floats) -> None:
        freedom = in_common(self._freedom, limit)
        if not self._try(target, freedom):
            reached, beyond = self.slide.shift, target
            for _ in range(_HALVINGS):
                middle = (reached + beyond) / 2
                reached, beyond = (middle, beyond) if self._try(middle, freedom) else (reached, middle)
        self.shift = self.slide.shift
        self.move_group.shift(np.tile(self.shift, (len(self.move_group), 1)))

    def finish(self) -> Summary:
        finish(self._review.carry())
        summary = Summary("Slid", self._starts.count_moved())
        summary.add_reasons(self.move_group.held | ({} if self.shift.any() else self._groups.reasons))
        summary.add_unkeyed(self._starts.key())
        return summary

    def _try(self, target: Floats, freedom: Floats) -> bool:
        """Go on, unless that would leave an accepted pair deeper or less deep."""
        slide = copy(self.slide)
        if self._groups.disturbed(slide.towards(target, freedom)[None]).any():
            return False
        self.slide = slide
        return True


class ELBOWROOM_OT_slide(MoveOperator):
    """Move the selection with the mouse. It stops at whatever is in the way, and glides along it"""

    bl_idname = "elbowroom.slide"
    bl_label = "Slide"
    # No redo panel: where a slide ends depends on the way that it went.
    bl_options = {"UNDO", "GRAB_CURSOR", "BLOCKING"}

    offset: FloatVectorProperty(  # type: ignore[valid-type]
        name="Offset",
        description="Head this far from the start, in world space, in place of following the mouse",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )

    _steering = None  # A `Steering`, once the job has finished and the mouse takes over.

    def job(self, context: bpy.types.Context) -> Job[None]:
        follows_mouse = self._follows_mouse(context)
        if not follows_mouse and not self.properties.is_property_set("offset"):
            raise ValueError("Start Slide in a 3D viewport, or give an offset")
        self._sliding = yield from _Sliding.of(selection(context), self.request(context))
        if not follows_mouse:
            self._sliding.towards(checked_vector(np.array(self.offset), "offset"), np.eye(3))
            self._sliding.finish().report(self)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        outcome = super().invoke(context, event)
        if "FINISHED" not in outcome or not self._follows_mouse(context):
            return outcome
        assert context.window_manager
        context.window_manager.modal_handler_add(self)
        return self._begin(context, event)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self._steering is None:
            outcome = super().modal(context, event)
            is_ready = "FINISHED" in outcome and self._follows_mouse(context)
            return self._begin(context, event) if is_ready else outcome
        try:
            outcome = self._steer(context, event, self._steering)
        except Exception as error:
            outcome = self._fail(error)
        if "CANCELLED" in outcome:
            self.cancel(context)
        elif "FINISHED" in outcome:
            display.end()
            self._sliding.finish().report(self)
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if self._steering is not None and display.is_on():
            display.end()
            self._sliding.move_group.restore()

    def _follows_mouse(self, context: bpy.types.Context) -> bool:
        has_view = isinstance(context.region_data, bpy.types.RegionView3D)
        return self.options.is_invoke and has_view and not self.properties.is_property_set("offset")

    def _begin(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        active, chosen = context.active_object, selection(context)
        leader = active if active in chosen else chosen[0]
        assert leader
        matrix = np.array(leader.matrix_world)
        matrix[:3, 3] = self._sliding.centre
        self._steering = Steering(matrix, Viewport.of(context, event))
        display.begin(context)
        return {"RUNNING_MODAL"}

    def _steer(self, context: bpy.types.Context, event: bpy.types.Event, steering: Steering) -> Outcome:
        assert context.scene
        pressed = event.type if event.value == "PRESS" else ""
        if not display.is_on() or pressed == "ESC" or (pressed == "RIGHTMOUSE" and not event.alt):
            return {"CANCELLED"}
        if pressed in ("RET", "NUMPAD_ENTER", "SPACE") or (pressed == "LEFTMOUSE" and not event.alt):
            return {"FINISHED"} if self._sliding.shift.any() else {"CANCELLED"}
        viewport, sliding = Viewport.of(context, event), self._sliding
        if event.type == "MOUSEMOVE":
            steering.drag.follow_mouse(viewport, precise=event.shift)
        elif steering.press(event, viewport):
            sliding.start_again()  # A new lock or distance counts from the start.
        elif event.type != "INBETWEEN_MOUSEMOVE" and is_navigation(event):
            if event.type.endswith("MOUSE") and not event.type.startswith("WHEEL"):
                steering.drag.let_go_of_mouse()
            return {"PASS_THROUGH"}
        else:
            return {"RUNNING_MODAL"}
        target = steering.target(context.scene, viewport)
        sliding.towards(target, steering.limit)
        length = format_length(float(np.linalg.norm(sliding.shift)), context.scene)
        display.show(
            sliding.centre + sliding.shift,
            sliding.centre + target,
            sliding.slide.contacts,
            length + steering.label,
        )
        return {"RUNNING_MODAL"}

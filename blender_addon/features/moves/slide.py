"""Slide: a move that stops at contact and glides along it."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatVectorProperty

from ....core.base import Job, checked_vector, finish
from ...edit.poses import Poses
from ...edit.sliding import Sliding
from ...ui.events import is_cancel, is_click, is_key_press, is_navigation
from ...ui.operators import Outcome
from ...ui.summary import Summary
from ...ui.units import format_distance
from ...ui.viewport import Viewport
from . import display
from .operators import MoveOperator, selection
from .slide_turn import Turning
from .steering import Steering


class ELBOWROOM_OT_slide(MoveOperator):
    """Move the selection with the mouse. It stops at whatever is in the way, and glides along it. R turns"""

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

    _has_begun = False  # The job has finished, and the mouse has taken over.
    _sliding = None  # A `Sliding`.
    _turning = None  # A `Turning`, from R until G.
    _review = None  # A `MoveReview` from before anything has moved.

    def job(self, context: bpy.types.Context) -> Job[None]:
        follows_mouse = self._follows_mouse(context)
        if not follows_mouse and not self.properties.is_property_set("offset"):
            raise ValueError("Start Slide in a 3D viewport, or give an offset")
        self._start = Poses(selection(context))
        leader = _leader(context)
        if follows_mouse and all(leader.lock_location) and not all(leader.lock_rotation):
            return  # A door that is locked to its hinge starts by turning.
        self._sliding = yield from Sliding.of(selection(context), self.request(context))
        self._review = self._sliding.review
        if not follows_mouse:
            self._sliding.towards(checked_vector(np.array(self.offset), "offset"), np.eye(3))
            self._finish()

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        outcome = super().invoke(context, event)
        if "FINISHED" not in outcome or not self._follows_mouse(context):
            return outcome
        assert context.window_manager
        context.window_manager.modal_handler_add(self)
        return self._begin(context, event)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self._has_begun:
            outcome = super().modal(context, event)
            is_ready = "FINISHED" in outcome and self._follows_mouse(context)
            return self._begin(context, event) if is_ready else outcome
        try:
            outcome = self._steer(context, event)
        except Exception as error:
            outcome = self._fail(error)
        if "CANCELLED" in outcome:
            self.cancel(context)
        elif "FINISHED" in outcome:
            display.end()
            self._finish()
        return outcome

    def cancel(self, context: bpy.types.Context) -> None:
        super().cancel(context)
        if self._turning:
            self._turning.stop()
        if self._has_begun and display.is_on():
            display.end()
            self._start.restore()

    def _finish(self) -> None:
        if self._turning:
            summary = self._turning.summary()
        else:
            assert self._sliding
            summary = Summary("Slid", self._start.count_moved())
            summary.add_reasons(self._sliding.held)
        if review := self._review or (self._turning and self._turning.review):
            finish(review.carry())
        summary.add_unkeyed(self._start.key())
        summary.report(self)

    def _follows_mouse(self, context: bpy.types.Context) -> bool:
        has_view = isinstance(context.region_data, bpy.types.RegionView3D)
        return self.options.is_invoke and has_view and not self.properties.is_property_set("offset")

    def _begin(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        self._has_begun, viewport = True, Viewport.of(context, event)
        if self._sliding:
            self._begin_sliding(context, viewport, self._sliding)
        else:
            self._begin_turning(context, viewport)
        return {"RUNNING_MODAL"}

    def _begin_sliding(self, context: bpy.types.Context, viewport: Viewport, sliding: Sliding) -> None:
        matrix = np.array(_leader(context).matrix_world)
        matrix[:3, 3] = sliding.centre
        self._sliding, self._turning, self._steering = sliding, None, Steering(matrix, viewport)
        display.begin(context)

    def _begin_turning(self, context: bpy.types.Context, viewport: Viewport) -> None:
        display.begin(context, turning=True)
        self._turning = Turning(_leader(context), self.request(context), viewport)

    def _switch(self, context: bpy.types.Context, viewport: Viewport) -> None:
        """From sliding to turning or back. Each goes on from where the other left off."""
        if not self._turning:
            return self._begin_turning(context, viewport)
        self._turning.catch_up()
        try:
            sliding = finish(Sliding.of(selection(context), self.request(context)))
        except ValueError as error:
            self.report({"WARNING"}, str(error))
        else:
            self._begin_sliding(context, viewport, sliding)

    def _steer(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not display.is_on() or is_cancel(event):
            return {"CANCELLED"}
        if is_click(event) or (event.value == "PRESS" and event.type in ("RET", "NUMPAD_ENTER", "SPACE")):
            if self._turning:
                self._turning.catch_up()
            has_moved = self._start.count_moved() or self._start.has_turned()
            return {"FINISHED"} if has_moved else {"CANCELLED"}
        viewport = Viewport.of(context, event)
        if is_key_press(event) and event.type == ("G" if self._turning else "R"):
            self._switch(context, viewport)
        elif self._turning:
            if not self._turning.steer(event, viewport) and is_navigation(event):
                return {"PASS_THROUGH"}
        elif self._sliding:
            return self._slide(context, event, viewport, self._sliding)
        return {"RUNNING_MODAL"}

    def _slide(
        self, context: bpy.types.Context, event: bpy.types.Event, viewport: Viewport, sliding: Sliding
    ) -> Outcome:
        assert context.scene
        steering = self._steering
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
        length = format_distance(float(np.linalg.norm(sliding.shift)), context.scene)
        display.show(
            sliding.centre + sliding.shift,
            sliding.centre + target,
            sliding.contacts,
            length + steering.label,
        )
        return {"RUNNING_MODAL"}


def _leader(context: bpy.types.Context) -> Any:
    chosen = selection(context)
    return context.active_object if context.active_object in chosen else chosen[0]

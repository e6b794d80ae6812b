"""Slide's R key: a turn that follows the mouse round the axis, within the free arc."""

import math
from collections.abc import Iterator
from typing import Any

import bpy

from ...edit.hinge import Hinge, usual_axis
from ...edit.move_review import MoveReview
from ...edit.swing import Swing, unlocked_swing
from ...scene.request import Request
from ...ui.background import BackgroundTask
from ...ui.drag import PRECISE, TypedNumber
from ...ui.drawing import Item, Labels, Lines, colors
from ...ui.events import is_key_press
from ...ui.summary import Summary
from ...ui.viewport import Viewport
from ...ui.wording import angle_text
from . import display
from .arc import arc_items, spoke, tip_at


class Turning:
    """The arc is found between events, and until then the mouse and keys are only noted."""

    def __init__(self, obj: Any, request: Request, viewport: Viewport) -> None:
        self._hinges = {axis: Hinge.of(obj, axis) for axis in "XYZ"}
        self._request, self._task = request, BackgroundTask(self._work_while_sliding)
        self.review: MoveReview | None = None  # Known along with the first arc.
        unlocked = [each for each in self._hinges.values() if not each.is_locked()]
        facing = max(unlocked, key=lambda each: abs(each.axis @ viewport.axes[2]), default=None)
        self.hinge = facing or self._hinges[usual_axis(obj)]
        self._typed = TypedNumber()
        self._bearing: float | None = self._mouse_bearing(viewport)
        self._swept, self._to_viewer = 0.0, viewport.axes[2]
        self._use(self.hinge.letter)

    def steer(self, event: bpy.types.Event, viewport: Viewport) -> bool:
        """Returns whether the event meant anything."""
        if event.type.endswith("MOUSEMOVE"):
            if event.type != "MOUSEMOVE":
                return True
            bearing = self._mouse_bearing(viewport)
            step = 0.0 if self._bearing is None else math.remainder(bearing - self._bearing, math.tau)
            self._swept += step * (PRECISE if event.shift else 1.0)
            self._bearing = bearing
        elif event.type in ("X", "Y", "Z"):
            if is_key_press(event) and event.type != self.hinge.letter:
                self._use(event.type)
        elif not self._typed.press(event):
            if event.type.endswith("MOUSE"):
                self._bearing = None  # While the view is being changed, the mouse's travel is not ours.
            return False
        self._follow()
        return True

    def catch_up(self) -> None:
        """Find the arc now, if that is not done."""
        self._task.stop()
        for _ in self._work:
            pass

    def stop(self) -> None:
        self._task.stop()

    def summary(self) -> Summary:
        if self._swing:
            return self._swing.turned(self._angle, self._wish)
        summary = Summary("Slid")
        summary.add("Not turned", [self._note])
        return summary

    @property
    def _wish(self) -> float:
        if self._typed:
            return math.radians(self._typed.value)
        return self._swept if self.hinge.axis @ self._to_viewer >= 0 else -self._swept

    def _use(self, axis: str) -> None:
        """A new axis counts from the start."""
        self.hinge.restore()
        self.hinge = self._hinges[axis]
        self._swing: Swing | None = None
        self._angle, self._note = 0.0, f"Finding the free arc about {axis}"
        self._work = self._find_arc()
        self._task.start()
        self._follow()

    def _find_arc(self) -> Iterator[object]:
        try:
            swing = yield from unlocked_swing(self.hinge, self._request)
            self.review = self.review or (yield from swing.review(self._request))
            self._ends = self.hinge.allowed(swing.free.low), self.hinge.allowed(swing.free.high)
            self._swing, self._arc = swing, arc_items(swing)
        except ValueError as error:
            self._note = str(error)
        self._follow()

    def _work_while_sliding(self) -> Iterator[object]:
        """An undo from elsewhere ends the slide."""
        while display.is_on() and next(self._work, None):
            yield None

    def _follow(self) -> None:
        if not (swing := self._swing):
            display.show_items([Labels(self.hinge.origin, [self._note])])
            return
        self._angle = min(max(self._wish, self._ends[0]), self._ends[1])
        self.hinge.turn(self._angle)
        typed = f" [{self._typed.text}]" if self._typed else ""
        label = f"{angle_text(self._angle)} about {self.hinge.letter}{typed}"
        now: list[Item] = [
            Labels(tip_at(swing, self._angle), [label]),
            Lines(spoke(swing, self._angle), colors.WHITE),
        ]
        display.show_items(now + self._arc)

    def _mouse_bearing(self, viewport: Viewport) -> float:
        right, up, _ = viewport.axes @ (viewport.mouse_at_depth_of(self.hinge.origin) - self.hinge.origin)
        return math.atan2(up, right)

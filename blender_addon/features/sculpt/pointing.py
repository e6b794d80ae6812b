"""The base of operators that begin by pointing at a vertex."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from typing import Any, ClassVar

import bpy
import numpy as np

from ....core.base import checked_vector
from ...edit import shape_keys as keys
from ...edit.cage import Cage, Pick
from ...edit.grab import Grab
from ...ui.events import is_cancel, is_click, is_navigation
from ...ui.operators import Outcome, enabled_unless, refusing
from ...ui.viewport import Viewport
from .marker import marker
from .settings import settings_of, step_radius

_RADIUS_KEYS = {"WHEELDOWNMOUSE": True, "WHEELUPMOUSE": False, "PAGE_UP": True, "PAGE_DOWN": False}
# Another window can do any of these while a half-made edit is in the mesh.
_INTERRUPTIONS: list[Any] = [
    getattr(bpy.app.handlers, name) for name in ("undo_pre", "redo_pre", "save_pre", "load_pre")
]

_running: list[ExitStack] = []  # What the one operator under way must undo. Blender may free it unannounced.


def interrupt(*_: object) -> None:
    if _running:
        with suppress(ReferenceError):  # Its object was deleted.
            _running.pop().close()


def is_running() -> bool:
    return bool(_running)


def active_object(context: bpy.types.Context) -> bpy.types.Object:
    if context.active_object is None:
        raise ValueError("There is no active object")
    return context.active_object


class PointingOperator(bpy.types.Operator):
    """A script gives `location`. In the window the vertex under the mouse is marked until the user clicks.

    A subclass writes `act`. To go on after the click, it also writes `begin` and `proceed`, sets `begun`,
    and pushes on `cleanup` whatever must be undone.
    """

    bl_options = {"REGISTER", "UNDO"}
    remembered: ClassVar[tuple[str, ...]] = ()  # The properties that the panel's settings supply.
    prompt: ClassVar[str]

    location: bpy.props.FloatVectorProperty(  # type: ignore[valid-type]
        name="Location",
        description="The vertex displayed nearest to this world point is taken",
        subtype="TRANSLATION",
        options={"SKIP_SAVE"},
    )
    at_mouse: bpy.props.BoolProperty(  # type: ignore[valid-type]
        description="Begin at once with the vertex under the mouse", options={"HIDDEN", "SKIP_SAVE"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, keys.refusal(context.active_object))

    def act(self, context: bpy.types.Context, cage: Cage, pick: Pick) -> Outcome:
        raise NotImplementedError

    def begin(self, context: bpy.types.Context, event: bpy.types.Event, cage: Cage, pick: Pick) -> Outcome:
        return self.act(context, cage, pick)

    def proceed(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> Outcome:
        def work() -> Outcome:
            cage = Cage(active_object(context))
            return self.act(context, cage, cage.nearest(checked_vector(np.array(self.location), "location")))

        interrupt()
        if self.options.is_repeat:  # From the redo panel.
            for name in self.remembered:
                setattr(settings_of(context), name, getattr(self, name))
        return refusing(self, work)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if bpy.app.background or not context.window or self.properties.is_property_set("location"):
            return self.execute(context)
        assert context.window_manager and context.workspace
        interrupt()
        settings = settings_of(context)
        for name in self.remembered:
            if self.properties.is_property_set(name):
                setattr(settings, name, getattr(self, name))

        self.begun = False
        self.cleanup = ExitStack()
        _running.append(self.cleanup)
        for handlers in _INTERRUPTIONS:
            handlers.append(interrupt)
            self.cleanup.callback(handlers.remove, interrupt)
        self.cleanup.callback(marker.hide)
        self.cleanup.callback(context.workspace.status_text_set, None)
        context.workspace.status_text_set(self.prompt)
        marker.keep_while(is_running)

        outcome = self._guarded(
            lambda: self.click(context, event) if self.at_mouse else self._point(context, event)
        )
        if "RUNNING_MODAL" in outcome:
            context.window_manager.modal_handler_add(self)
        return outcome

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if self.cleanup not in _running:
            return {"CANCELLED", "PASS_THROUGH"}
        return self._guarded(lambda: self._handle(context, event))

    def cancel(self, context: bpy.types.Context) -> None:
        if getattr(self, "cleanup", None) in _running:
            interrupt()

    def click(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        viewport = Viewport.at(context, (event.mouse_x, event.mouse_y), event)
        found = marker.hover(active_object(context), viewport, ring=bool(self.remembered))
        if found is None:
            return {"CANCELLED", "PASS_THROUGH"} if self.at_mouse or not viewport else {"RUNNING_MODAL"}
        for name in self.remembered:
            setattr(self, name, getattr(settings_of(context), name))
        self.location = found[0].position(found[1])
        return self.begin(context, event, *found)

    def turn_wheel(self, context: bpy.types.Context, event: bpy.types.Event) -> bool:
        """Set the radius as proportional editing does. With Alt held, the wheel is left to zoom."""
        if not self.remembered or event.type not in _RADIUS_KEYS or event.value != "PRESS" or event.alt:
            return False
        step_radius(settings_of(context), active_object(context), _RADIUS_KEYS[event.type])
        return True

    def finish(self, grab: Grab) -> Outcome:
        grab.finish()
        for remark in grab.remarks:
            self.report({"INFO"}, remark)
        for warning in grab.warnings:
            self.report({"WARNING"}, warning)
        return {"FINISHED"}

    def _guarded(self, work: Callable[[], Outcome]) -> Outcome:
        """Whatever ends the operator, an exception included, cleans up after it."""
        outcome: Outcome = {"CANCELLED"}
        try:
            outcome = refusing(self, work)
        finally:
            if outcome & {"FINISHED", "CANCELLED"}:
                interrupt()
        return outcome

    def _handle(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if is_cancel(event):
            return {"CANCELLED"}
        if self.begun:
            return self.proceed(context, event)
        if is_click(event):
            return self.click(context, event)
        if self.turn_wheel(context, event) or event.type == "MOUSEMOVE":
            return self._point(context, event)
        return {"PASS_THROUGH"} if is_navigation(event) else {"RUNNING_MODAL"}

    def _point(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        viewport = Viewport.at(context, (event.mouse_x, event.mouse_y), event)
        marker.hover(active_object(context), viewport, ring=bool(self.remembered))
        return {"RUNNING_MODAL"}

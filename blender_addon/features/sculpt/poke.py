"""Poke. Every vertex has the same spring, so the wobble is one dent scaled by one damped oscillation."""

import math
import time
from contextlib import ExitStack
from itertools import count

import bpy

from ....core.base import Floats
from ....core.deform import oscillator_step, settling_time
from ...edit import shape_keys as keys
from ...edit.cage import Cage, Pick
from ...edit.grab import Grab
from ...edit.mesh_data import mesh_of
from ...ui.events import is_click, is_navigation
from ...ui.operators import Outcome
from .marker import marker
from .pointing import PointingOperator
from .settings import (
    BRUSH_FIELDS,
    POKE_FIELDS,
    BrushProperties,
    PokeProperties,
    brush_of,
    carried_objects,
    draw_brush,
)

_AT_REST = 0.005  # Of the depth.
_LONGEST_SECONDS = 10.0
_LONGEST_STEP = 1 / 15  # A heavy scene wobbles in slow motion, rather than skipping the swings.
_FADE_SECONDS = 0.5  # So that a spring with little damping still ends at rest.


class ELBOWROOM_OT_poke(PointingOperator, BrushProperties, PokeProperties):
    """Click to dent the active mesh and watch it wobble back. The mesh is left as it was"""

    bl_idname = "elbowroom.poke"
    bl_label = "Poke"
    remembered = BRUSH_FIELDS + POKE_FIELDS
    prompt = (
        "Click: Poke the Marked Vertex     Wheel: Radius     Middle Mouse: View     Esc, Right Click: Stop"
    )

    bake: bpy.props.BoolProperty(  # type: ignore[valid-type]
        name="Bake",
        description="Keep the wobble as an animated shape key, from the current frame",
        options={"HIDDEN", "SKIP_SAVE"},
    )

    @classmethod
    def description(cls, context: bpy.types.Context, properties: bpy.types.OperatorProperties) -> str:
        if getattr(properties, "bake", False):
            return "Click to dent the active mesh, and keep the wobble as an animation from the current frame"
        return ""

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        for name in POKE_FIELDS:
            self.layout.prop(self, name)
        draw_brush(self.layout, self)

    def act(self, context: bpy.types.Context, cage: Cage, pick: Pick) -> Outcome:
        if not self.bake:
            self.report({"INFO"}, "A poke is seen only in the viewport. Bake it to keep it")
            return {"FINISHED"}
        assert context.scene
        obj, dent = cage.obj, self._dent(cage, pick)
        if obj.show_only_shape_key:
            raise ValueError(f"The active shape key of {obj.name} is pinned, which would hide the animation")
        carried = carried_objects(self, context)
        indices = {each: each.active_shape_key_index for each in (obj, *carried)}
        with ExitStack() as undo:
            grab = Grab(cage, pick, brush_of(self), _unused_name(list(indices)), carried)
            undo.callback(grab.cancel)
            grab.land_on(grab.start + dent)
            assert grab.edit.key
            self._animate(grab.edit.key, context.scene, undo)
            outcome = self.finish(grab)
            undo.pop_all()
        for each, index in indices.items():  # The next grab is not meant for the poke's key.
            each.active_shape_key_index = index
        return outcome

    def begin(self, context: bpy.types.Context, event: bpy.types.Event, cage: Cage, pick: Pick) -> Outcome:
        if self.bake:
            return self.act(context, cage, pick)
        manager = context.window_manager
        assert manager
        self._full_dent = self._dent(cage, pick)
        self._wobble = self.cleanup.enter_context(ExitStack())
        self._grab = Grab(cage, pick, brush_of(self), None, carried_objects(self, context))
        self._wobble.callback(self._grab.cancel)
        self._wobble.callback(
            manager.event_timer_remove, manager.event_timer_add(1 / 60, window=context.window)
        )
        self._grab.move_to(self._grab.start + self._full_dent)
        self._seconds, self._clock = 0.0, time.monotonic()
        self.begun = True
        marker.show(None)
        return {"RUNNING_MODAL"}

    def proceed(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """It ends as cancelled, because there is nothing to undo."""
        if event.type == "TIMER":
            now = time.monotonic()
            self._seconds += min(now - self._clock, _LONGEST_STEP)
            self._clock = now
            if self._seconds >= self._duration():
                return {"CANCELLED"}
            self._grab.move_to(self._grab.start + self._full_dent * self._swing(self._seconds))
        elif is_navigation(event):
            return {"PASS_THROUGH"}
        elif is_click(event):
            self._wobble.close()
            self.begun = False
            return self.click(context, event)
        elif event.value == "PRESS" and not event.type.endswith(("_SHIFT", "_CTRL", "_ALT")):
            return {"CANCELLED", "PASS_THROUGH"}
        return {"RUNNING_MODAL"}

    def _dent(self, cage: Cage, pick: Pick) -> Floats:
        if not self.radius:
            raise ValueError("A poke needs a radius above 0")
        return -cage.normal(pick) * self.depth * self.radius

    def _duration(self) -> float:
        return min(settling_time(self.stiffness, self.damping, _AT_REST), _LONGEST_SECONDS)

    def _swing(self, seconds: float) -> float:
        fade = min((_LONGEST_SECONDS - seconds) / _FADE_SECONDS, 1.0)
        return oscillator_step(self.stiffness, self.damping, seconds).offset[0] * fade

    def _animate(self, key: bpy.types.ShapeKey, scene: bpy.types.Scene, undo: ExitStack) -> None:
        rate = scene.render.fps / scene.render.fps_base
        swings = [self._swing(frame / rate) for frame in range(math.ceil(self._duration() * rate))]
        keys.animate(key, dict(enumerate([0.0, *swings, 0.0], scene.frame_current - 1)), undo)
        key.value = swings[0]


def _unused_name(objects: list[bpy.types.Object]) -> str:
    taken = {key.name for obj in objects for key in keys.sliders(obj)}
    owners = [mesh_of(obj).shape_keys for obj in objects]
    free = (name for number in count(1) if (name := f"Poke {number}") not in taken)
    return next(name for name in free if not any(keys.is_keyframed(owner, name) for owner in owners))

"""Line of Sight: the path between two objects, and what blocks it. Once shown, it follows the scene."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty

from ....core import AABB, world_bounds
from ....core.base import Floats, Job
from ....core.query import Blocker, find_blockers
from ...scene.bodies import read_bodies
from ...scene.changes import Changes, Watcher
from ...scene.objects import find_objects
from ...scene.reading import SceneBodies
from ...ui.background import BackgroundTask
from ...ui.drawing import Item, Overlay, redraw_viewports
from ...ui.job_operator import JobOperator, Outcome
from ...ui.units import format_length
from .sight_picture import draw_path

RADIUS: dict[str, Any] = {
    "name": "Radius",
    "description": "Of a ball that has to fit along the path. At 0 the path is a ray",
    "subtype": "DISTANCE",
    "min": 0.0,
}


@dataclass
class Sight:
    objects: tuple[int, int]  # By `session_uid`: from, and to.
    radius: float
    scene: int
    names: list[str] = field(default_factory=list)
    length: float = 0.0
    blockers: list[Blocker] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    reading: SceneBodies | None = None  # Kept so that meshes stay in the cache.
    is_fresh: bool = False

    def follow(self) -> Job[None]:
        reading = yield from read_bodies()
        found = find_objects(self.objects)
        if len(found) < 2:
            raise ValueError("one of the two objects is gone")
        start, end = (_centre(found[uid], reading) for uid in self.objects)
        names = [found[uid].name for uid in self.objects]
        owned = zip(reading.bodies, reading.instances, strict=True)
        others = [body for body, instance in owned if instance.owner not in self.objects]
        self.blockers = yield from find_blockers(others, start, end, self.radius)
        self.names, self.length, self.reading = names, float(np.linalg.norm(end - start)), reading
        self.items, self.is_fresh = draw_path(start, end, self.radius, self.blockers), True

    def sentence(self, scene: bpy.types.Scene) -> str:
        path = "The path from {} to {}".format(*self.names)
        broken = [each.name for each in self.reading.skipped if each.is_broken] if self.reading else []
        doubt = f" {broken[0]} is broken and could not be checked." if broken else ""
        if not self.blockers:
            return f"{path} is clear, and {format_length(self.length, scene)} long.{doubt}"
        nearest, *others = self.blockers
        where = ", ".join(format_length(coordinate, scene) for coordinate in nearest.point.round(6).tolist())
        after = format_length(nearest.distance, scene)
        more = (
            f" Then by {others[0].name}" + (f" and {len(others) - 1} more." if others[1:] else ".")
            if others
            else ""
        )
        return f"{path} is blocked by {nearest.name} after {after}, at ({where}).{more}{doubt}"


def _centre(obj: bpy.types.Object, reading: SceneBodies) -> Floats:
    """Of what the object shows, since an imported object's origin may be anywhere. Else its origin."""
    owned = zip(reading.bodies, reading.instances, strict=True)
    boxes = [world_bounds(body.shape, body.matrix) for body, at in owned if at.owner == obj.session_uid]
    if boxes:
        return AABB.from_points([corner for box in boxes for corner in (box.minimum, box.maximum)]).center
    return np.array(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).matrix_world.translation)


_sight: Sight | None = None


def shown_in(context: bpy.types.Context) -> Sight | None:
    return _sight if _sight and context.scene and context.scene.session_uid == _sight.scene else None


def clear() -> None:
    global _sight
    _sight = None
    _watcher.stop()
    _following.stop()
    _overlay.hide()


def _show(sight: Sight) -> None:
    global _sight
    _sight = sight
    _following.stop()
    _watcher.start()
    _overlay.show()


def _on_change(changes: Changes) -> None:
    if changes.new_file:
        clear()
    elif _sight and (changes.touched or changes.relisted):
        _sight.is_fresh = False
        _following.start()


def _follow() -> Iterator[object]:
    if sight := shown_in(bpy.context):
        try:
            yield from sight.follow()
        except ValueError:  # There is no path now. An undo may bring it back.
            sight.items = []
        redraw_viewports()


def _compose(context: bpy.types.Context) -> list[Item]:
    sight = shown_in(context)
    return sight.items if sight and sight.is_fresh else []


_watcher, _following, _overlay = Watcher(_on_change), BackgroundTask(_follow), Overlay(_compose)


def on_new_radius(_owner: object, context: bpy.types.Context) -> None:
    if sight := shown_in(context):
        sight.radius = context.scene.elbowroom_sight_radius  # type: ignore[union-attr]
        _following.start()


class ELBOWROOM_OT_line_of_sight(JobOperator):
    """See whether the straight path from the active object to the other selected one is clear"""

    bl_idname = "elbowroom.line_of_sight"
    bl_label = "Line of Sight"

    radius: FloatProperty(**RADIUS, options={"SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select exactly two objects")
        return bool(context.view_layer and len(context.view_layer.objects.selected) == 2)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        if not self.properties.is_property_set("radius"):
            self.radius = context.scene.elbowroom_sight_radius  # type: ignore[union-attr]
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        assert context.view_layer and context.scene
        objects = context.view_layer.objects
        start, end = sorted(objects.selected, key=lambda obj: obj != objects.active)
        sight = Sight((start.session_uid, end.session_uid), self.radius, context.scene.session_uid)
        yield from sight.follow()
        _show(sight)
        self.report({"INFO"}, sight.sentence(context.scene))


class ELBOWROOM_OT_clear_line_of_sight(bpy.types.Operator):
    """Stop following the line of sight"""

    bl_idname = "elbowroom.clear_line_of_sight"
    bl_label = "Clear Line of Sight"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No line of sight is shown")
        return shown_in(context) is not None

    def execute(self, context: bpy.types.Context) -> Outcome:
        clear()
        return {"FINISHED"}

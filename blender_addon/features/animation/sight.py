"""Line of Sight: the path between two objects, and what blocks it. Once shown, it follows the scene."""

from typing import Any

import bpy
import numpy as np
from bpy.props import FloatProperty

from ....core import AABB, world_bounds
from ....core.base import Floats, Job
from ....core.query import Blocker, find_blockers
from ...scene.changes import Changes
from ...scene.objects import find_objects
from ...scene.reading import SceneBodies
from ...scene.request import Request, Scope
from ...scene.tracker import Follower
from ...ui.drawing import Item, Labels, Lines, Overlay, Points, colors, markers
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome, fill_in
from ...ui.units import format_length
from ...ui.wording import listed

_MOST_MARKED = 20


def draw_path(start: Floats, end: Floats, radius: float, blockers: list[Blocker]) -> list[Item]:
    along = (end - start) / np.linalg.norm(end - start)
    stop = start + blockers[0].distance * along if blockers else end
    items: list[Item] = [Lines([start, stop], colors.GREEN, 3), Points([start, end], colors.WHITE)]
    if radius:
        ring = radius * markers.regular(32) @ np.linalg.svd(along[None])[2][1:]
        hoop = np.stack([ring, np.roll(ring, 1, axis=0)], axis=1)
        rails = np.stack([start + ring[::8], stop + ring[::8]], axis=1)
        items.append(Lines(np.concatenate([start + hoop, stop + hoop, rails]), colors.GREEN, 1))
    if not blockers:
        return [*items, Labels((start + end) / 2, ["clear"], colors.GREEN)]
    points = [blocker.point for blocker in blockers[:_MOST_MARKED]]
    return [
        *items,
        Lines([stop, end], colors.RED, 3, dashed=True),
        Points(points, colors.RED, 10, "DIAMOND"),
        Labels(points, [blocker.name for blocker in blockers[:_MOST_MARKED]], colors.RED),
    ]


RADIUS: dict[str, Any] = {
    "name": "Radius",
    "description": "Of a ball that has to fit along the path. At 0 the path is a ray",
    "subtype": "DISTANCE",
    "min": 0.0,
}


class Sight(Follower):
    def __init__(self, objects: tuple[int, int], radius: float) -> None:
        super().__init__(Request(Scope("VISIBLE")))
        self.objects = objects  # By `session_uid`: from, and to.
        self.radius = radius
        self.names: list[str] = []
        self.length = 0.0
        self.blockers: list[Blocker] = []
        self._items: list[Item] = []

    @property
    def items(self) -> list[Item]:
        """None while there is no path. An undo may bring it back."""
        return [] if self.failure else self._items

    def answer(self, reading: SceneBodies) -> Job[None]:
        found = find_objects(self.objects)
        if len(found) < 2:
            raise ValueError("one of the two objects is gone")
        start, end = (_centre(found[uid], reading) for uid in self.objects)
        names = [found[uid].name for uid in self.objects]
        owned = zip(reading.bodies, reading.instances, strict=True)
        others = [body for body, instance in owned if instance.owner not in self.objects]
        self.blockers = yield from find_blockers(others, start, end, self.radius)
        self.names, self.length = names, float(np.linalg.norm(end - start))
        self._items = draw_path(start, end, self.radius, self.blockers)

    def stop(self) -> None:
        global _sight
        super().stop()
        if _sight is self:
            _sight = None
            _overlay.hide()

    def sentence(self, scene: bpy.types.Scene) -> str:
        path = "The path from {} to {}".format(*self.names)
        broken = [each.name for each in self.snapshot.reading.skipped if each.is_broken]
        doubt = f" {broken[0]} is broken and could not be checked." if broken else ""
        if not self.blockers:
            return f"{path} is clear, and {format_length(self.length, scene)} long.{doubt}"
        nearest, *others = self.blockers
        where = ", ".join(format_length(coordinate, scene) for coordinate in nearest.point.round(6).tolist())
        after = format_length(nearest.distance, scene)
        more = f" Then by {listed([each.name for each in others], 1)}." if others else ""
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
    if _sight:
        _sight.stop()


def _compose(context: bpy.types.Context) -> list[Item]:
    sight = shown_in(context)
    return sight.items if sight and not sight.is_behind else []


_overlay = Overlay(_compose)


def on_new_radius(_owner: object, context: bpy.types.Context) -> None:
    if sight := shown_in(context):
        sight.radius = context.scene.elbowroom_sight_radius  # type: ignore[union-attr]
        sight.on_change(Changes(relisted=True))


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
        fill_in(self, {"radius": context.scene.elbowroom_sight_radius})  # type: ignore[union-attr]
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        global _sight
        assert context.view_layer and context.scene
        objects = context.view_layer.objects
        start, end = sorted(objects.selected, key=lambda obj: obj != objects.active)
        sight = Sight((start.session_uid, end.session_uid), self.radius)
        with sight.starting():
            yield from sight.update()
        clear()
        _sight = sight
        _overlay.show()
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

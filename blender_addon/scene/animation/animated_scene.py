"""The scene as core's search sees it: at any moment, reading only what Blender says has changed."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core import Body
from ....core.base import Bools, Floats, Ints, Job, Steps, finish
from ....core.results import PASSING_REASONS
from ....core.world import AnimatedScene, Moment
from ..changes import Changes
from ..instances import Instance
from ..objects import find_instancers, find_objects
from ..reading import PairRule, SceneBodies, Skipped, has_something_to_check
from .frames import go_to
from .key_times import key_times


class Source(NamedTuple):
    """How to read the scene, and which pairs to check."""

    read: Callable[[Collection[int] | None], Job[SceneBodies]]  # All, or what these objects own.
    sides: Callable[[SceneBodies], tuple[Bools, Bools]] | None = None  # One is checked against the other.
    first_side_moves: bool = False
    self_check: bool = False  # Of the first side.


class _Seen(NamedTuple):
    instance: Instance
    body: Body  # As first seen.


class BlenderScene(AnimatedScene):
    """Make it at the first frame with a reading of everything, and pass every change on to `note`."""

    finest = 2.0**-20

    def __init__(self, source: Source, reading: SceneBodies) -> None:
        self.names, self.rest = [], []
        self._source = source
        self._seen: list[_Seen] = []
        self._sides = np.zeros((2, 0), dtype=bool)  # By body.
        self._ids: dict[str, int] = {}
        self._owned: dict[int, list[int]] = {}
        self._filters: list[tuple[PairRule, dict[int, int]]] = []
        self._skipped = {each.name: each for each in reading.skipped}
        self._add_bodies(reading)
        self._add_filter(reading)
        self.rest = list(reading.bodies)
        self._plain = {each.owner for each in reading.instances} - {
            instance.owner
            for instance, body in zip(reading.instances, reading.bodies, strict=True)
            if instance.is_instance or reading.can_collide or not np.array_equal(instance.matrix, body.matrix)
        }
        self._instancers = find_instancers()
        self._touched: set[int] = set()
        self._carried: dict[int, Any] = {}  # Plain objects that only move. Only their matrices are read.
        self._reread: set[int] = set()

    def note(self, changes: Changes) -> None:
        if new := changes.touched - self._touched:
            self._touched |= new
            for uid, obj in find_objects(new).items():
                self._reread.update(self._instancers.get(uid, ()))
                if uid in self._plain and obj.instance_type == "NONE":
                    self._carried[uid] = obj
                elif obj.type not in {"ARMATURE", "CAMERA", "LIGHT", "EMPTY"} or _may_instance(obj):
                    self._reread.add(uid)
        for uid in changes.reshaped & self._carried.keys():
            self._reread_from_now(uid)

    def at(self, frame: float) -> Steps[Moment]:
        yield
        go_to(frame)
        graph = bpy.context.evaluated_depsgraph_get()
        matrices = {}
        for uid, obj in list(self._carried.items()):
            if obj.hide_viewport:
                self._reread_from_now(uid)
            else:
                matrices.update(dict.fromkeys(self._owned[uid], obj.evaluated_get(graph).matrix_world.copy()))
        return _LazyMoment(self, matrices, self._read() if self._reread else {})

    def moved(self, body_id: int, matrix: Any) -> Body | None:
        seen = self._seen[body_id]
        try:
            return replace(seen.body, matrix=matrix)
        except ValueError:
            failed = SceneBodies()
            failed.skip_for_matrix(seen.instance, np.array(matrix))
            self._note_skipped(failed)
            return None

    def skipped(self) -> list[Skipped]:
        """What is broken at any moment, or cannot be checked at all."""
        return [each for name, each in self._skipped.items() if name not in self._ids or _is_lasting(each)]

    def key_times(self, first: int, last: int) -> Floats:
        return key_times(first, last)

    def time_step(self, frame: float) -> float:
        """Blender holds the time in single precision."""
        return float(np.spacing(np.float32(max(abs(frame), 1))))

    def wanted(self, pairs: Ints) -> Bools:
        first, second = self._sides[:, pairs]
        wanted: Bools = first[0] & second[1] | second[0] & first[1]
        for can_collide, places in self._filters:
            place = np.array([places.get(body_id, -1) for body_id in range(len(self.names))])[pairs]
            known = (place >= 0).all(axis=0)
            wanted[known] &= can_collide(*place[:, known])
        return wanted

    def checks_itself(self, body_id: Ints) -> Bools:
        on_first_side: Bools = self._sides[0, body_id]
        return on_first_side

    def movable(self, body_id: Ints) -> Bools:
        return self.checks_itself(body_id) & self._source.first_side_moves

    def _reread_from_now(self, uid: int) -> None:
        del self._carried[uid]
        self._reread.add(uid)

    def _read(self) -> dict[int, Body | None]:
        reading, known = finish(self._source.read(self._reread)), len(self.names)
        self._add_bodies(reading)
        self._note_skipped(reading)
        if len(self.names) > known and self._filters:
            self._add_filter(finish(self._source.read(None)))
        bodies: dict[int, Body | None] = {
            body_id: None for uid in self._reread for body_id in self._owned.get(uid, ())
        }
        return bodies | {self._ids[body.name]: body for body in reading.bodies}

    def _add_bodies(self, reading: SceneBodies) -> None:
        new = [row for row, body in enumerate(reading.bodies) if body.name not in self._ids]
        if not new:
            return
        sides = self._source.sides(reading) if self._source.sides else np.ones((2, len(reading.bodies)), bool)
        self._sides = np.hstack([self._sides, np.array(sides)[:, new]])
        for row in new:
            body, owner = reading.bodies[row], reading.instances[row].owner
            self._ids[body.name] = len(self.names)
            self._owned.setdefault(owner, []).append(len(self.names))
            self._seen.append(_Seen(reading.instances[row], body))
            self.names.append(body.name)
            self.rest.append(None)

    def _add_filter(self, reading: SceneBodies) -> None:
        if reading.can_collide:
            places = {self._ids[body.name]: row for row, body in enumerate(reading.bodies)}
            self._filters.append((reading.can_collide, places))

    def _note_skipped(self, reading: SceneBodies) -> None:
        for each in reading.skipped:
            if _is_lasting(each) or each.name not in self._skipped:
                self._skipped[each.name] = each

    def has_a_pair(self) -> bool:
        return has_something_to_check(self._sides[0], self._sides[1], self._source.self_check)

    def seen(self) -> SceneBodies:
        """Every body that was seen, as it was first."""
        return SceneBodies([seen.body for seen in self._seen], [seen.instance for seen in self._seen])


def _is_lasting(skipped: Skipped) -> bool:
    """Whether it is to be reported even if the object could be checked at other moments."""
    return skipped.reason not in PASSING_REASONS


class _LazyMoment(Mapping[int, Body | None]):
    """Most moments are sampled for the sake of one pair, so a body is made only when it is asked for."""

    def __init__(self, scene: BlenderScene, matrices: dict[int, Any], bodies: dict[int, Body | None]) -> None:
        self._scene, self._matrices, self._bodies = scene, matrices, bodies

    def __getitem__(self, body_id: int) -> Body | None:
        if body_id not in self._bodies:
            self._bodies[body_id] = self._scene.moved(body_id, self._matrices[body_id])
        return self._bodies[body_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._matrices.keys() | self._bodies.keys())

    def __len__(self) -> int:
        return len(self._matrices.keys() | self._bodies.keys())


def _may_instance(obj: bpy.types.Object) -> bool:
    return obj.instance_type != "NONE" or len(obj.modifiers) > 0

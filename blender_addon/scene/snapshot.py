"""A reading of the scene that can be brought up to date at the cost of what changed."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np

from ... import core
from ...core.base import Job
from .changes import Changes
from .objects import BOUNDS_MARK, HOLLOW_MARK, find_objects, helper_objects
from .reading import SceneBodies
from .request import Request

_END_OF_OWNER = re.compile(r" [>#]|$")


class _Traits(NamedTuple):
    """What a reading takes from an object, and Blender may change without saying which object it was."""

    name: str
    is_visible: bool
    marks: tuple[bool, bool]
    display: str


class _Survey(NamedTuple):
    traits: dict[int, _Traits]
    helpers: set[int]
    places: dict[int, bytes]  # A move made by another add-on's handler is not reported.

    @classmethod
    def take(cls) -> "_Survey":
        traits = {obj.session_uid: _traits(obj) for obj in bpy.data.objects}
        matrices = np.empty(16 * len(traits), np.float32)
        bpy.data.objects.foreach_get("matrix_world", matrices)
        return cls(traits, helper_objects(), dict(zip(traits, matrices.view("V64").tolist(), strict=True)))

    def differences(self, other: "_Survey") -> set[int]:
        entries = (
            *(self.traits.items() ^ other.traits.items()),
            *(self.places.items() ^ other.places.items()),
        )
        return {uid for uid, _ in entries} | self.helpers ^ other.helpers


@dataclass(frozen=True)
class Snapshot:
    """A body that is unchanged is the same object in the next snapshot."""

    request: Request
    reading: SceneBodies
    survey: _Survey
    bodies_of: dict[int, list[int]]  # By owner.
    instancers_of: dict[int, set[int]]  # By source.

    @classmethod
    def take(cls, request: Request) -> Job["Snapshot"]:
        survey = _Survey.take()
        return cls._of(request, (yield from request.read()), survey)

    @classmethod
    def _of(cls, request: Request, reading: SceneBodies, survey: _Survey) -> "Snapshot":
        bodies_of: dict[int, list[int]] = {}
        instancers_of: dict[int, set[int]] = {}
        for index, instance in enumerate(reading.instances):
            bodies_of.setdefault(instance.owner, []).append(index)
            if instance.is_instance:
                instancers_of.setdefault(instance.source, set()).add(instance.owner)
        return cls(request, reading, survey, bodies_of, instancers_of)

    def after(self, changes: Changes) -> Job["Snapshot"]:
        """The scene now, given all that a `Watcher` has reported since this snapshot."""
        # Which rigid bodies can collide, and where a compound's pieces are, depends on other objects.
        if changes.everything or self.request.shape == "PHYSICS":
            return (yield from self._read_all())
        if moved := self._merely_moved(changes):
            return moved
        survey = _Survey.take()
        different = survey.differences(self.survey)
        if (survey.helpers ^ self.survey.helpers) and self.instancers_of:
            return (yield from self._read_all())  # Nothing says who instances an object that was left out.
        objects = changes.touched | different
        owners = set(objects).union(*(self.instancers_of.get(uid, ()) for uid in objects))
        if not owners:
            return replace(self, reading=replace(self.reading))
        owners |= self._owners_of_skipped()
        reading = self._spliced(owners, (yield from self.request.read(owners)))
        if len({body.name for body in reading.bodies}) < len(reading.bodies):
            return (yield from self._read_all())  # An object is named like an instance.
        return self._of(self.request, reading, survey)

    def _read_all(self) -> Job["Snapshot"]:
        snapshot = yield from self.take(self.request)
        self._reuse_bodies(snapshot.reading, self.bodies_of)
        return snapshot

    def _merely_moved(self, changes: Changes) -> "Snapshot | None":
        """The usual case in a drag: only matrices need reading. None if there is more to it."""
        if changes.relisted or changes.reshaped or changes.touched != changes.moved:
            return None
        objects, depsgraph = find_objects(changes.moved), bpy.context.evaluated_depsgraph_get()
        bodies, instances = list(self.reading.bodies), list(self.reading.instances)
        if len(objects) < len(changes.moved) or not self.instancers_of.keys().isdisjoint(objects):
            return None
        for uid, obj in objects.items():
            is_simple = uid in self.bodies_of or obj.type in ("EMPTY", "CAMERA", "LIGHT", "ARMATURE")
            if not is_simple or obj.is_instancer or _traits(obj) != self.survey.traits.get(uid):
                return None
            matrix = np.array(obj.evaluated_get(depsgraph).matrix_world)
            for index in self.bodies_of.get(uid, ()):
                old = bodies[index]
                if instances[index].is_instance:
                    return None
                if not np.array_equal(matrix, old.matrix):
                    try:
                        bodies[index] = replace(old, matrix=matrix)
                    except ValueError:  # It is to be skipped now.
                        return None
                    instances[index] = replace(instances[index], matrix=bodies[index].matrix)
        return replace(self, reading=replace(self.reading, bodies=bodies, instances=instances))

    def _owners_of_skipped(self) -> set[int]:
        """These and perhaps a few more: a skipped thing has only a name, which starts with its owner's."""
        names = {
            name[: end.start()] for name, *_ in self.reading.skipped for end in _END_OF_OWNER.finditer(name)
        }
        names |= {name.rpartition(" [")[0] for name in names}  # Without its library.
        return {uid for uid, traits in self.survey.traits.items() if traits.name in names}

    def _spliced(self, owners: set[int], new: SceneBodies) -> SceneBodies:
        old = self.reading
        self._reuse_bodies(new, owners)
        kept = [index for index, instance in enumerate(old.instances) if instance.owner not in owners]
        return SceneBodies(
            [old.bodies[index] for index in kept] + new.bodies,
            [old.instances[index] for index in kept] + new.instances,
            new.skipped,
        )

    def _reuse_bodies(self, new: SceneBodies, owners: Collection[int]) -> None:
        bodies = (self.reading.bodies[index] for owner in owners for index in self.bodies_of.get(owner, ()))
        by_name = {body.name: body for body in bodies}
        for index, body in enumerate(new.bodies):
            if (old := by_name.get(body.name)) and is_same_body(old, body):
                new.bodies[index] = old


def is_same_body(one: core.Body, other: core.Body) -> bool:
    return (
        one.shape is other.shape
        and (one.hollow, one.margin) == (other.hollow, other.margin)
        and np.array_equal(one.matrix, other.matrix)
    )


def merged(earlier: Changes, later: Changes) -> Changes:
    pairs: Any = zip(earlier, later, strict=True)
    return Changes(*(one | other for one, other in pairs))


def _traits(obj: bpy.types.Object) -> _Traits:
    marks = bool(obj.get(HOLLOW_MARK)), bool(obj.get(BOUNDS_MARK))
    return _Traits(obj.name, obj.visible_get(), marks, obj.display_type)

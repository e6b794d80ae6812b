"""A reading of the scene that can be brought up to date at the cost of what changed."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from itertools import compress
from typing import NamedTuple

import bpy
import numpy as np

from ...core.base import Job, read_only
from .changes import Changes
from .fields import read
from .fingerprints import is_same_body
from .instances import Instance
from .objects import BOUNDS_MARK, HOLLOW_MARK, find_instancers, find_objects, helper_objects
from .reading import SceneBodies
from .request import Request

_END_OF_OWNER = re.compile(r" [>#]|$")


class _Traits(NamedTuple):
    """What a reading takes from an object, and Blender may change without saying which object it was."""

    name: str
    is_visible: bool
    marks: tuple[bool, bool]
    display: str


class _ObjectStates(NamedTuple):
    traits: dict[int, _Traits]
    helpers: set[int]
    places: dict[int, bytes]  # A move made by another add-on's handler is not reported.

    @classmethod
    def take(cls) -> "_ObjectStates":
        traits = {obj.session_uid: _traits(obj) for obj in bpy.data.objects}
        matrices = read(bpy.data.objects, "matrix_world", np.float32, 16).ravel()
        return cls(traits, helper_objects(), dict(zip(traits, matrices.view("V64").tolist(), strict=True)))

    def without_places(self, uids: Collection[int]) -> "_ObjectStates":
        """For objects that were read since. They then differ, even if they are back where they were."""
        return self._replace(places=self.places | dict.fromkeys(uids, b""))

    def differences(self, other: "_ObjectStates") -> set[int]:
        if other is self:
            return set()
        entries = (
            *(self.traits.items() ^ other.traits.items()),
            *(self.places.items() ^ other.places.items()),
        )
        return {uid for uid, _ in entries} | self.helpers ^ other.helpers


@dataclass(frozen=True)
class Snapshot:
    """A body that is unchanged is the same object in the next snapshot. A new one has read nothing yet."""

    request: Request
    reading: SceneBodies = field(default_factory=SceneBodies)
    states: _ObjectStates = _ObjectStates({}, set(), {})
    bodies_of: dict[int, list[int]] = field(default_factory=dict)  # By owner.
    instancers_of: dict[int, set[int]] = field(default_factory=dict)  # By what they show.
    reread: Collection[int] = ()  # The owners that may differ from the snapshot before.

    def instances_of(self, owner: int) -> list[Instance]:
        return [self.reading.instances[index] for index in self.bodies_of.get(owner, ())]

    def with_instancers(self, objects: Collection[int]) -> set[int]:
        return set(objects).union(*(self.instancers_of[uid] for uid in self.instancers_of.keys() & objects))

    def after(self, changes: Changes, request: Request) -> Job["Snapshot"]:
        """The scene now, given all that a `Watcher` has reported since. The scope alone may be another."""
        before, within = self.request.scope.within, request.scope.within
        # Which rigid bodies can collide, and where a compound's pieces are, depends on other objects.
        if changes.everything or request.shape == "PHYSICS" or (before is None) != (within is None):
            return (yield from self._read_all(request))
        if request is self.request and (moved := self._merely_moved(changes)):
            return moved
        # A few chosen objects that deform in a large scene must not cost a look at all the others.
        is_contained = request.scope.kind == "SELECTED" and request is self.request and not changes.relisted
        states = self.states if is_contained else _ObjectStates.take()
        if (states.helpers ^ self.states.helpers) and self.instancers_of:
            return (yield from self._read_all(request))  # Nothing says whose nodes instance a helper.
        owners = self.with_instancers(changes.touched | states.differences(self.states))
        if before is not None and within is not None:
            owners = owners & within | before ^ within
        if not owners:
            return replace(self, request=request, reading=replace(self.reading), states=states, reread=())
        owners |= self._owners_of_skipped()
        reading = self._spliced(owners, (yield from request.read(owners)))
        if len({body.name for body in reading.bodies}) < len(reading.bodies):
            return (yield from self._read_all(request))  # An object is named like an instance.
        return self._of(request, reading, states.without_places(owners) if is_contained else states, owners)

    @classmethod
    def _of(
        cls, request: Request, reading: SceneBodies, states: _ObjectStates, reread: set[int]
    ) -> "Snapshot":
        bodies_of: dict[int, list[int]] = {}
        instancers_of = find_instancers()
        for index, instance in enumerate(reading.instances):
            bodies_of.setdefault(instance.owner, []).append(index)
            if instance.is_instance:
                instancers_of.setdefault(instance.source, set()).add(instance.owner)
        return cls(request, reading, states, bodies_of, instancers_of, reread)

    def _read_all(self, request: Request) -> Job["Snapshot"]:
        states = _ObjectStates.take()
        reading = yield from request.read()
        self._reuse_bodies(reading, self.bodies_of)
        return self._of(request, reading, states, {*states.traits, *self.bodies_of})

    def _merely_moved(self, changes: Changes) -> "Snapshot | None":
        """The usual case in a drag: only matrices need reading. None if there is more to it."""
        if changes.relisted or changes.reshaped or changes.touched != changes.moved:
            return None
        objects, depsgraph = find_objects(changes.moved), bpy.context.evaluated_depsgraph_get()
        bodies, instances = list(self.reading.bodies), list(self.reading.instances)
        if len(objects) < len(changes.moved) or not self.instancers_of.keys().isdisjoint(objects):
            return None
        within = self.request.scope.within
        for uid, obj in objects.items():
            if within is not None and uid not in within:
                continue
            is_simple = uid in self.bodies_of or obj.type in ("EMPTY", "CAMERA", "LIGHT", "ARMATURE")
            if not is_simple or obj.is_instancer or _traits(obj) != self.states.traits.get(uid):
                return None
            matrix = read_only(np.array(obj.evaluated_get(depsgraph).matrix_world, np.float64))
            for index in self.bodies_of.get(uid, ()):
                if instances[index].is_instance or not np.isfinite(matrix).all():
                    return None
                if not np.array_equal(matrix, instances[index].matrix):
                    instances[index] = replace(instances[index], matrix=matrix)
                    try:
                        if bodies:  # Bounds are fitted to instances alone.
                            bodies[index] = replace(bodies[index], matrix=matrix)
                    except ValueError:  # It is to be skipped now.
                        return None
        reading = replace(self.reading, bodies=bodies, instances=instances)
        return replace(
            self, reading=reading, states=self.states.without_places(objects), reread=changes.moved
        )

    def _owners_of_skipped(self) -> set[int]:
        """These and perhaps a few more: a skipped thing has only a name, which starts with its owner's."""
        names = {
            name[: end.start()] for name, *_ in self.reading.skipped for end in _END_OF_OWNER.finditer(name)
        }
        names |= {name.rpartition(" [")[0] for name in names}  # Without its library.
        return {uid for uid, traits in self.states.traits.items() if traits.name in names}

    def _spliced(self, owners: set[int], new: SceneBodies) -> SceneBodies:
        old = self.reading
        self._reuse_bodies(new, owners)
        kept = [instance.owner not in owners for instance in old.instances]
        return SceneBodies(
            [*compress(old.bodies, kept), *new.bodies],
            [*compress(old.instances, kept), *new.instances],
            new.skipped,
        )

    def _reuse_bodies(self, new: SceneBodies, owners: Collection[int]) -> None:
        indices = (index for owner in owners for index in self.bodies_of.get(owner, ()))
        bodies = self.reading.bodies
        by_name = {bodies[index].name: bodies[index] for index in indices} if bodies else {}
        for index, body in enumerate(new.bodies):
            if (old := by_name.get(body.name)) and is_same_body(old, body):
                new.bodies[index] = old


def _traits(obj: bpy.types.Object) -> _Traits:
    marks = bool(obj.get(HOLLOW_MARK)), bool(obj.get(BOUNDS_MARK))
    return _Traits(obj.name, obj.visible_get(), marks, obj.display_type)

"""Which bodies of a scan are no longer as they were scanned.

An object that moves or changes is doubted at once, which costs nothing. When the scene has been
still for a moment it is read again, so that a change that was undone, or made no difference, clears.
"""

from collections.abc import Iterator

import bpy

from ...core.base import Job
from ..ui.background import BackgroundTask
from ..ui.drawing import redraw_viewports
from .changes import Changes
from .reading import SceneBodies
from .snapshot import Snapshot, is_same_body, merged

_STILL_SECONDS = 0.25


class Freshness:
    def __init__(self, snapshot: Snapshot) -> None:
        assert bpy.context.scene
        self.snapshot, self.since = snapshot, Changes()
        request, reading = snapshot.request, snapshot.reading
        self.scene = bpy.context.scene.session_uid
        self.revision = 0  # Rises whenever the answers below may have changed.
        self._request, self._reading = request, reading
        self._bodies_of = _bodies_by_owner(reading)
        self._owners_of: dict[int, set[int]] = {}
        for owner, source in {(instance.owner, instance.source) for instance in reading.instances}:
            self._owners_of.setdefault(source, set()).add(owner)
        self._visible = _visible_objects()
        self._unchecked: set[int] = set()
        self._doubted: set[int] = set()
        self._changed: dict[int, set[str]] = {}
        self._task = BackgroundTask(self._check)

    @property
    def is_outdated(self) -> bool:
        """Whether a new scan could give another answer."""
        return bool(self._doubted or self._changed)

    def is_stale(self, body: int) -> bool:
        owner = self._reading.instances[body].owner
        return owner in self._doubted or self._reading.bodies[body].name in self._changed.get(owner, ())

    def note(self, changes: Changes) -> None:
        self.since = merged(self.since, changes)
        doubted = self._with_owners(changes.moved | changes.reshaped)
        if changes.relisted and self._is_in_scene():
            visible = _visible_objects()
            doubted |= self._visible ^ visible
            self._visible = visible
        if changes.everything:
            doubted |= self._visible | self._bodies_of.keys() | self._changed.keys()
        self._unchecked |= doubted | self._with_owners(changes.touched)
        if self._unchecked:
            self._task.start(0.0 if changes.everything else _STILL_SECONDS)
        if newly := (doubted & self._bodies_of.keys()) - self._doubted:
            self._doubted |= newly
            self._redraw()

    def reread(self) -> Job[Snapshot]:
        """The scene now, at the cost of what has changed."""
        return self.snapshot.after(self.since._replace(relisted=True))

    def settle(self) -> None:
        """Bring everything up to date now."""
        bpy.context.evaluated_depsgraph_get()
        self._task.stop()
        for _ in self._check():
            pass

    def stop(self) -> None:
        self._task.stop()

    def _redraw(self) -> None:
        self.revision += 1
        redraw_viewports()

    def _with_owners(self, objects: frozenset[int]) -> set[int]:
        return set(objects).union(*(self._owners_of.get(uid, ()) for uid in objects))

    def _is_in_scene(self) -> bool:
        return bpy.context.scene is not None and bpy.context.scene.session_uid == self.scene

    def _check(self) -> Iterator[object]:
        if not self._unchecked or not self._is_in_scene():
            return
        owners = set(self._unchecked)
        now = yield from self._request.read(owners)
        bodies_now = _bodies_by_owner(now)
        for owner in owners:
            old, new = self._bodies_of.get(owner, {}), bodies_now.get(owner, {})
            changed = old.keys() ^ new.keys()
            for name in old.keys() & new.keys():
                if not _same(self._reading, old[name], now, new[name]):
                    changed.add(name)
                yield None
            self._changed.pop(owner, None)
            if changed:
                self._changed[owner] = changed
        self._unchecked -= owners
        self._doubted -= owners
        self._redraw()


def _visible_objects() -> set[int]:
    assert bpy.context.view_layer
    return {obj.session_uid for obj in bpy.context.view_layer.objects if obj and obj.visible_get()}


def _bodies_by_owner(reading: SceneBodies) -> dict[int, dict[str, int]]:
    bodies: dict[int, dict[str, int]] = {}
    for index, (body, instance) in enumerate(zip(reading.bodies, reading.instances, strict=True)):
        bodies.setdefault(instance.owner, {})[body.name] = index
    return bodies


def _same(before: SceneBodies, old: int, after: SceneBodies, new: int) -> bool:
    return is_same_body(before.bodies[old], after.bodies[new])

"""Keeping the bounds of one view layer current, at a cost in proportion to what changed."""

import time
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import bpy
import numpy as np

from ....core.base import Job
from ...scene.bounds.kinds import FIXED_AXES, LABELS, Bound, Kind
from ...scene.bounds.subjects import Grouping, Subject, parts_job, read_measurable, subject_of
from ...scene.changes import Changes
from ...scene.instances import Instance
from ...scene.objects import BOUNDS_MARK, helper_objects
from ...scene.reading import SceneBodies
from ...scene.request import Request, Scope
from ...scene.tracker import SceneTracker

WHOLE, ACTIVE = -1, -2  # Keys of `Fitter.entries`, beside the `session_uid` of objects.

_PATIENCE = 0.5  # Seconds. A fit that has taken longer is dropped when its shape changes, not finished.


class Wanted(NamedTuple):
    kinds: tuple[Kind, ...]
    selected_only: bool
    grouping: Grouping
    max_vertices: int | None
    active: int | None = None  # An object to measure in every way, as the entry `ACTIVE`.


@dataclass(eq=False)
class Entry:
    """The subjects of one object. `outdated` stands in for bounds that are being fitted again."""

    subjects: list[Subject]
    outdated: dict[tuple[int, Kind], Bound] = field(default_factory=dict)


@dataclass
class _Fitting:
    key: int
    index: int
    kind: Kind
    subject: Subject
    job: Job[Bound]
    seconds: float = 0.0


class _Measurable(Request):
    """All in scope that can have bounds, as instances with no bodies."""

    @classmethod
    def of(cls, objects: Collection[int]) -> "_Measurable":
        return cls(Scope("SELECTED", within=frozenset(objects)))

    def read(self, owners: Collection[int] | None = None) -> Job[SceneBodies]:
        within = self.scope.within or frozenset()
        found, _ = yield from read_measurable(within if owners is None else within.intersection(owners))
        return SceneBodies(instances=[instance for own in found.values() for instance in own])


class Fitter:
    """Give it `wanted` and `note`, and step `work`. It adds to `changed` the keys to draw afresh."""

    def __init__(self, wanted: Wanted) -> None:
        self.entries: dict[int, Entry] = {}
        self.changed: set[int] = set()
        self._wanted = wanted
        self._tracker = SceneTracker(_Measurable.of(()))  # Never started: `work` updates it.
        self._retired: deque[object] = deque(maxlen=8)  # Keeps the fits of what was selected lately.
        self._is_relisted, self._is_regrouped = True, False
        self._chosen: list[int] = []
        self._refreshing: Iterator[object] | None = None
        self._unfitted: dict[int, deque[tuple[int, Kind]]] = {}
        self._fit: _Fitting | None = None

    @property
    def wanted(self) -> Wanted:
        return self._wanted

    @wanted.setter
    def wanted(self, wanted: Wanted) -> None:
        if wanted != self._wanted:
            self._is_regrouped |= wanted._replace(active=None) != self._wanted._replace(active=None)
            if wanted.max_vertices != self._wanted.max_vertices:
                self._fit = None
            self._wanted, self._is_relisted = wanted, True

    @property
    def is_busy(self) -> bool:
        return bool(self._is_stale or self._refreshing or self._fit or self._unfitted)

    @property
    def _is_stale(self) -> bool:
        return self._is_relisted or self._tracker.is_behind

    def note(self, changes: Changes) -> None:
        self._is_relisted |= changes.relisted or bool(changes.touched - changes.moved)
        self._tracker.note(changes)

    def work(self, seconds: float) -> None:
        """Work for about this long. Following the scene and fitting take turns, so neither starves."""
        if self._is_stale and not self._refreshing:
            self._refreshing = self._refresh()
        deadline = time.perf_counter() + seconds
        while self._refreshing and time.perf_counter() < deadline:
            if next(self._refreshing, self) is self:
                self._refreshing = None
        deadline = max(deadline, time.perf_counter() + seconds / 2)
        while (self._fit or self._unfitted) and time.perf_counter() < deadline:
            self._step_fit()

    def kinds_of(self, key: int) -> tuple[Kind, ...]:
        return tuple(LABELS) if key == ACTIVE else self._wanted.kinds

    def _refresh(self) -> Iterator[object]:
        wanted, before, tracker, is_regrouped = self._wanted, self._chosen, self._tracker, self._is_regrouped
        if self._is_relisted:
            self._chosen = _chosen_objects(wanted.selected_only)
            request = _Measurable.of([*self._chosen, *([] if wanted.active is None else [wanted.active])])
            if request != tracker.request:
                for uid in tracker.snapshot.bodies_of.keys() - (request.scope.within or ()):
                    entries = self.entries.get(uid), self.entries.get(ACTIVE)
                    self._retired.append((tracker.snapshot.instances_of(uid), entries))
                tracker.request = request
        self._is_relisted = self._is_regrouped = False
        old = tracker.snapshot
        yield from tracker.update()
        new = tracker.snapshot
        updated = {uid for uid in new.reread if not _are_same(new.instances_of(uid), old.instances_of(uid))}

        members = {uid: [uid] for uid in self._chosen}
        if wanted.grouping == "WHOLE":
            members = {WHOLE: self._chosen}
            is_regrouped |= before != self._chosen
        if wanted.active is not None:
            members[ACTIVE] = [wanted.active]
            if ACTIVE in self.entries and self._owner_of(ACTIVE) != wanted.active:
                self._drop(ACTIVE)
        for key in self.entries.keys() - members.keys():
            self._drop(key)
        for key, owners in members.items():
            if is_regrouped or key not in self.entries or not updated.isdisjoint(owners):
                instances = [instance for uid in owners for instance in new.instances_of(uid)]
                yield from self._renew(key, instances, wanted.grouping == "PART" and key != ACTIVE)

    def _renew(self, key: int, instances: list[Instance], by_part: bool) -> Iterator[object]:
        old, entry = self.entries.get(key, Entry([])), Entry([])
        if by_part:
            entry.subjects += yield from parts_job(instances, old.subjects)
        elif instances:
            entry.subjects.append(subject_of("", instances, *old.subjects[:1]))
        missing: deque[tuple[int, Kind]] = deque()
        for index, subject in enumerate(entry.subjects):
            for kind in self.kinds_of(key):
                if kind in FIXED_AXES:
                    yield from subject.bound_job(kind)
                elif not self.current(subject, kind):
                    missing.append((index, kind))
                    if len(old.subjects) == len(entry.subjects) and (bound := self.latest(old, index, kind)):
                        entry.outdated[index, kind] = _carried(bound, old.subjects[index], subject)
            yield None
        self.entries[key] = entry
        self.changed.add(key)
        if missing:
            # While a shape keeps changing, the kinds that were still waiting go first, so each gets a turn.
            waiting = set(self._unfitted.get(key, ()))
            self._unfitted[key] = deque(sorted(missing, key=lambda fit: fit not in waiting))
        else:
            self._unfitted.pop(key, None)

    def current(self, subject: Subject, kind: Kind) -> Bound | None:
        return subject.known(kind, self._wanted.max_vertices)

    def latest(self, entry: Entry, index: int, kind: Kind) -> Bound | None:
        return self.current(entry.subjects[index], kind) or entry.outdated.get((index, kind))

    def _owner_of(self, key: int) -> int | None:
        return next((subject.owner for subject in self.entries[key].subjects), None)

    def _drop(self, key: int) -> None:
        del self.entries[key]
        self._unfitted.pop(key, None)
        self.changed.add(key)
        if self._fit and self._fit.key == key:
            self._fit = None

    def _step_fit(self) -> None:
        fit, self._fit = self._fit or self._next_fit(), None
        entry = self.entries[fit.key]
        if fit.index >= len(entry.subjects) or fit.kind not in self.kinds_of(fit.key):
            return
        subject = entry.subjects[fit.index]
        is_current = subject.arrangement(fit.kind) is fit.subject.arrangement(fit.kind)
        start = time.perf_counter()
        try:
            next(fit.job)
        except StopIteration as end:
            if not is_current:
                entry.outdated[fit.index, fit.kind] = _carried(end.value, fit.subject, subject)
            self.changed.add(fit.key)
            return
        fit.seconds += time.perf_counter() - start
        if is_current or fit.seconds < _PATIENCE:
            self._fit = fit

    def _next_fit(self) -> _Fitting:
        """What is drawn comes before what only the panel shows."""
        key = next((key for key in self._unfitted if key != ACTIVE), ACTIVE)
        pending = self._unfitted.pop(key)
        index, kind = pending.popleft()
        if pending:
            self._unfitted[key] = pending  # To the back of the queue.
        subject = self.entries[key].subjects[index]
        return _Fitting(key, index, kind, subject, subject.bound_job(kind, self._wanted.max_vertices))


def _chosen_objects(selected_only: bool) -> list[int]:
    layer = bpy.context.view_layer
    assert layer
    objects = layer.objects.selected if selected_only else layer.objects
    uids = {obj.session_uid for obj in objects if obj and obj.visible_get() and not obj.get(BOUNDS_MARK)}
    return sorted(uids if selected_only else uids - helper_objects())


def _are_same(new: list[Instance], old: list[Instance]) -> bool:
    return len(new) == len(old) and all(map(Instance.matches, new, old))


def _carried(bound: Bound, earlier: Subject, later: Subject) -> Bound:
    return bound.moved(later.motion @ np.linalg.inv(earlier.motion))

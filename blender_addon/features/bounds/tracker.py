"""Keeping the bounds of one view layer current, at a cost in proportion to what changed."""

import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import bpy
import numpy as np

from ....core.base import Job
from ...scene.bounds.kinds import LABELS, WORLD_ALIGNED, Bound, Kind
from ...scene.bounds.subjects import Grouping, Subject, parts_job, read_measurable, subject_of
from ...scene.changes import Changes
from ...scene.instances import Instance
from ...scene.objects import BOUNDS_MARK, helper_objects

WHOLE, ACTIVE = -1, -2  # Keys of `Tracker.entries`, beside the `session_uid` of objects.

_PATIENCE = 0.5  # Seconds. A fit that has taken longer is dropped when its shape changes, not finished.


class Request(NamedTuple):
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
class _Fit:
    key: int
    index: int
    kind: Kind
    subject: Subject
    job: Job[Bound]
    seconds: float = 0.0


class Tracker:
    """Give it `request` and `note`, and step `work`. It adds to `changed` the keys to draw afresh."""

    def __init__(self, request: Request) -> None:
        self.entries: dict[int, Entry] = {}
        self.changed: set[int] = set()
        self._request = request
        self._placements: dict[int, list[Instance]] = {}
        self._retired: deque[object] = deque(maxlen=8)  # Keeps the fits of what was selected lately.
        self._moved: set[int] = set()
        self._reshaped: set[int] = set()
        self._is_relisted, self._is_regrouped = True, False
        self._chosen: list[int] = []
        self._refreshing: Iterator[object] | None = None
        self._unfitted: dict[int, deque[tuple[int, Kind]]] = {}
        self._fit: _Fit | None = None

    @property
    def request(self) -> Request:
        return self._request

    @request.setter
    def request(self, request: Request) -> None:
        if request != self._request:
            self._is_regrouped |= request._replace(active=None) != self._request._replace(active=None)
            if request.max_vertices != self._request.max_vertices:
                self._fit = None
            self._request, self._is_relisted = request, True

    @property
    def is_busy(self) -> bool:
        return bool(self._is_stale or self._refreshing or self._fit or self._unfitted)

    @property
    def _is_stale(self) -> bool:
        return bool(self._is_relisted or self._moved or self._reshaped)

    def note(self, changes: Changes) -> None:
        self._is_relisted |= changes.relisted or bool(changes.touched - changes.moved)
        self._moved |= changes.moved
        self._reshaped |= changes.reshaped
        if changes.everything:
            self._reshaped.update(self._placements)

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
        return tuple(LABELS) if key == ACTIVE else self._request.kinds

    def _refresh(self) -> Iterator[object]:
        request, before = self._request, self._chosen
        moved, reshaped, is_regrouped = self._moved, self._reshaped, self._is_regrouped
        if self._is_relisted:
            self._chosen = _chosen_objects(request.selected_only)
        self._moved, self._reshaped, self._is_relisted, self._is_regrouped = set(), set(), False, False
        wanted = {*self._chosen, *([] if request.active is None else [request.active])}
        for uid in self._placements.keys() - wanted:
            self._retired.append((self._placements.pop(uid), self.entries.get(uid), self.entries.get(ACTIVE)))
        updated = yield from self._read(wanted, moved, reshaped)

        members = {uid: [uid] for uid in self._chosen}
        if request.grouping == "WHOLE":
            members = {WHOLE: self._chosen}
            is_regrouped |= before != self._chosen
        if request.active is not None:
            members[ACTIVE] = [request.active]
            if ACTIVE in self.entries and self._owner_of(ACTIVE) != request.active:
                self._drop(ACTIVE)
        for key in self.entries.keys() - members.keys():
            self._drop(key)
        for key, owners in members.items():
            if is_regrouped or key not in self.entries or not updated.isdisjoint(owners):
                instances = [instance for uid in owners for instance in self._placements[uid]]
                yield from self._renew(key, instances, request.grouping == "PART" and key != ACTIVE)

    def _read(self, wanted: set[int], moved: set[int], reshaped: set[int]) -> Job[set[int]]:
        """Bring the placements up to date, and say whose differ. A plain move needs no look at the mesh."""
        unread = wanted - self._placements.keys() | reshaped & wanted
        sources = moved | reshaped
        unread.update(
            uid
            for uid, instances in self._placements.items()
            if len(instances) != 1 or instances[0].is_instance
            if uid in sources or any(instance.source in sources for instance in instances)
        )
        fresh = self._moved_placements(moved & wanted - unread)
        if unread:
            found, _ = yield from read_measurable(unread)
            fresh |= {uid: found.get(uid, []) for uid in unread}
        updated = {uid for uid, new in fresh.items() if not _are_same(new, self._placements.get(uid))}
        self._placements |= fresh
        return updated

    def _moved_placements(self, uids: set[int]) -> dict[int, list[Instance]]:
        depsgraph, moved = bpy.context.evaluated_depsgraph_get(), {}
        for obj in bpy.data.objects if uids else ():
            if (uid := obj.session_uid) in uids:
                matrix = np.array(obj.evaluated_get(depsgraph).matrix_world, dtype=np.float64)
                is_finite = np.isfinite(matrix).all()
                moved[uid] = [replace(self._placements[uid][0], matrix=matrix)] if is_finite else []
        return moved

    def _renew(self, key: int, instances: list[Instance], by_part: bool) -> Iterator[object]:
        old, entry = self.entries.get(key, Entry([])), Entry([])
        if by_part:
            entry.subjects += yield from parts_job(instances, old.subjects)
        elif instances:
            entry.subjects.append(subject_of("", instances, *old.subjects[:1]))
        missing: deque[tuple[int, Kind]] = deque()
        for index, subject in enumerate(entry.subjects):
            for kind in self.kinds_of(key):
                if kind in WORLD_ALIGNED:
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
        return subject.known(kind, self._request.max_vertices)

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

    def _next_fit(self) -> _Fit:
        """What is drawn comes before what only the panel shows."""
        key = next((key for key in self._unfitted if key != ACTIVE), ACTIVE)
        pending = self._unfitted.pop(key)
        index, kind = pending.popleft()
        if pending:
            self._unfitted[key] = pending  # To the back of the queue.
        subject = self.entries[key].subjects[index]
        return _Fit(key, index, kind, subject, subject.bound_job(kind, self._request.max_vertices))


def _chosen_objects(selected_only: bool) -> list[int]:
    layer = bpy.context.view_layer
    assert layer
    objects = layer.objects.selected if selected_only else layer.objects
    uids = {obj.session_uid for obj in objects if obj and obj.visible_get() and not obj.get(BOUNDS_MARK)}
    return sorted(uids if selected_only else uids - helper_objects())


def _are_same(new: list[Instance], old: list[Instance] | None) -> bool:
    return old is not None and len(new) == len(old) and all(map(Instance.matches, new, old))


def _carried(bound: Bound, earlier: Subject, later: Subject) -> Bound:
    return bound.moved(later.motion @ np.linalg.inv(earlier.motion))

"""Live: where a scan would only mark its findings as changed, this brings them up to date."""

import time
from collections.abc import Iterator

import bpy

from ....core import Finding
from ....core.base import Job
from ....core.scan import Scanner
from ...findings import listing, store
from ...findings.kept import StillScan
from ...scene.reading import SceneBodies
from ...scene.tracker import Follower
from .neighbourhood import Reach, neighbourhood
from .pushes import Pushes

_PATIENCE = 0.5  # Seconds for which the last answer is shown as if it were current.
_SEARCH_TURN = 0.02  # Seconds that pushes get between two updates, however fast changes come.


class LiveScan(Follower):
    """The tracker of the latest results, while Live is on."""

    _is_late = False
    _reach: Reach | None = None
    _pushes: Pushes | None = None

    @property
    def is_outdated(self) -> bool:
        return bool(self.failure) or self._is_late or self._has_more_in_scope

    def is_stale(self, name: str) -> bool:
        return (bool(self.failure) or self._is_late) and super().is_stale(name)

    def update(self) -> Job[None]:
        deadline = time.perf_counter() + _PATIENCE
        for progress in super().update():
            if not self._is_late and time.perf_counter() > deadline:
                self._is_late = True
                self._redraw()
            yield progress
        self._is_late = False
        self._redraw()
        if current := store.still():
            listing.refresh(current)

    def answer(self, reading: SceneBodies) -> Job[None]:
        current, request = store.still(), self.request
        assert current
        reach = self._reach or (yield from Reach.of(current.reading.bodies, request))
        reach, changed = yield from reach.moved_on(reading.bodies, request)
        kept: list[Finding] = []
        if reading.can_collide:  # Rigid bodies: a rule can change while every body stays the same.
            scanner, part = current.scanner, reading
        else:
            scanner, part = Scanner(), neighbourhood(reading, reach, changed)
        found = (yield from request.scan(part, scanner)) if part.bodies else []
        if part is not reading:
            gone = {body.name for body in set(current.reading.bodies).difference(reading.bodies)}
            kept = [each for each in current.findings.values() if each.a not in gone and each.b not in gone]
            kept = [each for each in kept if not each.floating]
        floating = yield from request.find_floating(reading, kept + found)

        # Nothing yields from here on, so the results change all at once.
        if self._pushes is None:
            self._pushes = Pushes(current)
        bodies = {body.name: body for body in part.bodies}
        shown = [self._pushes.continued(each, (bodies[each.a], bodies[each.b])) for each in found]
        self._reach = reach
        current.take(reading, kept + shown + floating)
        self._pushes.wait_for(found, scanner)
        self._count_pushes(current)

    @property
    def _has_more_to_do(self) -> bool:
        return bool(self._pushes)

    def _turn(self) -> Iterator[object]:
        current = store.still()
        assert current
        if self.is_behind:
            yield from self.update()
        end_of_turn = time.perf_counter() + _SEARCH_TURN
        while self._pushes and time.perf_counter() < end_of_turn:
            self._pushes.advance()
            self._count_pushes(current)
            if not self._pushes:
                listing.refresh(current)  # Depths were refined with the pushes.
            yield None

    def _count_pushes(self, current: StillScan) -> None:
        current.pushes_left, current.is_refining = len(self._pushes or ()), True


def follower_of(context: bpy.types.Context) -> LiveScan | None:
    """There is one while Live is on."""
    current = store.still_in(context)
    return current.tracker if current and isinstance(current.tracker, LiveScan) else None

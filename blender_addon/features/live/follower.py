"""Live: where a scan would only mark its findings as changed, this brings them up to date."""

import time
import traceback
from collections.abc import Iterator

import bpy

from ....core import Finding
from ....core.base import Job, finish
from ....core.scan import Scanner
from ...findings import listing, results
from ...findings.results import Results
from ...scene.changes import Changes
from ...scene.freshness import Freshness
from ...scene.snapshot import Snapshot, merged
from .neighbourhood import Reach, neighbourhood
from .pushes import Pushes

_PATIENCE = 0.5  # Seconds for which the last answer is shown as if it were current.
_SEARCH_TURN = 0.02  # Seconds that pushes get between two updates, however fast changes come.


class Follower(Freshness):
    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self.failure = ""
        self._taken = Changes()  # What the update under way covers. `since` has what came after.
        self._is_late = False
        self._reach: Reach | None = None
        self._pushes: Pushes | None = None

    @property
    def is_outdated(self) -> bool:
        return bool(self.failure) or self._is_late

    @property
    def is_behind(self) -> bool:
        return any(self.since) or any(self._taken)

    def is_stale(self, body: int) -> bool:
        if not self.is_outdated:
            return False
        owner = self.snapshot.reading.instances[body].owner
        return any(each.everything or owner in each.touched for each in (self._taken, self.since))

    def note(self, changes: Changes) -> None:
        self.since = merged(self.since, changes)
        if any(changes) and not self._task.is_running:
            self._task.start()

    def reread(self) -> Job[Snapshot]:
        return self.snapshot.after(merged(self._taken, self.since)._replace(relisted=True))

    def catch_up(self, current: Results) -> None:
        """Bring the verdicts up to date now, without waiting for pushes as `settle` does."""
        bpy.context.evaluated_depsgraph_get()
        if self.is_behind:
            self._task.start()  # Afresh, so that it drops an update that is under way.
            finish(self._update_verdicts(current))

    def _check(self) -> Iterator[object]:
        current = results.latest()
        try:
            while current and current.freshness is self and self._is_in_scene():
                bpy.context.evaluated_depsgraph_get()  # Reports the edits of this very event.
                if self.is_behind:
                    yield from self._update_verdicts(current)
                elif not self._pushes:
                    return
                yield from self._search(current)
        except Exception as error:
            if not isinstance(error, ValueError):
                traceback.print_exception(error)
            self._fail(str(error))

    def _update_verdicts(self, current: Results) -> Job[None]:
        self._taken, self.since = merged(self._taken, self.since), Changes()
        deadline = time.perf_counter() + _PATIENCE
        for progress in self._update(current):
            if not self._is_late and time.perf_counter() > deadline:
                self._is_late = True
                self._redraw()
            yield progress
            if not self._is_in_scene():  # What it would read now is another scene's.
                return
        self._taken, self._is_late, self.failure = Changes(), False, ""
        self._redraw()

    def _update(self, current: Results) -> Job[None]:
        request = self.snapshot.request
        snapshot = yield from self.snapshot.after(self._taken)
        reading = snapshot.reading
        reach = self._reach or (yield from Reach.of(current.reading.bodies, request))
        reach, changed = yield from reach.moved_on(reading.bodies, request)
        kept: list[Finding] = []
        if reading.can_collide:  # Rigid bodies: a rule can change while every body stays the same.
            scanner, part = current.scanner, reading
        else:
            scanner, part = Scanner(), neighbourhood(reading, reach, changed)
        found = (yield from request.scan(part, scanner)) if part.bodies else []

        # Nothing yields from here on, so the results change all at once.
        if part is not reading:
            gone = {body.name for body in set(current.reading.bodies).difference(reading.bodies)}
            kept = [each for each in current.findings.values() if each.a not in gone and each.b not in gone]
        if self._pushes is None:
            self._pushes = current.provisional = Pushes(current)
        bodies = {body.name: body for body in part.bodies}
        shown = [self._pushes.continued(each, (bodies[each.a], bodies[each.b])) for each in found]
        self.snapshot, self._reach = snapshot, reach
        current.take(reading, kept + shown)
        self._pushes.wait_for(found, scanner)
        self._count_pushes(current)
        listing.refresh()

    def _search(self, current: Results) -> Iterator[object]:
        end_of_turn = time.perf_counter() + _SEARCH_TURN
        while self._pushes and time.perf_counter() < end_of_turn:
            self._pushes.advance()
            self._count_pushes(current)
            if not self._pushes:
                listing.refresh()  # Depths were refined with the pushes.
            yield None

    def _count_pushes(self, current: Results) -> None:
        current.pushes_left, current.is_refining = len(self._pushes or ()), True

    def _fail(self, cause: str) -> None:
        """The old findings stay, marked as changed, and the next change starts afresh."""
        self.failure, self._taken = cause, Changes(everything=True)
        self._redraw()


def follower_of(context: bpy.types.Context) -> Follower | None:
    """There is one while Live is on."""
    current = results.shown_in(context)
    return current.freshness if current and isinstance(current.freshness, Follower) else None

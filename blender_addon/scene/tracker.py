"""Keeping up with the scene: the one place that knows what has changed since an answer was worked out.

1. A `Watcher` reports changes. They are only noted, which costs next to nothing, and the objects that
   moved, were reshaped or were hidden are doubted at once.
2. From a timer, the `Snapshot` is brought up to date by reading just those objects again.
3. A plain `SceneTracker` then compares the bodies with those of the answer, so that a change that was
   undone, or made no difference, clears. A `Follower` works the answer out again instead.
"""

import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager

import bpy

from ...core.base import Job, finish
from ..ui.background import BackgroundTask
from ..ui.drawing import redraw_viewports
from .changes import Changes, Watcher
from .fingerprints import fingerprint, is_same_body
from .reading import SceneBodies
from .request import Request
from .snapshot import Snapshot

_STILL_SECONDS = 0.25  # The scene is read again once it has been still for this long.


class SceneTracker:
    """The bodies of a request in the current scene, and which differ from those that an answer is of.

        tracker = SceneTracker(request)
        with tracker.starting():
            answer = yield from work_out((yield from tracker.read()))
        tracker.is_stale("Chair")

    Args:
        request: What to read. It may be replaced later by one with other objects in scope.
        earlier: A tracker to carry on from, so that nothing unchanged is read again. It is left as it is.
        stored: The `fingerprints` of an answer from another session. Call `start` next: every body is
            stale until the scene has been read.
    """

    def __init__(
        self, request: Request, earlier: "SceneTracker | None" = None, stored: Mapping[str, str] | None = None
    ) -> None:
        assert bpy.context.scene
        self.request = request
        self.scene = bpy.context.scene.session_uid
        self.revision = 0  # Rises whenever what is stale may have changed.
        self.failure = ""  # Why the last update failed. The next change tries again.
        self.snapshot: Snapshot = earlier.snapshot if earlier else Snapshot(request)
        self._answered: Snapshot | Mapping[str, str] = earlier._answered if earlier else stored or {}
        self._taken: Changes = Changes()  # What the update under way covers. `_pending` has what came after.
        self._pending: Changes = Changes()
        self._doubted: set[int] = set()  # Owners that may differ from the snapshot.
        self._changed: set[str] | None = None  # Bodies of the snapshot and the answer that do not match.
        self._visible: set[int] = earlier._visible if earlier else set()
        self._is_started = False
        self._watcher, self._task = Watcher(self.on_change), BackgroundTask(self.work)
        self.note(earlier._taken | earlier._pending if earlier else Changes(relisted=True, everything=True))

    @property
    def is_in_scene(self) -> bool:
        return bpy.context.scene is not None and bpy.context.scene.session_uid == self.scene

    @property
    def is_behind(self) -> bool:
        """Whether there are changes that have not been read."""
        return any(self._pending) or any(self._taken) or self.request is not self.snapshot.request

    @property
    def is_working(self) -> bool:
        return self._task.is_running

    @property
    def is_outdated(self) -> bool:
        """Whether the answer could be another now."""
        return bool(self.failure or self._doubted or self._changed_bodies())

    def is_stale(self, name: str) -> bool:
        """Whether this body of the answer is not, or may not be, as it was."""
        if self.failure or name in self._changed_bodies():
            return True
        return bool(self._doubted) and self.snapshot.named[name][1] in self._doubted

    def fingerprints(self) -> dict[str, str]:
        """One for each body of the answer, by name."""
        if isinstance(self._answered, Snapshot):
            return {body.name: fingerprint(body) for body in self._answered.reading.bodies}
        return dict(self._answered)

    @contextmanager
    def starting(self) -> Iterator[None]:
        """Note changes while the first answer is worked out, then `start`. A failure leaves nothing on."""
        bpy.context.evaluated_depsgraph_get()  # Edits made before now are not changes.
        self._watcher.start()
        try:
            yield
        except BaseException:
            self.stop()
            raise
        self.start()

    def start(self) -> None:
        """Keep up from now on. The timer runs only while there is something to do."""
        self._is_started = True
        self._watcher.start()
        self._wake()

    def stop(self) -> None:
        """Opening another file calls this too."""
        self._is_started = False
        self._watcher.stop()
        self._task.stop()

    def note(self, changes: Changes) -> None:
        """Take in changes, and no more. For an owner that watches and calls `update` by itself."""
        self._pending |= changes
        doubted = self.snapshot.with_instancers(changes.moved | changes.reshaped)
        if changes.relisted and self.is_in_scene:
            before, self._visible = self._visible, _visible_objects()
            doubted |= before ^ self._visible
        owners = self.snapshot.bodies_of.keys()
        if newly := (owners if changes.everything else owners & doubted) - self._doubted:
            self._doubted |= newly
            self._redraw()

    def read(self) -> Job[SceneBodies]:
        """The bodies now, for a new answer. What is stale is from then on judged against these."""
        self._pending |= Changes(relisted=True)  # Blender does not report every change.
        self._answered = yield from self._next_snapshot()
        self._commit(self._answered)
        return self._answered.reading

    def update(self) -> Job[None]:
        """Bring the snapshot up to date. If this is dropped part way, the next update makes up for it."""
        self._commit((yield from self._next_snapshot()))

    def work(self) -> Iterator[object]:
        """What the timer does, step by step."""
        try:
            while self.is_in_scene:
                bpy.context.evaluated_depsgraph_get()  # Reports the edits of this very event.
                if not (self.is_behind or self._has_more_to_do):
                    return
                for step in self._turn():
                    yield step
                    if not self.is_in_scene:  # What it would read now is another scene's.
                        return
        except Exception as error:
            if not isinstance(error, ValueError):
                traceback.print_exception(error)
            self.failure, self._taken = str(error) or repr(error), Changes(everything=True)
            self._redraw()

    def catch_up(self) -> None:
        """Update now, and leave any other work to the timer. Raises what the update does."""
        bpy.context.evaluated_depsgraph_get()
        if self.is_behind:
            self._task.start()  # Afresh, so that it drops an update that is under way.
            finish(self.update())

    def settle(self) -> None:
        """Do all the timer's work now."""
        bpy.context.evaluated_depsgraph_get()
        self._task.stop()
        for _ in self.work():
            pass

    @property
    def _has_more_to_do(self) -> bool:
        return False

    def _turn(self) -> Iterator[object]:
        return self.update()

    def on_change(self, changes: Changes) -> None:
        """Note changes, and have the timer deal with them."""
        if changes.new_file:
            self.stop()
        elif any(changes):
            self.note(changes)
            self._wake()

    def _wake(self) -> None:
        if self._is_started and self.is_behind:
            self._task.start(0.0 if self._pending.everything else _STILL_SECONDS)

    def _next_snapshot(self) -> Job[Snapshot]:
        self._taken, self._pending = self._taken | self._pending, Changes()
        return (yield from self.snapshot.after(self._taken, self.request))

    def _commit(self, snapshot: Snapshot) -> None:
        if self.failure or self._doubted or snapshot.reread:
            self._redraw()
        self.snapshot, self._taken, self._changed, self.failure = snapshot, Changes(), None, ""
        if any(self._pending):
            self.note(self._pending)  # It may concern bodies that are new.
        else:
            self._doubted = set()

    def _changed_bodies(self) -> set[str]:
        if self._changed is None:
            self._changed = _differences(self._answered, self.snapshot)
        return self._changed

    def _redraw(self) -> None:
        self.revision += 1
        redraw_viewports()


class Follower(SceneTracker):
    """Keeps its answer current. It does not wait for the scene to be still, and finishes what it begins."""

    def answer(self, reading: SceneBodies) -> Job[None]:
        """Work the answer out for these bodies, and change what is shown only after the last `yield`."""
        raise NotImplementedError

    def update(self) -> Job[None]:
        snapshot = yield from self._next_snapshot()
        yield from self.answer(snapshot.reading)
        self._answered = snapshot
        self._commit(snapshot)
        redraw_viewports()

    def _wake(self) -> None:
        if self._is_started and self.is_behind and not self.is_working:
            self._task.start()


def _differences(before: Snapshot | Mapping[str, str], now: Snapshot) -> set[str]:
    """The names of the bodies that have changed, come or gone."""
    if before is now:
        return set()
    if isinstance(before, Snapshot):
        names = set(before.named)
        same = {
            name
            for name, (body, owner) in now.named.items()
            if (old := before.named.get(name)) and old[1] == owner and is_same_body(old[0], body)
        }
    else:
        names = set(before)
        same = {name for name, (body, _) in now.named.items() if before.get(name) == fingerprint(body)}
    return (names | now.named.keys()) - same


def _visible_objects() -> set[int]:
    assert bpy.context.view_layer
    return {obj.session_uid for obj in bpy.context.view_layer.objects if obj and obj.visible_get()}

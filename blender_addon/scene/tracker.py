"""Keeping up with the scene: the one place that knows what has changed since an answer was worked out.

1. A `Watcher` reports changes. They are only noted, which costs next to nothing, and the objects that
   moved, were reshaped or were hidden are doubted at once.
2. From a timer, the `Snapshot` is brought up to date by reading just those objects again.
3. A plain `SceneTracker` then compares the bodies with those of the answer, so that a change that was
   undone, made no difference or was only of a name clears. A `Follower` works the answer out again instead.
"""

import traceback
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager

import bpy

from ...core.base import Job, finish
from ..ui.background import BackgroundTask
from ..ui.drawing import redraw_viewports
from .changes import Changes, Watcher
from .matching import match_bodies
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
        scene: Its `session_uid`, if it may not be the current one. It is read only while it is.
    """

    def __init__(self, request: Request, earlier: "SceneTracker | None" = None, scene: int = 0) -> None:
        assert bpy.context.scene
        self.request = request
        self.scene = scene or bpy.context.scene.session_uid
        self.revision = 0  # Rises whenever what is stale may have changed.
        self.failure = ""  # Why the last update failed. The next change tries again.
        self.snapshot: Snapshot = earlier.snapshot if earlier else Snapshot(request)
        self.is_checking: bool = earlier.is_checking if earlier else True  # Until the scene is first read.
        self.on_update: Callable[[], None] = lambda: None
        self._has_more_in_scope = False
        self._matches: dict[str, int] | None = None
        self.expect(*((earlier._answered, earlier.stored) if earlier else (SceneBodies(),)))
        self._taken: Changes = Changes()  # What the update under way covers. `_pending` has what came after.
        self._pending: Changes = Changes()
        self._doubted: set[int] = set()  # Owners that may differ from the snapshot.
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
        if self.failure or self.is_checking or self._doubted or self._has_more_in_scope:
            return True
        before, now = self._answered, self.snapshot.reading
        return not (len(before.bodies) == len(self.matches) == len(now.bodies)) or bool(
            _broken(now) - _broken(before)
        )

    @property
    def moving(self) -> Container[int]:
        """The owners whose bodies may differ from the answer's and yet be unchanged."""
        return ()

    @property
    def matches(self) -> Mapping[str, int]:
        """The place in the snapshot of each body of the answer that is there as it was."""
        if self._matches is None:
            self._matches = match_bodies(self._answered, self.stored, self.snapshot.reading, self.moving)
        return self._matches

    def is_stale(self, name: str) -> bool:
        """Whether this body of the answer is not, or may not be, as it was."""
        if self.failure or name not in self.matches:
            return True
        return self.snapshot.reading.instances[self.matches[name]].owner in self._doubted

    def expect(self, reading: SceneBodies, stored: Mapping[str, str] | None = None) -> None:
        """Take these for the answer's bodies. Placeholders have `stored` fingerprints by name."""
        self._answered: SceneBodies = reading
        self.stored: Mapping[str, str] = stored or {}
        self._matches = None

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
        snapshot = yield from self._next_snapshot()
        self.expect(snapshot.reading)
        self._commit(snapshot)
        return snapshot.reading

    def update(self) -> Job[None]:
        """Bring the snapshot up to date. If this is dropped part way, the next update makes up for it."""
        self._commit((yield from self._next_snapshot()))
        self.on_update()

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
        if self.failure or self._doubted or snapshot.reread or self.is_checking:
            self._redraw()
        if self._taken.relisted:
            self._has_more_in_scope = self.request.scope.refreshed() is not self.request.scope
        self.snapshot, self._taken, self._matches, self.failure = snapshot, Changes(), None, ""
        self.is_checking = False
        if any(self._pending):
            self.note(self._pending)  # It may concern bodies that are new.
        else:
            self._doubted = set()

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
        self.expect(snapshot.reading)
        self._commit(snapshot)
        redraw_viewports()

    def _wake(self) -> None:
        if self._is_started and self.is_behind and not self.is_working:
            self._task.start()


def _broken(reading: SceneBodies) -> set[str]:
    return {each.name for each in reading.skipped if each.is_broken}


def _visible_objects() -> set[int]:
    assert bpy.context.view_layer
    return {obj.session_uid for obj in bpy.context.view_layer.objects if obj and obj.visible_get()}

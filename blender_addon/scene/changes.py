"""Learning cheaply what changed. The handlers exist only while some watcher is on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.app import handlers

from .animation.frames import is_restoring


class Changes(NamedTuple):
    """Objects are given by `session_uid`. An instancer is listed when its instances change."""

    moved: frozenset[int] = frozenset()
    reshaped: frozenset[int] = frozenset()
    touched: frozenset[int] = frozenset()  # Both of those, and any with a new name or setting.
    relisted: bool = False  # Objects may have been added, removed, hidden, shown, selected or keyed.
    is_edit: bool = False  # Something was moved or reshaped, and not by a change of frame.
    everything: bool = False  # After undo, redo or loading a file, nothing is known.
    new_file: bool = False  # And after loading, no `session_uid` means anything.

    def __or__(self, later: "Changes") -> "Changes":
        pairs: Any = zip(self, later, strict=True)
        return Changes(*(one | other for one, other in pairs))


class Watcher:
    """Calls `on_change` from Blender's handlers: note the changes there, and do the work later."""

    def __init__(self, on_change: Callable[[Changes], None]) -> None:
        self.on_change = on_change

    def start(self) -> None:
        if self not in _watchers:
            _watchers.append(self)
        for handler_list, handler in _handlers():
            if handler not in handler_list:
                handler_list.append(handler)

    def stop(self) -> None:
        if self in _watchers:
            _watchers.remove(self)
        if _watchers:
            return
        for handler_list, handler in _handlers():
            # Taking a running handler from mid-list would make Blender skip another add-on's.
            if handler in handler_list and (handler not in _running or handler is handler_list[-1]):
                handler_list.remove(handler)


_watchers: list[Watcher] = []
_running: list[Any] = []


def _handlers() -> list[tuple[Any, Any]]:
    return [
        (handlers.depsgraph_update_post, _after_update),
        (handlers.frame_change_post, _after_frame),
        (handlers.undo_post, _after_undo),
        (handlers.redo_post, _after_undo),
    ]


def _tell(changes: Changes, handler: Any) -> None:
    _running.append(handler)
    try:
        for watcher in list(_watchers):
            watcher.on_change(changes)
    finally:
        _running.pop()


@handlers.persistent  # type: ignore[untyped-decorator]
def _after_update(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    _report(depsgraph, _after_update, by_frame=is_restoring() or _evaluate in _running)


@handlers.persistent  # type: ignore[untyped-decorator]
def _after_frame(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    _report(depsgraph, _after_frame, by_frame=True)


@contextmanager
def watching_frames(on_change: Callable[[Changes], None]) -> Iterator[None]:
    """Watch, also for what a script's `frame_change_post` handler does. Blender does not report that."""
    watcher = Watcher(on_change)
    watcher.start()
    after_frame: list[Any] = handlers.frame_change_post
    if after_frame != [_after_frame]:
        after_frame.append(_evaluate)
    try:
        yield
    finally:
        if _evaluate in after_frame:  # Opening a file removes it.
            after_frame.remove(_evaluate)
        watcher.stop()


def _evaluate(_scene: bpy.types.Scene, depsgraph: bpy.types.Depsgraph) -> None:
    """This reports what the handlers before it have changed, as any update does."""
    if depsgraph.mode == "VIEWPORT":
        _running.append(_evaluate)
        try:
            depsgraph.update()
        finally:
            _running.pop()


def _report(depsgraph: bpy.types.Depsgraph, handler: Any, by_frame: bool) -> None:
    if depsgraph.mode != "VIEWPORT":  # A render has its own, on another thread.
        return
    moved, reshaped, touched, collections = set(), set(), set(), set()
    relisted = False
    for update in depsgraph.updates:
        block: Any = update.id.original  # type: ignore[union-attr]
        if isinstance(block, bpy.types.Object):
            touched.add(block.session_uid)
            if update.is_updated_transform:
                moved.add(block.session_uid)
            if update.is_updated_geometry:
                reshaped.add(block.session_uid)
        elif isinstance(block, bpy.types.Collection):
            collections.add(block.session_uid)
            relisted = True
        elif isinstance(block, bpy.types.Scene) or (isinstance(block, bpy.types.Action) and not by_frame):
            relisted = True
    if collections:
        reshaped.update(
            obj.session_uid
            for obj in bpy.data.objects
            if obj.instance_collection and obj.instance_collection.session_uid in collections
        )
    is_edit = bool(moved or reshaped) and not by_frame
    _tell(
        Changes(frozenset(moved), frozenset(reshaped), frozenset(touched | reshaped), relisted, is_edit),
        handler,
    )


@handlers.persistent  # type: ignore[untyped-decorator]
def _after_undo(*_arguments: object) -> None:
    _tell(Changes(relisted=True, everything=True), _after_undo)


def tell_of_new_file() -> None:
    """The add-on's one load handler calls this, before it starts watchers for the new file."""
    _tell(Changes(relisted=True, everything=True, new_file=True), None)

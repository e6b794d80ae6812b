"""Keeping each scene's findings in a custom property of that scene, so that the .blend has them.

Autosave calls no handler, so the property is written soon after each change, and not only before a save.
The scans in memory are what counts: undo takes the property back, and it is then written again.
"""

from typing import Any
from weakref import WeakKeyDictionary

import bpy

from ...core.base import Job, finish
from ..ui.background import BackgroundTask
from . import store
from .kept import AnimatedScan, KeptScan
from .record import Recorder, restore

PROPERTY = "elbowroom_findings"
FORMAT = 1

_STILL_SECONDS = 1.0  # The property is written once nothing has changed for this long.

_recorders: WeakKeyDictionary[KeptScan, Recorder] = WeakKeyDictionary()


def read(scene: bpy.types.Scene) -> list[KeptScan]:
    """Put the scans that the scene has saved in the store, or else the reason why they cannot be read."""
    saved: Any = scene.get(PROPERTY)
    if saved is None:
        return []
    scans = store.of_scene(scene)
    try:
        if saved["format"] > FORMAT:
            scans.problem = _problem(f"have format {saved['format']}, from a newer Elbow Room")
            return []
        if _is_copied(scene, saved["scene"]):
            return []
        restored = [restore(record, scene.session_uid) for record in saved["scans"]]
        listed = restored[saved["listed"]][0]
    except (LookupError, TypeError, ValueError):
        scans.problem = _problem("are damaged")
        return []
    for scan, filters, recorder in restored:
        store.keep(scan)
        vars(store.filters_of(scan)).update(vars(filters))
        _recorders[scan] = recorder
    store.switch_to(listed)
    return list(scans.kept)


def _problem(cause: str) -> str:
    return f"The findings saved with this scene {cause}, and cannot be shown. A scan replaces them."


def _is_copied(scene: bpy.types.Scene, name: str) -> bool:
    """A new scene gets the custom properties of the one that it is made from."""
    original = bpy.data.scenes.get((name, None)) if not scene.library else None
    return original is not None and original != scene and (PROPERTY in original or store.is_known(original))


def write_soon() -> None:
    _writing.start(_STILL_SECONDS)


def write_now() -> None:
    _writing.stop()
    finish(_write())


def stop() -> None:
    _writing.stop()


def _write() -> Job[None]:
    for uid in [scene.session_uid for scene in bpy.data.scenes if not scene.library]:
        if not (scene := _scene(uid)) or not (store.is_known(scene) or _is_unread_copy(scene)):
            continue
        scans = store.of_scene(scene)
        kept, records = list(scans.kept), []
        for scan in kept:
            recorder = _recorders.setdefault(scan, Recorder())
            records.append((yield from recorder.record(scan, scans.filters[isinstance(scan, AnimatedScan)])))
        if not (scene := _scene(uid)) or scans.problem:  # Undo may have come in between.
            continue
        if kept:
            listed = next((n for n, scan in enumerate(kept) if isinstance(scan, scans.listed_kind)), 0)
            scene[PROPERTY] = {"format": FORMAT, "scene": scene.name, "listed": listed, "scans": records}
        elif PROPERTY in scene:
            del scene[PROPERTY]


def _is_unread_copy(scene: Any) -> bool:
    try:
        return _is_copied(scene, scene[PROPERTY]["scene"])
    except (LookupError, TypeError):
        return False


def _scene(uid: int) -> Any:
    return next((scene for scene in bpy.data.scenes if scene.session_uid == uid), None)


_writing = BackgroundTask(_write)

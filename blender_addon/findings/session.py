"""Running a scan and showing its results. The watcher and the overlay exist only while there are some."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import bpy

from ...core.base import Job, Progress
from ...core.results import ScanResult
from ...core.scan import Scanner
from ..scene.animation.animated_scene import Source
from ..scene.animation.clip_tracker import ClipTracker
from ..scene.animation.clips import choose_clips
from ..scene.animation.frames import stop_playback
from ..scene.animation.playback import ClipPlayer
from ..scene.animation.shown_clip import leave_clip, leave_while_saving
from ..scene.animation.tracker import AnimationTracker
from ..scene.census import SceneCensus
from ..scene.changes import Changes, Watcher, tell_of_new_file
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.stored_review import read_review, upgrade_review
from ..scene.tracker import SceneTracker
from . import isolation, listing, overlay, saving, store
from .animated_scan import compare_with_rest, scan_clips, scan_scene
from .earlier import EarlierScan
from .kept import AnimatedScan, KeptScan, StillScan


def scan(
    request: Request, on_scene_read: Callable[[], None], tracker_type: type[SceneTracker] | None = None
) -> Job[StillScan]:
    """Show the verdicts as soon as there are any, then fill in the pushes.

    Until the verdicts are there, an error or a cancel leaves the previous results in place.
    A `tracker_type` looks after the results from then on. Left out, it is the type that did so before.
    """
    previous = store.still()
    scanner = previous.scanner if previous else Scanner()
    kind = tracker_type or (type(previous.tracker) if previous else SceneTracker)
    tracker = kind(request, previous.tracker if previous and previous.request is request else None)
    with tracker.starting():
        reading = yield from tracker.read()
        on_scene_read()
        findings = yield from request.scan(reading, scanner)
        findings += yield from request.find_floating(reading, findings)
        current = StillScan(request, reading, scanner, findings, tracker)
        _show(current, store.still())
    yield from _fill_in_pushes(current)
    if bpy.context.scene and current.tracker.is_in_scene:
        upgrade_review(bpy.context.scene, current.findings.values(), SceneCensus(current.reading))
    return current


def _fill_in_pushes(current: StillScan) -> Job[None]:
    total, reading = current.pushes_left, current.reading
    current.is_refining = True
    try:
        for refined in current.scanner.refine(list(current.findings.values()), eager=not bpy.app.background):
            if refined:
                current.update(refined)
            yield Progress("Finding pushes", 1 - current.pushes_left / max(total, 1))
            if current not in store.every() or current.reading is not reading:
                return
    finally:
        if current.reading is reading:  # Or else Live has taken over.
            current.is_refining = False
        if current in store.every() and (current.follow_names() or current.pushes_left != total):
            listing.refresh(current)
        else:
            current.redraw()


def scan_animation(request: Request, first: int, last: int) -> Job[AnimatedScan]:
    """Scan these frames, or the request's clips. An error or a cancel leaves the last result in place."""
    assert bpy.context.scene
    stop_playback()
    leave_clip()
    tracker, moved = (ClipTracker if request.clips else AnimationTracker)(request), set[int]()
    with tracker.starting(), ExitStack() as undo:
        watcher = Watcher(lambda changes: moved.update(changes.touched))
        watcher.start()
        undo.callback(watcher.stop)
        found, reading = yield from _scan_over_time(request, first, last)
        if isinstance(tracker, ClipTracker) and found.timeline:
            yield from tracker.record_clips(found.timeline.clips)
        yield from tracker.read()
        tracker.expect(reading)
        tracker.record_motions(moved)
        current = AnimatedScan(request, found, reading, tracker)
        _show(current, store.animated())
    return current


def _scan_over_time(request: Request, first: int, last: int) -> Job[tuple[ScanResult, SceneBodies]]:
    scope, lengths = request.scope, (request.tolerance, request.clearance)
    source = Source(request.read, scope.sides, scope.first_side_moves, request.self_check)
    player = ClipPlayer() if request.clips or request.against_rest else None
    if player:
        player.playback()  # If it is refused, that is better said before a long scan.
    if player and request.clips:
        clips, skipped = choose_clips(player.clips, [request.clips])
        found, reading = yield from scan_clips(source, player, clips, request.clip_frames, *lengths)
        found = replace(found, skipped=[*found.skipped, *skipped])
    else:
        found, reading = yield from scan_scene(source, first, last, *lengths)
    if player and request.against_rest:
        found = yield from compare_with_rest(source, player, found)
    return found, reading


def _show(current: KeptScan, previous: KeptScan | None) -> None:
    if previous and not current.timeline:  # An animated row is chosen only by going to its moment.
        current.chosen = previous.chosen
    if previous:
        current.selected = previous.selected
    if previous and _subject(previous) == _subject(current):
        current.earlier = EarlierScan(
            previous.findings.values(), previous.reading, current.reading, current.request.clearance
        )
        current.chosen_group = previous.chosen_group
    if not previous or previous.request is not current.request:
        store.filters_of(current).reset(current.request.clearance > 0 or bool(current.undecided))
    store.keep(current)
    _list(current)


def _list(current: KeptScan) -> None:
    track(current, current.tracker)
    listing.refresh(current)
    _watcher.start()
    overlay.show()


def track(current: KeptScan, tracker: SceneTracker) -> None:
    """Have this tracker look after the scan from now on."""

    def follow_names() -> None:
        if current.follow_names():
            listing.refresh(current)

    current.tracker, tracker.on_update = tracker, follow_names


def _restore(scene: bpy.types.Scene) -> None:
    for current in saving.read(scene):
        _list(current)
        current.tracker.start()


def _subject(scan: KeptScan) -> object:
    """Two scans can be compared if this is the same."""
    return scan.request, scan.timeline and (
        list(scan.timeline.clips) or (scan.timeline.first, scan.timeline.last)
    )


def clear(kind: type[KeptScan] = KeptScan) -> None:
    """Forget the current scene's scan of one kind, or both, and take it out of the file."""
    assert bpy.context.scene
    store.of_scene(bpy.context.scene)
    store.drop(bpy.context.scene.session_uid, kind)
    saving.write_now()
    if store.every():
        overlay.show()
    else:
        _watcher.stop()
        overlay.hide()


def _forget_all() -> None:
    isolation.forget()
    store.forget_all()
    saving.stop()
    _watcher.stop()
    overlay.hide()


def shut_down() -> None:
    """The scenes keep their findings for when the add-on is next enabled."""
    try:
        if store.every():
            leave_clip()
            saving.write_now()
    finally:
        _forget_all()


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def after_load(*_arguments: object) -> None:
    tell_of_new_file()
    _forget_all()
    for scene in bpy.data.scenes:
        store.of_scene(scene)


@bpy.app.handlers.persistent  # type: ignore[untyped-decorator]
def before_save(*_arguments: object) -> None:
    saving.write_now()
    leave_while_saving()


def _on_change(changes: Changes) -> None:
    if changes.new_file:
        return
    if changes.everything:
        saving.write_soon()
    if changes.relisted and (scene := bpy.context.scene) and (scans := store.every_in(bpy.context)):
        stored_review = read_review(scene)  # Undo, or a move between collections, can change it.
        for current in scans:
            if current.status.stored_review != stored_review or stored_review.rules:
                listing.refresh(current)


_watcher = Watcher(_on_change)
store.on_first_look.append(_restore)

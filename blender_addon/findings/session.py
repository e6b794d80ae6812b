"""Running a scan and showing its results. Handlers and the overlay exist only while there are some."""

from collections.abc import Callable

import bpy

from ...core.base import Job, Progress
from ...core.results import faults
from ...core.scan import Scanner
from ..scene.changes import Changes, Watcher
from ..scene.request import Request
from ..scene.stored_review import read_review
from ..scene.tracker import SceneTracker
from . import isolation, listing, overlay, results, standing
from .results import Results


def scan(
    request: Request, on_scene_read: Callable[[], None], keeper: type[SceneTracker] | None = None
) -> Job[Results]:
    """Show the verdicts as soon as there are any, then fill in the pushes.

    Until the verdicts are there, an error or a cancel leaves the previous results in place.
    `keeper` looks after the results from then on. Left out, it is of the kind that did so before.
    """
    previous = results.latest()
    scanner = previous.scanner if previous else Scanner()
    kind = keeper or (type(previous.freshness) if previous else SceneTracker)
    freshness = kind(request, previous.freshness if previous and previous.request is request else None)
    with freshness.starting():
        reading = yield from freshness.read()
        on_scene_read()
        findings = yield from request.scan(reading, scanner)
        current = Results(request, reading, scanner, findings, freshness)
        _show(current)
    yield from _fill_in_pushes(current)
    return current


def _fill_in_pushes(current: Results) -> Job[None]:
    total, reading = current.pushes_left, current.reading
    current.is_refining = True
    try:
        for refined in current.scanner.refine(list(current.findings.values())):
            if refined:
                current.update(refined)
            yield Progress("Finding pushes", 1 - current.pushes_left / max(total, 1))
            if results.latest() is not current or current.reading is not reading:
                return
    finally:
        if current.reading is reading:  # Or else Live has taken over.
            current.is_refining = False
        if results.latest() is current and current.pushes_left != total:
            listing.refresh()
        else:
            current.redraw()


def _show(current: Results) -> None:
    previous = results.latest()
    current.chosen = previous.chosen if previous else None
    if previous and previous.request == current.request and results.shown_in(bpy.context):
        assert bpy.context.scene
        scanned = {instance.owner for instance in current.reading.instances}
        found = faults(previous.findings.values(), current.request.clearance)
        current.earlier = standing.remember(found, previous.instance, scanned, bpy.context.scene)
        current.chosen_group = previous.chosen_group
    if not previous or previous.request is not current.request:
        results.keep(None)  # Or a filter's callback would list the rows, where Blender swallows any error.
        listing.reset_filters(with_touching=current.request.clearance > 0 or bool(current.undecided))
    results.keep(current)
    listing.refresh()
    _watcher.start()
    overlay.show()


def clear() -> None:
    results.keep(None)
    _watcher.stop()
    overlay.hide()


def _on_change(changes: Changes) -> None:
    if changes.new_file:
        isolation.forget()
        clear()
    elif current := results.latest():
        scene = bpy.context.scene  # Undo, or a move between collections, can change what is reviewed.
        if changes.relisted and scene and read_review(scene) != current.standing.stored_review:
            listing.refresh()


_watcher = Watcher(_on_change)

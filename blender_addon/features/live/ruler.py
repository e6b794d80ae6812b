"""The gap between two objects, drawn in the viewport and measured again whenever they change."""

from collections.abc import Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ....core import Finding
from ....core.base import Job
from ...findings.verdicts import LOOKS
from ...scene.changes import Changes, Watcher
from ...scene.objects import with_metaball_families
from ...scene.request import Request, Scope
from ...scene.snapshot import Snapshot, merged
from ...ui.background import BackgroundTask
from ...ui.drawing import Item, Labels, Lines, Overlay, Points, redraw_viewports
from ...ui.units import format_length
from .nearest import closest_pair


@dataclass
class Measurement:
    scene: int
    snapshot: Snapshot  # Its scope has the two sides.
    finding: Finding | None  # None while one side is hidden or gone.
    since: Changes = Changes()

    def describe(self, scene: bpy.types.Scene) -> str:
        assert self.finding
        if self.finding.verdict == "near":
            return f"gap {format_length(self.finding.gap, scene)}"
        if self.finding.verdict in ("touching", "duplicate"):
            return self.finding.verdict
        return f"{self.finding.verdict}, {format_length(self.finding.intrusion, scene)} deep"


_latest: Measurement | None = None


def shown_in(context: bpy.types.Context) -> Measurement | None:
    return _latest if _latest and context.scene and context.scene.session_uid == _latest.scene else None


def measure(first: bpy.types.Object, second: bpy.types.Object, tolerance: float | None) -> Job[Measurement]:
    """Measure and show. The scene must not change meanwhile."""
    global _latest
    assert bpy.context.scene
    one, other = _side(first, second), _side(second, first)
    one, other = one - other, other - one
    snapshot = yield from Snapshot.take(
        Request(Scope("SELECTED", one | other, other, one | other), "MESH", tolerance)
    )
    for obj, side in (first, one), (second, other):
        if side.isdisjoint(snapshot.bodies_of):
            reasons = (reason for name, reason, _ in snapshot.reading.skipped if name == obj.name)
            raise ValueError(
                f"{obj.name} {next(reasons, 'has no faces of its own')}, so there is no gap to measure"
            )
    finding = yield from _closest(snapshot)
    _task.stop()
    _latest = Measurement(bpy.context.scene.session_uid, snapshot, finding)
    _watcher.start()
    _overlay.show()
    return _latest


def settle() -> None:
    """Bring the measurement up to date now."""
    bpy.context.evaluated_depsgraph_get()
    _task.stop()
    for _ in _follow():
        pass


def clear() -> None:
    global _latest
    _latest = None
    _task.stop()
    _watcher.stop()
    _overlay.hide()


def _side(obj: bpy.types.Object, opposite: bpy.types.Object) -> frozenset[int]:
    """An empty or an armature stands for the objects under it."""
    if obj.type not in ("EMPTY", "ARMATURE"):
        return with_metaball_families([obj])
    members = {obj, *obj.children_recursive}
    if opposite in members:
        members -= {opposite, *opposite.children_recursive}
    return with_metaball_families(members)


def _closest(snapshot: Snapshot) -> Job[Finding | None]:
    reading, request = snapshot.reading, snapshot.request
    in_second = np.array([instance.owner in request.scope.second for instance in reading.instances], bool)
    if in_second.all() or not in_second.any():
        return None
    return (yield from closest_pair(reading.bodies, in_second, request.tolerance))


def _follow() -> Iterator[object]:
    while (shown := shown_in(bpy.context)) and any(shown.since):
        changes, shown.since = shown.since, Changes()
        try:
            snapshot = yield from shown.snapshot.after(changes)
            if not shown.finding or set(snapshot.reading.bodies) != set(shown.snapshot.reading.bodies):
                shown.finding = yield from _closest(snapshot)
            shown.snapshot = snapshot
        except BaseException as error:
            shown.since, shown.finding = merged(changes, shown.since), None
            if isinstance(error, ValueError):  # Out of range for now. The next change tries again.
                return
            raise
        finally:
            redraw_viewports()


def _on_change(changes: Changes) -> None:
    if changes.new_file:
        clear()
    elif _latest and any(changes):
        _latest.since = merged(_latest.since, changes)
        if not _task.is_running:
            _task.start()


def _compose(context: bpy.types.Context) -> list[Item]:
    shown = shown_in(context)
    if not shown or not shown.finding:
        return []
    assert context.scene
    ends, color = np.array([shown.finding.point_a, shown.finding.point_b]), LOOKS[shown.finding.verdict].color
    return [
        Lines(ends[None], color, 3, dashed=True),
        Points(ends, color, 10),
        Labels(ends.mean(axis=0), [shown.describe(context.scene)], color),
    ]


_watcher = Watcher(_on_change)
_task = BackgroundTask(_follow)
_overlay = Overlay(_compose)

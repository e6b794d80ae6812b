"""The gap between two objects, drawn in the viewport and measured again whenever they change."""

import bpy
import numpy as np

from ....core import Finding
from ....core.base import Job
from ...findings.verdicts import LOOKS, intrusion_text
from ...scene.objects import with_metaball_families
from ...scene.reading import SceneBodies
from ...scene.request import Request, Scope
from ...scene.tracker import Follower
from ...ui.drawing import Item, Labels, Lines, Overlay, Points
from ...ui.units import format_distance
from .nearest import closest_pair


class Measurement(Follower):
    """Its scope has the two sides."""

    _finding: Finding | None = None

    @property
    def finding(self) -> Finding | None:
        """None while one side is hidden, gone or out of range."""
        return None if self.failure else self._finding

    def answer(self, reading: SceneBodies) -> Job[None]:
        if self._finding and set(reading.bodies) == set(self.snapshot.reading.bodies):
            return
        in_second = np.array([each.owner in self.request.scope.second for each in reading.instances], bool)
        if in_second.all() or not in_second.any():
            self._finding = None
        else:
            self._finding = yield from closest_pair(reading.bodies, in_second, self.request.tolerance)

    def stop(self) -> None:
        global _latest
        super().stop()
        if _latest is self:
            _latest = None
            _overlay.hide()

    def describe(self, scene: bpy.types.Scene) -> str:
        assert self.finding
        if self.finding.verdict == "near":
            return f"gap {format_distance(self.finding.gap, scene)}"
        if self.finding.verdict in ("touching", "duplicate"):
            return self.finding.verdict
        return f"{self.finding.verdict}, intrusion {intrusion_text(self.finding, scene)}"


_latest: Measurement | None = None


def shown_in(context: bpy.types.Context) -> Measurement | None:
    return _latest if _latest and context.scene and context.scene.session_uid == _latest.scene else None


def measure(first: bpy.types.Object, second: bpy.types.Object, tolerance: float | None) -> Job[Measurement]:
    """Measure and show. The scene must not change meanwhile."""
    global _latest
    one, other = _side(first, second), _side(second, first)
    one, other = one - other, other - one
    measurement = Measurement(Request(Scope("SELECTED", one | other, other, one | other), "MESH", tolerance))
    with measurement.starting():
        yield from measurement.update()
        snapshot = measurement.snapshot
        for obj, side in (first, one), (second, other):
            if side.isdisjoint(snapshot.bodies_of):
                reasons = (reason for name, reason, _ in snapshot.reading.skipped if name == obj.name)
                raise ValueError(
                    f"{obj.name} {next(reasons, 'has no faces of its own')}, so there is no gap to measure"
                )
    clear()
    _latest = measurement
    _overlay.show()
    return measurement


def clear() -> None:
    if _latest:
        _latest.stop()


def _side(obj: bpy.types.Object, opposite: bpy.types.Object) -> frozenset[int]:
    """An empty or an armature stands for the objects under it."""
    if obj.type not in ("EMPTY", "ARMATURE"):
        return with_metaball_families([obj])
    members = {obj, *obj.children_recursive}
    if opposite in members:
        members -= {opposite, *opposite.children_recursive}
    return with_metaball_families(members)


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


_overlay = Overlay(_compose)

"""Self-check over a range of frames. It rests on samples, and proves nothing of the time between them.

1. A mesh that deforms is checked at each frame and keyframe, and halfway between.
2. A span is halved while the mesh changes much in it, or regions come or go.
3. The regions of each moment are matched with those seen before, and each becomes one finding.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..base import Floats, Job, Progress, Steps, reporting
from ..mesh import Mesh
from ..results import AnimatedFinding, Finding, Interval, Region, as_curve, match_regions, renumbered, united
from ..world import Body, RetimedScene, Samples
from .self_check import self_clashes

_PRECISION = 1 / 16  # Of a frame, for the ends of intervals.
_STRIDE, _SHORTEST = 0.02, 1 / 64  # No vertex moves more of the diagonal between samples, down to that span.
_BLOCK, _MOST_FRAMES = 100_000, 64  # Vertices that deform in a block's frames.


class _Sample(NamedTuple):
    vertices: Floats | None  # None while the body is not there.
    findings: list[Finding]
    measured_at: float  # Another time, if the body has only moved since then.


@dataclass
class _History:
    """One region over time."""

    region: Region  # As it was last seen, with all that it has visited.
    worst: tuple[float, float, Finding]  # Minus its depth, the time, and it.
    intervals: list[Interval] = field(default_factory=list)
    points: list[tuple[float, float]] = field(default_factory=list)


class _BodyLog:
    def __init__(self, horizon: float) -> None:
        self.histories: list[_History] = []
        self._horizon, self._time, self._last = horizon, 0.0, _Sample(None, [], 0.0)
        self._open: list[int] = []  # The history of each of the last sample's findings.

    def add(self, time: float, sample: _Sample) -> None:
        """In the order of time."""
        was_open = set(self._open)
        if sample.findings is not self._last.findings:
            self._open = self._matched(sample)
        for row, finding in zip(self._open, sample.findings, strict=True):
            history, gap = self.histories[row], -float(np.float32(finding.intrusion))
            if row not in was_open:
                history.intervals.append((self._time, time))
                history.points.append((self._time, self._horizon))
            history.points.append((time, gap))
            history.worst = min(history.worst, (gap, sample.measured_at, finding), key=lambda each: each[:2])
        for row in was_open.union(self._open):
            intervals = self.histories[row].intervals
            intervals[-1] = intervals[-1][0], time
        for row in was_open.difference(self._open):
            self.histories[row].points.append((time, self._horizon))
        self._time, self._last = time, sample

    def _matched(self, sample: _Sample) -> list[int]:
        """A region that is still there is also known by its place, if it has slid on to other triangles."""
        reach, is_open = _travel(self._last, sample) * np.array([[-1], [1]]), set(self._open)
        earlier = [
            replace(each.region, box=each.region.box + (reach if row in is_open else np.nan))
            for row, each in enumerate(self.histories)
        ]
        regions = [each.region for each in sample.findings if each.region]
        matches = match_regions(earlier, regions)
        for place, region in enumerate(regions):
            if (row := matches.setdefault(place, len(self.histories))) == len(self.histories):
                self.histories.append(_History(region, (0.0, 0.0, sample.findings[place])))
            self.histories[row].region = region.after(self.histories[row].region)
        return [matches[place] for place in range(len(regions))]

    def findings(self, frame_at: Callable[[float], float], first: int, last: int) -> list[AnimatedFinding]:
        found = []
        for history in self.histories:
            _, time, finding = history.worst
            assert finding.region
            points = ((frame_at(time), gap) for time, gap in history.points)
            found.append(
                AnimatedFinding(
                    **vars(replace(finding, region=finding.region.after(history.region))),
                    frames=united((frame_at(start), frame_at(end)) for start, end in history.intervals),
                    worst_frame=frame_at(time),
                    gap_curve=as_curve(points, first, last, self._horizon),
                )
            )
        return renumbered(found)


class _Sampler:
    def __init__(self, scene: RetimedScene, tolerance: float | None) -> None:
        self._scene, self._samples, self._tolerance = scene, Samples(scene), tolerance
        self._latest: dict[int, tuple[Hashable, _Sample]] = {}  # By body.

    def block(self, start: int, end: int) -> Steps[dict[int, dict[float, _Sample]]]:
        """Each body's samples by their times."""
        times = np.arange(2 * start, 2 * end + 1) / 2
        yield from self._samples.read(times)
        movers, seen = set(self._samples.movers().tolist()), defaultdict[int, dict[float, _Sample]](dict)
        checked = np.flatnonzero(self._scene.checks_itself(np.arange(len(self._scene.names)))).tolist()
        wanted = [(body, time) for body in checked for time in (times if body in movers else times[[0, -1]])]
        while wanted:
            for (body, time), sample in zip(wanted, (yield from self._measure(wanted)), strict=True):
                seen[body][float(time)] = sample
            self._samples.keep_only(times[-1:])
            wanted = [
                (body, (one + other) / 2)
                for body in sorted({body for body, _ in wanted})
                for one, other in pairwise(sorted(seen[body]))
                if _needs_halving(seen[body][one], seen[body][other], other - one)
            ]
        return seen

    def _measure(self, wanted: list[tuple[int, float]]) -> Steps[list[_Sample]]:
        body_ids, times = (np.array(column) for column in zip(*wanted, strict=True))
        yield from self._samples.read(times)
        bodies, poses = yield from self._samples.bodies(body_ids, times)
        samples, new = [], []
        for (body_id, time), pose in zip(wanted, poses.tolist(), strict=True):
            body = bodies[pose] if pose >= 0 else None
            if not (body and isinstance(body.shape, Mesh)):
                samples.append(_Sample(None, [], time))
                continue
            if (form := _form(body)) != self._latest.get(body_id, (None,))[0]:
                self._latest[body_id] = form, _Sample(body.shape.vertices, [], float(time))
                new.append((body, self._latest[body_id][1]))
            samples.append(self._latest[body_id][1])
        found = yield from reporting(self_clashes([body for body, _ in new], self._tolerance), None)
        for (_, sample), findings in zip(new, found, strict=True):
            sample.findings.extend(findings)
        return samples


def scan_selves(
    scene: RetimedScene, first: int, last: int, tolerance: float | None, horizon: float
) -> Job[list[AnimatedFinding]]:
    """A finding for each region, over the frames that the scene is retimed to."""
    sampler, logs = _Sampler(scene, tolerance), defaultdict[int, _BodyLog](lambda: _BodyLog(horizon))
    start, count = 0, 1
    while True:
        end = min(start + count, scene.end)
        progress = Progress("Checking meshes against themselves", start / max(scene.end, 1))
        seen, deforming = (yield from reporting(sampler.block(start, end), progress)), 1
        for body, samples in seen.items():
            for time in sorted(samples):
                logs[body].add(time, samples[time])
            if (vertices := samples[end].vertices) is not None and vertices is not samples[start].vertices:
                deforming += len(vertices)
            yield progress
        if end == scene.end:
            return [each for log in logs.values() for each in log.findings(scene.frame_at, first, last)]
        start, count = end, min(max(_BLOCK // deforming, 1), 2 * count, _MOST_FRAMES)


def _form(body: Body) -> Hashable:
    """It stays the same while a body only moves and turns."""
    squares = body.matrix[:3, :3].T @ body.matrix[:3, :3]
    size = float(np.trace(squares))
    return body.shape, body.hollow, f"{size:.4g}", tuple((squares / size).round(4).flat)


def _travel(one: _Sample, other: _Sample, is_relative: bool = False) -> float:
    """How far a vertex moves at most. If `is_relative`, against the mean, as a share of the diagonal."""
    if one.vertices is other.vertices or one.vertices is None or other.vertices is None:
        return 0.0
    if one.vertices.shape != other.vertices.shape:
        return 0.0
    moves, size = other.vertices - one.vertices, 1.0
    if is_relative:
        moves, size = moves - moves.mean(axis=0), float(np.linalg.norm(np.ptp(one.vertices, axis=0))) or 1.0
    return float(np.linalg.norm(moves, axis=1).max()) / size


def _needs_halving(one: _Sample, other: _Sample, length: float) -> bool:
    if length > _PRECISION and len(one.findings) != len(other.findings):
        return True
    return length > _SHORTEST and _travel(one, other, is_relative=True) > _STRIDE

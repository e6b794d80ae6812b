"""How far a mover can go in a straight line before it hits something. It is exact, so nothing is jumped.

Each pair of faces that the motion brings together gets its time of impact from the separating axis test for
moving triangles (Eberly, 2001). But here faces that only graze each other pass, so that a body can slide.
Gaps and margins are not counted.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..base import CORNER, GRAZE, PUSH_SKIN, TINY, Bools, Floats, Steps, chunks, dot, norm, scatter_min, unit
from ..mesh import area_vectors, closest_pairs, separating_axes
from ..world import MeshPairs
from .overlap_test import BlockingFaces, CandidatePairs, OverlapTest
from .traversal import swept_candidate_faces

_BEAM = 48

# Shares of a pair's tolerance.
_DRIFT = 0.05  # Faces that pass each other may come to overlap by this much, or by what they began with.
_FLAT = 0.1  # Two faces that together span no more along an axis lie flat on each other.
_SLACK = 1e-3  # For rounding: a gap, or a change in one, that counts as none.


class Impacts(NamedTuple):
    time: Floats  # As a share of the motion. Infinite if the way is clear.
    normal: Floats  # Away from the obstacle.
    point: Floats


def shape_cast(
    overlap_test: OverlapTest,
    met: CandidatePairs,
    start: Floats,
    motion: Floats,
    clings: bool,
    counts: Callable[[BlockingFaces], Bools] | None = None,
) -> Steps[Impacts]:
    """For poses that go from `start` by `motion`, both (3, poses).

    A sheet lying exactly on another may leave by that one's front, unless it `clings`.
    `counts` picks the pairs of faces that can stop a pose. Left out, all can.
    """
    count = start.shape[1]
    impacts = Impacts(np.full(count, np.inf), np.zeros((3, count)), np.zeros((3, count)))
    if not len(met.pose):
        return impacts
    pairs = MeshPairs(overlap_test.placed, met.bodies, met.tolerance).pushed(start[:, met.pose])
    until = np.ones(len(pairs))
    first = np.zeros((3, count), dtype=np.intp)
    margin = CORNER * PUSH_SKIN * met.tolerance
    # A beam search finds an early impact cheaply, and that bounds the full search.
    for beam in _BEAM, 0:
        for batch in swept_candidate_faces(
            pairs.placed, pairs.bodies, motion[:, met.pose], until, margin, beam
        ):
            batch = pairs.only_present(batch)
            if counts:
                batch = batch[:, counts(met.blocking(batch))]
            for part in chunks(batch.shape[1], 2048):
                faces = batch[:, part]
                near = met.blocking(faces)
                still, moving = overlap_test.triangles(near, start[:, near.pose])
                time, normal = _impacts(still, moving, motion[:, near.pose], near.tolerance, clings)
                best = scatter_min(impacts.time, near.pose, time)
                pose = near.pose[best]
                impacts.normal[:, pose], first[:, pose] = normal[:, best], faces[:, best]
                yield
            np.minimum(until, impacts.time[met.pose] - 1e-12, out=until)
    hit = np.flatnonzero(np.isfinite(impacts.time))
    _undo_shrinking(overlap_test, met.blocking(first[:, hit]), start[:, hit], motion[:, hit], impacts)
    return impacts


def _impacts(
    still: Floats, moving: Floats, motion: Floats, tolerance: Floats, clings: bool
) -> tuple[Floats, Floats]:
    """When each moving triangle first meets its still one, and along which of the separating axes."""
    axes, (low, high) = separating_axes(still, moving)
    lean = -unit(motion) if clings else unit(area_vectors(still))
    # Each axis is turned to point at the moving triangle, which then starts `gap` away along it.
    side = np.where(low + high + _SLACK * tolerance * dot(axes, lean[:, None]) < 0, -1.0, 1.0)
    gap, far_gap = np.where(side > 0, low, -high), np.where(side > 0, high, -low)
    closing = -side * dot(axes, motion[:, None])
    usable: Bools = axes.any(axis=0)
    deepest_allowed = np.minimum(gap, -_DRIFT * tolerance) - _SLACK / 10 * tolerance
    passes = usable & (gap >= -GRAZE * tolerance) & (gap - closing >= deepest_allowed)
    # Sheets that meet flat have no depth to show, so there any real approach counts.
    passes &= (far_gap - gap > _FLAT * tolerance) | (gap - closing >= np.minimum(gap, 0) - _SLACK * tolerance)

    closes = usable & (closing > TINY)
    pace = 1 / np.maximum(np.abs(closing), 1e-100)
    enter = np.where(closes, gap * pace, np.where(gap > 1e-9 * tolerance, np.inf, -np.inf))
    leave = np.where(
        usable, np.where(closes, far_gap + 2 * _SLACK * tolerance, 1e-9 * tolerance - gap) * pace, np.inf
    )
    last, each = np.where(usable, gap, -np.inf).argmax(axis=0), np.arange(len(tolerance))
    time = enter.max(axis=0)
    last = np.where(time > 0, enter.argmax(axis=0), last)
    time = np.maximum(time, 0)
    meets = ~passes.any(axis=0) & (time <= np.minimum(leave.min(axis=0), 1)) & usable[9:].all(axis=0)
    return np.where(meets, time, np.inf), axes[:, last, each] * side[last, each]


def _undo_shrinking(
    overlap_test: OverlapTest, blocking: BlockingFaces, start: Floats, motion: Floats, impacts: Impacts
) -> None:
    """The faces that met were shrunken, so the real ones met a little earlier."""
    pose, normal = blocking.pose, impacts.normal[:, blocking.pose]
    impacts.point[:, pose], _ = closest_pairs(
        *overlap_test.triangles(blocking, start + motion * impacts.time[pose])
    )
    sunk = overlap_test.room(blocking, normal) - overlap_test.gaps(blocking.bodies)
    sunk *= overlap_test.is_shrunk[blocking.bodies[1]]
    early = sunk / np.maximum(-dot(normal, motion), 1e-100)
    most = 2 * PUSH_SKIN * blocking.tolerance / np.maximum(norm(motion), 1e-100)
    impacts.time[pose] = np.maximum(impacts.time[pose] - np.minimum(early, most), 0)

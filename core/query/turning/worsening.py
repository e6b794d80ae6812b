"""The angle at which a turn makes a joint deeper than it began.

Points of both bodies in the joint are carried along their rings, and their depth is measured at close
intervals. The turn stops where the first point to go too deep passed the depth that the joint began with.
"""

from dataclasses import replace

import numpy as np

from ...base import FLUSH, Floats, Steps, chunks, inverted
from ...mesh import CHUNK
from ...world import MeshPairs, OrderedPairs
from ..depth_search import Effort, quick_depths
from .joints import JointPoints, JointZones
from .rings import Hit, radius, turned

_WORSE = 1 / 0.9  # A depth search finds at least 0.9 of the true depth.
_STEP = np.radians(2.9)  # The longest between two measurements. It keeps out of step with any polygon.
_DIVISIONS = np.linspace(0, 1, 9)[1:, None]
_SEARCHES, _SEARCH_STEP, _EFFORT = 4, np.radians(13), Effort(256, 6, 2, 5)  # For the deepest point anew.


def first_worse(
    pairs: MeshPairs, joints: JointZones, watched: JointPoints, way: int, until: float
) -> Steps[tuple[Hit | None, Floats]]:
    """Where a joint gets worse, if one does before the angle `until`, and the angle at which each parts."""
    worse, parted = yield from _watch(pairs, joints, watched, way, until)
    # The deepest point moves about, and may come to one that is not watched.
    for _ in range(_SEARCHES):
        missed = yield from _too_deep(pairs, joints, way, worse.angle if worse else until)
        earlier, _ = yield from _watch(pairs, joints, missed, way, worse.angle if worse else until)
        if not earlier:
            break
        worse = earlier
    return worse, parted


def _too_deep(pairs: MeshPairs, joints: JointZones, way: int, until: float) -> Steps[JointPoints]:
    """The deepest points of the pairs that overlap, at poses up to this angle, where they are too deep."""
    angles = way * np.linspace(0, until, 2 + int(until / _SEARCH_STEP))[1:]
    pair = np.unique(joints.pair[joints.is_overlap & (until > 0)])
    pair, angles = pair.repeat(len(angles)), np.tile(angles, len(pair))
    if not len(pair):
        return JointPoints(pair, pair, np.zeros((3, 0)))
    placed = pairs.placed.keep(pairs.bodies[:, pair].ravel())
    to_world = turned(placed.to_world, np.append(0 * angles, angles))
    placed = replace(placed, to_world=to_world, to_local=inverted(to_world)[0])
    posed = MeshPairs(placed, np.arange(len(placed)).reshape(2, -1), pairs.tolerance[pair])
    deepest = yield from quick_depths(posed, _EFFORT)
    deep = deepest.length > joints.deepest(pair).sum(axis=0) + posed.tolerance
    points = np.hstack([deepest.points[0][:, deep], turned(deepest.points[1], -angles)[:, deep]])
    index = np.concatenate([pairs.ordered(pair[deep], side).index for side in (0, 1)])
    return JointPoints(0 * index, index, points)


def _watch(
    pairs: MeshPairs, joints: JointZones, watched: JointPoints, way: int, until: float
) -> Steps[tuple[Hit | None, Floats]]:
    """As `first_worse`, by these points alone. Steps start at about a tolerance, and double up to `_STEP`."""
    parted = np.where(joints.is_overlap, np.inf, -np.inf)
    if not len(watched):
        return None, np.minimum(parted, 0)
    ordered = OrderedPairs(pairs, watched.index)
    pair = ordered.pair
    tolerance, (start, sagitta) = pairs.tolerance[pair], joints.levels(pair, watched.points)
    start += FLUSH * tolerance
    limit = _WORSE * start + sagitta + tolerance
    first = (tolerance / np.maximum(radius(watched.points), tolerance / _STEP)).min()
    angles = np.concatenate([first * 2 ** np.arange(np.log2(_STEP / first)), np.arange(_STEP, until, _STEP)])
    angles = np.append(angles[angles < until], until)
    last_good = np.zeros((2, len(watched)))  # The last angle at which each was no deeper, and the next.
    last_good[1] = angles[0]
    for part in chunks(len(angles), max(min(16, 4 * CHUNK // len(watched)), 1)):
        depths = yield from watched.depths(pairs, way * angles[part, None], limit)
        for number, depth in enumerate(depths, part.start):
            if (too_deep := depth > limit).any():
                blamed = np.flatnonzero(np.isin(pair, pair[too_deep]) & (depth > start + sagitta))
                some = watched.keep(blamed)
                angle = yield from _last_no_deeper(pairs, some, way, last_good[:, blamed], start[blamed])
                worst = blamed[angle.argmin()]
                point = turned(watched.points[:, worst], way * angle.min() * ordered.probe_is_b[worst])
                return Hit(float(angle.min()), int(pair[worst]), point), parted
            last_good[:, depth <= start] = angles[[number, min(number + 1, len(angles) - 1)], None]
            is_clear = np.bincount(watched.joint, depth > FLUSH * tolerance, len(joints)) == 0
            parted[is_clear] = np.minimum(parted[is_clear], angles[number])
    return None, parted


def _last_no_deeper(
    pairs: MeshPairs, watched: JointPoints, way: int, ends: Floats, depth: Floats
) -> Steps[Floats]:
    """For each point, the angle between its (2, n) ends at which it passes this depth."""
    low, width = ends[0], ends[1] - ends[0]
    for _ in range(5):
        deeper = (yield from watched.depths(pairs, way * (low + width * _DIVISIONS), depth)) > depth
        width = width / len(_DIVISIONS)
        low = low + width * deeper.argmax(axis=0)
    return low

"""Measuring how deep points of one body lie in the other, and climbing to deeper ones.

The climb is a pattern search (Hooke and Jeeves, 1961). It tries one step straight away from the target's
nearest face and a few round that, since at a ridge of the depth the straight step loses.
"""

from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, Ints, Steps, norm, spread_directions, take_last, unit
from ..mesh import closest_points
from ..world import REAL, OrderedPairs
from .point import Nearest, inside, nearest
from .proximity import Proximity

_TRIALS = 6  # Round each climber, each round.
_GAIN = 1.001  # A step is taken if it makes a point this much deeper.


@dataclass(frozen=True)
class _Probes(Batch):
    depth: Floats  # 0 outside the target.
    points: Floats
    exits: Floats  # The target's nearest points.
    face: Ints  # The one that each exit is on.


def measure(ordered: OrderedPairs, deepest: Proximity, points: Floats) -> Steps[tuple[Floats, Floats]]:
    """Depths in the target of (3, n) points of the probe, 0 outside it, and its nearest points."""
    found = yield from _deeper_than(ordered, deepest, points, np.arange(len(ordered)), None)
    return found.depth, found.exits


def measure_inside(ordered: OrderedPairs, deepest: Proximity, points: Floats) -> Steps[Nearest]:
    """For points known to be in both bodies."""
    placed, target = ordered.pairs.placed, ordered.target
    found = yield from nearest(placed, target, points, placed.solid[target])
    deepest.deepen(ordered, found.distance, points, found.points)
    return found


def onto_probe(ordered: OrderedPairs, points: Floats, known: Floats | None = None) -> Steps[Floats]:
    """The points, with those outside the probe moved to its nearest face.

    `known` are points of the probe near each. Nothing further away than those is then looked at.
    """
    placed, probe = ordered.pairs.placed, ordered.probe
    strayed = np.flatnonzero(~(yield from inside(placed, probe, points)))
    probe, asked, points = probe[strayed], points[:, strayed], points.copy()
    known = np.full_like(asked, np.inf) if known is None else known[:, strayed]
    found = yield from nearest(placed, probe, asked, REAL | placed.solid[probe], norm(known - asked))
    points[:, strayed] = np.where(np.isfinite(found.distance), found.points, known)
    return points


def climb(
    ordered: OrderedPairs, deepest: Proximity, points: Floats, stride: Floats, enough: Floats, rounds: int
) -> Steps[None]:
    """Move each point within its probe to where it is deeper, until its pair is `enough` deep."""
    at = yield from _deeper_than(ordered, deepest, points, np.arange(len(ordered)), None)
    around = spread_directions(_TRIALS * rounds).reshape(3, _TRIALS, rounds)
    for turn in range(rounds):
        shortest = 0.03 * at.depth + 0.5 * ordered.tolerance * (at.depth < ordered.tolerance)
        going = np.flatnonzero((deepest.length <= enough)[ordered.pair] & (stride > shortest))
        if not len(going):
            return
        ordered, at, stride = ordered.keep(going), at.keep(going), stride[going]
        away = unit(at.points - at.exits)[:, None]
        moves = np.concatenate([away, unit(0.7 * away + around[..., turn, None])], axis=1) * stride
        tried, to_beat = ordered.tiled(_TRIALS + 1), np.tile(_GAIN * at.depth, _TRIALS + 1)
        starts = np.tile(at.points, _TRIALS + 1)
        trials = yield from onto_probe(tried, starts + moves.reshape(3, -1), starts)
        # Most steps get no further from the face that was nearest, and need no search.
        faces = ordered.pairs.placed.triangles(ordered.target, np.maximum(at.face, 0))
        room = norm(closest_points(np.tile(faces, _TRIALS + 1), trials) - trials)
        hopeful = np.flatnonzero((room > to_beat) | (to_beat == 0))
        at_most = np.where(to_beat > 0, room + tried.tolerance, np.inf)
        reached = yield from _deeper_than(tried, deepest, trials, hopeful, to_beat[hopeful], at_most)
        best = reached.depth.reshape(-1, len(ordered)).argmax(axis=0) * len(ordered) + np.arange(len(ordered))
        reached = reached.keep(best)
        gained = reached.depth > _GAIN * at.depth
        stride = np.where(gained, np.maximum(2 * norm(reached.points - at.points), 0.7 * stride), stride / 3)
        at.put(np.flatnonzero(gained), reached.keep(gained))


def _deeper_than(
    ordered: OrderedPairs,
    deepest: Proximity,
    points: Floats,
    asked: Ints,
    least: Floats | None,
    at_most: Floats | float = np.inf,
) -> Steps[_Probes]:
    """The depths of the `asked` points. The others get none, nor do those that are no deeper than `least`.

    `at_most` bounds each point's depth, which narrows the search.
    """
    placed, target, count = ordered.pairs.placed, ordered.target[asked], len(ordered)
    held = yield from inside(placed, target, take_last(points, asked))
    asked, target, least = asked[held], target[held], None if least is None else least[held]
    reach = np.broadcast_to(at_most, count)[asked]
    found = yield from nearest(placed, target, take_last(points, asked), placed.solid[target], reach, least)
    deep = np.isfinite(found.distance)
    measured = _Probes(found.distance, take_last(points, asked), found.points, found.face).keep(deep)
    deepest.deepen(ordered.keep(asked[deep]), measured.depth, measured.points, measured.exits)
    depths = _Probes(np.zeros(count), points.copy(), points.copy(), np.full(count, -1))
    depths.put(asked[deep], measured)
    return depths

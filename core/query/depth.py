"""Measuring how deep points of one body lie in the other, and climbing to deeper ones.

The climb is a pattern search (Hooke and Jeeves, 1961). It tries one step straight away from the target's
nearest face and a few round that, since at a ridge of the depth the straight step loses.
"""

import numpy as np

from ..base import Floats, Steps, norm, spread_directions, unit
from ..world import REAL, OrderedPairs
from .point import Nearest, inside, nearest
from .proximity import Proximity

_TRIALS = 6  # Round each climber, each round.


def measure(ordered: OrderedPairs, deepest: Proximity, points: Floats) -> Steps[tuple[Floats, Floats]]:
    """Depths in the target of (3, n) points of the probe, 0 outside it, and its nearest points."""
    held = np.flatnonzero((yield from inside(ordered.pairs.placed, ordered.target, points)))
    found = yield from measure_inside(ordered.keep(held), deepest, points[:, held])
    depth, exits = np.zeros(len(ordered)), points.copy()
    depth[held], exits[:, held] = found.distance, found.points
    return depth, exits


def measure_inside(ordered: OrderedPairs, deepest: Proximity, points: Floats) -> Steps[Nearest]:
    """For points known to be in both bodies."""
    placed, target = ordered.pairs.placed, ordered.target
    found = yield from nearest(placed, target, points, placed.solid[target])
    deepest.deepen(ordered, found.distance, points, found.points)
    return found


def onto_probe(ordered: OrderedPairs, points: Floats) -> Steps[Floats]:
    """The points, with those outside the probe moved to its nearest face."""
    placed, probe = ordered.pairs.placed, ordered.probe
    strayed = np.flatnonzero(~(yield from inside(placed, probe, points)))
    found = yield from nearest(
        placed, probe[strayed], points[:, strayed], REAL | placed.solid[probe[strayed]]
    )
    points = points.copy()
    points[:, strayed] = found.points
    return points


def climb(
    ordered: OrderedPairs, deepest: Proximity, points: Floats, stride: Floats, enough: Floats, rounds: int
) -> Steps[None]:
    """Move each point within its probe to where it is deeper, until its pair is `enough` deep."""
    depth, exits = yield from measure(ordered, deepest, points)
    around = spread_directions(_TRIALS * rounds).reshape(3, _TRIALS, rounds)
    for turn in range(rounds):
        shortest = 0.03 * depth + 0.5 * ordered.tolerance * (depth < ordered.tolerance)
        going = np.flatnonzero((deepest.length <= enough)[ordered.pair] & (stride > shortest))
        if not len(going):
            return
        ordered = ordered.keep(going)
        depth, stride, points, exits = (each[..., going] for each in (depth, stride, points, exits))
        away = unit(points - exits)[:, None]
        moves = np.concatenate([away, unit(0.7 * away + around[..., turn, None])], axis=1) * stride
        tried = ordered.tiled(_TRIALS + 1)
        trials = yield from onto_probe(tried, (points[:, None] + moves).reshape(3, -1))
        reached, trial_exits = yield from measure(tried, deepest, trials)
        best = reached.reshape(-1, len(ordered)).argmax(axis=0) * len(ordered) + np.arange(len(ordered))
        gained = reached[best] > 1.001 * depth
        stride = np.where(gained, np.maximum(2 * norm(trials[:, best] - points), 0.7 * stride), stride / 3)
        points, exits = np.where(gained, [trials[:, best], trial_exits[:, best]], [points, exits])
        depth = np.where(gained, reached[best], depth)

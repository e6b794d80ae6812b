"""Measuring how deep points of one body lie in the other, and climbing to deeper ones."""

from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Steps, group_argmax, norm, scatter_min, spread_directions, unit
from ..world import REAL, MeshPairs
from .point import Nearest, inside, nearest

_TRIALS = 6  # Round each climber, each round.


@dataclass(frozen=True)
class Proximity:
    """Two points for each pair, one on each body, and a length that they prove."""

    length: Floats
    points: Floats  # (body, axis, pairs)

    @classmethod
    def none(cls, count: int, length: float = 0.0) -> "Proximity":
        return cls(np.full(count, length), np.zeros((2, 3, count)))

    def keep(self, pairs: Ints | Bools) -> "Proximity":
        return Proximity(self.length[pairs], self.points[..., pairs])

    def deepen(self, side: Ints, depth: Floats, on_guest: Floats, on_host: Floats) -> None:
        best = scatter_min(-self.length, side >> 1, -depth)
        pair, probe = side[best] >> 1, side[best] & 1
        self.length[pair] = depth[best]
        self.points[probe, :, pair], self.points[1 - probe, :, pair] = on_guest.T[best], on_host.T[best]


def measure(pairs: MeshPairs, deepest: Proximity, side: Ints, points: Floats) -> Steps[tuple[Floats, Floats]]:
    """Depths in the target of points of the probe, 0 outside it, and the nearest points on the target's skin."""
    held = np.flatnonzero((yield from inside(pairs.placed, pairs.target(side), points)))
    found = yield from measure_inside(pairs, deepest, side[held], points[:, held])
    depth, exits = np.zeros(len(side)), points.copy()
    depth[held], exits[:, held] = found.distance, found.points
    return depth, exits


def measure_inside(pairs: MeshPairs, deepest: Proximity, side: Ints, points: Floats) -> Steps[Nearest]:
    """For points known to be in both bodies."""
    target = pairs.target(side)
    found = yield from nearest(pairs.placed, target, points, pairs.placed.solid[target])
    if len(side):
        deepest.deepen(side, found.distance, points, found.points)
    return found


def onto_probe(pairs: MeshPairs, side: Ints, points: Floats) -> Steps[Floats]:
    """The points, with those outside the probe moved to its nearest face."""
    probe = pairs.probe(side)
    strayed = np.flatnonzero(~(yield from inside(pairs.placed, probe, points)))
    kinds = REAL | pairs.placed.solid[probe[strayed]]
    points = points.copy()
    points[:, strayed] = (yield from nearest(pairs.placed, probe[strayed], points[:, strayed], kinds)).points
    return points


def climb(
    pairs: MeshPairs,
    deepest: Proximity,
    side: Ints,
    points: Floats,
    stride: Floats,
    enough: Floats,
    rounds: int,
) -> Steps[None]:
    """Pattern search within the probe, away from the target's skin, until a pair is `enough` deep."""
    depth, exits = yield from measure(pairs, deepest, side, points)
    low_discrepancy = spread_directions(_TRIALS * rounds).reshape(3, _TRIALS, rounds)
    for turn in range(rounds):
        going = np.flatnonzero(
            (deepest.length <= enough)[side >> 1]
            & (
                stride
                > 0.03 * depth + 0.5 * pairs.tolerance[side >> 1] * (depth < pairs.tolerance[side >> 1])
            )
        )
        if not len(going):
            return
        side, depth, stride, points, exits = (
            side[going],
            depth[going],
            stride[going],
            points[:, going],
            exits[:, going],
        )
        away = unit(points - exits)[:, None]
        moves = np.concatenate([away, unit(0.7 * away + low_discrepancy[..., turn, None])], axis=1) * stride
        climber = np.tile(np.arange(len(side)), _TRIALS + 1)
        trials = yield from onto_probe(pairs, side[climber], (points[:, None] + moves).reshape(3, -1))
        reached, trial_exits = yield from measure(pairs, deepest, side[climber], trials)
        best = group_argmax(climber, reached, len(side))
        gained = reached[best] > 1.001 * depth
        stride = np.where(gained, np.maximum(2 * norm(trials[:, best] - points), 0.7 * stride), stride / 3)
        points, exits = (
            np.where(gained, trials[:, best], points),
            np.where(gained, trial_exits[:, best], exits),
        )
        depth = np.where(gained, reached[best], depth)

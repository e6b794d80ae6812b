"""The point of an intersection of half-spaces that is nearest the origin: a small quadratic program.

It is a dual active-set method (after Goldfarb and Idnani, 1983). In three dimensions at most three planes
hold the answer, so their subsets are simply all tried, in place of updating a factorization.
"""

import numpy as np

from ..base import Floats, cross, dot

_ROUNDS = 12
# Of the three planes that held the last answer, the ones that join the new plane; 3 stands for none.
_COMPANY = np.array([[3, 0, 1, 2, 0, 0, 1], [3, 3, 3, 3, 1, 2, 2]])


def nearest_feasible(normals: Floats, levels: Floats, slack: Floats) -> Floats:
    """The least `x` with `normal . x >= level - slack` for (3, planes, problems) normals of length up to 1.

    The worst broken plane joins the three that hold the answer, and the best of their subsets is kept.
    """
    count = levels.shape[1]
    each = np.arange(count)
    point = np.zeros((3, count))
    held, held_levels = np.zeros((3, 4, count)), np.zeros((4, count))
    for _ in range(_ROUNDS):
        broken = levels - dot(normals, point[:, None])
        worst = broken.argmax(axis=0)
        going = broken[worst, each] > slack
        if not going.any():
            break
        new, level = normals[:, worst, each], levels[worst, each]
        trials = _meeting_points(new[:, None], level, held[:, _COMPANY], held_levels[_COMPANY])
        fits = (dot(held[:, :3, None], trials[:, None]) >= held_levels[:3, None] - slack).all(axis=0)
        size = np.where(fits & (dot(new[:, None], trials) >= level - slack), dot(trials, trials), np.inf)
        best = size.argmin(axis=0)
        going &= np.isfinite(size[best, each])
        point = np.where(going, trials[:, best, each], point)
        kept = _COMPANY[:, best]
        held[:, :3] = np.where(
            going, np.concatenate([held[:, kept, each], new[:, None]], axis=1), held[:, :3]
        )
        held_levels[:3] = np.where(going, np.vstack([held_levels[kept, each], level]), held_levels[:3])
    return point


def _meeting_points(first: Floats, level: Floats, others: Floats, other_levels: Floats) -> Floats:
    """The least point on the first plane alone, then on it and one other, then on it and two."""
    second, third = others[:, 0], others[:, 1].copy()
    third[:, :4] = cross(first, second[:, :4])
    volume = dot(first, cross(second, third))
    points: Floats = (
        level * cross(second, third)
        + other_levels[0] * cross(third, first)
        + other_levels[1] * cross(first, second)
    )
    points /= np.where(np.abs(volume) > 1e-14, volume, np.inf)
    points[:, 0] = first[:, 0] * level / np.maximum(dot(first[:, 0], first[:, 0]), 1e-14)
    return points

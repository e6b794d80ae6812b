"""Finding the points that coincide, by sort and sweep.

1. Sort the points by their height along one direction, and set exact copies aside.
2. Compare each with those after it while their heights stay close.
3. Take the connected components of the close pairs.

The usual rounding to a grid would part points that straddle a cell wall.
"""

import numpy as np

from ..base import Floats, Ints, dot
from .graph import components

# A unit vector that no modelled plane faces, so few points share a height along it.
SWEEP = np.array([0.5698402910, 0.7548776662, 0.3247179572])
SWEEP /= np.linalg.norm(SWEEP)


def weld(points: Floats, distance: float) -> Ints:
    """For each of the (n, 3) points, the lowest index among those chained to it within `distance`."""
    if len(points) == 0:
        return np.zeros(0, dtype=np.intp)
    relative = np.asarray(points.T, dtype=np.float64) - points[0][:, None]
    height = dot(relative, SWEEP)
    order = np.argsort(height)
    ordered = relative.take(order, axis=1)

    # Exact copies go first: a pole with a thousand of them would otherwise cost a thousand rounds.
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(axis=0)
    distinct = np.flatnonzero(is_new)
    group = components(len(distinct), *_close_pairs(ordered[:, distinct], height[order[distinct]], distance))

    lowest = np.full(len(distinct), len(order))
    np.minimum.at(lowest, group, np.minimum.reduceat(order, distinct))
    welded = np.empty_like(order)
    welded[order] = lowest[group][np.cumsum(is_new) - 1]
    return welded


def _close_pairs(points: Floats, height: Floats, distance: float) -> tuple[Ints, Ints]:
    """Compare each point with the next, then the next but one, while their heights stay close."""
    firsts, seconds = [], []
    first = np.arange(len(height))
    for step in range(1, len(height) + 1):
        first = first[: np.searchsorted(first, len(height) - step)]
        first = first[height[first + step] - height[first] <= distance]
        apart = points.take(first + step, axis=1) - points.take(first, axis=1)
        close = first[dot(apart, apart) <= distance**2]
        firsts.append(close)
        seconds.append(close + step)
        if not len(first):
            break
    return np.concatenate(firsts), np.concatenate(seconds)

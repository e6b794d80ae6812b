"""The separate places in which one pair overlaps, such as two ducts of one mesh in the same wall.

The overlap's segments and vertices are split wherever they leave a gap along an axis of the first body, again
and again, as in the X-Y cut of page layout analysis.
"""

from dataclasses import dataclass

import numpy as np

from ..base import Batch, Floats, Ints, dot, group_limits, runs_of_intervals
from .overlap import Overlap

MOST_PLACES = 16  # For one pair. Beyond that, the nearest are joined.
_GAP = 0.02  # Of the second body's diagonal: parts of the overlap that are closer than this are one place.


@dataclass(frozen=True)
class PlaceBoxes(Batch):
    """A box round each place, along the axes of its pair's first body. They are sorted by pair."""

    pair: Ints
    centre: Floats  # (3, n), in the world.
    half: Floats


def find_places(overlap: Overlap) -> tuple[PlaceBoxes, Ints, Ints]:
    """The places, and the place of each of the overlap's segments and of each of its inner vertices."""
    pairs, placed, crossed = overlap.pairs, overlap.pairs.placed, overlap.crossings
    pair = np.append(crossed.pair, overlap.inner_pairs.pair)
    axes, origin = placed.axes(pairs.bodies[0]), placed.to_world[:, 3, pairs.bodies[1]]
    ends = np.concatenate([crossed.ends, overlap.inner.points[:, None].repeat(2, axis=1)], axis=2)
    ends = dot((ends - origin[:, None, pair])[:, None], axes[:, :, None, pair])
    low, high = ends.min(axis=1), ends.max(axis=1)
    size = np.maximum(placed.diagonal(pairs.bodies[1]), pairs.tolerance)
    gap = np.full(len(pairs), _GAP)
    while True:
        place, reach = pair, gap[pair] / 2
        for axis in 0, 1, 2, 0, 1:
            start, end = low[axis] / size[pair] - reach, high[axis] / size[pair] + reach
            place = runs_of_intervals(place, 0.5 + start / 4, 0.5 + end / 4)
        count = int(place.max(initial=-1)) + 1
        place_pair = np.zeros(count, dtype=np.intp)
        place_pair[place] = pair
        if not (is_crowded := np.bincount(place_pair, minlength=len(pairs)) > MOST_PLACES).any():
            break
        gap[is_crowded] *= 2
    low, high = group_limits(place, low, count)[0], group_limits(place, high, count)[1]
    centre = origin[:, place_pair] + (axes[..., place_pair] * (low + high) / 2).sum(axis=1)
    return PlaceBoxes(place_pair, centre, (high - low) / 2), place[: len(crossed)], place[len(crossed) :]

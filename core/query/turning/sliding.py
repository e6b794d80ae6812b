"""The rings on which two bodies slide past each other within their gap, as the faces of a bearing do.

Every small face there is within the gap of many others, and none of that is a new approach. So the plane of
radius and height is cut into cells, and those are marked that hold a vertex which slides so.
"""

from dataclasses import dataclass

import numpy as np

from ...base import Bools, Floats, Ints, Steps, expand_ranges, norm
from ...world import REAL, MeshPairs
from ..point import nearest
from .rings import STEEP, moment, radius

_VERTICES = 3000  # Looked at, of one body.
_BITS = 20  # For each of a cell's two numbers.


@dataclass(frozen=True)
class SlidingRings:
    gap: Floats  # Each pair's, which is the width of its cells.
    cells: Ints

    @classmethod
    def of(cls, pairs: MeshPairs, gap: Floats, which: Ints) -> Steps["SlidingRings"]:
        placed, both = pairs.placed, pairs.both_ways(which)
        counts = placed.vertex_count(both.probe)
        looked = np.minimum(counts, _VERTICES)
        rank, owner = expand_ranges(0 * looked, looked)
        both = both.keep(owner)
        vertex = (
            placed.mesh_set.vertex_starts[placed.mesh[both.probe]] + rank * counts[owner] // looked[owner]
        )
        points, reach = placed.vertices(both.probe, vertex), gap[both.pair]
        found = yield from nearest(placed, both.target, points, REAL, reach)
        between = found.points - points
        is_tangential = np.abs(moment(points, between)) <= STEEP * radius(points) * (
            norm(between) + both.tolerance
        )
        slides = np.isfinite(found.distance) & is_tangential
        cells = np.unique(_cells(both.pair, np.array([radius(points), points[2]]) / reach)[slides])
        around = (np.arange(-1, 2)[:, None] << _BITS) + np.arange(-1, 2)
        return cls(gap, np.unique(cells[:, None] + around.ravel()))

    def hold(self, pair: Ints, boxes: Floats) -> Bools:
        """Whether each ring box is within the marked cells. One that is over two cells wide never is."""
        low, high = boxes / self.gap[pair]
        held = (high - low <= 2).all(axis=0)
        for corner in low, high, np.array([low[0], high[1]]), np.array([high[0], low[1]]):
            cells = _cells(pair[held], corner[:, held])
            held[held] = np.searchsorted(self.cells, cells) < np.searchsorted(self.cells, cells, side="right")
        return held


def _cells(pair: Ints, places: Floats) -> Ints:
    across, along = (np.floor(places).astype(np.int64) + (1 << _BITS - 1)) % (1 << _BITS)
    return (pair.astype(np.int64) << _BITS | across) << _BITS | along

"""Oriented boxes, and the smallest one around a set of points.

1. Put the points in a frame of their own (`cloud.py`), and take their hull, or that of some extreme points.
2. Search the hull's orientations (`box_search.py`).
3. Of boxes that are equal, choose by a rule that turns with the points.
"""

from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Job, Progress, checked_array, cross, finish, read_only, unit
from ..convex import CORNER_SIGNS, convex_hull_job
from .aabb import BoundingBox
from .box_search import search_job, smallest_boxes_job
from .calipers import flush_boxes
from .cloud import ASKEW, Cloud, cloud_job, outline_job
from .extremes import extremes_job, spans_job
from .hull_surface import HullSurface

_SIGNED_ORDERS = np.array([np.eye(3)[:, p] * s for p in permutations(range(3)) for s in CORNER_SIGNS])
CUBE_TURNS = read_only(_SIGNED_ORDERS[np.linalg.det(_SIGNED_ORDERS) > 0])

_TIE_RANGE = (2e-5, 5e-4)  # Volumes this close count as equal: more, as the coordinates are noisier.
_MOST_POINTS = 30_000  # To take the hull of.
_MOST_VERTICES = 3_000  # Of a hull to search.
# For a denser cloud: the extreme points to start from, the rounds that add to those, the boxes that each
# round measures on all the points, and the points that it adds at each side of the best.
_OUTLINE, _ROUNDS, _RIVALS, _PATCH = 1_500, 5, 24, 60


@dataclass(frozen=True, eq=False, init=False)
class OBB(BoundingBox):
    """A box about `center`, (3,), with `extents` (half sizes), (3,), along the columns of `axes`, (3, 3).

    In a batch, each has a leading dimension. Raises ValueError if the shapes do not match, a number is not
    finite, an extent is negative, or the axes are not unit vectors at right angles.
    """

    center: Floats
    axes: Floats
    extents: Floats

    def __init__(self, center: ArrayLike, axes: ArrayLike, extents: ArrayLike) -> None:
        self._place(center, extents)
        columns = checked_array(axes, "axes")
        if columns.shape != (*self.center.shape, 3):
            raise ValueError(f"axes must have shape {(*self.center.shape, 3)}, not {columns.shape}")
        if (np.abs(columns.swapaxes(-1, -2) @ columns - np.eye(3)) > 1e-5).any():
            raise ValueError("axes must be unit columns at right angles")
        object.__setattr__(self, "axes", read_only(columns))

    def merge(self, other: BoundingBox) -> "OBB":
        """The smallest OBB around both. Each must be one box, not a batch."""
        self._check_other(other)
        if self.center.ndim > 1 or other.center.ndim > 1:
            raise ValueError("OBB.merge takes single boxes, not batches")
        return oriented_bounds(np.concatenate([self.corners, other.corners]))

    @property
    def _axes(self) -> Floats:
        return self.axes


def oriented_bounds(points: ArrayLike) -> OBB:
    """The smallest box found around the points, (n, 3). Flat points get the rectangle of least area.

    The axes are right-handed, longest first, and turn with the points, even where several boxes are equal.
    Raises ValueError if there are no points, or they are not finite numbers of that shape.
    """
    return finish(oriented_bounds_job(points))


def oriented_bounds_job(points: ArrayLike) -> Job[OBB]:
    cloud = yield from cloud_job(points)
    axes = cloud.axes @ (yield from box_axes_job(cloud))
    axes[np.abs(axes) < 1e-14] = 0.0  # So that a box along the world's axes is exactly so.
    first = unit(axes[:, 0])
    third = unit(cross(first, axes[:, 1]))
    axes = np.array([first, cross(third, first), third]).T + 0.0
    low, high = yield from spans_job(cloud.points - cloud.points[0], axes.T)
    return OBB(cloud.points[0] + axes @ (low + high) / 2, axes, np.abs(high - low) / 2)


def box_axes_job(cloud: Cloud) -> Job[Floats]:
    """The smallest box's axes in the cloud's own frame."""
    if cloud.dimensions < 2:
        return np.eye(3)
    thinnest = min(np.ptp(column) for column in cloud.local.T[: cloud.dimensions])
    tie = float(np.clip(8 * cloud.noise / thinnest, *_TIE_RANGE))
    axes, volumes = yield from (
        _rectangles(cloud.local) if cloud.dimensions == 2 else _boxes(cloud.local, tie)
    )

    # Of equal boxes, and of the 24 ways to name a box's axes, take the one nearest to a fixed rotation.
    axes = axes[volumes <= volumes.min() * (1 + tie)]
    nearness = ((axes.swapaxes(1, 2) @ ASKEW).reshape(-1, 9) @ CUBE_TURNS.reshape(-1, 9).T).max(axis=1)
    chosen = axes[nearness.argmax()]
    low, high = yield from spans_job(cloud.local, chosen.T)
    lengths = (high - low) @ np.abs(CUBE_TURNS)
    longest_first = (lengths[:, 1:] <= lengths[:, :-1] * (1 + tie)).all(axis=1)
    namings = chosen @ CUBE_TURNS[longest_first]
    return namings[(namings * ASKEW).sum(axis=(1, 2)).argmax()]


def _rectangles(local: Floats) -> Job[tuple[Floats, Floats]]:
    """A pyramid on the flat points, seen from above, has their outline as its silhouette."""
    pyramid = np.concatenate([local * (1.0, 1.0, 0.0), [(0.0, 0.0, 1.0)]])
    boxes = flush_boxes(HullSurface(*(yield from convex_hull_job(pyramid))), np.array([(0.0, 0.0, 1.0)]))
    return boxes.axes(np.arange(len(boxes.volumes))), boxes.volumes


def _boxes(local: Floats, tie: float) -> Job[tuple[Floats, Floats]]:
    if len(local) <= _MOST_POINTS:
        local, triangles = yield from convex_hull_job(local)
        if len(local) <= _MOST_VERTICES:
            return (yield from _best_boxes(HullSurface(local, triangles), tie, rivals=1))
    return (yield from _boxes_of_dense(local, tie))


def _best_boxes(hull: HullSurface, tie: float, rivals: int) -> Job[tuple[Floats, Floats]]:
    directions, volumes = yield from search_job(hull, tie)
    close = volumes <= np.sort(volumes)[:rivals][-1] * (1 + tie)
    return (yield from smallest_boxes_job(hull, directions[close], volumes[close] * (1 + tie)))


def _boxes_of_dense(local: Floats, tie: float) -> Job[tuple[Floats, Floats]]:
    """Search on some extreme points, and add those that stick out of the best boxes until none does."""
    working = yield from outline_job(local, _OUTLINE)
    tried, measured = [], []
    for _ in range(_ROUNDS):
        hull = HullSurface(*(yield from convex_hull_job(local[working])))
        axes, volumes = yield from _best_boxes(hull, tie, _RIVALS)
        axes = axes[np.argsort(volumes)[: 4 * _RIVALS]]
        directions = axes.swapaxes(1, 2).reshape(-1, 3)
        extremes = yield from extremes_job(local, directions)
        widths = ((local[extremes[1]] - local[extremes[0]]) * directions).sum(axis=1)
        tried.append(axes)
        measured.append(widths.reshape(-1, 3).prod(axis=1))
        # No box on all the points is smaller than the best on some of them.
        excess = min(map(np.min, measured)) / volumes.min() - 1
        if excess < (1e-6 if len(measured) < 2 else 2e-4):
            break
        working = np.union1d(working, extremes)
        for direction in directions[:3]:
            order = np.argpartition(local @ direction, (_PATCH, -_PATCH))
            working = np.union1d(working, (order[:_PATCH], order[-_PATCH:]))
            yield Progress("Oriented box", 1.0)
    return np.concatenate(tried), np.concatenate(measured)

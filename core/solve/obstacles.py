"""What is known to be in a mover's way, as obstacles in the space of its translations.

Two triangles cross for every translation in their Minkowski difference, which is the intersection of a slab
on each of their separating axes. So a pair that blocked one translation rules out many more, at the cost of
a small matrix product in place of a descent through two trees.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..base import Bools, Floats, Ints, cross, dot, group_ranks, ranks_in_runs, unit
from ..mesh import area_vectors, edges, separating_axes, spans_along
from ..query import BlockingFaces, OverlapTest

_IN_CACHE = 1 << 17  # Products that are taken at once.
_MOST_ROWS = 30  # Shifts in one matrix product. For a larger one, OpenBLAS would wake its threads.
_FAR = 1e30


class KnownObstacles:
    """The last `most` pairs of triangles that blocked each of `count` movers.

    `with_gaps` widens each slab by the gap to keep. That makes corners too large, so it proves nothing.
    """

    def __init__(self, overlap_test: OverlapTest, count: int, most: int, with_gaps: bool = False) -> None:
        self.overlap_test, self.most, self.with_gaps = overlap_test, most, with_gaps
        self.learned = np.zeros(count, dtype=np.int64)
        axes = 17 if with_gaps else 11
        # A translation t is in a slab where |row . (t, 1)| < half. The fifth number of a slab is that half.
        self._slabs = np.zeros((count, 5, axes, most))
        self._slabs[:, 4] = -_FAR
        self._is_side = np.zeros((count, most, 2 * axes), dtype=bool)
        bodies, faces = np.zeros((2, 2, count * most), np.intp)
        self._faces = BlockingFaces(np.arange(count).repeat(most), bodies, faces, np.zeros(count * most))

    def learn(self, mover: Ints, blocking: BlockingFaces, turn: Ints, most_new: int) -> None:
        """`mover` is each pose's. A mover's poses take turns to give their faces."""
        rank = group_ranks(mover[blocking.pose], -turn.astype(float))
        blocking, rank = blocking.keep(rank < most_new), rank[rank < most_new]
        owner = mover[blocking.pose]
        slot = (self.learned[owner] + rank) % self.most
        self.learned += np.bincount(owner, minlength=len(self.learned))
        self._faces.put(owner * self.most + slot, replace(blocking, pose=owner))

        still, moving = self.overlap_test.triangles(blocking, np.zeros((3, len(owner))))
        axes, (low, high) = separating_axes(still, moving)
        is_side, gap = _are_sides(axes, still, moving), np.zeros(len(owner))
        if self.with_gaps:
            gap = self.overlap_test.gaps(blocking.bodies)
            axes, (low, high) = _with_axes_in_plane(axes, still, moving, gap)
            is_side = np.hstack([is_side | (gap > 0), np.ones((2, 6, len(owner)), dtype=bool)])
        usable = axes.any(axis=0)
        half = np.where(usable, (high - low) / 2 + gap, _FAR)
        half = np.where(usable[9] & usable[10], half, -_FAR)
        self._slabs[owner, :, :, slot] = np.concatenate([axes, [(low + high) / 2, half]]).transpose(2, 0, 1)
        self._is_side[owner, slot] = np.vstack(is_side & usable).T

    def deepest(self, mover: Ints, shifts: Floats, quantum: Floats) -> tuple[Floats, Ints]:
        """How far each of (3, n) shifts, sorted by mover, is inside its deepest obstacle, and which that is.

        Depths are rounded to their `quantum`, since their last digits depend on the other shifts.
        """
        depth, obstacle = np.empty(len(mover)), np.empty(len(mover), dtype=np.intp)
        for row, depths in self._depths(mover, shifts):
            depths = np.rint(depths / quantum[row, None])
            obstacle[row] = worst = depths.argmax(axis=1)
            depth[row] = depths[np.arange(len(row)), worst]
        return depth * quantum, obstacle

    def _depths(self, mover: Ints, shifts: Floats) -> Iterator[tuple[Ints, Floats]]:
        """Some of the shifts at a time, a few of them twice, and their depths in each obstacle."""
        starts = np.flatnonzero(ranks_in_runs(mover) % _MOST_ROWS == 0)
        counts, present = np.append(starts[1:], len(mover)) - starts, mover[starts]
        used, axes = np.clip(self.learned[present], 1, self.most), self._slabs.shape[2]
        points = np.vstack([shifts, np.ones(len(mover))]).T
        # Movers of a like size go together, since each is padded to the largest in its chunk.
        order = np.lexsort((counts, np.frexp(used)[1]))
        while len(order):
            rows, columns = (np.maximum.accumulate(each[order]) for each in (counts, used))
            padded = np.arange(1, len(order) + 1, dtype=np.int64) * (rows + 4) * columns * axes
            some, order = np.split(order, [max(int(np.searchsorted(padded, _IN_CACHE)), 1)])
            slabs = self._slabs[present[some], :, :, : used[some].max()]
            row = starts[some, None] + np.minimum(np.arange(counts[some].max()), counts[some, None] - 1)
            along = (points[row] @ slabs[:, :4].reshape(len(some), 4, -1)).reshape(*row.shape, axes, -1)
            np.subtract(slabs[:, 4:], np.abs(along, out=along), out=along)
            by_axis = along.transpose(2, 0, 1, 3).reshape(axes, row.size, -1).copy()  # Quicker to reduce.
            yield row.ravel(), by_axis.min(axis=0)

    def sides(self, mover: Ints, obstacle: Ints) -> tuple[Floats, Ints]:
        """The half-spaces outside these obstacles, as (4, n) normals and levels, and whose each is."""
        owner, side = np.nonzero(self._is_side[mover, obstacle])
        is_back, axis = np.divmod(side, self._slabs.shape[2])
        slabs = self._slabs[mover[owner], :, axis, obstacle[owner]].T
        planes = slabs[:4] * (1 - 2 * is_back)
        planes[3] = slabs[4] - planes[3]
        return planes, owner

    def touching(self, mover: Ints, shifts: Floats, reach: Floats) -> BlockingFaces:
        """The faces whose obstacles are about within `reach` of one shift for each of these movers."""
        is_near = np.zeros((len(mover), self.most), dtype=bool)
        for row, depths in self._depths(mover, shifts):
            is_near[row, : depths.shape[1]] = depths > -reach[row, None]
        pose, slot = np.nonzero(is_near)
        return replace(self._faces.keep(mover[pose] * self.most + slot), pose=pose)


def _are_sides(axes: Floats, still: Floats, moving: Floats) -> Bools:
    """(2, 11, n): whether the obstacle has a facet at each end of each axis.

    Two edges make one only if their triangles lie on opposite sides of them.
    """
    across = axes[:, :9].reshape(3, 3, 3, -1)
    ours = dot(across, edges(still)[:, [2, 0, 1], None]).reshape(9, -1)
    theirs = dot(across, edges(moving)[:, None, [2, 0, 1]]).reshape(9, -1)
    of_edges = [(ours >= 0) & (theirs <= 0), (ours <= 0) & (theirs >= 0)]
    return np.hstack([of_edges, np.ones((2, 2, axes.shape[2]), dtype=bool)])


def _with_axes_in_plane(axes: Floats, still: Floats, moving: Floats, gap: Floats) -> tuple[Floats, Floats]:
    """Parallel triangles that are within the gap can also be parted sideways, across one of their edges."""
    across = [unit(cross(edges(each), area_vectors(each)[:, None])) * (gap > 0) for each in (still, moving)]
    axes = np.hstack([axes, *across])
    return axes, spans_along(axes, still, moving)

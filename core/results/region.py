"""A region in which a mesh passes through itself, and how to know it again in another scan or pose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Floats, Ints, chunks, expand_ranges

_SHARED = 0.25  # Of the smaller one's triangles. With fewer in common, two regions may only share a wall.
_SLACK = 0.1  # Of a box's diagonal. The box of a flat curve has no thickness.


@dataclass(frozen=True, eq=False)
class Region:
    """One overlap of a mesh with itself."""

    number: int  # From 1, deepest first, among those of its body in one scan or clip.
    triangles: Ints  # Those that cross, ascending, as rows of the mesh's `triangles`.
    curve: Floats  # (n, 2, 3): the segments along which they do, in the world.
    box: Floats  # (2, 3): the corners of a box round the curve, in the body's own frame.
    mesh_size: int  # The mesh's number of triangles. In a mesh with another, `triangles` mean nothing.
    visited: Ints  # In an animation, those that cross at any moment. Otherwise the same as `triangles`.

    @property
    def length(self) -> float:
        return float(np.linalg.norm(self.curve[:, 1] - self.curve[:, 0], axis=1).sum())

    def after(self, earlier: "Region") -> "Region":
        """This one, having also visited what that one has."""
        if earlier.mesh_size != self.mesh_size:
            return self
        return replace(self, visited=np.union1d(self.visited, earlier.visited))


def match_regions(
    earlier: Sequence[Region], present: Sequence[Region], by_place: bool = True
) -> dict[int, int]:
    """The earlier region that each present one is, by their places in the lists. None is given twice.

    Triangles in common hold in any pose, so they count first. `by_place` then pairs those left over whose
    boxes overlap, which holds after the mesh has been edited.
    """
    matches: dict[int, int] = {}
    if not (earlier and present):
        return matches
    before, now = (np.array([region.box for region in each]) for each in (earlier, present))

    def serve(old: Ints, new: Ints, doubt: Floats) -> None:
        taken, apart = set(matches.values()), np.abs(before[old] - now[new]).sum(axis=(1, 2))
        for one, other in np.array([old, new]).T[np.lexsort((apart, doubt))].tolist():
            if one not in taken and other not in matches:
                matches[other] = one
                taken.add(one)

    serve(*_sharing(earlier, present))
    if by_place:
        old = np.setdiff1d(np.arange(len(earlier)), list(matches.values()))
        new = np.setdiff1d(np.arange(len(present)), list(matches))
        ours, theirs = _grown(before[old]), _grown(now[new])
        for part in chunks(len(new), 256):
            meet = (ours[:, None, 0] <= theirs[part, 1]) & (theirs[part, 0] <= ours[:, None, 1])
            one, other = meet.all(axis=2).nonzero()
            serve(old[one], new[part][other], np.zeros(len(one)))
    return matches


def _sharing(earlier: Sequence[Region], present: Sequence[Region]) -> tuple[Ints, Ints, Floats]:
    """The pairs with enough triangles in common, and for each the share of all theirs that is not."""

    def listed(regions: Sequence[Region]) -> tuple[Ints, Ints, Ints]:
        sizes = np.array([len(each.visited) for each in regions])
        keys = np.concatenate([each.visited.astype(np.int64) + (each.mesh_size << 32) for each in regions])
        order = np.argsort(keys)
        return keys[order], np.repeat(np.arange(len(regions), dtype=np.int64), sizes)[order], sizes

    (keys, owner, sizes), (new_keys, new_owner, new_sizes) = listed(earlier), listed(present)
    first = np.searchsorted(keys, new_keys)
    place, row = expand_ranges(first, np.searchsorted(keys, new_keys, "right") - first)
    pairs, shared = np.unique(owner[place] * len(present) + new_owner[row], return_counts=True)
    old, new = np.divmod(pairs, len(present))
    kept = shared > _SHARED * np.minimum(sizes[old], new_sizes[new])
    return old[kept], new[kept], (1 - shared / (sizes[old] + new_sizes[new] - shared))[kept]


def _grown(boxes: Floats) -> Floats:
    slack = _SLACK * np.linalg.norm(np.diff(boxes, axis=1), axis=2, keepdims=True)
    return boxes + slack * [[-1], [1]]

"""Polygons as Blender stores them, and their normals once reshaped. Points and normals are rows, (n, 3).

A few can be picked out without triangulating the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import Bools, Floats, Ints, chunks, cross, dot, expand_ranges, group_sums, norm, starts_of, unit
from ..mesh import weld


@dataclass(frozen=True)
class Faces:
    corners: Ints  # The vertex at each corner, face after face.
    starts: Ints  # Each face's first corner.

    @classmethod
    def of_triangles(cls, triangles: Ints) -> "Faces":
        return cls(triangles.ravel(), np.arange(0, triangles.size, 3, dtype=np.int32))

    @cached_property
    def sizes(self) -> Ints:
        return np.diff(self.starts, append=len(self.corners))

    @cached_property
    def owners(self) -> Ints:
        """The face of each corner."""
        return np.repeat(np.arange(len(self.starts)), self.sizes)

    @cached_property
    def following(self) -> Ints:
        """The corner after each corner, round its face."""
        following = np.arange(1, len(self.corners) + 1)
        following[self.starts + self.sizes - 1] = self.starts
        return following

    def touching(self, marked: Bools) -> Ints:
        """The faces that have a marked vertex."""
        corners = _places_of_marked(marked, self.corners).astype(self.starts.dtype)
        faces: Ints = np.searchsorted(self.starts, corners, side="right") - 1
        return faces[np.diff(faces, prepend=-1) > 0]

    def select(self, faces: Ints) -> tuple["Faces", Ints]:
        """Some of the faces, and the numbers that their corners had."""
        ends = self.starts.take(faces + 1, mode="clip")
        ends[faces == len(self.starts) - 1] = len(self.corners)
        sizes = ends - self.starts[faces]
        corners, _ = expand_ranges(self.starts[faces], sizes)
        return Faces(self.corners[corners], starts_of(sizes)), corners

    def small_triangles(self, points: Floats) -> Ints:
        """The triangles, and the quads split along the shorter diagonal, which keeps any symmetry."""
        quads = self._of_size(4)
        a, b, c, d = (points.take(corner, axis=0).T for corner in quads.T)
        quads = np.where((dot(a - c, a - c) > dot(b - d, b - d))[:, None], np.roll(quads, 1, axis=1), quads)
        return np.concatenate([self._of_size(3), quads[:, :3], quads[:, [0, 2, 3]]])

    def _of_size(self, size: int) -> Ints:
        """The vertices of the faces with this many corners, shape (m, size)."""
        return self.corners[self.starts[self.sizes == size, None] + np.arange(size)]


def _places_of_marked(marked: Bools, indices: Ints) -> Ints:
    """`flatnonzero(marked[indices])`. Most pieces of a large mesh use no index that is near a marked one."""
    wanted = np.flatnonzero(marked)
    low, high = wanted.min(initial=len(marked)), wanted.max(initial=-1)
    places = [np.empty(0, np.intp)]
    for part in chunks(len(indices), 1 << 16):
        piece = indices[part]
        if piece.max() >= low and piece.min() <= high:
            places.append(part.start + np.flatnonzero(marked.take(piece, mode="clip")))
    return np.concatenate(places)


_SAME_NORMAL = 0.035  # About two degrees, which covers the rounding in exported files.


def group_normals(points: Floats, faces: Faces, groups: Ints, count: int) -> Floats:
    """For each group of corners, the mean of their faces' normals, weighted by angle as in Blender."""
    at = points[faces.corners].T.astype(np.float64)
    at -= at[:, faces.starts[faces.owners]]
    ahead = at[:, faces.following]
    face_normals = unit(group_sums(faces.owners, cross(at, ahead), len(faces.starts)))
    leaving = ahead - at
    returning = np.empty_like(leaving)
    returning[:, faces.following] = -leaving
    angles = np.arctan2(norm(cross(leaving, returning)), dot(leaving, returning))
    return unit(group_sums(groups, np.nan_to_num(face_normals[:, faces.owners] * angles), count)).T


def smooth_groups(places: Ints, normals: Floats) -> Ints:
    """For each corner, the first with the same place and normal. They are shaded as one, seam or not."""
    keys = normals.astype(np.float64)
    _, rank = np.unique(places, return_inverse=True)
    side = int(np.ceil(len(places) ** (1 / 3))) + 1
    keys += 3.0 * np.stack(np.unravel_index(rank, (side, side, side)), axis=1)  # A cell for each place.
    return weld(keys, _SAME_NORMAL)


def turned_normals(normals: Floats, before: Floats, after: Floats, faces: Faces, groups: Ints) -> Floats:
    """Corner normals, each turned as its smooth group's faces were in going from `before` to `after`."""
    old, new = (group_normals(points, faces, groups, len(groups))[groups].T for points in (before, after))
    axis, cosine = cross(old, new), dot(old, new)
    swing = cross(axis, normals.T)
    turned = normals.T + swing + cross(axis, swing) / np.maximum(1 + cosine, 1e-12)
    return unit(np.where(cosine < -1 + 1e-9, -normals.T, turned)).T

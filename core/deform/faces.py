"""Polygons as Blender stores them. A few can be picked out without triangulating the rest."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..base import Bools, Floats, Ints, chunks, dot, expand_ranges, starts_of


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

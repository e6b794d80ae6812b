"""A hull's Gauss map: the normals of the planes that rest on an edge form an arc between its faces'."""

import numpy as np

from ..base import Floats, Ints, expand_ranges, norm, starts_of
from .hull_surface import HullSurface

_FLAT = 1e-5  # Radians between faces that count as one.
_ALIKE = 1e-6


class GaussMap:
    """One arc for each crease. Creases that a symmetry of the hull swaps are twins, and one stands for all.

    `face_marks` is a number for each face, of order 1, that such a symmetry leaves unchanged.
    """

    def __init__(self, hull: HullSurface, face_marks: Floats) -> None:
        chords = norm((hull.normals[hull.left] - hull.normals[hull.right]).T)
        creases = np.flatnonzero(chords > _FLAT)
        self.hull = hull
        self.left, self.right = hull.left[creases], hull.right[creases]
        self.angles = 2 * np.arcsin(np.minimum(chords[creases] / 2, 1))

        tails, heads = ((hull.vertices[end[creases]] - hull.center).T for end in (hull.tails, hull.heads))
        marks = [self.angles, norm(tails), norm(heads), norm(heads - tails)]
        for faces in self.left, self.right:
            marks += [face_marks[faces], (hull.real_normals(hull.normals[faces]).T * tails).sum(axis=0)]
        rounded = np.rint(np.array(marks) / _ALIKE + 0.123)  # Offset, to keep round numbers off a border.
        self._by_family = np.lexsort(rounded)
        is_new = np.diff(rounded[:, self._by_family], prepend=np.inf).any(axis=0)
        self._family_sizes = np.diff(np.flatnonzero(is_new), append=len(creases))
        self.distinct: Ints = self._by_family[is_new]

    def directions(self, arcs: Ints, shares: Floats) -> Floats:
        angles, normals = self.angles[arcs, None], self.hull.normals
        from_left = np.sin(angles * (1 - shares[:, None])) * normals[self.left[arcs]]
        return self.hull.real_normals(
            from_left + np.sin(angles * shares[:, None]) * normals[self.right[arcs]]
        )

    def twins(self, families: Ints) -> tuple[Ints, Ints]:
        """Every arc that these entries of `distinct` stand for, and the entry that each came from."""
        members, owners = expand_ranges(starts_of(self._family_sizes)[families], self._family_sizes[families])
        return self._by_family[members], owners

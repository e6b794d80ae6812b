"""The triangle mesh that bodies share."""

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints, checked_points, read_only


class Mesh:
    """An immutable triangle mesh, which may be concave, open or untidy. The input is copied.

    `vertices` is (n, 3), and `triangles` is (m, 3) integers that index them. Bodies that share a mesh share
    the work of preparing it. Raises ValueError for another shape, no faces, a coordinate that is not finite,
    or an index out of range.
    """

    def __init__(self, vertices: ArrayLike, triangles: ArrayLike) -> None:
        corners = np.asarray(triangles)
        if corners.size == 0:
            raise ValueError("the mesh has no faces")
        if corners.ndim != 2 or corners.shape[1] != 3:
            raise ValueError(f"triangles must have shape (m, 3), not {corners.shape}")
        if corners.dtype.kind not in "iu":
            raise ValueError(f"triangles must be vertex indices, which are integers, not {corners.dtype}")
        self._vertices = read_only(checked_points(vertices, "vertices"))
        if corners.min() < 0 or corners.max() >= len(self._vertices):
            raise ValueError(f"triangles must index the {len(self._vertices)} vertices, counting from 0")
        self._triangles = read_only(corners.astype(np.int32, order="C"))

    @property
    def vertices(self) -> Floats:
        """Shape (n, 3), read-only."""
        return self._vertices

    @property
    def triangles(self) -> Ints:
        """Shape (m, 3), read-only."""
        return self._triangles

    def __repr__(self) -> str:
        return f"Mesh({len(self._vertices)} vertices, {len(self._triangles)} triangles)"

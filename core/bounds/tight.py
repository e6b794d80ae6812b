"""The tight axis-aligned box of a shape under any affine matrix."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, chunks
from ..checks import checked_matrices
from ..convex.shapes import ConvexShape
from ..mesh import Mesh
from .aabb import AABB, box_between

_CHUNK = 2**18


def world_bounds(shape: ConvexShape | Mesh, matrix: ArrayLike) -> AABB:
    """The smallest AABB around the transformed shape. Matrices (n, 4, 4) give a batch of boxes."""
    matrices = checked_matrices(matrix)
    # A world coordinate is a row of the matrix times the point, so the rows are the directions to search.
    rows = matrices[..., :3, :3].reshape(-1, 3)
    if isinstance(shape, Mesh):
        low, high = spans(shape.vertices, rows)
    elif isinstance(shape, ConvexShape):
        low, high = ((shape.support(sign * rows.T) * rows.T).sum(axis=0) for sign in (-1, 1))
    else:
        raise ValueError(f"shape must be a Mesh or a convex shape, not {type(shape).__name__}")
    translation = matrices[..., :3, 3]
    box = box_between(low.reshape(translation.shape), high.reshape(translation.shape))
    return AABB(box.center + translation, box.extents)


def spans(points: Floats, directions: Floats) -> tuple[Floats, Floats]:
    """The least and the greatest product of the points, (n, 3), with each direction, (m, 3)."""
    low, high = np.full(len(directions), np.inf), np.full(len(directions), -np.inf)
    for block in chunks(len(points), _CHUNK // 8):
        for part in chunks(len(directions), _CHUNK // (block.stop - block.start)):
            heights = directions[part] @ points[block].T
            np.minimum(low[part], heights.min(axis=1), out=low[part])
            np.maximum(high[part], heights.max(axis=1), out=high[part])
    return low, high

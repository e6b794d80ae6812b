"""The tight axis-aligned box of a shape under any affine matrix."""

from numpy.typing import ArrayLike

from ..base import Floats, Job, checked_matrices, finish
from ..convex import ConvexShape
from ..mesh import Mesh
from .aabb import AABB
from .extremes import spans_job


def world_bounds(shape: ConvexShape | Mesh, matrix: ArrayLike) -> AABB:
    """The smallest AABB around a `Mesh` or a convex shape under an affine `matrix`, (4, 4).

    Matrices (n, 4, 4) give a batch of boxes. Raises ValueError for any other kind of shape, or a matrix that
    is not finite and affine.
    """
    matrices = checked_matrices(matrix)
    if isinstance(shape, Mesh):
        return finish(point_bounds_job(shape.vertices, matrices))
    if not isinstance(shape, ConvexShape):
        raise ValueError(f"shape must be a Mesh or a convex shape, not {type(shape).__name__}")
    rows = _world_axes(matrices).T
    low, high = ((shape.support(sign * rows) * rows).sum(axis=0) for sign in (-1, 1))
    return _placed(low, high, matrices)


def point_bounds_job(points: Floats, matrices: Floats) -> Job[AABB]:
    low, high = yield from spans_job(points, _world_axes(matrices))
    return _placed(low, high, matrices)


def _world_axes(matrices: Floats) -> Floats:
    """A world coordinate is a row of the matrix times the point, so the rows are the directions to search."""
    return matrices[..., :3, :3].reshape(-1, 3)


def _placed(low: Floats, high: Floats, matrices: Floats) -> AABB:
    translation = matrices[..., :3, 3]
    low, high = low.reshape(translation.shape), high.reshape(translation.shape)
    return AABB(translation + (low + high) / 2, abs(high - low) / 2)

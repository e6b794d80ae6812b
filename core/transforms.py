"""Affine transforms as Blender has them: 4x4 matrices that act on column vectors.

Every function takes one matrix, (4, 4), or a batch, (n, 4, 4). Vectors are rows, (3,) or (m, 3): one
matrix moves them all, and a batch moves each vector by its own matrix.

All raise ValueError for another shape, a number that is not finite, or a last row other than (0, 0, 0, 1).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .base import Floats, check_batch_lengths, checked_array, checked_matrices, checked_vectors, unit

__all__ = [
    "Decomposition",
    "compose",
    "decompose",
    "from_directx",
    "inverse",
    "to_directx",
    "transform_directions",
    "transform_normals",
    "transform_points",
]

_SWAP_Y_AND_Z = [0, 2, 1, 3]


class Decomposition(NamedTuple):
    """The arguments of `compose` that rebuild a matrix."""

    translation: Floats
    rotation: Floats  # (3, 3), never a mirror.
    scale: Floats  # A mirror makes the X scale negative.
    shear: Floats  # X per Y, X per Z, Y per Z.


def compose(
    translation: ArrayLike = (0.0, 0.0, 0.0),
    rotation: ArrayLike = (1.0, 0.0, 0.0, 0.0),
    scale: ArrayLike = (1.0, 1.0, 1.0),
    shear: ArrayLike = (0.0, 0.0, 0.0),
) -> Floats:
    """The matrix that scales, shears, rotates, then translates. Each argument may be a batch.

    `rotation` is a 3x3 matrix or a quaternion (w, x, y, z). The others are (3,), and `scale` may be one
    number. Raises ValueError if the rotation is the zero quaternion, or scales, shears or mirrors.
    """
    skew = checked_vectors(shear, "shear")
    upper = np.tile(np.eye(3), (*skew.shape[:-1], 1, 1))
    upper[..., [0, 0, 1], [1, 2, 2]] = skew
    factors = checked_array(scale, "scale")
    factors = checked_vectors(factors if factors.ndim else np.full(3, factors), "scale")
    turns, shifts = _rotation_matrices(rotation), checked_vectors(translation, "translation")
    check_batch_lengths(translation=shifts, rotation=turns[..., 0], scale=factors, shear=skew)
    return _affine(turns @ upper * factors[..., None, :], shifts)


def decompose(matrix: ArrayLike) -> Decomposition:
    """The opposite of `compose`. Raises ValueError for zero scale."""
    matrices = _checked_invertible(matrix)
    rotation, upper = np.linalg.qr(matrices[..., :3, :3])
    signs = np.sign(np.diagonal(upper, axis1=-2, axis2=-1))
    signs[..., 0] *= np.sign(np.linalg.det(matrices[..., :3, :3]))
    upper = upper * signs[..., None]
    scale = np.diagonal(upper, axis1=-2, axis2=-1).copy()
    shear = (upper / scale[..., None, :])[..., [0, 0, 1], [1, 2, 2]]
    return Decomposition(matrices[..., :3, 3], rotation * signs[..., None, :], scale, shear)


def inverse(matrix: ArrayLike) -> Floats:
    """The matrix that undoes this one. Raises ValueError for zero scale."""
    matrices = _checked_invertible(matrix)
    linear = np.linalg.inv(matrices[..., :3, :3])
    return _affine(linear, -_apply(linear, matrices[..., :3, 3]))


def transform_points(matrix: ArrayLike, points: ArrayLike) -> Floats:
    """Positions: turned, scaled and translated."""
    matrices = checked_matrices(matrix)
    return _apply(matrices[..., :3, :3], checked_vectors(points, "points")) + matrices[..., :3, 3]


def transform_directions(matrix: ArrayLike, directions: ArrayLike) -> Floats:
    """Differences of points: turned and scaled, not translated."""
    return _apply(checked_matrices(matrix)[..., :3, :3], checked_vectors(directions, "directions"))


def transform_normals(matrix: ArrayLike, normals: ArrayLike) -> Floats:
    """Unit normals that stay square to their surface, and on the same side of it under a mirror."""
    linear = inverse(matrix)[..., :3, :3].swapaxes(-1, -2)
    return unit(_apply(linear, checked_vectors(normals, "normals")).T).T


def to_directx(matrix: ArrayLike, *, y_up: bool = False) -> Floats:
    """The matrix for row vectors. `y_up` also swaps Y and Z, into DirectX's left-handed axes."""
    return _with_axes(checked_matrices(matrix), y_up).swapaxes(-1, -2).copy()


def from_directx(matrix: ArrayLike, *, y_up: bool = False) -> Floats:
    """The opposite of `to_directx`."""
    rows = checked_array(matrix, "matrix")
    columns = rows.swapaxes(-1, -2) if rows.ndim > 1 else rows
    return _with_axes(checked_matrices(columns, "a DirectX matrix, once transposed,"), y_up)


def _with_axes(matrices: Floats, y_up: bool) -> Floats:
    return matrices[..., _SWAP_Y_AND_Z, :][..., _SWAP_Y_AND_Z] if y_up else matrices


def _affine(linear: Floats, translation: Floats) -> Floats:
    matrices = np.tile(np.eye(4), (*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 1, 1))
    matrices[..., :3, :3] = linear
    matrices[..., :3, 3] = translation
    return matrices


def _apply(linear: Floats, vectors: Floats) -> Floats:
    if linear.ndim == 2:
        return vectors @ linear.T
    if vectors.ndim == 2 and len(vectors) not in (1, len(linear)):
        raise ValueError(f"{len(linear)} matrices need one vector each, not {len(vectors)} in all")
    return (linear @ vectors[..., None])[..., 0]


def _checked_invertible(value: ArrayLike) -> Floats:
    matrices = checked_matrices(value)
    linear = matrices[..., :3, :3]
    volume_if_square = np.linalg.norm(linear, axis=-2).prod(axis=-1)
    if (np.abs(np.linalg.det(linear)) <= 1e-14 * volume_if_square).any():
        raise ValueError("matrix has zero scale along some direction")
    return matrices


def _rotation_matrices(value: ArrayLike) -> Floats:
    rotation = checked_array(value, "rotation")
    if rotation.ndim in (2, 3) and rotation.shape[-2:] == (3, 3):
        stretched = np.abs(rotation @ rotation.swapaxes(-1, -2) - np.eye(3)) > 1e-5
        if stretched.any() or (np.linalg.det(rotation) < 0).any():
            raise ValueError("rotation must not scale, shear or mirror")
        return rotation
    if rotation.ndim not in (1, 2) or rotation.shape[-1] != 4:
        raise ValueError(f"rotation must be a 3x3 matrix or a quaternion, not of shape {rotation.shape}")
    length = np.linalg.norm(rotation, axis=-1)
    if not length.all():
        raise ValueError("rotation must not be the zero quaternion")
    w, x, y, z = rotation.T / length
    zero = np.zeros_like(w)
    crossing = np.moveaxis(np.array([[zero, -z, y], [z, zero, -x], [-y, x, zero]]), (0, 1), (-2, -1))
    return np.eye(3) + 2 * (np.asarray(w)[..., None, None] * crossing + crossing @ crossing)

"""Input checks for the public boundary. Each raises ValueError. Arrays come back as float64 copies."""

from numbers import Integral

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, unit

_LAST_ROW = [0.0, 0.0, 0.0, 1.0]


def checked_array(value: ArrayLike, name: str) -> Floats:
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers: {error}") from error
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, not NaN or infinite")
    return array


def checked_length(value: float, name: str) -> float:
    length = checked_array(value, name)
    if length.ndim or length < 0:
        raise ValueError(f"{name} must be one number, zero or more, not {value!r}")
    return float(length)


def checked_count(value: int, name: str, least: int) -> int:
    if not (isinstance(value, Integral) and value >= least):
        raise ValueError(f"{name} must be a whole number, {least} or more, not {value!r}")
    return int(value)


def checked_vector(value: ArrayLike, name: str) -> Floats:
    vector = checked_array(value, name)
    if vector.shape != (3,):
        raise ValueError(f"{name} must have shape (3,), not {vector.shape}")
    return vector


def checked_vectors(value: ArrayLike, name: str) -> Floats:
    vectors = checked_array(value, name)
    if vectors.ndim not in (1, 2) or vectors.shape[-1] != 3:
        raise ValueError(f"{name} must have shape (3,) or (n, 3), not {vectors.shape}")
    return vectors


def checked_points(value: ArrayLike, name: str = "points") -> Floats:
    points = checked_array(value, name)
    if points.size == 0:
        raise ValueError(f"{name} must not be empty")
    if points.ndim != 2 or points.shape[1] != 3:
        raise ValueError(f"{name} must have shape (n, 3), not {points.shape}")
    return points


def checked_matrices(value: ArrayLike, name: str = "matrix") -> Floats:
    """One affine matrix, (4, 4), or a batch, (n, 4, 4)."""
    matrices = checked_array(value, name)
    if matrices.ndim not in (2, 3) or matrices.shape[-2:] != (4, 4):
        raise ValueError(f"{name} must have shape (4, 4) or (n, 4, 4), not {matrices.shape}")
    # Inverting a float32 matrix leaves rounding in its last row.
    if matrices.ndim == 3 or matrices[3].tolist() != _LAST_ROW:
        if (np.abs(matrices[..., 3, :] - _LAST_ROW) > 1e-5).any():
            raise ValueError(f"{name} must be affine, with (0, 0, 0, 1) as its last row; is it transposed?")
        matrices[..., 3, :] = _LAST_ROW
    return matrices


def checked_matrix(value: ArrayLike, name: str = "matrix") -> Floats:
    matrix = checked_matrices(value, name)
    if matrix.ndim != 2:
        raise ValueError(f"{name} must have shape (4, 4), not {matrix.shape}")
    return matrix


def checked_direction(value: ArrayLike, name: str) -> Floats:
    vector = checked_vector(value, name)
    if not vector.any():
        raise ValueError(f"{name} must not be zero")
    # Scaled by a power of 2, which is exact, so that its square can neither overflow nor vanish.
    return unit(np.ldexp(vector, -np.frexp(np.abs(vector).max())[1]))


def check_batch_lengths(**vectors: Floats) -> None:
    """Each is one vector or a batch of them. Raises ValueError unless they broadcast together."""
    lengths = {name: len(each) for name, each in vectors.items() if each.ndim > 1 and len(each) != 1}
    if len(set(lengths.values())) > 1:
        listed = ", ".join(f"{name} has {length}" for name, length in lengths.items())
        raise ValueError(f"batches must have the same length, but {listed}")

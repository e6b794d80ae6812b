"""Array types, and the helpers that batched kernels share.

Vectors here are axis-first, shape (3, ...), so that each coordinate is one contiguous row.

On Windows, NumPy 1 makes integers of 32 bits unless told otherwise. So wherever two indices or counts are
multiplied, as for the key of a pair, one of them is first made an int64 array or a Python int.
"""

from collections.abc import Iterator
from typing import Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.signedinteger[Any]]
Bools = NDArray[np.bool_]

ArrayT = TypeVar("ArrayT", bound=NDArray[Any])

TINY = 1e-300  # Keeps a zero denominator from becoming NaN.


def dot(u: Floats, v: Floats) -> Floats:
    product: Floats = u[0] * v[0]
    product += u[1] * v[1]
    product += u[2] * v[2]
    return product


def cross(u: Floats, v: Floats) -> Floats:
    return np.array([u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]])


def inverted(affine: Floats) -> tuple[Floats, Floats]:
    """The inverses of (3, 4, n) maps, and their determinants. LAPACK would wake its threads for each one."""
    x, y, z, shift = affine.swapaxes(0, 1)
    rows = np.array([cross(y, z), cross(z, x), cross(x, y)])
    volume = dot(rows[0], x)
    rows /= volume
    return np.concatenate([rows, -dot(rows.swapaxes(0, 1), shift[:, None])[:, None]], axis=1), volume


def inverted_matrices(matrices: Floats) -> Floats:
    """The same for affine (..., 4, 4) matrices."""
    inverses = np.array(matrices).reshape(-1, 4, 4)
    inverses[:, :3] = inverted(inverses[:, :3].transpose(1, 2, 0))[0].transpose(2, 0, 1)
    return inverses.reshape(matrices.shape)


def norm(v: Floats) -> Floats:
    return np.sqrt(dot(v, v))


def unit(v: Floats) -> Floats:
    """Each vector at length 1. A zero vector stays zero."""
    return v / np.maximum(norm(v), TINY)


def read_only(array: ArrayT) -> ArrayT:
    array.flags.writeable = False
    return array


def take_last(array: ArrayT, index: Ints) -> ArrayT:
    """`array[..., index]` for the innermost loops. With no bounds to report, it takes half the time."""
    return cast(ArrayT, array.take(index, axis=-1, mode="wrap"))


def chunks(count: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


def chunks_by_weight(weights: Ints, size: int) -> Iterator[slice]:
    """Runs of items that weigh about `size` in all. An item heavier than that ends its run."""
    ends = (np.flatnonzero(np.diff(starts_of(weights) // size)) + 1).tolist()
    return (slice(*run) for run in zip([0, *ends], [*ends, len(weights)], strict=True) if len(weights))


def starts_of(counts: Ints) -> Ints:
    """Where each run begins when runs of these lengths are laid end to end."""
    return np.cumsum(counts, dtype=np.int64) - counts


def expand_ranges(starts: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """Every member of every range, and the range that each came from."""
    owner = np.repeat(np.arange(len(counts), dtype=np.int64), counts)
    return np.arange(len(owner)) + (starts - starts_of(counts))[owner], owner

"""Exact orientation tests for points with whole coordinates, held in floats, within +-`REACH`.

A determinant is computed twice: in floats, which gets its size, and in 64-bit integers, which wrap round
and so get its low bits. Where the float is small enough to be in doubt, the integer has not wrapped.
"""

from typing import Any

import numpy as np

from ..base import Bools, Floats, cross, dot, unit

REACH = 2.0**35  # Keeps the rounding of a float determinant under 2**61.
_UNWRAPPED = 2.0**62


def _whole(vectors: Floats) -> Any:
    return vectors.astype(np.int64)


def _exact(rounded: Floats, wrapped: Floats) -> Floats:
    return np.where(np.abs(rounded) < _UNWRAPPED, wrapped, rounded)


def planes_through(a: Floats, b: Floats, c: Floats) -> Floats:
    """Unit normal and offset, (4, n). Heights over them are good to a fraction of 1, even for slivers."""
    u, v = b - a, c - a
    normal = unit(_exact(cross(u, v), cross(_whole(u), _whole(v))))
    return np.concatenate([normal, dot(normal, a)[None]])


def is_above(a: Floats, b: Floats, c: Floats, points: Floats) -> Bools:
    """Whether each point lies strictly on the side from which a, b, c run anticlockwise."""
    u, v, w = b - a, c - a, points - a
    return _exact(dot(cross(u, v), w), dot(cross(_whole(u), _whole(v)), _whole(w))) > 0

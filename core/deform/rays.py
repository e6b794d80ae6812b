"""The vertex that a ray points at."""

import numpy as np

from ..base import Floats, Ints, cross, dot, unit

_EDGE = 1e-9  # A ray along an edge must not slip between its two triangles.


def nearest_to_ray(points: Floats, triangles: Ints, origin: Floats, direction: Floats) -> int:
    """The corner nearest the ray of the first triangle that it hits, else the vertex nearest the ray."""
    direction = unit(direction)
    spokes = (points - origin).T
    beside = spokes - np.maximum(dot(spokes, direction), 0.0) * direction[:, None]
    misses = dot(beside, beside)

    # Möller and Trumbore's test.
    a, b, c = (spokes[:, corner] for corner in triangles.T)
    ab, ac = b - a, c - a
    p, q = cross(direction, ac), cross(ab, a)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        u, v, depth = np.array([-dot(a, p), dot(direction, q), dot(ac, q)]) / dot(ab, p)
        hits = np.flatnonzero((u >= -_EDGE) & (v >= -_EDGE) & (u + v <= 1 + _EDGE) & (depth >= 0))
    if not len(hits):
        return int(np.argmin(misses))
    corners = triangles[hits[np.argmin(depth[hits])]]
    return int(corners[np.argmin(misses[corners])])

"""The vertex that a ray points at."""

import numpy as np

from ..base import Floats, Ints, dot
from ..mesh import ray_frames, ray_hits


def nearest_to_ray(points: Floats, triangles: Ints, origin: Floats, direction: Floats) -> int:
    """The corner nearest the ray of the first triangle hit, else the nearest vertex. `direction` is unit."""
    spokes = (points - origin).T
    beside = spokes - np.maximum(dot(spokes, direction), 0.0) * direction[:, None]
    misses = dot(beside, beside)

    hit, _, ahead = ray_hits(spokes[:, triangles.T], ray_frames(direction[:, None]))
    if not (ahead >= 0).any():
        return int(np.argmin(misses))
    corners = triangles[hit[np.where(ahead >= 0, ahead, np.inf).argmin()]]
    return int(corners[np.argmin(misses[corners])])

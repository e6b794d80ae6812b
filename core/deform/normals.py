"""The normals of a mesh that has been reshaped. Points and normals are rows, (n, 3)."""

import numpy as np

from ..base import Floats, Ints, cross, dot, group_sums, norm, unit
from ..mesh import weld
from .faces import Faces

_SAME_NORMAL = 0.035  # About two degrees, which covers the rounding in exported files.


def group_normals(points: Floats, faces: Faces, groups: Ints, count: int) -> Floats:
    """For each group of corners, the mean of their faces' normals, weighted by angle as in Blender."""
    at = points[faces.corners].T.astype(np.float64)
    at -= at[:, faces.starts[faces.owners]]
    ahead = at[:, faces.following]
    face_normals = unit(group_sums(faces.owners, cross(at, ahead), len(faces.starts)))
    leaving = ahead - at
    returning = np.empty_like(leaving)
    returning[:, faces.following] = -leaving
    angles = np.arctan2(norm(cross(leaving, returning)), dot(leaving, returning))
    return unit(group_sums(groups, np.nan_to_num(face_normals[:, faces.owners] * angles), count)).T


def smooth_groups(places: Ints, normals: Floats) -> Ints:
    """For each corner, the first with the same place and normal. They are shaded as one, seam or not."""
    keys = normals.astype(np.float64)
    _, rank = np.unique(places, return_inverse=True)
    side = int(np.ceil(len(places) ** (1 / 3))) + 1
    keys += 3.0 * np.stack(np.unravel_index(rank, (side, side, side)), axis=1)  # A cell for each place.
    return weld(keys, _SAME_NORMAL)


def turned_normals(normals: Floats, before: Floats, after: Floats, faces: Faces, groups: Ints) -> Floats:
    """Corner normals, each turned as its smooth group's faces were in going from `before` to `after`."""
    old, new = (group_normals(points, faces, groups, len(groups))[groups].T for points in (before, after))
    axis, cosine = cross(old, new), dot(old, new)
    swing = cross(axis, normals.T)
    turned = normals.T + swing + cross(axis, swing) / np.maximum(1 + cosine, 1e-12)
    return unit(np.where(cosine < -1 + 1e-9, -normals.T, turned)).T

"""A polytope with few faces around a cloud, by cutting planes.

1. Start from a box or a tetrahedron. By duality, its corners are the faces of the hull of its planes' poles.
2. Add the planes that cut deepest, each into a different corner, until there are enough faces.
"""

import numpy as np

from ..base import Bools, Floats, Job, cross, dot, norm, unit
from ..convex import convex_hull_job
from ..mesh import area_vectors
from .extremes import spans_job


def plane_intersections(a: Floats, b: Floats, c: Floats, least: float) -> tuple[Floats, Bools]:
    """Where three planes meet, by Cramer's rule. Each is (4, ...): a normal and an offset.

    Also which points are real. With a determinant of under `least`, the planes count as parallel.
    """
    determinant = dot(a, cross(b, c))
    do_meet = np.abs(determinant) > least
    points = a[3] * cross(b, c) + b[3] * cross(c, a) + c[3] * cross(a, b)
    return points / np.where(do_meet, determinant, 1.0), do_meet


def poles_job(points: Floats, normals: Floats) -> Job[Floats]:
    """Planes that touch points around the origin. A plane is where the product with its pole is 1."""
    return normals / (yield from spans_job(points, normals))[1][:, None]


def plane_cutting_job(chosen: Floats, poles: Floats, most_faces: int) -> Job[Floats]:
    """Cut the polytope of the `chosen` poles by some of the others. It gets `2 * faces - 4` corners."""
    while True:
        chosen, triangles = yield from convex_hull_job(chosen)
        faces = chosen[triangles].T
        outward = unit(area_vectors(faces))
        corners: Floats = (outward / dot(outward, faces[:, 0])).T  # By duality, one for each face.
        room = min(most_faces - len(chosen), 1 + len(chosen) // 4)
        cuts = _deepest_cuts((corners @ poles.T - 1) / norm(poles.T), room)
        if not cuts:
            return corners
        chosen = np.concatenate([chosen, poles[cuts]])


def _deepest_cuts(depths: Floats, count: int) -> list[int]:
    """Given how far each corner is beyond each plane, planes that cut off different corners."""
    planes, deepest = depths.argmax(axis=1), depths.max(axis=1)
    worthwhile = max(deepest.max() / 2, 1e-7)
    cuts: list[int] = []
    while len(cuts) < count and deepest.max() > worthwhile:
        cuts.append(int(planes[deepest.argmax()]))
        deepest[depths[:, cuts[-1]] > 0] = 0.0
    return cuts

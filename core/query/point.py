"""Is a point inside a body, and how far is it from the surface?

Inside is the non-zero winding rule along one ray. Distance is a branch and bound through the body's
hierarchy.
"""

from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, norm, scatter_min, take_last
from ..mesh import AXES, WIDTH, closest_points, ray_cast
from ..world import PlacedMeshes


class Nearest(NamedTuple):
    distance: Floats  # Infinite where nothing is within reach.
    points: Floats
    face: Ints


def inside(placed: PlacedMeshes, body: Ints, points: Floats) -> Steps[Bools]:
    """By the signed count of faces that a ray leaves through, so shells that overlap unite."""
    mesh_set = placed.mesh_set
    local = placed.local(body, points)
    asked = np.flatnonzero((np.abs(local) <= placed.half_size(body)).all(axis=0) & (placed.solid[body] != 0))
    winding = np.zeros(len(body))
    if len(asked):
        for hits in ray_cast(
            mesh_set.tree,
            mesh_set.vertices,
            mesh_set.faces,
            placed.mesh[body[asked]],
            local[:, asked],
            AXES[2],
        ):
            point = asked.take(hits.ray)
            np.add.at(winding, point, hits.facing * placed.bounds_inside(body.take(point), hits.face))
            yield
    return winding > 0


def nearest(
    placed: PlacedMeshes,
    body: Ints,
    points: Floats,
    kinds: Ints | int,
    reach: Floats | float = np.inf,
    beyond: Floats | None = None,
) -> Steps[Nearest]:
    """The closest point on each body's faces of the given kinds, by branch and bound.

    A point that proves to be no further away than its `beyond` is dropped, as if out of reach.
    """
    tree, count = placed.mesh_set.tree, len(body)
    found = Nearest(np.full(count, np.inf), np.zeros((3, count)), np.full(count, -1))
    if not count:
        return found
    kinds, bound = np.broadcast_to(kinds, count), np.full(count, reach, dtype=float)
    local, scale = placed.local(body, points), take_last(placed.scale, body)
    rounding = 1e-6 * norm((np.abs(local) + placed.half_size(body)) * scale)
    rough = np.vstack([local, scale]).astype(np.float32)

    def step(front: Ints) -> tuple[Ints, Ints]:
        query, family = front if beyond is None else front.compress((bound > beyond).take(front[0]), axis=1)
        boxes, point = tree.child_boxes(family), take_last(rough, query)[:, None]
        gaps = np.maximum(np.abs(boxes[:3] - point[:3]) - boxes[3:], 0) * point[3:]
        squared = dot(gaps, gaps)
        # A point of the nearest child's surface bounds the answer long before any leaf is reached.
        face = tree.face.take(family * WIDTH + np.fmin(squared, np.inf).argmin(axis=0))
        distance = norm(placed.point_below(body.take(query), face) - take_last(points, query))
        np.minimum.at(bound, query, np.where(placed.is_of(kinds.take(query), face), distance, np.inf))
        return tree.enter(query, family, squared <= (bound.take(query) + rounding.take(query)) ** 2)

    for query, face in tree.search(placed.mesh[body], step):
        counted = placed.is_of(kinds.take(query), face)
        query, face = query[counted], face[counted]
        asked = take_last(points, query)
        closest = closest_points(placed.triangles(body.take(query), face), asked)
        best = scatter_min(found.distance, query, norm(closest - asked))
        found.points[:, query[best]], found.face[query[best]] = closest[:, best], face[best]
        bound[query[best]] = np.minimum(bound[query[best]], found.distance[query[best]])
        yield
    found.distance[found.distance > reach] = np.inf
    if beyond is not None:
        found.distance[bound <= beyond] = np.inf
    return found

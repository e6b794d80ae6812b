"""Is a point inside a body, how far is it from the surface, and what does a ray from it hit?

Inside is the non-zero winding rule along one ray. Distance is a branch and bound through the body's
hierarchy.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, norm, ranks_in_runs, take_last, unit
from ..mesh import AXES, WIDTH, Hits, closest_points, ray_cast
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


def cast_rays(
    placed: PlacedMeshes, body: Ints, origins: Floats, directions: Floats, both_ways: bool = False
) -> Steps[Hits]:
    """Every hit of each ray on its body, in no order. Rays are (3, n), in the world, with unit directions."""
    mesh_set, local = placed.mesh_set, (take_last(placed.to_local, body)[:, :3] * directions).sum(axis=1)
    rays = placed.mesh[body], placed.local(body, origins), unit(local)
    parts = [Hits(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros(0), np.zeros(0))]
    for hits in (
        ray_cast(mesh_set.tree, mesh_set.vertices, mesh_set.faces, *rays, both_ways) if len(body) else ()
    ):
        parts.append(hits)
        yield
    found = Hits.joined(parts)
    return replace(found, ahead=found.ahead / norm(local)[found.ray])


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
        # Of faces that tie, the lowest wins, whatever the order that they come in.
        distance, before = norm(closest - asked), found.distance.take(query)
        np.minimum.at(found.distance, query, distance)
        tied = np.flatnonzero(distance == found.distance.take(query))
        tied = tied[((distance < before) | (face < found.face.take(query)))[tied]]
        tied = tied[np.lexsort((face[tied], query[tied]))]
        best = tied[ranks_in_runs(query[tied]) == 0]
        found.points[:, query[best]], found.face[query[best]] = closest[:, best], face[best]
        bound[query[best]] = np.minimum(bound[query[best]], found.distance[query[best]])
        yield
    found.distance[found.distance > reach] = np.inf
    if beyond is not None:
        found.distance[bound <= beyond] = np.inf
    return found

"""Is a point inside a body, how far is it from the surface, and what does a ray from it hit?

Inside is the non-zero winding rule along one ray. Distance is a branch and bound through the body's
hierarchy.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, norm, take_last, unit
from ..mesh import AXES, WIDTH, Hits, children, closest_points, for_children, ray_cast, take_families
from ..world import PlacedMeshes

_WORTH_TWO_ROUNDS = 1024  # Triangles to be measured.


class Nearest(NamedTuple):
    distance: Floats  # Infinite where nothing is within reach.
    points: Floats
    face: Ints


def inside(placed: PlacedMeshes, body: Ints, points: Floats) -> Steps[Bools]:
    """By the signed count of faces that a ray leaves through, so shells that overlap unite."""
    mesh_set, winding = placed.mesh_set, np.zeros(len(body))
    asked = np.flatnonzero(placed.solid.take(body))
    local = placed.local(body.take(asked), take_last(points, asked))
    in_box = np.flatnonzero((np.abs(local) <= placed.half_size(body.take(asked))).all(axis=0))
    asked = asked.take(in_box)
    if len(asked):
        for hits in ray_cast(
            mesh_set.tree,
            mesh_set.vertices,
            mesh_set.faces,
            placed.mesh[body[asked]],
            take_last(local, in_box),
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
    mesh_set, local = placed.mesh_set, dot(take_last(placed.to_local[:, :3], body).swapaxes(0, 1), directions)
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
    points = np.ascontiguousarray(points)
    local, scale = placed.local(body, points), take_last(placed.scale, body)
    rounding = 1e-6 * norm((np.abs(local) + placed.half_size(body)) * scale)
    rough = for_children(np.vstack([local, scale / 2]))

    def step(front: Ints) -> tuple[Ints, Ints]:
        query, family = front if beyond is None else front.compress((bound > beyond).take(front[0]), axis=1)
        boxes, point = tree.child_boxes(family), take_families(rough, query)
        gaps = np.subtract(boxes[:3], point[:3], out=boxes[:3])
        np.abs(gaps, out=gaps)
        gaps -= boxes[3:]
        gaps += np.abs(gaps)  # Twice the positive part, sooner than `maximum` gives it.
        gaps *= point[3:]
        squared = dot(gaps, gaps)
        # A point of the nearest child's surface bounds the answer long before any leaf is reached.
        face = tree.face.take(family * WIDTH + _least(squared.reshape(-1, WIDTH).T))
        distance = norm(placed.point_below(body.take(query), face) - take_last(points, query))
        np.minimum.at(bound, query, np.where(placed.is_of(kinds.take(query), face), distance, np.inf))
        item, node = children(family, squared <= for_children(limit(query)))
        query, below = query.take(item), tree.family.take(node)
        (inner,), (leaf,) = (below >= 0).nonzero(), (below < 0).nonzero()
        node = node.take(leaf)
        # A leaf takes its box's gap along, as the bits of a float32.
        bits = squared.take((node & 3) + WIDTH * item.take(leaf)).view(np.int32)
        leaves = np.array([query.take(leaf), tree.face.take(node), bits])
        return np.array([query.take(inner), below.take(inner)]), leaves

    def limit(query: Ints) -> Floats:
        return np.square((bound.take(query) + rounding.take(query)).astype(np.float32))

    def try_faces(query: Ints, face: Ints) -> None:
        asked = take_last(points, query)
        closest = closest_points(placed.triangles(body.take(query), face), asked)
        # Of faces that tie, the lowest wins, whatever the order that they come in.
        distance, before = norm(closest - asked), found.distance.take(query)
        np.minimum.at(found.distance, query, distance)
        (tied,) = (distance == found.distance.take(query)).nonzero()
        query, face = query.take(tied), face.take(tied).astype(found.face.dtype)
        found.face[query[(distance < before).take(tied)]] = len(placed.mesh_set.faces)
        np.minimum.at(found.face, query, face)
        (best,) = (face == found.face.take(query)).nonzero()
        query = query.take(best)
        found.points[:, query] = take_last(closest, tied.take(best))
        bound[query] = np.minimum(bound.take(query), found.distance.take(query))

    lead = np.full(count, np.inf, dtype=np.float32)
    for leaves in tree.search(placed.mesh[body], step):
        query, face, bits = leaves.compress(placed.is_of(kinds.take(leaves[0]), leaves[1]), axis=1)
        squared = bits.astype(np.int32).view(np.float32)
        is_due = np.ones(len(query), dtype=bool)
        if len(query) > _WORTH_TWO_ROUNDS:  # The faces with the nearest boxes rule out most of the others.
            np.minimum.at(lead, query, squared)
            is_due = squared > lead.take(query)
            try_faces(query[~is_due], face[~is_due])
        is_due &= squared <= limit(query)
        if beyond is not None:
            is_due &= bound.take(query) > beyond.take(query)
        if is_due.any():
            try_faces(query[is_due], face[is_due])
        yield
    found.distance[found.distance > reach] = np.inf
    if beyond is not None:
        found.distance[bound <= beyond] = np.inf
    return found


def _least(values: Floats) -> Ints:
    """The row of each column's least value, for a family's four. An unused slot, which is NaN, never wins."""
    first, second = values[1] < values[0], values[3] < values[2]
    is_later = np.fmin(values[2], values[3]) < np.fmin(values[0], values[1])
    return np.where(is_later, second.view(np.int8) + 2, first.view(np.int8))

"""What lies behind a surface: on the side that its faces look away from, as far as its rim reaches."""

import numpy as np

from ..base import (
    Bools,
    Floats,
    Ints,
    Steps,
    dot,
    group_any,
    group_argmax,
    norm,
    ranks_in_runs,
    renumbered,
    take_last,
)
from ..mesh import area_vectors, edge_keys, ray_frames
from ..world import REAL, MeshPairs
from .overlap import Overlap, surface_fronts, surface_normals
from .point import cast_rays
from .scanlines import faces_over_square


def viewing_directions(overlap: Overlap) -> Floats:
    """Towards the front of each pair's first body, (3, n). Zero where that is no surface."""
    pairs, placed, crossed = overlap.pairs, overlap.pairs.placed, overlap.crossings
    normals = surface_normals(pairs, crossed.pair, crossed.faces[0])
    longest = group_argmax(crossed.pair, crossed.length * norm(normals), len(pairs))
    front = surface_fronts(pairs, crossed)
    front = np.where(front.any(axis=0), front, np.hstack([normals, np.zeros((3, 1))])[:, longest])
    front[2, ~front.any(axis=0) & (placed.solid[pairs.bodies[0]] == 0)] = 1  # It is under a cover.
    return front


def behind_surfaces(pairs: MeshPairs, front: Floats, pair: Ints, points: Floats) -> Steps[Bools]:
    """A point is behind if a ray towards the surface's front first meets its back. Past its rim, none is."""
    placed, asked = pairs.placed, np.flatnonzero(front.any(axis=0)[pair])
    body = pairs.bodies[0, pair[asked]]
    hits = yield from cast_rays(placed, body, take_last(points, asked), take_last(front, pair[asked]))
    hits = hits.keep(placed.is_of(REAL & ~placed.solid[body[hits.ray]], hits.face))
    hits = hits.keep(np.lexsort((hits.face, hits.ahead, hits.ray)))
    hits = hits.keep(ranks_in_runs(hits.ray) == 0)
    point = asked[hits.ray]
    return group_any(
        point[dot(surface_normals(pairs, pair[point], hits.face), front[:, pair[point]]) > 0], len(pair)
    )


def may_show_outline(pairs: MeshPairs, front: Floats, most: int) -> Steps[Bools]:
    """Whether each first body, a surface seen from `front`, may have a rim or a fold over the second.

    Where it has neither, a path on the second body gets behind it only by crossing it. One with more than
    `most` faces over the second body is not looked at.
    """
    placed, (surface, body), count = pairs.placed, pairs.bodies, len(pairs)
    if not count:
        return np.zeros(0, dtype=bool)
    across, box = ray_frames(front)[:, :2, None], placed.to_world[..., body]
    width = 2 * (np.abs(dot(across, box[:, None, :3])) * placed.half_size(body)).sum(axis=1) + pairs.tolerance
    to_world = placed.to_world[..., surface]
    to_world[:, 3] -= box[:, 3]
    to_square = dot(across, to_world[:, None]) / width[:, None]
    to_square[:, 3] += 0.5
    found = []
    for faces in faces_over_square(placed, surface, to_square, most):
        found.append(faces)
        yield
    pair, face = np.hstack(found)
    is_crowded = np.bincount(pair, minlength=count) > most
    pair, face = (each[~is_crowded[pair] & placed.is_of(REAL, face)] for each in (pair, face))
    turns_away = dot(surface_normals(pairs, pair, face), front[:, pair]) <= 0

    # An edge is no outline if it has as many faces on its one side as on the other.
    corners, tail = placed.triangles(surface[pair], face), placed.corner_vertices(surface[pair], face)
    side = np.sign(dot(area_vectors(corners), front[:, pair])) * np.sign(tail[[1, 2, 0]] - tail)
    seen = dot(across[..., pair], (corners - box[:, 3:, pair])[:, None]) / width[:, None, pair]
    low, high = np.minimum(seen, seen[:, [1, 2, 0]]), np.maximum(seen, seen[:, [1, 2, 0]])
    is_over = ((low <= 0.5) & (high >= -0.5)).all(axis=0)
    owner = np.broadcast_to(pair, tail.shape)[is_over]
    edge, _ = renumbered(edge_keys(tail, tail[[1, 2, 0]])[is_over])
    edge, _ = renumbered(edge.astype(np.int64) * count + owner)
    outline = owner[np.bincount(edge, side[is_over])[edge] != 0]
    return is_crowded | group_any(np.append(pair[turns_away], outline), count)

"""Fewer vertices for a convex hull, which only ever grows.

This is the progressive hull of Sander, Gu, Gortler, Hoppe and Snyder, "Silhouette clipping" (2000).

1. For each edge, find the point that adds the least volume while lying outside all the faces at its ends.
2. Replace the cheapest edges by their points, and go back to 1.

Departures: many edges go in each round, and the hull is then built again, which keeps it convex.
"""

from itertools import combinations

import numpy as np

from ..base import Floats, Ints, Job, Progress, chunks, cross, dot, expand_ranges, starts_of
from ..convex import convex_hull_job
from .hull_surface import HullSurface

_MOST_PLANES = 13  # Round an edge that can be collapsed.
_SHARE = 0.2  # Of the edges, the cheapest that are considered in a round.


def progressive_hull_job(vertices: Floats, most_vertices: int) -> Job[Floats | None]:
    """At most that many points whose hull holds the vertices, or None if no edge is left that can go."""
    while True:
        vertices, triangles = yield from convex_hull_job(vertices)
        excess = len(vertices) - most_vertices
        if excess <= 0:
            return vertices
        hull = HullSurface(vertices, triangles)
        places, costs = yield from _collapses(hull)
        edges = _cheapest_apart(hull, costs)[: (excess + 1) // 2]
        if not len(edges):
            return None
        kept = np.delete(vertices, np.concatenate([hull.tails[edges], hull.heads[edges]]), axis=0)
        vertices = np.concatenate([kept, places[edges] @ np.linalg.inv(hull.stretch) + hull.center])


def _cheapest_apart(hull: HullSurface, costs: Floats) -> Ints:
    """Cheap edges, cheapest first, no two of which share a vertex."""
    order = np.argsort(costs)[: 1 + int(_SHARE * len(costs))]
    order = order[np.isfinite(costs[order])]
    ends = np.stack([hull.tails[order], hull.heads[order]], axis=1)
    is_first_use = np.zeros(ends.size, bool)
    is_first_use[np.unique(ends, return_index=True)[1]] = True
    return np.compress(is_first_use.reshape(-1, 2).all(axis=1), order)


def _collapses(hull: HullSurface) -> Job[tuple[Floats, Floats]]:
    """For each edge, its replacement on the rounded hull and the volume that adds, which may be infinite."""
    faces, plane_of = hull.distinct_planes()
    normals = hull.normals[faces]
    offsets = (normals * hull.rounded[hull.triangles[faces, 0]]).sum(axis=1)
    areas = np.bincount(plane_of, hull.areas)
    planes, counts = _planes_round_edges(hull, plane_of, len(faces))
    places, costs = np.zeros((len(counts), 3)), np.full(len(counts), np.inf)
    for count in range(3, _MOST_PLANES + 1):
        alike = np.flatnonzero(counts == count)
        for part in chunks(len(alike), 256):
            around = planes[starts_of(counts)[alike[part], None] + np.arange(count)]
            places[alike[part]], costs[alike[part]] = _lowest(normals[around], offsets[around], areas[around])
            yield Progress("Simplifying the hull", count / _MOST_PLANES)
    return places, costs


def _planes_round_edges(hull: HullSurface, plane_of: Ints, total: int) -> tuple[Ints, Ints]:
    """The planes that meet either end of each edge, end to end, and how many each edge has."""
    vertex, plane = np.divmod(np.unique(hull.triangles.astype(np.int64) * total + plane_of[:, None]), total)
    valences = np.bincount(vertex)
    ends = np.concatenate([hull.tails, hull.heads])
    members, end = expand_ranges(starts_of(valences)[ends], np.minimum(valences[ends], _MOST_PLANES + 1))
    edges, planes = np.divmod(np.unique(end % len(hull.tails) * total + plane[members]), total)
    return planes, np.bincount(edges)


def _lowest(normals: Floats, offsets: Floats, areas: Floats) -> tuple[Floats, Floats]:
    """Solve each edge's small linear program by trying every point where three of its planes meet."""
    triples = np.array(list(combinations(range(offsets.shape[1]), 3))).T
    a, b, c = (normals.T[:, pick] for pick in triples)
    p, q, r = offsets.T[triples]
    determinant = dot(a, cross(b, c))
    do_meet = np.abs(determinant) > 1e-7
    points = ((p * cross(b, c) + q * cross(c, a) + r * cross(a, b)) / np.where(do_meet, determinant, 1.0)).T
    heights = points @ normals.swapaxes(1, 2) - offsets[:, None]
    # Far out, a point sees faces that are not counted here, and costs much more than it seems to.
    is_allowed = do_meet.T & (heights.min(axis=2) > -1e-6) & (np.abs(points).max(axis=2) < 6)
    costs = np.where(is_allowed, (heights @ areas[..., None])[..., 0], np.inf)
    rows, best = np.arange(len(costs)), costs.argmin(axis=1)
    return points[rows, best], costs[rows, best]

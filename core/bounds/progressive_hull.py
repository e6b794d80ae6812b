"""Fewer vertices for a convex hull, which only ever grows.

This is the progressive hull of Sander, Gu, Gortler, Hoppe and Snyder, "Silhouette clipping" (2000).

1. For each edge, find the point that adds the least volume while lying outside all the faces at its ends.
2. Replace the cheapest edges by their points, and go back to 1.

Departures: many edges go in each round, and the hull is then built again, which keeps it convex.
Many hulls go through their rounds together.
"""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from ..base import Floats, Ints, Job, Progress, chunks, dot, expand_ranges, norm, starts_of
from ..convex import convex_hulls_job
from .hull_surface import HullSurface
from .plane_cutting import plane_intersections

_MOST_PLANES = 13  # An edge with more planes at its ends is not collapsed.
_SHARE = 0.2  # Of the edges, the cheapest that are considered in a round.
_UNSEEN = 1.0  # Times the cube of a point's distance from its edge: the volume that it adds elsewhere.


def progressive_hulls_job(clouds: Sequence[Floats], most_vertices: int) -> Job[list[Floats | None]]:
    """For each solid cloud, (n, 3), at most that many points whose hull holds it, or None if stuck."""
    results: list[Floats | None] = [None] * len(clouds)
    going = dict(enumerate(clouds))
    while going:
        hulls = {}
        for number, hull in zip(going, (yield from convex_hulls_job(list(going.values()))), strict=True):
            if len(hull[0]) <= most_vertices:
                results[number] = hull[0]
            else:
                hulls[number] = HullSurface(*hull)
        going = {}
        collapses = yield from _collapses(list(hulls.values()))
        for (number, surface), (whitened, costs) in zip(hulls.items(), collapses, strict=True):
            edges = _cheapest_apart(surface, costs)[: (len(surface.vertices) - most_vertices + 1) // 2]
            if len(edges):
                kept = np.delete(surface.vertices, [surface.tails[edges], surface.heads[edges]], axis=0)
                places = whitened[edges] @ np.linalg.inv(surface.stretch) + surface.center
                going[number] = np.concatenate([kept, places])
    return results


def _cheapest_apart(hull: HullSurface, costs: Floats) -> Ints:
    """Cheap edges, cheapest first, no two of which share a vertex."""
    order = np.argsort(costs)[: 1 + int(_SHARE * len(costs))]
    order = order[np.isfinite(costs[order])]
    ends = np.stack([hull.tails[order], hull.heads[order]], axis=1)
    is_first_use = np.zeros(ends.size, bool)
    is_first_use[np.unique(ends, return_index=True)[1]] = True
    return np.compress(is_first_use.reshape(-1, 2).all(axis=1), order)


def _collapses(hulls: Sequence[HullSurface]) -> Job[list[tuple[Floats, Floats]]]:
    """For each edge, its replacement on the whitened hull and the volume that adds, which may be infinite."""
    if not hulls:
        return []
    each_planes, each_counts = zip(*map(_planes_round_edges, hulls), strict=True)
    planes, counts = np.concatenate(each_planes), np.concatenate(each_counts)
    ends = np.concatenate([hull.whitened[np.column_stack([hull.tails, hull.heads])] for hull in hulls])
    places, costs = np.zeros((len(counts), 3)), np.full(len(counts), np.inf)
    for count in range(3, _MOST_PLANES + 1):
        alike = np.flatnonzero(counts == count)
        for part in chunks(len(alike), 256):
            around = planes[starts_of(counts)[alike[part], None] + np.arange(count)]
            places[alike[part]], costs[alike[part]] = _lowest(around, ends[alike[part]])
            yield Progress("Simplifying the hull", count / _MOST_PLANES)
    starts = np.cumsum([len(each) for each in each_counts])[:-1]
    return list(zip(np.split(places, starts), np.split(costs, starts), strict=True))


def _planes_round_edges(hull: HullSurface) -> tuple[Floats, Ints]:
    """The planes that meet either end of each edge, end to end, and how many each edge has.

    A plane is a row of its normal, its offset and its area.
    """
    faces, plane_of = hull.distinct_planes()
    normals, total = hull.normals[faces], len(faces)
    offsets = (normals * hull.whitened[hull.triangles[faces, 0]]).sum(axis=1)
    vertex, plane = np.divmod(np.unique(hull.triangles.astype(np.int64) * total + plane_of[:, None]), total)
    valences = np.bincount(vertex)
    ends = np.concatenate([hull.tails, hull.heads])
    members, end = expand_ranges(starts_of(valences)[ends], np.minimum(valences[ends], _MOST_PLANES + 1))
    edges, planes = np.divmod(np.unique(end % len(hull.tails) * total + plane[members]), total)
    return np.column_stack([normals, offsets, np.bincount(plane_of, hull.areas)])[planes], np.bincount(edges)


def _lowest(planes: Floats, ends: Floats) -> tuple[Floats, Floats]:
    """Solve each edge's small linear program by trying every point where three of its planes meet."""
    normals, offsets, areas = planes[..., :3], planes[..., 3], planes[..., 4]
    triples = np.array(list(combinations(range(offsets.shape[1]), 3))).T
    a, b, c = (planes.T[:4, pick] for pick in triples)
    points, do_meet = plane_intersections(a, b, c, 1e-7)
    points = points.T
    heights = points @ normals.swapaxes(1, 2) - offsets[:, None]
    edge, triple = np.nonzero(do_meet.T & (heights.min(axis=2) > -1e-6) & (np.abs(points).max(axis=2) < 6))
    # Away from its edge, a point sees faces that are not counted here, and costs more than it seems to.
    along, out = (ends[edge, 1] - ends[edge, 0]).T, (points[edge, triple] - ends[edge, 0]).T
    away = norm(out - along * np.clip(dot(out, along) / dot(along, along), 0, 1))
    costs = np.full(heights.shape[:2], np.inf)
    costs[edge, triple] = (heights[edge, triple] * areas[edge]).sum(axis=1) + _UNSEEN * away**3
    rows, best = np.arange(len(costs)), costs.argmin(axis=1)
    return points[rows, best], costs[rows, best]

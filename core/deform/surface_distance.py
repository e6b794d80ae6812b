"""Distance over a triangle mesh.

After Novotni and Klein, "Computing geodesic distances on triangular meshes" (2002). It is exact on a flat
mesh.

1. The front is the vertices whose distance has just fallen. At first that is the source.
2. In each triangle at the front, place the point that two corners' distances seem to come from, in the
   triangle's plane, and offer the third corner its distance from there.

Departure: in place of their heap the whole front goes at once, which also copes with obtuse triangles. Where
that revises the same vertices over and over, as on bumps, only those in a band behind the nearest go at once.
"""

import numpy as np

from ..base import TINY, Floats, Ints, expand_ranges, norm, starts_of

_PROGRESS = 1 - 1e-5  # A smaller gain is not passed on.
_BAND = 1.5  # Mean edges.


def surface_distances(points: Floats, triangles: Ints, source: int, limit: float) -> Floats:
    """From one vertex to all. It is infinite where there is no path, and may be so beyond `limit`.

    A loose edge can be given as a triangle with a vertex repeated.
    """
    # A wedge is a triangle seen from one corner, its hub. The other two corners are opposite it.
    hubs = np.ascontiguousarray(triangles.T, dtype=np.intp)
    at = np.ascontiguousarray(points.T).take(hubs, axis=1)
    sides = np.array([norm(at[:, (corner + 1) % 3] - at[:, corner]) for corner in range(3)])
    opposite = hubs[[1, 2, 0, 2, 0, 1]].reshape(2, -1)
    lengths = sides[[0, 1, 2, 2, 0, 1, 1, 2, 0]].reshape(3, -1)  # To each opposite corner, and between them.
    by_hub = np.argsort(hubs.ravel(), kind="stable")
    counts = np.bincount(hubs.ravel(), minlength=len(points))
    starts = starts_of(counts)

    straight = np.linalg.norm(points - points[source], axis=1)
    distances = np.full(len(points), np.inf)
    distances[source] = 0.0
    front, latest = np.array([source]), np.empty(len(points), np.intp)
    waiting, band = front[:0], np.inf
    visited, revisits, visits = np.zeros(len(points), bool), 0, 0
    while len(front):
        if band < np.inf:
            due = distances[front] <= distances[front].min() + band
            front, waiting = front[due], front[~due]
        else:
            revisits, visits = revisits + np.count_nonzero(visited[front]), visits + len(front)
            visited[front] = True
            if revisits > 200 + visits / 3:
                band = _BAND * float(sides.mean())
        places, hub = expand_ranges(starts[front], counts[front])
        wedges = by_hub[places]
        targets, length = opposite.take(wedges, axis=1), lengths.take(wedges, axis=1)
        known = distances.take(targets)
        offers = _unfolded(distances[front][hub], known[::-1], length[1::-1], length[:2], length[2])
        offers = np.maximum(offers, straight[targets])
        better = offers < known * _PROGRESS
        targets, offers = targets[better], offers[better]
        np.minimum.at(distances, targets, offers)
        targets = np.concatenate([waiting, targets[offers <= limit]])
        order = np.arange(len(targets))
        latest[targets] = order  # Picks each vertex once, without a sort.
        front = targets[latest[targets] == order]
    return distances


def _unfolded(at_a: Floats, at_b: Floats, ab: Floats, ac: Floats, bc: Floats) -> Floats:
    """The distance at C, from those at A and B. With A at the origin and B along X, C lies above the axis,
    and the point that the front seems to come from lies below."""
    with np.errstate(invalid="ignore", over="ignore"):
        twice_ab = np.maximum(2 * ab, TINY)
        c_x = (ac * ac + ab * ab - bc * bc) / twice_ab
        c_y = np.sqrt(ac * ac - c_x * c_x)
        source_x = (at_a * at_a + ab * ab - at_b * at_b) / twice_ab
        source_y = np.sqrt(at_a * at_a - source_x * source_x)
        height = source_y + c_y
        crossing = source_x * c_y + c_x * source_y
        through_ab = (crossing > 0) & (crossing < ab * height)  # False wherever there was no answer.
        return np.where(through_ab, np.sqrt((c_x - source_x) ** 2 + height * height), at_a + ac)

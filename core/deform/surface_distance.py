"""Distance over a triangle mesh.

A circular front is unfolded through each triangle, after Novotni and Klein, "Computing geodesic distances
on triangular meshes" (2002). That is exact on a flat mesh. In place of their heap, every vertex whose
distance has just fallen is relaxed at once, which also copes with obtuse triangles.
"""

import numpy as np

from ..arrays import TINY, Floats, Ints, dot, expand_ranges, starts_of

_PROGRESS = 1 - 1e-5  # A smaller gain is not passed on.


def surface_distances(points: Floats, triangles: Ints, source: int, limit: float = np.inf) -> Floats:
    """From one vertex to all. It is infinite where there is no path, and may be so beyond `limit`.

    A loose edge can be given as a triangle with a vertex repeated.
    """
    # A wedge is a triangle seen from one corner, its hub. Those of one hub lie together.
    axes = np.ascontiguousarray(points.T)
    ahead = np.roll(triangles, -1, axis=1)
    sides = axes[:, ahead] - axes[:, triangles]
    lengths = np.sqrt(dot(sides, sides))
    order = np.argsort(triangles.ravel(), kind="stable")
    counts = np.bincount(triangles.ravel(), minlength=len(points))
    starts = starts_of(counts)
    rims = np.array([ahead.ravel(), np.roll(triangles, 1, axis=1).ravel()])[:, order]
    spokes = np.array([lengths.ravel(), np.roll(lengths, 1, axis=1).ravel()])[:, order]
    across = np.roll(lengths, -1, axis=1).ravel()[order]

    straight = np.linalg.norm(points - points[source], axis=1)
    distances = np.full(len(points), np.inf)
    distances[source] = 0.0
    front = np.array([source])
    while len(front):
        wedges, hub = expand_ranges(starts[front], counts[front])
        targets, spoke = rims.take(wedges, axis=1), spokes.take(wedges, axis=1)
        known = distances[targets]
        offers = _unfolded(distances[front][hub], known[::-1], spoke[::-1], spoke, across[wedges])
        offers = np.maximum(offers, straight[targets])
        better = offers < known * _PROGRESS
        targets, offers = targets[better], offers[better]
        np.minimum.at(distances, targets, offers)
        front = np.unique(targets[offers <= limit])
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

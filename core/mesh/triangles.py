"""Tests on batches of triangles, each batch of shape (axis, corner, n)."""

import numpy as np

from ..base import TINY, Bools, Floats, Ints, cross, dot, take_last, unit

_NEXT = [1, 2, 0]


def area_vectors(triangles: Floats) -> Floats:
    return cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])


def edges(triangles: Floats) -> Floats:
    return triangles[:, _NEXT] - triangles


def heights(triangles: Floats, over: Floats) -> Floats:
    """Each corner's signed distance from the other triangle's plane, (corner, n)."""
    return dot(triangles - over[:, :1], unit(area_vectors(over))[:, None])


def plane_gap(height: Floats) -> Floats:
    """How far a triangle with these heights keeps from the plane. Negative: how far it reaches through."""
    return np.maximum(height.min(axis=0), -height.max(axis=0))


def gap_by_planes(first: Floats, second: Floats) -> Floats:
    """A lower bound on the distance between two triangles, from how far each keeps off the other's plane."""
    return np.maximum(plane_gap(heights(first, second)), plane_gap(heights(second, first)))


def closest_points(triangles: Floats, points: Floats) -> Floats:
    """The point of each triangle that is nearest to its point."""
    along = edges(triangles)
    offset = points[:, None] - triangles
    on_edges = triangles + along * _share(dot(offset, along), dot(along, along))
    apart = on_edges - points[:, None]
    foot, over_face = _feet(triangles, along, points)
    return np.where(over_face, foot, _pick(on_edges, dot(apart, apart).argmin(axis=0)))


def closest_pairs(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """A closest point on each of two triangles: edge to edge, corner to face, or where they cross."""
    first_edges, second_edges = edges(first), edges(second)
    on_first, on_second = (
        points.reshape(3, 9, -1)
        for points in _closest_on_segments(
            first[:, :, None], first_edges[:, :, None], second[:, None], second_edges[:, None]
        )
    )
    under_first, first_over = _feet(second[:, :, None], second_edges[:, :, None], first)
    under_second, second_over = _feet(first[:, :, None], first_edges[:, :, None], second)
    on_first = np.concatenate([on_first, first, under_second], axis=1)
    on_second = np.concatenate([on_second, under_first, second], axis=1)
    apart = on_second - on_first
    squared = dot(apart, apart)
    squared[9:][~np.concatenate([first_over, second_over])] = np.inf
    best = squared.argmin(axis=0)
    on_first, on_second = _pick(on_first, best), _pick(on_second, best)
    crossing, segments = crossings(first, second)
    on_first[:, crossing] = on_second[:, crossing] = segments.mean(axis=1)
    return on_first, on_second


def crossings(first: Floats, second: Floats) -> tuple[Ints, Floats]:
    """The pairs that cross, and the segment each has in common, (axis, end, crossings).

    Each triangle is cut by the other's plane and the two cuts are compared, as in Möller (1997).
    A corner exactly on a plane counts as below it, so coplanar triangles do not cross.
    """
    second_normal = area_vectors(second)
    first_height = dot(first - second[:, :1], second_normal[:, None])
    pairs = np.flatnonzero(_straddles(first_height))
    first, second = take_last(first, pairs), take_last(second, pairs)
    second_height = dot(second - first[:, :1], area_vectors(first)[:, None])
    both = np.flatnonzero(_straddles(second_height))
    pairs = pairs.take(both)
    cut = _cut(take_last(first, both), take_last(first_height, pairs))
    other_cut = _cut(take_last(second, both), take_last(second_height, both))

    # Measured along the first cut itself: the planes' common line is noise where they nearly agree.
    along, offsets = cut[:, 1] - cut[:, 0], other_cut - cut[:, :1]
    squared = dot(along, along)
    position = dot(offsets, along[:, None]) / np.maximum(squared, TINY)
    low, high = np.maximum(position.min(axis=0), 0), np.minimum(position.max(axis=0), 1)
    middle, other_along = along * ((low + high) / 2) - offsets[:, 0], offsets[:, 1] - offsets[:, 0]
    other_squared = dot(other_along, other_along)
    miss = middle - other_along * _share(dot(middle, other_along), other_squared)
    met = np.flatnonzero((low <= high) & (dot(miss, miss) <= 1e-14 * (squared + other_squared)))
    return pairs.take(met), (cut[:, :1] + along[:, None] * np.array([low, high])).take(met, axis=2)


def separating_axes(first: Floats, second: Floats) -> tuple[Floats, Floats]:
    """The unit axes, (3, 11, n), that can part two triangles: across edges, then the two normals.

    Also the least and the most by which a point of the second lies beyond one of the first along each.
    An axis across parallel edges is zero.
    """
    across = cross(edges(first)[:, :, None], edges(second)[:, None]).reshape(3, 9, -1)
    axes = unit(np.concatenate([across, area_vectors(first)[:, None], area_vectors(second)[:, None]], axis=1))
    return axes, spans_along(axes, first, second)


def spans_along(axes: Floats, first: Floats, second: Floats) -> Floats:
    """(2, k, n): the least and the most by which the second lies beyond the first along each axis."""
    a, b, c, d, e = (
        dot(axes, (corner - first[:, 0])[:, None])
        for corner in (first[:, 1], first[:, 2], *second.swapaxes(0, 1))
    )
    low = np.minimum(np.minimum(c, d), e) - np.maximum(np.maximum(a, b), 0)
    return np.array([low, np.maximum(np.maximum(c, d), e) - np.minimum(np.minimum(a, b), 0)])


def overlap_depth(first: Floats, second: Floats) -> Floats:
    """The shortest translation that parts two crossing triangles; zero or less if they do not cross."""
    axes, (low, high) = separating_axes(first, second)
    usable = axes.any(axis=0)
    return np.where(usable[9:].all(axis=0), np.where(usable, np.minimum(-low, high), np.inf).min(axis=0), 0.0)


def _straddles(height: Floats) -> Bools:
    above = height > 0
    return (above[0] != above[1]) | (above[0] != above[2])


def _cut(triangles: Floats, height: Floats) -> Floats:
    """Where the plane meets the two edges at the corner that is alone on its side."""
    above = height > 0
    alone = np.where(above[1] == above[2], 0, np.where(above[0] == above[2], 1, 2))
    order = (alone + np.arange(3)[:, None]) % 3 * len(alone) + np.arange(len(alone))
    corners, height = triangles.reshape(3, -1).take(order, axis=1), height.take(order)
    return corners[:, :1] + (corners[:, 1:] - corners[:, :1]) * (height[0] / (height[0] - height[1:]))


def _feet(triangles: Floats, along: Floats, points: Floats) -> tuple[Floats, Bools]:
    """Each point dropped onto the triangle's plane, and whether it lands within the triangle."""
    normal = unit(cross(along[:, 0], along[:, 1]))
    offset = points[:, None] - triangles
    within = (dot(cross(normal[:, None], along), offset) > 0).all(axis=0)
    return points - normal * dot(offset[:, 0], normal), within


def _closest_on_segments(p: Floats, along_p: Floats, q: Floats, along_q: Floats) -> tuple[Floats, Floats]:
    offset = p - q
    pp, qq, pq = dot(along_p, along_p), dot(along_q, along_q), dot(along_p, along_q)
    from_p, from_q = dot(along_p, offset), dot(along_q, offset)
    on_q = _share(pq * _share(pq * from_q - from_p * qq, pp * qq - pq * pq) + from_q, qq)
    return p + along_p * _share(pq * on_q - from_p, pp), q + along_q * on_q


def _share(part: Floats, whole: Floats) -> Floats:
    """The quotient held between 0 and 1, safe where `whole` is 0."""
    whole = np.maximum(whole, TINY)
    return np.minimum(np.maximum(part, 0), whole) / whole


def _pick(points: Floats, which: Ints) -> Floats:
    return points.reshape(3, -1).take(which * len(which) + np.arange(len(which)), axis=1)

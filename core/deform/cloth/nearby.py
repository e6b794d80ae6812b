"""Neighbours in space. Points are axis-first, (3, n)."""

from collections.abc import Iterator

import numpy as np

from ...base import Floats, Ints, Steps, finish, norm
from ...world import BoxIndex
from ..falloff import FALLOFFS


def boxes_of(triangles: Floats) -> tuple[Floats, Floats]:
    """Centres and half sizes."""
    low, high = triangles.min(axis=1), triangles.max(axis=1)
    return (low + high) / 2, (high - low) / 2


def points_within(points: Floats, centres: Floats, radius: float) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of (point, centre, closeness), which is 1 at the centre and 0 at the radius."""
    low, high = centres.min(axis=1, keepdims=True) - radius, centres.max(axis=1, keepdims=True) + radius
    asked = np.flatnonzero(((points > low) & (points < high)).all(axis=0))
    index = finish(BoxIndex.of(centres, np.full_like(centres, radius)))
    for place, centre in index.overlaps(points[:, asked], np.zeros((3, len(asked)))):
        point = asked.take(place)
        closeness = 1 - norm(points.take(point, axis=1) - centres.take(centre, axis=1)) / radius
        near = np.flatnonzero(closeness > 0)
        yield point.take(near), centre.take(near), closeness.take(near)


def closeness_to(points: Floats, centres: Floats, radius: float) -> Steps[Floats]:
    """From 1 at the nearest centre to 0 at the radius. Crowded centres are thinned, so it errs low."""
    centres = centres[:, best_in_cells(centres, radius / 8, np.zeros(centres.shape[1]))]
    closest = np.zeros(points.shape[1])
    for point, _, closeness in points_within(points, centres, radius):
        np.maximum.at(closest, point, closeness)
        yield
    return closest


def weights_round(points: Floats, centres: Floats, radius: float) -> Steps[Floats]:
    """1 within half the radius of a centre, and from there smoothly down to 0 at the radius."""
    closeness = yield from closeness_to(points, centres, radius)
    return FALLOFFS["SMOOTH"](np.minimum(2 * closeness, 1))


def best_in_cells(points: Floats, size: float, priority: Floats, kind: Ints | int = 0) -> Ints:
    """The point of highest priority in each cell of a grid, for each kind of point."""
    cells = np.floor((points - points.min(axis=1, keepdims=True)) / size)
    keys = np.vstack([cells, np.broadcast_to(kind, len(priority))])
    order = np.lexsort((-priority, *keys))
    return order[np.diff(keys[:, order], axis=1, prepend=-1).any(axis=0)]

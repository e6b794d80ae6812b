"""The smallest enclosing sphere, by pivoting: Gärtner, "Fast and robust smallest enclosing balls" (1999).

1. Find the point farthest from the center. Stop if it is within the sphere.
2. Take the smallest sphere round that point and the present one's supporting points, and go back to 1.

Departure: step 2 tries every subset of those few points at once, in place of the move-to-front recursion.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Job, Progress, checked_points, dot, finish, read_only
from .aabb import FLOAT64_ROUNDING

_SUBSETS = [np.array([s for s in product((0.0, 1.0), repeat=n) if 0 < sum(s) < 4]) for n in range(5)]
_MOST_PIVOTS = 200  # Ten or twenty are usual.


@dataclass(frozen=True, eq=False)
class BoundingSphere:
    """What `bounding_sphere` returns: every point within `radius` of `center`, (3,)."""

    center: Floats
    radius: float

    @property
    def volume(self) -> float:
        return np.pi * self.radius**2 * (4 / 3 * self.radius)


def bounding_sphere(points: ArrayLike) -> BoundingSphere:
    """The smallest sphere around the points, (n, 3).

    Raises ValueError if there are no points, or they are not finite numbers of that shape.
    """
    return finish(bounding_sphere_job(points))


def bounding_sphere_job(points: ArrayLike) -> Job[BoundingSphere]:
    checked = checked_points(points)
    offsets = np.subtract(checked.T, checked[0][:, None], order="C")
    size = float(np.abs(offsets).max()) or 1.0
    offsets /= size
    center, support, square = np.zeros(3), np.zeros((1, 3)), 0.0
    best = np.inf, center
    for _ in range(_MOST_PIVOTS):
        yield Progress("Sphere", 0.0)
        away = offsets - center[:, None]
        squares = dot(away, away)
        farthest = squares.argmax()
        if squares[farthest] < best[0]:
            best = squares[farthest], center
        if squares[farthest] <= square * (1 + 1e-12):
            break
        center, support, square = _pivot(support, offsets[:, farthest])
    center = checked[0] + size * best[1]
    radius = size * float(np.sqrt(best[0]))
    return BoundingSphere(read_only(center), padded(radius, center) if radius else 0.0)


def padded(radius: float, center: Floats) -> float:
    """The radius, grown by the rounding of a distance from this center."""
    return radius + FLOAT64_ROUNDING / 4 * (radius + float(np.abs(center).max()))


def _pivot(support: Floats, point: Floats) -> tuple[Floats, Floats, float]:
    """The center, supporting points and squared radius of the smallest sphere that takes in one more point.

    The point is on that sphere, along with at most three of the others: try each such set.
    """
    subsets = _SUBSETS[len(support)]
    spokes = subsets[:, :, None] * (support - point)
    inverses = np.linalg.pinv(spokes, 1e-12)
    centers = (inverses @ (spokes**2).sum(axis=2, keepdims=True))[..., 0] / 2
    weights = (centers[:, None] @ inverses)[:, 0]
    # Only a center within its own points pins the sphere down.
    is_pinned = (weights.min(axis=1) > -1e-9) & (weights.sum(axis=1) < 1 + 1e-9)
    squares = ((np.vstack([support, point]) - point - centers[:, None]) ** 2).sum(axis=2).max(axis=1)
    best = np.where(is_pinned, squares, np.inf).argmin()
    return point + centers[best], np.vstack([support[subsets[best] > 0], point]), float(squares[best])

"""The seven convex shapes. All but `Hull` are centred on the origin, and those with an axis lie along Z.

`_terms` and `_bounds` serve the solver in this package. They are not for users, who see these classes.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    TINY,
    Bools,
    Floats,
    checked_length,
    checked_points,
    checked_vector,
    chunks,
    norm,
    read_only,
)

CORNER_SIGNS = read_only(np.array(list(product((-1.0, 1.0), repeat=3))))


class ConvexShape(ABC):
    """An immutable convex shape, known by its support function."""

    @abstractmethod
    def support(self, directions: Floats) -> Floats:
        """A farthest point along each direction, (3, n) to (3, n), in the shape's own frame."""


class Primitive(ConvexShape):
    """A box grown by an ellipsoid, either of which may be flat. One formula thus serves six shapes."""

    @property
    def _box(self) -> ArrayLike:
        return (0.0, 0.0, 0.0)

    @property
    def _ellipsoid(self) -> ArrayLike:
        return (0.0, 0.0, 0.0)

    def _terms(self) -> Floats:
        """The box's half extents and the ellipsoid's radii, shape (2, 3)."""
        return np.array([self._box, self._ellipsoid])

    def support(self, directions: Floats) -> Floats:
        box, radii = self._terms()[..., None]
        return primitive_support(box, radii, np.array([isinstance(self, Cone)]), np.asarray(directions))


def primitive_support(box: Floats, radii: Floats, pointed: Bools, directions: Floats) -> Floats:
    """Support points of boxes grown by ellipsoids. A `pointed` one, a cone, is not grown at its top."""
    stretched = radii * directions
    reach = norm(stretched)
    corner = np.copysign(box, directions)
    growth = stretched / np.maximum(reach, TINY) * radii
    if pointed.any():
        apex = pointed & (2 * box[2] * directions[2] > reach)
        corner[2] = np.where(pointed & ~apex, -box[2], corner[2])
        growth *= ~apex
    return corner + growth


def _checked_sizes(value: ArrayLike, name: str) -> Floats:
    sizes = checked_vector(value, name)
    if (sizes < 0).any():
        raise ValueError(f"{name} must be zero or more, not {sizes.tolist()}")
    return read_only(sizes)


@dataclass(frozen=True, eq=False)
class Sphere(Primitive):
    """Every point within `radius` of the origin. Raises ValueError if that is negative or not finite."""

    radius: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", checked_length(self.radius, "radius"))

    @property
    def _ellipsoid(self) -> ArrayLike:
        return (self.radius, self.radius, self.radius)


@dataclass(frozen=True, eq=False, init=False)
class Box(Primitive):
    """A box about the origin that reaches `half_extents`, (3,), along X, Y and Z.

    Raises ValueError unless those are three finite numbers, zero or more.
    """

    half_extents: Floats

    def __init__(self, half_extents: ArrayLike) -> None:
        object.__setattr__(self, "half_extents", _checked_sizes(half_extents, "half_extents"))

    @property
    def _box(self) -> ArrayLike:
        return self.half_extents


@dataclass(frozen=True, eq=False, init=False)
class Ellipsoid(Primitive):
    """An ellipsoid about the origin with `radii`, (3,), along X, Y and Z.

    Raises ValueError unless those are three finite numbers, zero or more.
    """

    radii: Floats

    def __init__(self, radii: ArrayLike) -> None:
        object.__setattr__(self, "radii", _checked_sizes(radii, "radii"))

    @property
    def _ellipsoid(self) -> ArrayLike:
        return self.radii


@dataclass(frozen=True, eq=False)
class _Axial(Primitive):
    radius: float
    half_height: float

    def __post_init__(self) -> None:
        object.__setattr__(self, "radius", checked_length(self.radius, "radius"))
        object.__setattr__(self, "half_height", checked_length(self.half_height, "half_height"))

    @property
    def _box(self) -> ArrayLike:
        return (0.0, 0.0, self.half_height)

    @property
    def _ellipsoid(self) -> ArrayLike:
        return (self.radius, self.radius, 0.0)


class Capsule(_Axial):
    """Every point within `radius` of the segment from -`half_height` to +`half_height` on Z.

    Raises ValueError if a size is negative or not finite.
    """

    @property
    def _ellipsoid(self) -> ArrayLike:
        return (self.radius, self.radius, self.radius)


class Cylinder(_Axial):
    """A cylinder of `radius` about Z, with flat ends at -`half_height` and +`half_height`.

    Raises ValueError if a size is negative or not finite.
    """


class Cone(_Axial):
    """A cone about Z, with a base of `radius` at -`half_height` and its apex at +`half_height`.

    Raises ValueError if a size is negative or not finite.
    """


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Hull(ConvexShape):
    """The convex hull of the points, (n, 3), which may be flat, repeated or inside. They are copied.

    Raises ValueError if there are no points, or they are not finite numbers of that shape.
    """

    points: Floats

    def __init__(self, points: ArrayLike) -> None:
        object.__setattr__(self, "points", read_only(checked_points(points)))

    @cached_property
    def _bounds(self) -> Floats:
        """The centre and half extents of the points' box, shape (2, 3)."""
        low, high = self.points.min(axis=0), self.points.max(axis=0)
        return np.array([low + high, high - low]) / 2

    def support(self, directions: Floats) -> Floats:
        rows = np.asarray(directions).T
        farthest = np.empty(len(rows), dtype=np.intp)
        for part in chunks(len(rows), 1 + 2**18 // len(self.points)):
            farthest[part] = (rows[part] @ self.points.T).argmax(axis=1)
        return self.points[farthest].T

    def __repr__(self) -> str:
        return f"Hull({len(self.points)} points)"

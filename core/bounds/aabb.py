"""Axis-aligned boxes, one or a batch, and what they share with oriented ones."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    Bools,
    Floats,
    check_batch_lengths,
    checked_matrices,
    checked_points,
    checked_vectors,
    read_only,
)
from ..convex import CORNER_SIGNS

FLOAT64_ROUNDING = 16 * float(np.finfo(np.float64).eps)  # Of the largest coordinate involved.


class BoundingBox(ABC):
    """The queries of `AABB` and `OBB`. A batch broadcasts against one box, or a batch of its length."""

    center: Floats
    extents: Floats

    @property
    @abstractmethod
    def _axes(self) -> Floats: ...

    @property
    def volume(self) -> float | Floats:
        return 8 * self.extents.prod(axis=-1)

    @property
    def corners(self) -> Floats:
        """Shape (8, 3) or (n, 8, 3). Bits 4, 2 and 1 of a corner's index pick the upper end of each axis."""
        offsets = CORNER_SIGNS * self.extents[..., None, :]
        return self.center[..., None, :] + offsets @ self._axes.swapaxes(-1, -2)

    def contains(self, other: "ArrayLike | BoundingBox") -> Bools:
        """Whether each point, (3,) or (m, 3), or each whole box, is inside or on the surface."""
        if isinstance(other, BoundingBox):
            self._check_other(other)
            return self._spans(other.center, self._extents_of(other))
        points = checked_vectors(other, "points")
        check_batch_lengths(center=self.center, points=points)
        return self._spans(points, 0.0)

    def overlaps(self, other: "BoundingBox") -> Bools:
        """Whether the boxes share a point. They do unless one of 15 axes separates them."""
        self._check_other(other)
        ours, theirs = np.broadcast_arrays(self._axes.swapaxes(-1, -2), other._axes.swapaxes(-1, -2))
        crossings = np.cross(ours[..., None, :], theirs[..., None, :, :]).reshape(*ours.shape[:-2], 9, 3)
        # Any direction is a fair test, so one that rounding has bent does no harm.
        directions = np.concatenate([ours, theirs, crossings], axis=-2)
        distance = np.abs(directions @ (other.center - self.center)[..., None])[..., 0]
        reach = self._reach_along(directions) + other._reach_along(directions)
        return (distance <= reach + self._slack + other._slack).all(axis=-1)

    def _check_other(self, other: "BoundingBox") -> None:
        if not isinstance(other, BoundingBox):
            raise ValueError(f"other must be an AABB or an OBB, not {type(other).__name__}")
        check_batch_lengths(center=self.center, other=other.center)

    def _spans(self, centers: Floats, reach: Floats | float) -> Bools:
        distance = np.abs(((centers - self.center)[..., None, :] @ self._axes)[..., 0, :])
        return (distance + reach <= self.extents + self._slack).all(axis=-1)

    def _extents_of(self, other: "BoundingBox") -> Floats:
        """The other's half sizes along this one's axes."""
        return other._reach_along(self._axes.swapaxes(-1, -2))

    def _reach_along(self, directions: Floats) -> Floats:
        return (np.abs(directions @ self._axes) @ self.extents[..., None])[..., 0]

    @property
    def _slack(self) -> Floats:
        return FLOAT64_ROUNDING * (np.abs(self.center) + self.extents).max(axis=-1, keepdims=True)

    def _place(self, center: ArrayLike, extents: ArrayLike) -> None:
        middle, half = checked_vectors(center, "center"), checked_vectors(extents, "extents")
        if middle.shape != half.shape:
            raise ValueError(f"center and extents must have one shape, not {middle.shape} and {half.shape}")
        if (half < 0).any():
            raise ValueError("extents must be zero or more")
        object.__setattr__(self, "center", read_only(middle))
        object.__setattr__(self, "extents", read_only(half))


@dataclass(frozen=True, eq=False, init=False)
class AABB(BoundingBox):
    """A box along the world's axes: `center` and `extents` (half sizes), (3,) or a batch, (n, 3).

    Raises ValueError if their shapes differ, a number is not finite, or an extent is negative.
    """

    center: Floats
    extents: Floats

    def __init__(self, center: ArrayLike, extents: ArrayLike) -> None:
        self._place(center, extents)

    @classmethod
    def from_points(cls, points: ArrayLike) -> "AABB":
        """The smallest AABB around the points, (n, 3)."""
        coordinates = np.ascontiguousarray(checked_points(points).T)
        return box_between(coordinates.min(axis=1), coordinates.max(axis=1))

    @property
    def minimum(self) -> Floats:
        return self.center - self.extents

    @property
    def maximum(self) -> Floats:
        return self.center + self.extents

    def transformed(self, matrix: ArrayLike) -> "AABB":
        """The box around the eight moved corners. It is cheap, and looser than `world_bounds`."""
        matrices = checked_matrices(matrix)
        linear, shift = matrices[..., :3, :3], matrices[..., :3, 3]
        check_batch_lengths(center=self.center, matrix=shift)
        center = (linear @ self.center[..., None])[..., 0] + shift
        return AABB(center, (np.abs(linear) @ self.extents[..., None])[..., 0])

    def merge(self, other: BoundingBox) -> "AABB":
        """The smallest AABB around both."""
        self._check_other(other)
        reach = self._extents_of(other)
        return box_between(
            np.minimum(self.minimum, other.center - reach), np.maximum(self.maximum, other.center + reach)
        )

    @property
    def _axes(self) -> Floats:
        return np.eye(3)


def box_between(low: Floats, high: Floats) -> AABB:
    return AABB((low + high) / 2, (high - low) / 2)

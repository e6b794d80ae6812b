"""A freedom is the 3x3 projection onto the directions that something may move in."""

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, checked_direction

_ALIGNED = 1e-10  # Squared sine of an angle that is only float32 rounding.


def in_common(*freedoms: Floats) -> Floats:
    """The directions that all of them allow."""
    forbidden, axes = np.linalg.eigh(sum((np.eye(3) - freedom for freedom in freedoms), np.zeros((3, 3))))
    return projection_onto(axes[:, forbidden < _ALIGNED])


def line_nearest(freedom: Floats, direction: Floats) -> Floats:
    """The line within a freedom that is nearest to a unit direction. Zero if all are square to it."""
    heading = freedom @ direction
    squared = float(heading @ heading)
    return np.outer(heading, heading) / squared if squared > _ALIGNED else np.zeros((3, 3))


def allows(freedom: Floats, directions: Floats) -> bool:
    """Whether it allows a vector, or all that another freedom does."""
    return bool(((freedom @ directions - directions) ** 2).sum() <= _ALIGNED * (directions**2).sum())


def projection_onto(columns: Floats) -> Floats:
    return columns @ columns.T


def plane_across(normal: Floats) -> Floats:
    """The directions square to a unit vector."""
    return np.eye(3) - np.outer(normal, normal)


def allowed_directions(axis: ArrayLike | None, plane: ArrayLike | None) -> Floats | None:
    """The 3x3 projection onto a line or onto the plane with this normal, or None for no limit."""
    if axis is not None and plane is not None:
        raise ValueError("give an axis or a plane, not both")
    if axis is not None:
        return np.outer(*[checked_direction(axis, "axis")] * 2)
    if plane is not None:
        return np.eye(3) - np.outer(*[checked_direction(plane, "plane")] * 2)
    return None

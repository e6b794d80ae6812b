"""Directions for searches to try."""

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, unit
from ..checks import checked_vector


def spread_directions(count: int) -> Floats:
    """Unit vectors, (3, count), evenly over the sphere on a Fibonacci spiral. None is along an axis."""
    index = np.arange(count)
    z = 1 - (2 * index + 0.97) / count
    angle = np.pi * (3 - np.sqrt(5)) * index + 0.3
    return np.array([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z])


def fill_ball(count: int, power: float = 1 / 3) -> Floats:
    """Points, (3, count), evenly through the unit ball. A lower `power` draws them towards its rim."""
    points: Floats = spread_directions(count) * (1 - np.arange(count) * 0.7548776662 % 1) ** power
    return points


def checked_direction(value: ArrayLike, name: str) -> Floats:
    vector = checked_vector(value, name)
    if not vector.any():
        raise ValueError(f"{name} must not be zero")
    return unit(vector)


def allowed_directions(axis: ArrayLike | None, plane: ArrayLike | None) -> Floats | None:
    """The 3x3 projection onto a line or onto the plane with this normal, or None for no limit."""
    if axis is not None and plane is not None:
        raise ValueError("give an axis or a plane, not both")
    if axis is not None:
        return np.outer(*[checked_direction(axis, "axis")] * 2)
    if plane is not None:
        return np.eye(3) - np.outer(*[checked_direction(plane, "plane")] * 2)
    return None

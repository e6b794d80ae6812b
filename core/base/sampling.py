"""Directions for searches to try."""

import numpy as np

from .arrays import Floats, Ints


def spread_directions(count: int) -> Floats:
    """Unit vectors, (3, count), evenly over the sphere on a Fibonacci spiral. None is along an axis."""
    index = np.arange(count)
    z = 1 - (2 * index + 0.97) / count
    angle = np.pi * (3 - np.sqrt(5)) * index + 0.3
    return np.array([np.sqrt(1 - z * z) * np.cos(angle), np.sqrt(1 - z * z) * np.sin(angle), z])


def fill_ball(count: int, power: float = 1 / 3) -> Floats:
    """Points, (3, count), evenly through the unit ball. A lower `power` draws them towards its surface."""
    return spread_directions(count) * (1 - np.arange(count) * 0.7548776662 % 1) ** power


def low_discrepancy(count: int) -> Floats:
    """Numbers from 0 to 1 that serve as random ones but fall evenly, and the same each time."""
    return golden(np.arange(count))


def golden(ranks: Ints) -> Floats:
    """Those numbers, for any places in their sequence."""
    turns = ranks * 0.6180339887
    return turns - np.floor(turns)  # `% 1` takes twenty times as long.

"""The smoothest move of the vertices that takes given points of the cloth far enough in given directions.

1. A force on a vertex moves all those round it, by Wendland's compact C2 kernel (1995).
2. Solve the dual of the quadratic program for the forces, by projected gradients with Nesterov's momentum.
3. Sum the kernels of those forces at every free vertex.

The kernel goes by distance in space, so the two sides of a seam, a lining and a button all move with the
cloth.
"""

from typing import NamedTuple

import numpy as np

from ...base import Floats, Ints, Steps, dot, group_sums, norm
from .nearby import points_within

_ITERATIONS = 80
_COMPLIANCE = 0.01  # Constraints that contradict each other, as in a crease, settle halfway.


class Constraints(NamedTuple):
    """For each: the moves of its three vertices, along their vectors, must sum to its amount or more."""

    vertices: Ints  # (corner, n)
    vectors: Floats  # (3, corner, n)
    amount: Floats


def smooth_move(points: Floats, freedom: Floats, constraints: Constraints, radius: float) -> Steps[Floats]:
    """`freedom` runs from 0 for a vertex that stays to 1. Both `points` and the result are (3, n)."""
    loaded, slot = np.unique(constraints.vertices.ravel(), return_inverse=True)
    slot, vectors = slot.reshape(3, -1), constraints.vectors * freedom[constraints.vertices]
    parts = []
    for part in points_within(points[:, loaded], points[:, loaded], radius):
        parts.append(part)
        yield
    here, there, closeness = map(np.concatenate, zip(*parts, strict=True))
    weight = _kernel(closeness)

    def forces_of(strength: Floats, vectors: Floats) -> Floats:
        return group_sums(slot.ravel(), (vectors * strength).reshape(len(vectors), -1), len(loaded))

    def gains(strength: Floats, vectors: Floats) -> Floats:
        moves = group_sums(here, forces_of(strength, vectors).take(there, axis=1) * weight, len(loaded))
        return (moves.take(slot, axis=1) * vectors).sum(axis=(0, 1))

    # A step of one over each row's absolute sum cannot overshoot.
    step = 1 / (gains(np.ones(len(constraints.amount)), norm(vectors)[None]) + _COMPLIANCE)
    strength = ahead = np.zeros(len(step))
    for turn in range(_ITERATIONS):
        lack = constraints.amount - gains(ahead, vectors) - _COMPLIANCE * ahead
        previous, strength = strength, np.maximum(ahead + step * lack, 0)
        ahead = strength + turn / (turn + 3) * (strength - previous)
        yield

    forces, move = forces_of(strength, vectors), np.zeros_like(points)
    acting, free = np.flatnonzero(dot(forces, forces) > 0), np.flatnonzero(freedom > 0)
    if len(acting):
        for point, centre, closeness in points_within(points[:, free], points[:, loaded[acting]], radius):
            pulls = forces.take(acting[centre], axis=1) * _kernel(closeness)
            move += group_sums(free[point], pulls, len(freedom))
            yield
    return move * freedom


def _kernel(closeness: Floats) -> Floats:
    return np.square(np.square(closeness)) * (5 - 4 * closeness)

"""How far each mover may go in a step, and when it has stopped. It is a trust region for each.

A stride grows while its mover keeps going, and shrinks when that turns back or slows down. Its limit is
lowered where contacts are costly to find, and for a mover that goes round in circles. It is raised for
one that has far to slide.
"""

import numpy as np

from ...base import Bools, Floats, Ints, norm
from .rigid_bodies import RigidBodies

# A mover's longest stride is a share of a face's size, but between two shares of its radius.
_FACES, _SHORTEST, _LONGEST = 0.5, 0.02, 0.08
_FURTHEST = 10.0  # In radii: a fall against the least drag. So far, even a slight tilt makes it move.
_STEPS_TO_REST, _WINDOW, _STALLED = 3, 12, 4  # Steps.


class Strides:
    """Arrays have an item for each mover.

    Attributes:
        stride, fall: As `step` takes them.
        least: The shortest stride, which is the finest tolerance that it has with anything near.
        moved: The most that any point of it went in its last step.
    """

    def __init__(self, bodies: RigidBodies, tolerance: Floats) -> None:
        count, self._bodies = len(tolerance), bodies
        self._usual = self._longest = np.clip(
            _FACES * bodies.face_size, _SHORTEST * bodies.radius, _LONGEST * bodies.radius
        )
        self.least = self._tolerance = np.minimum(tolerance, self._longest)
        self.stride, self.fall, self._affordable, self._useful = np.outer([0.25, 1, 1, 1], self._longest)
        self.moved, self._travel = np.zeros((2, count))
        self._last, self._scale = np.zeros((count, 6)), bodies.scale.copy()
        self._still_steps, self._stalled = np.zeros((2, count), np.intp)
        self._steps, self._is_idle = 0, np.zeros(count, dtype=bool)
        self._window_start = bodies.pose()

    @property
    def are_at_rest(self) -> Bools:
        return self._still_steps >= _STEPS_TO_REST

    @property
    def are_stalled(self) -> Bools:
        """Those that are not full size, and have stopped growing."""
        return self._stalled > _STALLED

    def restart(self, chosen: Bools) -> None:
        self._stalled[chosen] = 0

    def limit_to_reach(self, share: Floats) -> None:
        """Contacts were sought within only this share of each stride."""
        self.stride = np.maximum(self.stride * share, self.least)
        self._affordable = np.where(
            share < 1, self.stride, np.minimum(1.15 * self._affordable, self._longest)
        )

    def limit_by_neighbours(self, size: Floats, tolerance: Floats) -> None:
        """By the smallest thing that each is near. A step's arc must not stray far into that."""
        self.least, radius = np.minimum(self._tolerance, tolerance), self._bodies.radius
        self.stride = np.minimum(
            self.stride, np.where(size < radius / 4, 2 * _LONGEST * np.sqrt(size * radius), np.inf)
        )

    def adapt(self, mover: Ints, shares: Floats) -> None:
        """These movers have taken a step, of (n, 6) shares of their strides."""
        bodies, stride, least = self._bodies, self.stride[mover], self.least[mover]
        radius, scale = bodies.radius[mover], bodies.scale[mover]
        move, last, share = shares * stride[:, None], self._last[mover], np.abs(shares).max(axis=1)
        growth, is_growing, is_at_limit = (scale - self._scale[mover]) * radius, scale < 1, share > 0.9
        self.moved[mover] = norm(move[:, :3].T) + norm(move[:, 3:].T) + growth
        self._stalled[mover] = np.where(
            is_growing & (growth < 0.05 * np.minimum(stride, (1 - scale) * radius)),
            self._stalled[mover] + 1,
            0,
        )
        self._check_progress(mover)

        lengths = np.linalg.norm([move, last], axis=2).prod(axis=0)
        turns_back = ((move * last).sum(axis=1) < -0.3 * lengths) & (share > 0.2)
        longest = np.minimum(self._affordable, self._useful)[mover]
        longest = np.where(is_at_limit & ~turns_back, longest, np.minimum(longest, self._usual[mover]))
        longer = np.where(stride < longest / 16, 3, 1.6)
        factor = np.select([turns_back, is_at_limit], [0.5, longer], np.clip(4 * share, 0.25, 1))
        wanted = np.where(is_growing, longest * np.maximum(scale, 0.4), stride * factor)
        self.stride[mover] = np.clip(wanted, least, np.maximum(longest, least))

        is_still = (share * stride < least / 2) & (self.fall[mover] >= _FURTHEST * radius)
        self._still_steps[mover] = np.where(
            (is_still | self._is_idle[mover]) & ~is_growing, self._still_steps[mover] + 1, 0
        )
        fall = self.fall[mover] * np.where(is_at_limit, 0.3, 4)
        self.fall[mover] = np.clip(fall, 2 * self.stride[mover], _FURTHEST * radius)
        self._last[mover], self._scale[mover] = move, scale

    def _check_progress(self, mover: Ints) -> None:
        """Every few steps, how far each has got is set against how far it has travelled."""
        bodies, position = self._bodies, self._window_start[0]
        way = bodies.travel(self._window_start)
        self._travel[mover] += self.moved[mover]
        self._is_idle &= way < 4 * self.least
        self._steps += 1
        if self._steps % _WINDOW == 0:
            is_circling = (way < self._travel / 4) & (bodies.scale == 1)
            more = np.minimum(self._useful * np.where(way > self._travel / 2, 2, 1), self._longest)
            self._useful = np.where(
                is_circling,
                np.minimum(self._useful, np.maximum(self._travel / _WINDOW, self._useful / 4)) / 2,
                more,
            )
            is_speeding = norm((bodies.position - position).T) > 0.7 * _WINDOW * self._longest
            self._longest = np.where(is_speeding, np.minimum(2 * self._longest, bodies.radius), self._usual)
            self._useful = np.where(is_speeding, self._longest, self._useful)
            self._is_idle = (way < 4 * self.least) & (self.stride <= 4 * self.least)
            self._travel[:], self._window_start = 0, bodies.pose()

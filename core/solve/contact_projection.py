"""From a free translation to the best one nearby, by sliding along whatever is in the way.

Two triangles are convex, so the plane between their closest points is a safe constraint on the
translation. Each round aims at the best point within the planes known so far, moves as far towards
it as is free, and learns new planes from the faces that stopped it. The idea of projecting onto a
local contact space is from Je et al., PolyDepth (2012).
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base import Floats, Ints, Steps, dot, group_any, group_ranks, norm, unit
from ..mesh import closest_pairs
from ..query import BlockingFaces, OverlapTest
from .qp import nearest_feasible

_STEPS = np.array([1.0, 0.3])
_NEW_PLANES = 8  # Per blocked step.
_PLANES = 24
_BEAM = 28  # Through the trees, to find those.


@dataclass
class ContactProjection:
    """Shortens free translations, the columns of `shifts`, within the span of their `freedom`."""

    overlap_test: OverlapTest
    mover: Ints
    shifts: Floats
    freedom: Floats
    origin: Floats  # What the shifts count from, relative to where the overlap test has the movers.
    planes: BlockingFaces  # Their `pose` is a column of `shifts`.

    @classmethod
    def of(
        cls,
        overlap_test: OverlapTest,
        mover: Ints,
        shifts: Floats,
        freedom: Floats,
        origin: Floats | float = 0.0,
    ) -> "ContactProjection":
        return cls(
            overlap_test,
            mover,
            shifts.copy(),
            freedom,
            origin + np.zeros_like(shifts),
            BlockingFaces.none(),
        )

    def keep(self, columns: Ints) -> "ContactProjection":
        """These columns, in ascending order, with what has been learned about them."""
        planes = self.planes.keep(np.isin(self.planes.pose, columns))
        planes = replace(planes, pose=np.searchsorted(columns, planes.pose))
        shifts, origin = self.shifts[:, columns], self.origin[:, columns]
        return ContactProjection(
            self.overlap_test, self.mover[columns], shifts, self.freedom[..., columns], origin, planes
        )

    def run(self, precision: Floats, rounds: int) -> Steps[None]:
        """Until a round would gain less than `precision`."""
        going, shifts = np.arange(len(self.mover)), self.shifts
        stride = np.where(group_any(self.planes.pose, len(going)), 1.0, 0.5)
        resting = []
        for _ in range(rounds):
            aims = self._aims(precision)
            going = going[(norm(shifts) - norm(aims) > precision)[going]]
            is_going = np.isin(self.planes.pose, going)
            resting.append(self.planes.keep(~is_going))
            self.planes = self.planes.keep(is_going)
            if not len(going):
                break
            trials = shifts[:, None, going] + (aims - shifts)[:, None, going] * (
                _STEPS[:, None] * stride[going]
            )
            owner = np.tile(going, len(_STEPS))
            poses = self.origin[:, owner] + trials.reshape(3, -1)
            blocked, blocking = yield from self.overlap_test.test(self.mover[owner], poses, explain=_BEAM)
            free = ~blocked.reshape(len(_STEPS), -1)
            moved = np.flatnonzero(free.any(axis=0))
            shifts[:, going[moved]] = trials[:, free.argmax(axis=0)[moved], moved]
            # A step that lands wholly inside something finds no faces to learn from.
            swallowed = (blocked & ~group_any(blocking.pose, len(owner))).reshape(free.shape).all(axis=0)
            stride[going] = np.where(swallowed, stride[going] / 10, 1.0)
            blocking = blocking.keep(blocking.turns() < _NEW_PLANES)
            self.planes = BlockingFaces.joined([self.planes, replace(blocking, pose=owner[blocking.pose])])
        self.planes = BlockingFaces.joined([self.planes, *resting])

    def settle(self, precision: Floats, most_loss: Floats) -> Steps[Floats]:
        """Go to where the real faces just touch, even if a little further. For flat ones that is exact.

        Returns how far each is, at most, from touching.
        """
        aims = self._aims(precision, may_retreat=True)
        tried = np.flatnonzero(aims.any(axis=0) & (norm(aims) <= norm(self.shifts) + most_loss))
        blocked = yield from self.overlap_test.blocked(self.mover[tried], (self.origin + aims)[:, tried])
        moved, slack = tried[~blocked], np.full(len(self.mover), np.inf)
        slack[moved] = 2 * norm(aims - self.shifts)[moved]
        self.shifts[:, moved] = aims[:, moved]
        return slack

    def _aims(self, precision: Floats, may_retreat: bool = False) -> Floats:
        """The least translations within the planes as seen from here. The slackest planes are dropped."""
        planes = self.planes
        if not len(planes.pose):
            return np.zeros_like(self.shifts)
        here = self.shifts.take(planes.pose, axis=1)
        still, moving = self.overlap_test.triangles(planes, self.origin.take(planes.pose, axis=1) + here)
        on_still, on_moving = closest_pairs(still, moving)
        away = unit(on_moving - on_still)
        room = norm(on_moving - on_still) - self.overlap_test.room(planes, away)
        normal = (self.freedom.take(planes.pose, axis=2) * away).sum(axis=1)
        level = dot(normal, here) - (room if may_retreat else np.maximum(room, 0))
        slot = group_ranks(planes.pose, level)
        levels = np.zeros((slot.max() + 1, len(self.mover)))
        normals = np.zeros((3, *levels.shape))
        normals[:, slot, planes.pose], levels[slot, planes.pose] = normal, level
        aims = nearest_feasible(normals, levels, precision / 100)
        tightness = level - dot(normal, aims.take(planes.pose, axis=1))
        self.planes = planes.keep(group_ranks(planes.pose, tightness) < _PLANES)
        return aims

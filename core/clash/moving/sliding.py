"""Slide: follow a target, stopping at contact and gliding along it."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Bools, Floats, norm
from ...jobs import Job, Progress, finish, reporting
from ..judging.pairs import Pairs
from ..pushing.half_spaces import nearest_feasible
from ..pushing.obstruction import Meetings, Obstruction
from ..records import Body
from ..scanner import PairRule
from .movers import Movers, in_conflict
from .sweep import sweep

_TURNS = 10  # Changes of direction in one call.
_ONE = np.zeros(1, dtype=np.intp)


class Slide:
    """A body that the mover starts in a clash with is no obstacle until the two are clear."""

    def __init__(self, movers: Movers, obstruction: Obstruction, entered: Pairs) -> None:
        self._movers, self._obstruction, self._entered = movers, obstruction, entered
        self._shift = np.zeros(3)
        self._least = float(movers.layout.most_tolerance(movers.asked)[movers.moving].min()) / 10
        self.contacts: Floats = np.zeros((0, 3))

    @classmethod
    def of(
        cls,
        bodies: Sequence[Body],
        moving: Bools,
        tolerance: float | None = None,
        wanted: PairRule | None = None,
    ) -> Job["Slide"]:
        movers = yield from Movers.of(bodies, np.where(moving, 0, -1), tolerance, wanted)
        progress = Progress("Checking pairs", 1.0)
        entered, _ = yield from reporting(in_conflict(movers.pairs_round(_ONE)), progress)
        return cls(movers, (yield from reporting(movers.obstruction(_ONE), progress)), entered)

    @property
    def shift(self) -> Floats:
        return self._shift.copy()

    def towards(self, target: Floats, freedom: Floats) -> Floats:
        """The shift from the start after going on towards `target`, within the span of `freedom`."""
        walls, contacts = np.zeros((3, 0)), []
        for _ in range(_TURNS):
            motion = _along(walls, freedom @ (np.asarray(target) - self._shift))
            if norm(motion) <= self._least:
                break
            start, motion = self._shift[:, None], motion[:, None]
            impacts = finish(
                sweep(self._obstruction, self._in_the_way(start, motion), start, motion, clings=False)
            )
            self._shift = self._shift + motion[:, 0] * min(impacts.time[0], 1.0)
            if np.isinf(impacts.time[0]):
                break
            walls = np.hstack([walls, freedom @ impacts.normal])
            contacts.append(impacts.point[:, 0] - self._shift)
        if contacts or norm(motion).max() > self._least:
            self.contacts = np.reshape(contacts, (-1, 3)) + self._shift
        if len(self._entered):
            self._leave()
        return self._shift.copy()

    def _in_the_way(self, start: Floats, motion: Floats) -> Meetings:
        met = self._movers.meetings(_ONE, start + motion / 2, np.abs(motion) / 2)
        return met.keep(~met.are_among(self._entered.bodies))

    def _leave(self) -> None:
        count = len(self._entered)
        still_in, _ = finish(
            in_conflict(self._entered.pushed(np.repeat(self._shift[:, None], count, axis=1)))
        )
        self._entered = self._entered.keep(still_in.bodies[0])


def _along(walls: Floats, wish: Floats) -> Floats:
    """The motion nearest to the wish that goes into none of the walls with these normals."""
    if not walls.shape[1]:
        return wish
    slack = np.array([1e-12 * norm(wish)])
    return wish + nearest_feasible(walls[..., None], -(wish @ walls)[:, None], slack)[:, 0]

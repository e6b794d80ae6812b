"""Slide: follow a target, stopping at contact and going on along it.

This is the collide-and-slide of game characters: cast the shape, stop at the impact, and project what is left
of the motion. It is projected onto all the planes met so far, and not the last alone, so a corner holds it
still.
"""

from collections.abc import Sequence

import numpy as np

from ..base import Bools, Floats, Job, Progress, Steps, dot, finish, norm, reporting, unit
from ..query import CandidatePairs, OverlapTest, Proximity, shape_cast
from ..world import Body, MeshPairs, PairRule, are_among
from .clear_place import fronts
from .movers import Movers, in_conflict
from .push import mesh_pushes
from .qp import nearest_feasible

_TURNS = 10  # Changes of direction in one call.
_ONE = np.zeros(1, dtype=np.intp)


class Slide:
    """The mover may leave a body that it starts in a clash with, but go no deeper.

    Such a body is met as if the mover had been pushed out of it. One that the mover is over half way into
    has no such near side, and is no obstacle until the two are clear.
    """

    def __init__(self, movers: Movers, overlap_test: OverlapTest, entered: MeshPairs, pushes: Floats) -> None:
        self._movers, self._overlap_test, self._entered = movers, overlap_test, entered
        self._pushes = pushes  # (3, entered): NaN where there is no near side.
        self._shift = np.zeros(3)
        self._least = float(movers.world.most_tolerance(movers.asked)[movers.moving].min()) / 10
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
        entered, deepest = yield from reporting(in_conflict(movers.pairs_round(_ONE)), progress)
        pushes = yield from reporting(_short_pushes(movers, entered, deepest), progress)
        return cls(movers, (yield from reporting(movers.overlap_test(_ONE), progress)), entered, pushes)

    @property
    def shift(self) -> Floats:
        return self._shift.copy()

    def towards(self, target: Floats, freedom: Floats) -> Floats:
        """The shift from the start after going on towards `target`, within the span of `freedom`."""
        planes, contacts = np.zeros((3, 0)), []
        for _ in range(_TURNS):
            motion = _along(planes, freedom @ (np.asarray(target) - self._shift))
            if norm(motion) <= self._least:
                break
            time, normal, point = self._first_impact(motion)
            self._shift = self._shift + motion * min(time, 1.0)
            if np.isinf(time):
                break
            planes = np.column_stack([planes, freedom @ normal])
            contacts.append(point - self._shift)
        if contacts or norm(motion) > self._least:
            self.contacts = np.reshape(contacts, (-1, 3)) + self._shift
        if len(self._entered):
            self._leave()
        return self._shift.copy()

    def _first_impact(self, motion: Floats) -> tuple[float, Floats, Floats]:
        """The first pose meets the bodies that are clear, and each other pose one that was entered."""
        entered, step = self._entered, motion[:, None]
        met = self._movers.candidates(_ONE, self._shift[:, None] + step / 2, np.abs(step) / 2)
        near = np.flatnonzero(np.isfinite(self._pushes[0]))
        sunk = CandidatePairs(1 + np.arange(len(near)), entered.bodies[:, near], entered.tolerance[near])
        clear = met.keep(~are_among(met.bodies, entered.bodies))
        met = CandidatePairs.joined([clear, sunk])
        starts = np.column_stack([np.zeros(3), self._pushes[:, near]]) + self._shift[:, None]
        impacts = finish(
            shape_cast(self._overlap_test, met, starts, np.repeat(step, 1 + len(near), 1), clings=False)
        )
        first = impacts.time.argmin()
        return float(impacts.time[first]), impacts.normal[:, first], impacts.point[:, first]

    def _leave(self) -> None:
        count = len(self._entered)
        still_in, _ = finish(
            in_conflict(self._entered.pushed(np.repeat(self._shift[:, None], count, axis=1)))
        )
        self._entered, self._pushes = (
            self._entered.keep(still_in.bodies[0]),
            self._pushes[:, still_in.bodies[0]],
        )


def _short_pushes(movers: Movers, pairs: MeshPairs, deepest: Proximity) -> Steps[Floats]:
    """Each pair's push, or NaN if that is over half of the moving body's length in its direction."""
    if not len(pairs):
        return np.zeros((3, 0))
    front = unit((yield from fronts(movers, pairs)))
    freedom = np.repeat(np.eye(3)[..., None], len(pairs), axis=2)
    pushes = yield from mesh_pushes(pairs, deepest, front, freedom, 0.0, is_quick=True)
    half = dot(movers.world.half[:, pairs.bodies[1]], np.abs(unit(pushes)))
    return np.where(norm(pushes) <= half, pushes, np.nan)


def _along(planes: Floats, wish: Floats) -> Floats:
    """The motion nearest to the wish that goes into none of the planes with these normals."""
    if not planes.shape[1]:
        return wish
    slack = np.array([1e-12 * norm(wish)])
    return wish + nearest_feasible(planes[..., None], -(wish @ planes)[:, None], slack)[:, 0]

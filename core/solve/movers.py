"""A scene in which some bodies are being moved: what Separate, Drop and Slide have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..base import (
    PROXY_ERROR,
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    Steps,
    checked_length,
    expand_ranges,
    group_any,
    reporting,
    starts_of,
)
from ..query import (
    CandidatePairs,
    OverlapTest,
    Proximity,
    duplicates,
    find_clashes,
    inside,
    mesh_verdicts_job,
)
from ..world import CERTAIN, GUESSED, Body, BoxIndex, MeshPairs, PairRule, Pairs, PlacedMeshes, World
from .rooms import closed_rooms

_ROOMY = 3.0  # A shell with holes this many times a mover's size, and round its middle, is a room.


@dataclass(frozen=True)
class Moves:
    shifts: Floats  # (movers, 3)
    stuck: Bools  # Separate could not clear it, or Drop did not land it.
    rooms: Ints  # The closed bodies that were taken for rooms.
    wedged: Ints = field(default_factory=lambda: np.zeros(0, np.intp))  # Stuck for want of room to rise.
    # Pairs of bodies, (2, n), that need no gap because the second stands on the first.
    resting: Ints = field(default_factory=lambda: np.zeros((2, 0), np.intp))


class Movers:
    """`mover` gives each body's mover, or -1. Their `shifts`, (3, movers), start at zero."""

    def __init__(
        self,
        world: World,
        placed: PlacedMeshes,
        mover: Ints,
        tolerance: float | None,
        wanted: PairRule | None,
    ) -> None:
        self.world, self.mover, self.asked, self.wanted = world, mover, tolerance, wanted
        self.count = int(mover.max()) + 1
        self.shifts = np.zeros((3, self.count))
        self.home = placed
        self.is_room = np.zeros(len(mover), dtype=bool)
        self.closed_rooms: Ints = np.zeros(0, dtype=np.intp)
        self.moving = np.flatnonzero(mover >= 0)[np.argsort(mover[mover >= 0], kind="stable")]
        self._sizes = np.bincount(mover[self.moving], minlength=self.count)
        self._half = world.reach(tolerance)
        self.still: list[tuple[Ints, BoxIndex]] = []
        self._others: list[tuple[Ints, BoxIndex]] = []

    @classmethod
    def of(
        cls,
        bodies: Sequence[Body],
        mover: Ints,
        tolerance: float | None,
        wanted: PairRule | None,
        falling: Floats | None = None,
        rooms_stay: bool = False,
    ) -> Job["Movers"]:
        """`falling`, (3, movers), is for a drop: each mover's unit direction.

        With `rooms_stay`, no closed mover is taken for a room.
        """
        mover = np.asarray(mover, dtype=np.intp)
        if mover.shape != (len(bodies),) or not (mover >= 0).any():
            raise ValueError("there is nothing to move")
        tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
        world = yield from World.of(bodies)
        placed, _ = yield from world.as_meshes(PROXY_ERROR / 2 * world.most_tolerance(tolerance))
        movers = cls(world, placed, mover, tolerance, wanted)
        movers.still = yield from reporting(
            movers._index(np.flatnonzero(mover < 0)), Progress("Finding pairs", 0)
        )
        yield from movers._empty_the_rooms()
        yield from reporting(
            movers._empty_the_closed_rooms(falling, rooms_stay), Progress("Checking pairs", 0.0)
        )
        return movers

    def body_shifts(self, bodies: Ints) -> Floats:
        return np.where(self.mover[bodies] >= 0, self.shifts[:, self.mover[bodies]], 0.0)

    def placed(self) -> PlacedMeshes:
        return self.home.shifted(self.body_shifts(np.arange(len(self.mover))))

    def sizes(self) -> Floats:
        """Each mover's largest body's diagonal."""
        size = np.zeros(self.count)
        np.maximum.at(size, self.mover[self.moving], self.world.diagonal[self.moving])
        return size

    def boxes(self) -> tuple[Floats, Floats]:
        """The centre and half size, each (3, movers), of the world box round each mover where it is now."""
        centre, half = self.world.centre[:, self.moving].T, self.world.half[:, self.moving].T
        low, high = np.full((self.count, 3), np.inf), np.full((self.count, 3), -np.inf)
        np.minimum.at(low, self.mover[self.moving], centre - half)
        np.maximum.at(high, self.mover[self.moving], centre + half)
        low[self._sizes == 0] = high[self._sizes == 0] = 0
        return (low + high).T / 2 + self.shifts, (high - low).T / 2

    def bodies_of(self, mover: Ints) -> tuple[Ints, Ints]:
        place, owner = expand_ranges(starts_of(self._sizes)[mover], self._sizes[mover])
        return self.moving[place], owner

    def stand_in_the_way(self, obstacles: Bools) -> Steps[None]:
        """From now on these movers, where they are now, are obstacles too."""
        self._others = yield from self._index(self.moving[obstacles[self.mover[self.moving]]])

    def candidates(self, mover: Ints, shifts: Floats, margin: Floats | float = 0.0) -> CandidatePairs:
        """What each mover's boxes overlap, once shifted from where it is and grown by `margin`."""
        body, pose = self.bodies_of(mover)
        centre = self.world.centre[:, body] + self.body_shifts(body) + shifts[:, pose]
        half = self._half[:, body] + np.broadcast_to(margin, shifts.shape)[:, pose]
        parts = [np.zeros((2, 0), dtype=np.intp)]
        for members, index in self.still + self._others:
            parts += [np.array([found[0], members[found[1]]]) for found in index.overlaps(centre, half)]
        asked, other = np.concatenate(parts, axis=1)
        counts = self.mover[other] != self.mover[body[asked]]
        if self.wanted:
            counts[counts] = self.wanted(other[counts], body[asked[counts]])
        pairs = np.array([other[counts], body[asked[counts]]])
        return CandidatePairs(pose[asked[counts]], pairs, Pairs.of(self.world, pairs, self.asked).tolerance)

    def pairs_round(self, mover: Ints, gap: float = 0.0) -> MeshPairs:
        """The close pairs with one of these movers as their second body, each listed once."""
        met = self.candidates(mover, np.zeros((3, len(mover))), gap)
        first, second = self.mover[met.bodies]
        once = (first < second) | ~np.isin(first, mover)
        return MeshPairs(self.placed(), met.bodies[:, once], met.tolerance[once])

    def overlap_test(self, mover: Ints, gap: float = 0.0) -> Steps[OverlapTest]:
        """For searches numbered as this list of movers is."""

        def candidates(search: Ints, shifts: Floats) -> CandidatePairs:
            return self.candidates(mover[search], shifts, gap)

        return (yield from OverlapTest.of(self.placed(), self.bodies_of(mover)[0], candidates, gap))

    def _index(self, bodies: Ints) -> Steps[list[tuple[Ints, BoxIndex]]]:
        if not len(bodies):
            return []
        centre = self.world.centre[:, bodies] + self.body_shifts(bodies)
        return [(bodies, (yield from BoxIndex.of(centre, self._half[:, bodies])))]

    def _empty_the_rooms(self) -> Job[None]:
        """Nothing may be moved for a guess, so a shell with holes that holds a body becomes hollow."""
        if not (self.home.solid & GUESSED).any():
            return
        progress = Progress("Checking pairs", 0.0)
        yield from reporting(self.stand_in_the_way(np.ones(self.count, dtype=bool)), progress)
        pairs = self.pairs_round(np.arange(self.count))
        pairs = pairs.keep(pairs.have_guesses())
        found = yield from mesh_verdicts_job(pairs, np.zeros(len(pairs)))
        target, probe = pairs.bodies.ravel(), pairs.bodies[::-1].ravel()
        surrounds = yield from reporting(inside(self.home, target, self.world.centre[:, probe]), progress)
        larger = self.world.diagonal[target] / np.maximum(self.world.diagonal[probe], 1e-100)
        rooms = target[np.tile(found.assumed, 2) | surrounds & (larger > _ROOMY)]
        self.is_room = group_any(rooms, len(self.mover)) & (self.home.solid & GUESSED != 0)
        self.home = replace(
            self.home, solid=np.where(self.is_room, self.home.solid & CERTAIN, self.home.solid)
        )
        self._others = []

    def _empty_the_closed_rooms(self, falling: Floats | None, rooms_stay: bool) -> Steps[None]:
        yield from self.stand_in_the_way(np.full(self.count, not rooms_stay))
        met = self.candidates(np.arange(self.count), np.zeros((3, self.count)))
        self._others = []
        centre, half = (column[:, met.pose] for column in self.boxes())
        down = None if falling is None else falling[:, met.pose]
        self.closed_rooms = yield from closed_rooms(self.world, self.home, met.bodies[0], centre, half, down)
        is_closed_room = group_any(self.closed_rooms, len(self.mover))
        self.is_room |= is_closed_room
        self.home = replace(self.home, solid=np.where(is_closed_room, 0, self.home.solid))


def in_conflict(pairs: MeshPairs, gap: float = 0.0) -> Steps[tuple[MeshPairs, Proximity]]:
    """The pairs that clash or are closer than the gap, and their deepest points so far."""
    deepest = Proximity.none(len(pairs))
    if not len(pairs):
        return pairs, deepest
    conflict = (yield from find_clashes(pairs, deepest, (yield from duplicates(pairs)))).clash
    if gap or pairs.placed.margins.any():
        overlap_test = yield from OverlapTest.within(pairs, gap)
        rest = np.flatnonzero(~conflict)
        conflict[rest] = yield from overlap_test.blocked(rest, np.zeros((3, len(rest))))
    return pairs.keep(conflict), deepest.keep(conflict)

"""Separate with a gap: movers spread over what they stand on, and need no gap from it.

Stacks are spread from the bottom up, each mover carrying those that stand on it. To a mover that stands
on it, a body is only its walls. After the search each mover is set down again. One that has lost its
footing is held where it began, and the others are spread round it.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Bools, Floats, Ints, Job, Progress, checked_length, group_any, norm, reporting, unit
from ..mesh import Mesh, area_vectors
from ..world import REAL, Body, PairRule, PlacedMeshes, all_but, are_among, both_rules
from .barriers import looks_into_room
from .freedom import allows, in_common, plane_across
from .movers import Movers, Moves
from .rooms import UP
from .separate import separate_movers
from .supports import STEEP, Supports, find_supports

_STAGE = Progress("Finding supports", 0.0)


def space_out(
    bodies: Sequence[Body],
    mover: Ints,
    freedom: Floats,
    tolerance: float | None,
    gap: float,
    wanted: PairRule | None = None,
    needs_gap: PairRule | None = None,
) -> Job[Moves]:
    """As `separate`. The pairs that `needs_gap` picks are kept `gap` apart, besides their margins."""
    gap = checked_length(gap, "gap")
    if not gap and all(allows(each, UP) for each in freedom):
        return (yield from separate_movers(bodies, mover, freedom, tolerance, gap, wanted))
    movers = yield from Movers.of(bodies, mover, tolerance, wanted)
    mover, count = movers.mover, movers.count
    yield from reporting(movers.stand_in_the_way(np.ones(count, dtype=bool)), _STAGE)
    supports = yield from reporting(find_supports(movers, np.full(count, gap / STEEP)), _STAGE)
    supports = _footings(movers, supports, freedom)
    if not gap:  # Then only one that is sunk, and may not rise, would be sent past the edge.
        supports = supports.keep(_must_stay_sunk(supports, freedom))
    base, main = np.full(count, -1), supports.main()
    base[main.mover] = mover[main.bodies[0]]

    shifts, stuck, resting = np.zeros((count, 3)), np.zeros(count, dtype=bool), [supports.bodies]
    # A plank on two trestles goes with one of them, and must not push the other away.
    bridges = (mover[supports.bodies[0]] >= 0) & (mover[supports.bodies[0]] != base[supports.mover])
    wanted, supports = both_rules(wanted, all_but(supports.bodies[:, bridges])), supports.keep(~bridges)
    layer = np.flatnonzero(base < 0)
    while len(layer):
        # Each mover above this layer goes with the one in it that carries it.
        carrier = np.full(count + 1, -1)
        carrier[layer] = np.arange(len(layer))
        while (riding := (carrier[:-1] < 0) & (carrier[base] >= 0)).any():
            carrier[:-1][riding] = carrier[base[riding]]
        own = supports.keep(np.isin(supports.mover, layer))
        spread = _Tier(
            _shifted(bodies, mover, shifts),
            carrier[mover],
            np.array([in_common(*freedom[:count][carrier[:-1] == k]) for k in range(len(layer))]),
            replace(own, mover=carrier[own.mover]),
            tolerance,
        )
        moves = yield from spread.solve(gap, both_rules(wanted, needs_gap))
        # Where there is no room for the gap, at least end the clashes.
        if gap and (moves.stuck.any() or needs_gap):
            spread = replace(spread, bodies=_shifted(spread.bodies, spread.mover, moves.shifts))
            again = yield from (yield from spread.with_supports_as_now(gap, wanted)).solve(0.0, wanted)
            moves = replace(moves, shifts=moves.shifts + again.shifts, stuck=moves.stuck | again.stuck)
        shifts += np.where(carrier[:-1, None] >= 0, moves.shifts[carrier[:-1]], 0.0)
        stuck[layer] = moves.stuck
        resting.append(moves.resting)
        layer = np.flatnonzero(np.isin(base, layer))
    if stuck.any():  # Ending a clash comes before keeping a footing.
        left_sunk = all_but(supports.bodies[:, _must_stay_sunk(supports, freedom)])
        scene = _shifted(bodies, mover, shifts), mover, freedom[:count] * stuck[:, None, None]
        shifts += (yield from separate_movers(*scene, tolerance, 0.0, both_rules(wanted, left_sunk))).shifts
    return Moves(shifts, stuck, movers.closed_rooms, resting=np.hstack(resting))


def _must_stay_sunk(supports: Supports, freedom: Floats) -> Bools:
    """Whether the mover is sunk in, and may not rise straight out."""
    can_rise = freedom[supports.mover, 2, 2] > 1 - 1e-10
    return (supports.height < supports.margin - supports.tolerance) & ~can_rise


def _footings(movers: Movers, supports: Supports, freedom: Floats) -> Supports:
    """Of all that a mover is over, its main support and those that are no higher."""
    centre, half = movers.boxes()
    base, bottom = movers.mover[supports.bodies[0]], centre[2] - half[2]
    # A stack that may only move up and down is being taken apart.
    only_upright = np.abs(freedom[supports.mover, :2]).max(axis=(1, 2), initial=0) < 1e-6
    only_upright &= freedom[supports.mover, 2, 2] > 0.5
    supports = supports.keep((base < 0) | (bottom[base] < bottom[supports.mover]) & ~only_upright)
    supports = supports.keep(~_must_stay_sunk(supports, freedom) | supports.is_broad & supports.is_centred)
    level, main = np.zeros(movers.count), supports.main()
    level[main.mover] = main.height
    return supports.keep(supports.height >= level[supports.mover] - 2 * supports.tolerance)


@dataclass(frozen=True)
class _Tier:
    """Movers of which none stands on another."""

    bodies: Sequence[Body]
    mover: Ints
    freedom: Floats
    supports: Supports
    tolerance: float | None

    def with_supports_as_now(self, gap: float, wanted: PairRule | None) -> Job["_Tier"]:
        movers = yield from Movers.of(self.bodies, self.mover, self.tolerance, wanted)
        found = yield from reporting(find_supports(movers, np.full(movers.count, gap / STEEP)), _STAGE)
        found = found.keep(np.isin(found.mover, self.supports.mover))
        return replace(self, supports=_footings(movers, found, self.freedom))

    def solve(self, gap: float, wanted: PairRule | None) -> Job[Moves]:
        if not len(self.supports.mover):
            return (
                yield from separate_movers(self.bodies, self.mover, self.freedom, self.tolerance, gap, wanted)
            )
        movers = yield from Movers.of(self.bodies, self.mover, self.tolerance, wanted)
        count, main = movers.count, self.supports.main()
        stands, freedom = group_any(main.mover, count), self.freedom.copy()
        for index, normal in zip(main.mover.tolist(), main.normal.T, strict=True):
            freedom[index] = in_common(freedom[index], plane_across(_levelled(normal)))
        can_rise = np.array([allows(each, UP) for each in self.freedom])
        # One that hovers a little goes on doing so. One that is sunk comes up, if it may.
        height, tolerance, margin = columns = np.zeros((3, count))
        columns[:, main.mover] = main.height, main.tolerance, main.margin
        goal = np.where(stands & can_rise, np.maximum(height, margin), height)
        start = np.outer(_beyond(goal - height, tolerance / 2), UP)

        centre, half = movers.boxes()
        foot = centre[2] - half[2] + start[:, 2] - np.minimum(goal, 0) + tolerance
        depth = 1.1 * (gap + margin.max() + max(-goal.min(), 0) + tolerance.max())
        bodies, mover, rule = self._among_walls(movers, start, np.where(stands, foot, -np.inf), depth, wanted)
        while True:
            moves = yield from separate_movers(bodies, mover, freedom, self.tolerance, gap, rule)
            movers.shifts[:] = (start + moves.shifts).T
            reach = np.maximum(goal, 0) + np.minimum(norm(moves.shifts.T), half[2]) + tolerance
            found = yield from reporting(find_supports(movers, reach), _STAGE)
            # It may cross to the next plank of a table, but not step down from the table.
            is_level = np.abs(found.height - goal[found.mover]) <= 2 * found.tolerance
            is_same = are_among(found.stood_on, self.supports.stood_on)
            found = found.keep(stands[found.mover] & (is_level | is_same))
            moved, highest = stands & moves.shifts.any(axis=1), found.best(-found.height)
            sink = np.full(count, np.nan)
            sink[highest.mover] = highest.height - goal[highest.mover]
            sink = np.where(moved, _beyond(sink, tolerance / 2), 0.0)
            lost = np.isnan(sink) | (sink != 0) & ~can_rise
            lost |= self.supports.centred(count) & ~found.centred(count)
            movers.shifts[2] -= np.nan_to_num(sink)
            tried = np.flatnonzero(moved & ~lost & ~moves.stuck & (goal > margin - tolerance))
            overlap_test = yield from reporting(movers.overlap_test(tried), _STAGE)
            just_above = np.outer(UP, tolerance[tried])  # Sheets that touch may cross by rounding.
            lost[tried] = yield from reporting(
                overlap_test.blocked(np.arange(len(tried)), just_above), _STAGE
            )
            if not (lost & moved).any():
                break
            freedom[lost & moved] = 0
        near = movers.candidates(np.arange(count), np.zeros((3, count)), gap).bodies
        return replace(moves, shifts=movers.shifts.T.copy(), resting=near[:, ~rule(*near)])

    def _among_walls(
        self, movers: Movers, start: Floats, foot: Floats, depth: float, wanted: PairRule | None
    ) -> tuple[list[Body], Ints, PairRule]:
        """The scene to search in. `foot` is the level that each mover stands at, or minus infinity.

        Walls are lowered by `depth`, so that the sides of a table are not within the gap of what is on it.
        """
        grounds = np.unique(self.supports.bodies[0])
        walls = {body: found for body in grounds.tolist() if (found := _walls(movers.home, body, depth))}
        original = np.concatenate([np.arange(len(self.bodies)), list(walls)]).astype(np.intp)
        mover = np.concatenate([self.mover, np.full(len(walls), -1)])
        top = movers.world.centre[2] + movers.world.half[2]
        foot = np.append(foot, -np.inf)
        # A mover may cross to any ground that is far larger than itself, such as the next piece of terrain.
        is_ground, size = group_any(grounds, len(top)), np.append(movers.sizes(), np.inf)

        def rule(first: Ints, second: Ints) -> Bools:
            still, moving = np.where(mover[first] < 0, [first, second], [second, first])
            body, who = original[still], mover[moving]
            is_broad = is_ground[body] & (movers.world.diagonal[body] > 3 * size[who]) & (foot[who] > -np.inf)
            as_walls = is_broad | are_among(np.array([body, np.maximum(who, 0)]), self.supports.stood_on)
            is_beneath = (mover[still] < 0) & (top[body] <= foot[who])
            counts: Bools = ~is_beneath & (as_walls == (still != body))
            return counts & wanted(body, original[moving]) if wanted else counts

        return [*_shifted(self.bodies, self.mover, start), *walls.values()], mover, rule


def _walls(placed: PlacedMeshes, body: int, depth: float) -> Body | None:
    """The steep faces of a body, lowered by `depth`."""
    face, _ = placed.faces_of(np.array([body]))
    face = face[placed.is_of(REAL, face)]
    owner = np.full(len(face), body)
    corners = placed.triangles(owner, face)
    corners = np.where(looks_into_room(placed, owner, face), corners[:, ::-1], corners)
    points = corners[..., np.abs(unit(area_vectors(corners))[2]) <= STEEP].T.reshape(-1, 3) - depth * UP
    return (
        Body(
            "walls",
            Mesh(points, np.arange(len(points)).reshape(-1, 3)),
            hollow=True,
            margin=placed.margins[0, body],
        )
        if len(points)
        else None
    )


def _shifted(bodies: Sequence[Body], mover: Ints, shifts: Floats) -> list[Body]:
    moved = list(bodies)
    for index in np.flatnonzero((mover >= 0) & shifts.any(axis=1)[mover]).tolist():
        body = bodies[index]
        matrix = body.matrix.copy()
        matrix[:3, 3] += shifts[mover[index]]
        moved[index] = replace(body, matrix=matrix)
    return moved


def _levelled(normal: Floats) -> Floats:
    """Rounding tilts a level floor, which would cost a mover that is held level one of its directions."""
    return UP if normal[2] > 1 - 1e-7 else normal


def _beyond(lengths: Floats, least: Floats) -> Floats:
    return np.where(np.abs(lengths) <= least, 0.0, lengths)

"""Separate: move the movers as little as can be found until none clashes.

1. Movers that overlap each other share the way out (`relaxation.py`).
2. Each that is still in conflict searches for its nearest clear place, the smaller of two first.
3. Those that relaxation moved are drawn back as far as the true shapes allow.
"""

from collections.abc import Sequence

import numpy as np

from ..base import Bools, Floats, Ints, Job, Progress, Steps, checked_length, group_any, norm, reporting
from ..world import Body, PairRule
from .barriers import passes_through
from .clear_place import nearest_clear_place
from .contact_projection import ContactProjection
from .movers import Movers, Moves, in_conflict
from .relaxation import relax

_AT_ONCE = 128


def separate_movers(
    bodies: Sequence[Body],
    mover: Ints,
    freedom: Floats,
    tolerance: float | None = None,
    gap: float = 0.0,
    wanted: PairRule | None = None,
) -> Job[Moves]:
    """`mover` is each body's mover or -1. `freedom`, (movers, 3, 3), projects onto their directions.

    `gap` is the room to leave, and `wanted` picks the pairs that count. Raises ValueError if nothing moves.
    """
    gap = checked_length(gap, "gap")
    movers = yield from Movers.of(bodies, mover, tolerance, wanted)
    freedom = np.asarray(freedom, dtype=float)[: movers.count].transpose(1, 2, 0)
    yield from relax(movers, freedom, gap)
    # Relaxation knows only pairs, so it may have sent a mover through a wall. That one searches anew.
    shifts, movers.shifts = movers.shifts, np.zeros_like(movers.shifts)
    yield from reporting(
        movers.stand_in_the_way(np.ones(movers.count, dtype=bool)), Progress("Spreading", 1.0)
    )
    beyond = yield from reporting(
        passes_through(movers, np.arange(movers.count), shifts), Progress("Spreading", 1.0)
    )
    movers.shifts = shifts * ~beyond
    spread_out = movers.shifts.any(axis=0)

    # The smaller of two gives way. A mover that is clear stays so, since the later ones avoid it.
    seniority = np.argsort(np.argsort(-movers.sizes().round(12), kind="stable"))
    hopeless = ~freedom.any(axis=(0, 1))
    while True:
        progress = Progress("Separating", 0.0)
        ends = yield from reporting(_conflicts(movers, np.arange(movers.count), gap), progress)
        turn = _next_to_move(ends, hopeless, seniority)
        if not len(turn):
            break
        progress = Progress("Separating", 1 - len(np.unique(ends[ends >= 0])) / movers.count)
        hopeless[turn] = yield from reporting(_take_turn(movers, turn, freedom, gap, seniority), progress)
    stuck = group_any(ends[ends >= 0], movers.count)
    returning = np.flatnonzero(spread_out & ~stuck)
    yield from reporting(_draw_back(movers, returning, freedom, gap), Progress("Separating", 1.0))
    return Moves(movers.shifts.T.copy(), stuck, movers.closed_rooms)


def _conflicts(movers: Movers, mover: Ints, gap: float) -> Steps[Ints]:
    """The (2, n) movers of the pairs in conflict round these, with -1 for a body that stays."""
    yield from movers.stand_in_the_way(np.ones(movers.count, dtype=bool))
    pairs, _ = yield from in_conflict(movers.pairs_round(mover, gap), gap)
    return movers.mover[pairs.bodies]


def _next_to_move(ends: Ints, hopeless: Bools, seniority: Ints) -> Ints:
    """Movers that are in conflict, but not with each other. Those caught in something that stays go first."""
    can_move = np.append(~hopeless, False)[ends]
    pinned = group_any(ends[can_move & ~can_move[::-1]], len(hopeless))
    rank = np.append(seniority + len(hopeless) * pinned, -1)[ends]
    waits = group_any(ends[can_move & can_move[::-1] & (rank < rank[::-1])], len(hopeless))
    return np.flatnonzero(group_any(ends[can_move], len(hopeless)) & ~waits)[:_AT_ONCE]


def _take_turn(movers: Movers, turn: Ints, freedom: Floats, gap: float, seniority: Ints) -> Steps[Bools]:
    """Search again from where each began. Returns which found no clear place."""
    before = movers.shifts[:, turn]
    movers.shifts[:, turn] = 0
    yield from movers.stand_in_the_way(~group_any(turn, movers.count))
    shifts = yield from nearest_clear_place(movers, turn, freedom[..., turn], gap)
    lost = np.isnan(shifts[0])
    movers.shifts[:, turn] = np.where(lost, before, shifts)

    # They did not see each other, so of two that chose one spot the junior goes back and tries again.
    ends = yield from _conflicts(movers, turn[~lost], gap)
    rivals = np.isin(ends, turn[~lost]).all(axis=0)
    juniors = np.isin(turn, np.where(np.greater(*seniority[ends[:, rivals]]), *ends[:, rivals]))
    movers.shifts[:, turn[juniors]] = before[:, juniors]
    return lost | np.isin(turn, ends[1, ~rivals & ~np.isin(ends[0], turn)]) & ~juniors


def _draw_back(movers: Movers, mover: Ints, freedom: Floats, gap: float) -> Steps[None]:
    """Bounds from relaxation are flat and shapes are not, so most movers can come some way home."""
    if not len(mover):
        return
    before = movers.shifts.copy()
    yield from movers.stand_in_the_way(np.ones(movers.count, dtype=bool))
    overlap_test = yield from movers.overlap_test(mover, gap)
    shifts = before[:, mover]
    projection = ContactProjection.of(
        overlap_test, np.arange(len(mover)), shifts, freedom[..., mover], origin=-shifts
    )
    yield from projection.run(0.01 * norm(shifts), 4)
    # Relaxation is exact for flat faces, and projecting would only use up their slack.
    mover = mover[gained := norm(projection.shifts) < 0.99 * norm(shifts)]
    movers.shifts[:, mover] = projection.shifts[:, gained]
    while len(mover):
        ends = yield from _conflicts(movers, mover, gap)
        undone = np.isin(mover, ends)
        if not undone.any():
            break
        movers.shifts[:, mover[undone]] = before[:, mover[undone]]
        mover = mover[~undone]

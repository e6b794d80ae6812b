"""Drop: move each mover along a direction to its first contact.

1. Movers whose ways may meet are ordered, lowest first, so that they stack. The rest fall together.
2. One that starts in a clash is taken out of it (`lifting.py`).
3. A shape cast gives the first contact.
"""

from collections.abc import Sequence

import numpy as np

from ..base import (
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    Steps,
    checked_array,
    chunks,
    cross,
    dot,
    group_any,
    norm,
    reporting,
    unit,
)
from ..query import shape_cast
from ..world import Body, BoxIndex, PairRule
from .lifting import lift_out
from .movers import Movers, Moves, in_conflict

FAR_LARGER = 1.8  # A ratio of diagonals.
_AT_REST = 0.3  # Of the tolerance. A shorter fall is what rounding left of the last one.


def drop_movers(
    bodies: Sequence[Body],
    mover: Ints,
    directions: Floats,
    tolerance: float | None = None,
    offset: float = 0.0,
    wanted: PairRule | None = None,
) -> Job[Moves]:
    """`directions` is (movers, 3). One that starts in a clash is first taken out of it."""
    offset = float(checked_array(offset, "offset"))
    down = unit(checked_array(directions, "directions").T)
    movers = yield from Movers.of(bodies, mover, tolerance, wanted, falling=down)
    down = down[:, : movers.count]
    world = movers.world
    span = (world.centre + world.half).max(axis=1) - (world.centre - world.half).min(axis=1)
    motion = down * (2 * norm(span) + movers.count * abs(offset))
    lower, upper = yield from reporting(_order(movers, motion), Progress("Dropping", 0.0))
    waiting, stuck = down.any(axis=0), ~down.any(axis=0)
    wedged = np.zeros(movers.count, dtype=bool)
    while waiting.any():
        wave = np.flatnonzero(waiting & ~group_any(upper[waiting[lower]], movers.count))
        wave, landed, lost = yield from reporting(
            _fall(movers, wave, waiting, motion, offset), Progress("Dropping", 1 - waiting.mean())
        )
        waiting[wave], stuck[wave], wedged[wave] = False, ~landed, lost
    return Moves(movers.shifts.T.copy(), stuck, movers.closed_rooms, np.flatnonzero(wedged))


def _order(movers: Movers, motion: Floats) -> Steps[Ints]:
    """Pairs of movers whose ways may meet, the lower one first."""
    body, placed = movers.moving, movers.home
    vertex, owner = placed.vertices_of(body)
    mover, down = movers.mover[body], unit(motion)
    depth = np.full(movers.count, -np.inf)
    for part in chunks(len(vertex), 100_000):
        corners = placed.vertices(body[owner[part]], vertex[part])
        np.maximum.at(depth, mover[owner[part]], dot(corners, down[:, mover[owner[part]]]))
        yield
    # A floor or a room goes before what is sunk in it, though that reaches lower.
    yield from movers.stand_in_the_way(np.ones(movers.count, dtype=bool))
    pairs = movers.pairs_round(np.arange(movers.count))
    ends, size = movers.mover[pairs.bodies], movers.sizes()
    differ = (ends >= 0).all(axis=0) & (size[ends].max(axis=0) > FAR_LARGER * size[ends].min(axis=0))
    ends = movers.mover[(yield from in_conflict(pairs.keep(differ)))[0].bodies]
    larger, smaller = np.where(np.greater(*size[ends]), ends, ends[::-1])
    np.maximum.at(depth, larger, np.nextafter(depth[smaller], np.inf))
    rank = np.argsort(np.argsort(-depth, kind="stable"))
    ways = yield from BoxIndex.of(
        movers.world.centre[:, body], movers.world.half[:, body] + np.abs(motion[:, mover])
    )
    ends = mover[np.concatenate(list(ways.overlaps(ways.centre, ways.half)), axis=1)]
    return ends[:, np.less(*rank[ends])]


def _fall(
    movers: Movers, wave: Ints, waiting: Bools, motion: Floats, offset: float
) -> Steps[tuple[Ints, Bools, Bools]]:
    """The movers of the wave that were dealt with, which landed, and which had no way out of a clash."""
    yield from movers.stand_in_the_way(~waiting)
    caught, _ = yield from in_conflict(movers.pairs_round(wave))
    lost = np.zeros(len(wave), dtype=bool)
    if len(caught):
        wave = np.unique(movers.mover[caught.bodies[1]])
        shifts = yield from lift_out(movers, wave, caught.bodies, motion[:, wave])
        # Going sideways may cross another's way, so only one does so in a wave.
        is_sideways = norm(cross(shifts, unit(motion[:, wave]))) > 1e-6 * norm(shifts)
        kept = ~is_sideways | (np.cumsum(is_sideways) == 1)
        wave, shifts = wave[kept], shifts[:, kept]
        lost = np.isnan(shifts[0])
        movers.shifts[:, wave] = np.nan_to_num(shifts)
    motion = motion[:, wave]
    met = movers.candidates(wave, motion / 2, np.abs(motion) / 2)
    impacts = yield from shape_cast(
        (yield from movers.overlap_test(wave)), met, np.zeros_like(motion), motion, clings=True
    )
    landed = np.isfinite(impacts.time) & ~lost
    shifts = movers.shifts[:, wave] + motion * np.where(landed, impacts.time, 0.0) - offset * unit(motion)
    tolerance = np.full(len(wave), np.inf)
    np.minimum.at(tolerance, met.pose, met.tolerance)
    movers.shifts[:, wave] = np.where(landed & (norm(shifts) > _AT_REST * tolerance), shifts, 0.0)
    return wave, landed, lost

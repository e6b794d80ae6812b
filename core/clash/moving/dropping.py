"""Drop: move each mover along a direction to its first contact, lowest first so that they stack."""

from collections.abc import Sequence

import numpy as np

from ...arrays import Bools, Floats, Ints, chunks, dot, norm, unit
from ...checks import checked_array
from ...groups import group_any
from ...jobs import Job, Progress, Steps, reporting
from ..broad_phase import BoxIndex
from ..records import Body
from ..scanner import PairRule
from .evasion import evade
from .movers import Movers, Moves, in_conflict
from .sweep import sweep


def drop(
    bodies: Sequence[Body],
    mover: Ints,
    directions: Floats,
    tolerance: float | None = None,
    offset: float = 0.0,
    wanted: PairRule | None = None,
) -> Job[Moves]:
    """`directions` is (movers, 3). One that starts in a clash is first taken out of it."""
    offset = float(checked_array(offset, "offset"))
    movers = yield from Movers.of(bodies, mover, tolerance, wanted)
    down = unit(checked_array(directions, "directions")[: movers.count].T)
    layout = movers.layout
    span = (layout.centre + layout.half).max(axis=1) - (layout.centre - layout.half).min(axis=1)
    motion = down * (2 * norm(span) + movers.count * abs(offset))
    lower, upper = yield from reporting(_order(movers, motion), Progress("Dropping", 0.0))
    waiting, stuck = down.any(axis=0), ~down.any(axis=0)
    while waiting.any():
        wave = np.flatnonzero(waiting & ~group_any(upper[waiting[lower]], movers.count))
        wave, landed = yield from reporting(
            _fall(movers, wave, waiting, motion), Progress("Dropping", 1 - waiting.mean())
        )
        movers.shifts[:, wave] = np.where(landed, movers.shifts[:, wave] - offset * down[:, wave], 0.0)
        waiting[wave], stuck[wave] = False, ~landed
    return Moves(movers.shifts.T.copy(), stuck)


def _order(movers: Movers, motion: Floats) -> Steps[Ints]:
    """Pairs of movers whose ways may meet, the lower one first."""
    body, placed = movers.moving, movers.home
    vertex, owner = placed.vertices_of(body)
    mover, down = movers.mover[body], unit(motion)
    depth = np.full(movers.count, -np.inf)
    for part in chunks(len(vertex), 100_000):
        corners = placed.world(body[owner[part]], placed.forest.vertices[vertex[part]].T)
        np.maximum.at(depth, mover[owner[part]], dot(corners, down[:, mover[owner[part]]]))
        yield
    rank = np.argsort(np.argsort(-depth, kind="stable"))
    ways = yield from BoxIndex.of(
        movers.layout.centre[:, body], movers.layout.half[:, body] + np.abs(motion[:, mover])
    )
    pairs = mover[np.concatenate(list(ways.overlaps(ways.centre, ways.half)), axis=1)]
    ordered: Ints = pairs[:, np.less(*rank[pairs])]
    return ordered


def _fall(movers: Movers, wave: Ints, waiting: Bools, motion: Floats) -> Steps[tuple[Ints, Bools]]:
    """The movers of the wave that were dealt with, and which of them landed."""
    yield from movers.stand_in_the_way(~waiting)
    caught, _ = yield from in_conflict(movers.pairs_round(wave))
    lost = np.zeros(len(wave), dtype=bool)
    if len(caught):
        wave = np.unique(movers.mover[caught.bodies[1]])
        up = -unit(motion[:, wave])
        # Straight back is tried first, and any way out only if that is much further.
        back = yield from evade(movers, wave, up[:, None] * up, 0.0, up)
        anywhere = yield from evade(movers, wave, np.repeat(np.eye(3)[..., None], len(wave), axis=2), 0.0, up)
        is_straight = (norm(back) <= 4 * norm(anywhere)) & (dot(back, up) > 0)
        # Going sideways may cross another's way, so only one does so in a wave.
        kept = is_straight | (np.cumsum(~is_straight) == 1)
        wave, shifts = wave[kept], np.where(is_straight, back, anywhere)[:, kept]
        lost = np.isnan(shifts[0])
        movers.shifts[:, wave] = np.nan_to_num(shifts)
    motion = motion[:, wave]
    met = movers.meetings(wave, motion / 2, np.abs(motion) / 2)
    impacts = yield from sweep(
        (yield from movers.obstruction(wave)), met, np.zeros_like(motion), motion, clings=True
    )
    landed = np.isfinite(impacts.time) & ~lost
    movers.shifts[:, wave] += motion * np.where(landed, impacts.time, 0.0)
    return wave, landed

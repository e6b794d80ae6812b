"""Taking movers to the nearest place that is clear of all their obstacles at once."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats, Ints, unit
from ...groups import group_argmax, group_sums
from ...jobs import Steps
from ..judging.deepest import sample_crossings, surface_fronts
from ..judging.pairs import Pairs
from ..pushing.escape import Escapes, shortest_escapes
from ..pushing.obstruction import Obstruction
from ..pushing.push import face_directions
from .movers import Movers, in_conflict
from .sweep import sweep


def evade(
    movers: Movers, mover: Ints, freedom: Floats, gap: float, upward: Floats | None = None
) -> Steps[Floats]:
    """Further shifts, (3, n), for these movers: zero if one is clear already, NaN if there is no way.

    `freedom` is (3, 3, n). A way out by the front of a surface is preferred, or else `upward`.
    """
    shifts = np.zeros((3, len(mover)))
    pairs, deepest = yield from in_conflict(movers.pairs_round(mover, gap), gap)
    if not len(pairs):
        return shifts
    caught, search = np.unique(movers.mover[pairs.bodies[1]], return_inverse=True)
    column = np.argsort(mover)[np.searchsorted(np.sort(mover), caught)]
    worst = group_argmax(search, deepest.length, len(caught))
    front = yield from fronts(movers, pairs)
    front = unit(group_sums(search, front, len(caught))) if upward is None else upward[:, column]
    ways_out = unit(np.subtract(*deepest.points))
    hints = np.concatenate(
        [
            np.stack([ways_out[:, worst], group_sums(search, ways_out, len(caught)), front], axis=1),
            face_directions(pairs.placed, pairs.bodies[:, worst]).reshape(3, -1, len(caught)),
        ],
        axis=1,
    )
    tolerance, reach = np.full(len(caught), np.inf), np.zeros(len(caught))
    np.minimum.at(tolerance, search, pairs.tolerance)
    np.maximum.at(reach, search, movers.layout.diagonal[pairs.bodies].sum(axis=0) + 2 * gap)
    obstruction = yield from movers.obstruction(caught, gap)
    escapes = Escapes(
        obstruction.blocked, hints, freedom[..., column], front, deepest.length[worst], reach, tolerance
    )
    found = yield from shortest_escapes(escapes, obstruction)

    # The nearest free place may be beyond a floor or a wall. Then that side is made the back.
    wall = yield from _walls_passed(movers, obstruction, caught, pairs, np.nan_to_num(found))
    if len(again := np.flatnonzero(wall.any(axis=0))):
        obstruction = yield from movers.obstruction(caught[again], gap)
        escapes = replace(escapes.keep(again, obstruction.blocked), front=wall[:, again])
        other = yield from shortest_escapes(escapes, obstruction)
        found[:, again] = np.where(np.isfinite(other), other, found[:, again])
    shifts[:, column] = found
    return shifts


def fronts(movers: Movers, pairs: Pairs) -> Steps[Floats]:
    """Per pair, the front of a still surface that is crossed.

    That of a closed room is its inside. A room that is only guessed at has no side to prefer.
    """
    crossing = yield from sample_crossings(pairs)
    side = np.where(np.isin(pairs.bodies[0], movers.closed_rooms), -1, ~movers.is_room[pairs.bodies[0]])
    counts = side * (movers.mover[pairs.bodies[0]] < 0)
    # The ground outweighs a leaf.
    weighted: Floats = surface_fronts(pairs, crossing) * counts * movers.layout.diagonal[pairs.bodies[0]]
    return weighted


def _walls_passed(
    movers: Movers, obstruction: Obstruction, mover: Ints, clashing: Pairs, shifts: Floats
) -> Steps[Floats]:
    """The normal of a large still body, clear of the mover at the start, that its shift goes through."""
    met = movers.meetings(mover, shifts / 2, np.abs(shifts) / 2)
    still, moving = movers.layout.diagonal[met.bodies]
    walls = met.keep(
        ~met.are_among(clashing.bodies) & (movers.mover[met.bodies[0]] < 0) & (still > 3 * moving)
    )
    impacts = yield from sweep(obstruction, walls, np.zeros_like(shifts), shifts, clings=False)
    return impacts.normal * (impacts.time < 0.9)

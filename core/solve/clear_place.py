"""Taking movers to the nearest place that is clear of all their obstacles at once."""

from dataclasses import replace

import numpy as np

from ..base import Floats, Ints, Steps, group_argmax, group_sums, unit
from ..query import find_crossings, surface_fronts
from ..world import MeshPairs
from .barriers import WithinBarriers, passes_through
from .movers import Movers, in_conflict
from .push import face_directions
from .push_problem import PushProblem
from .push_search import shortest_pushes


def nearest_clear_place(
    movers: Movers,
    mover: Ints,
    freedom: Floats,
    gap: float,
    upward: Floats | None = None,
    minds_barriers: bool = True,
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
    seed_directions = np.concatenate(
        [
            np.stack([ways_out[:, worst], group_sums(search, ways_out, len(caught)), front], axis=1),
            face_directions(pairs.placed, pairs.bodies[:, worst]).reshape(3, -1, len(caught)),
        ],
        axis=1,
    )
    tolerance, reach = np.full(len(caught), np.inf), np.zeros(len(caught))
    gaps = np.full(len(caught), gap + 2 * movers.home.margins.max())
    np.minimum.at(tolerance, search, pairs.tolerance)
    np.maximum.at(reach, search, movers.world.diagonal[pairs.bodies].sum(axis=0) + 2 * gap)
    overlap_test = yield from movers.overlap_test(caught, gap)
    problem = PushProblem(
        overlap_test,
        seed_directions,
        freedom[..., column],
        front,
        deepest.length[worst],
        reach,
        tolerance,
        gaps,
    )
    found = yield from shortest_pushes(problem)

    # The nearest free place may be beyond a floor or a wall. That is the last resort, and none from a room.
    beyond = yield from passes_through(movers, caught, np.nan_to_num(found) * minds_barriers)
    if len(again := np.flatnonzero(beyond)):
        within = yield from WithinBarriers.round(movers, caught[again], gap)
        other = yield from shortest_pushes(replace(problem.keep(again), overlap_test=within))
        leaves_room = yield from passes_through(movers, caught[again], found[:, again], only_rooms=True)
        found[:, again] = np.where(np.isfinite(other) | leaves_room, other, found[:, again])
    shifts[:, column] = found
    return shifts


def fronts(movers: Movers, pairs: MeshPairs) -> Steps[Floats]:
    """Per pair, the front of a still surface that is crossed.

    That of a closed room is its inside. A room that is only guessed at has no side to prefer.
    """
    side = np.where(np.isin(pairs.bodies[0], movers.closed_rooms), -1, ~movers.is_room[pairs.bodies[0]])
    counts = side * (movers.mover[pairs.bodies[0]] < 0)
    found, some = np.zeros((3, len(pairs))), pairs.keep(counts != 0)
    found[:, counts != 0] = surface_fronts(some, (yield from find_crossings(some, samples=2048)))
    return found * counts * movers.world.diagonal[pairs.bodies[0]]  # The ground outweighs a leaf.

"""The shortest translation that frees a mover. Each step settles some movers, and the rest go on.

1. The deepest point's own way out is tried. No push is shorter, so it is the answer if it is free.
2. Branch and bound (`branching.py`) settles coarse meshes, and finds snug sockets.
3. The reach is doubled until one of some twenty directions is free, and translations are sampled through
   the ball that this bounds. The cheapest few that are well apart are shortened by `ContactProjection`.
4. Where the best is still long, dives along the bodies' axes look for a channel or a socket on the way.
5. The best is finished exactly.

The result is always free, but only the first two steps prove it the shortest. NaN means that none was found.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ..base import (
    FLUSH,
    GAP_ACCURACY,
    PUSH_SKIN,
    Bools,
    Floats,
    Ints,
    Steps,
    dot,
    fill_ball,
    golden,
    group_argmax,
    group_limits,
    group_ranks,
    norm,
    spread_directions,
    unit,
)
from ..query import BlockingFaces
from .branching import BranchAndBound
from .contact_projection import ContactProjection
from .obstacles import KnownObstacles
from .pockets import CELLS, are_hooked, guess_pockets
from .push_problem import BACK_COST, CLOSE_ENOUGH, PushProblem

_SURVEYS = (48, 1.0), (176, 1.12)  # Samples, and how far out they go as a share of the best so far.
_DIVES = np.array([[0.85], [0.55], [0.3], [0.0]])  # How far out they start, likewise.
_HOOKED = 1.5  # Dives are made where the best push is this many times the least that it could be.
_OFF_CENTRE = 5.0  # A part is no further from the middle of its channel than this many times that least.
_ROUGHLY = 2.0  # A quick search takes what is within this factor of its lower bound.
_GROWTH = 2.0
_PROJECTIONS, _QUICK_PROJECTIONS = (4, 6), (2, 3)  # From this many seeds, for this many rounds.
_SECTIONS = 7
_OBSTACLES, _NEW_OBSTACLES = 48, 16
_FIRST_WAVE, _FEW = 6, 128  # Poses: of one mover, and of all.

# For movers and (3, k, len(mover)) shifts, which are free. Those of no length are not.
AreFree = Callable[[Ints, Floats], Steps[Bools]]


def shortest_pushes(problem: PushProblem) -> Steps[Floats]:
    """Shape (3, len(problem))."""
    are_free, mover = _with_memory(problem), np.arange(len(problem))
    way_out = problem.allowed(mover, unit(problem.seed_directions[:, :1]))
    way_out *= norm(way_out) > 0.999
    # Surfaces that only just touch can cross by rounding, so a hair more is tried first.
    safe, exact = (way_out * (problem.at_least + hair * problem.tolerance) for hair in (GAP_ACCURACY, 0))
    (is_direct,) = yield from are_free(mover, safe)
    best = np.where((yield from are_free(mover, exact * is_direct)), exact[:, 0], safe[:, 0])
    mover = mover[~is_direct]
    if not len(mover):
        return best

    search = BranchAndBound(problem, mover)
    at_least = np.maximum((yield from search.from_origin()), problem.at_least[mover])
    contacts = BlockingFaces.none()
    slack = _ROUGHLY if problem.is_quick else CLOSE_ENOUGH
    if len(rest := np.flatnonzero(search.cost > slack * at_least + 2 * problem.tolerance[mover])):
        contacts = yield from _search_further(search, are_free, rest, at_least[rest])
    shifts, found = search.best, np.flatnonzero(np.isfinite(search.cost))
    contacts = BlockingFaces.joined([contacts, search.contacts(np.setdiff1d(found, contacts.pose))])
    projection = ContactProjection.of(problem.overlap_test, mover, shifts, problem.freedom[..., mover])
    shifts[:, found] = yield from _polished(
        problem, are_free, replace(projection, planes=contacts).keep(found)
    )
    best[:, ~is_direct] = shifts
    return best


def _search_further(
    search: BranchAndBound, are_free: AreFree, rest: Ints, at_least: Floats
) -> Steps[BlockingFaces]:
    """Steps 3 and 4, for some of the searches. Returns the faces that a winning sample was slid onto."""
    problem = search.problem
    found, seeds, free = yield from _first_free(
        problem, are_free, search.mover[rest], at_least, search.best[:, rest]
    )
    rest, mover, at_least = rest[found], search.mover[rest[found]], at_least[found]
    enough = 1.03 * at_least + 2 * problem.tolerance[mover]
    for count, extent in _SURVEYS[: 1 if problem.is_quick else None]:
        cost = np.where(free, problem.cost(mover, seeds), np.inf).min(axis=0)
        samples = _survey(problem, mover, count) * (extent * cost * (cost > enough))
        if problem.pairs is not None and (count, extent) == _SURVEYS[-1]:
            yield from _aim_at_pockets(problem, problem.pairs, mover, cost * (cost > enough), samples)
        seeds, free = np.hstack([seeds, samples]), np.vstack([free, (yield from are_free(mover, samples))])
    projection = yield from _best_from(problem, mover, seeds, free)
    cost = search.offer(rest, projection.shifts)

    if not problem.is_quick:
        starts = _dive_starts(problem, mover, at_least, cost) * (cost > _HOOKED * enough)
        yield from search.dive(rest, starts, _OFF_CENTRE * (enough + problem.gap[mover]))
    planes = projection.planes.keep((search.cost[rest] == cost)[projection.planes.pose])
    return replace(planes, pose=rest[planes.pose])


def straight_pushes(problem: PushProblem, are_free: AreFree, mover: Ints) -> Steps[Floats]:
    """The best of a few directions, for when there are no faces to slide along."""
    best = np.full((3, len(mover)), np.nan)
    found, seeds, free = yield from _first_free(problem, are_free, mover, problem.at_least[mover], best)
    mover = mover[found]
    seeds[:, free] = yield from _until_touching(problem, are_free, mover[np.nonzero(free)[1]], seeds[:, free])
    best[:, found] = seeds[
        :, np.where(free, problem.cost(mover, seeds), np.inf).argmin(axis=0), np.arange(len(mover))
    ]
    return best


def _with_memory(problem: PushProblem) -> AreFree:
    """Shifts are tried in waves, whose obstacles rule out much of the next. That never changes an answer."""
    obstacles = KnownObstacles(problem.overlap_test, len(problem), _OBSTACLES)

    def are_free(mover: Ints, shifts: Floats) -> Steps[Bools]:
        free, wave = np.zeros(shifts.shape[1:], dtype=bool), _FIRST_WAVE
        column, sample = np.nonzero(shifts.any(axis=0).T)
        is_worth_learning = np.bincount(column, minlength=len(mover)) > 2  # Not for a sample or two.
        while len(column):
            owner, tried = mover[column], shifts[:, sample, column]
            is_open = obstacles.deepest(owner, tried, FLUSH * problem.tolerance[owner])[0] <= 0
            column, sample = column[is_open], sample[is_open]
            due = (group_ranks(column, golden(sample)) < wave) | (len(column) <= _FEW)
            owner, tried = mover[column[due]], shifts[:, sample[due], column[due]]
            blocked, blocking = yield from problem.overlap_test.test(owner, tried)
            free[sample[due], column[due]] = ~blocked
            if len(blocking := blocking.keep(is_worth_learning[column[due]][blocking.pose])):
                obstacles.learn(owner, blocking, blocking.turns(), _NEW_OBSTACLES)
            column, sample, wave = column[~due], sample[~due], 4 * wave
        return free

    return are_free


def _first_free(
    problem: PushProblem, are_free: AreFree, mover: Ints, at_least: Floats, known: Floats
) -> Steps[tuple[Bools, Floats, Bools]]:
    """Grow the reach until a direction is free, or it passes a `known` free shift, which may be NaN.

    Returns which movers have a free shift, their last tries with the known one, and which of those are free.
    """
    spread = np.broadcast_to(spread_directions(12)[..., None], (3, 12, len(mover)))
    directions = np.hstack([problem.allowed_seeds(mover), problem.allowed(mover, spread)])
    reach = 1.02 * at_least + problem.tolerance[mover]
    limit = np.fmin(problem.cost(mover, known[:, None])[0], _GROWTH * BACK_COST * problem.at_most[mover])
    free, going = np.zeros(directions.shape[1:], dtype=bool), np.arange(len(mover))
    while len(going := going[reach[going] < limit[going]]):
        free[:, going] = yield from are_free(mover[going], directions[..., going] * reach[going])
        going = going[~free[:, going].any(axis=0)]
        reach[going] *= _GROWTH
    seeds = np.hstack([directions * reach, np.nan_to_num(known)[:, None]])
    free = np.vstack([free, np.isfinite(known[0])])
    found = free.any(axis=0)
    return found, seeds[..., found], free[:, found]


def _survey(problem: PushProblem, mover: Ints, count: int) -> Floats:
    """Translations that fill the ball of cost 1, more densely near its rim, and the seed directions."""
    spread = np.broadcast_to(fill_ball(count, 0.2)[..., None], (3, count, len(mover)))
    return np.hstack([problem.allowed(mover, spread) * norm(spread), 0.9 * problem.allowed_seeds(mover)])


def _dive_starts(problem: PushProblem, mover: Ints, at_least: Floats, cost: Floats) -> Floats:
    """Translations along the deepest point's way out, and along the axes that both bodies share."""
    lengths = np.maximum(_DIVES * cost, at_least)
    lengths *= np.diff(lengths, axis=0, prepend=np.inf) < 0
    axes = problem.allowed_seeds(mover, shared_only=True)
    return np.hstack([problem.allowed_seeds(mover)[:, :1] * at_least, *(axes * each for each in lengths)])


def _aim_at_pockets(
    problem: PushProblem, pairs: Ints, mover: Ints, cost: Floats, samples: Floats
) -> Steps[None]:
    """For solids that are hooked together, put guesses in place of most of a survey's samples."""
    placed, is_unbound = problem.overlap_test.placed, np.trace(problem.freedom)[mover] > 2.5
    hooked = is_unbound & are_hooked(placed, pairs[:, mover], cost, problem.at_least[mover])
    # Voxels miss an overlap that is thinner than a cell. Dives do better there, unless a gap misleads them.
    is_seen = hooked & ((cost < CELLS * problem.at_least[mover]) | (problem.gap[mover] > 0))
    guesses = yield from guess_pockets(placed, pairs[:, mover[is_seen]], 0.92 * cost[is_seen])
    fewer = samples[:, ::5, hooked]  # These serve walls that are too thin for voxels.
    samples[..., hooked] = 0
    samples[:, : guesses.shape[1], is_seen] = guesses
    samples[:, guesses.shape[1] : guesses.shape[1] + fewer.shape[1], hooked] = fewer


def _best_from(problem: PushProblem, mover: Ints, seeds: Floats, free: Bools) -> Steps[ContactProjection]:
    """Project roughly from the cheapest few free seeds that are well apart, and keep each mover's best."""
    each, (count, rounds) = np.arange(len(mover)), _QUICK_PROJECTIONS if problem.is_quick else _PROJECTIONS
    cost = np.where(free, problem.cost(mover, seeds), np.inf)
    starts, valid = np.zeros((3, len(mover), count)), np.zeros((len(mover), count), dtype=bool)
    cost[cost > 1.5 * cost.min(axis=0)] = np.inf
    for turn in range(count):
        pick = cost.argmin(axis=0)
        starts[..., turn], valid[:, turn] = seeds[:, pick, each], np.isfinite(cost[pick, each])
        cost[norm(seeds - starts[:, None, :, turn]) <= 0.35 * norm(starts[..., turn])] = np.inf
    search = np.nonzero(valid)[0]
    projection = ContactProjection.of(
        problem.overlap_test, mover[search], starts[:, valid], problem.freedom[..., mover[search]]
    )
    yield from projection.run(0.004 * norm(projection.shifts), rounds)
    return projection.keep(
        group_argmax(search, -problem.cost(projection.mover, projection.shifts[:, None])[0], len(mover))
    )


def _polished(problem: PushProblem, are_free: AreFree, projection: ContactProjection) -> Steps[Floats]:
    """Finish the projection of one translation for each of its movers, so that they end just touching."""
    mover, tolerance = projection.mover, problem.tolerance[projection.mover]
    yield from projection.run(PUSH_SKIN * tolerance, 16)
    slack = yield from projection.settle(tolerance / 1000, tolerance)
    shifts = yield from _straightened(problem, are_free, mover, projection.shifts)
    loose = slack + norm(shifts - projection.shifts) > PUSH_SKIN * tolerance
    shifts[:, loose] = yield from _until_touching(problem, are_free, mover[loose], shifts[:, loose])
    return shifts


def _straightened(problem: PushProblem, are_free: AreFree, mover: Ints, shifts: Floats) -> Steps[Floats]:
    """Projecting leaves a little drift, which costs almost no length. But a peg should come straight out."""
    directions = unit(problem.allowed_seeds(mover))
    straight = directions * dot(directions, shifts[:, None])
    drift = norm(straight - shifts[:, None]) / np.maximum(norm(shifts), 1e-100)
    free = yield from are_free(mover, straight * ((drift > 1e-9) & (drift < 0.15)))
    return np.where(
        free.any(axis=0), straight[:, np.where(free, drift, 0).argmax(axis=0), np.arange(len(mover))], shifts
    )


def _until_touching(problem: PushProblem, are_free: AreFree, mover: Ints, shifts: Floats) -> Steps[Floats]:
    """Where projecting stopped short, draw the translation back until a little less would be blocked."""
    direction, length = unit(shifts), norm(shifts)
    enough = 2.5 * PUSH_SKIN * problem.tolerance[mover]
    loose = np.flatnonzero(
        (yield from are_free(mover, (direction * np.maximum(length - enough, 0))[:, None]))[0]
    )
    blocked_at, rate = np.zeros(len(mover)), problem.cost(mover, direction[:, None])[0]
    while len(loose := loose[(length - blocked_at > enough / 2)[loose]]):
        cuts = np.linspace(blocked_at[loose], length[loose], _SECTIONS + 2)
        free = yield from are_free(mover[loose], direction[:, None, loose] * cuts[1:-1])
        first = np.where(free.any(axis=0), free.argmax(axis=0), _SECTIONS)
        blocked_at[loose], length[loose] = cuts[[first, first + 1], np.arange(len(loose))]
        # Of a mover's several directions, those that cannot win are left as they are.
        least = group_limits(mover, (rate * length)[None], len(problem))[0][0]
        loose = loose[(rate * blocked_at < least[mover])[loose]]
    return direction * length

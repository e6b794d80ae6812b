"""The shortest translation that frees a mover, by sampling and then local descent.

1. The reach is doubled until one of some thirty directions is free.
2. Translations are sampled through the ball that this bounds, to find nearer free space.
3. The cheapest few that are well apart are shortened by `ContactProjection`, and the best is finished
   exactly.

The result is always free, but need not be the shortest. NaN means that no free place was found.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ..base import (
    PUSH_SKIN,
    Bools,
    Floats,
    Ints,
    Steps,
    dot,
    fill_ball,
    group_argmax,
    norm,
    spread_directions,
    unit,
)
from ..query import OverlapTest
from ..world import PlacedMeshes
from .contact_projection import ContactProjection
from .pockets import are_hooked, guess_pockets

BACK_COST = 4.0  # Leaving by the back of a surface counts as this many times as far.
_SURVEYS = ((48, 1.0), (176, 1.12))  # Samples, and how far out they go as a share of the best so far.
_GROWTH = 2.0
_BETWEEN = np.array([1.1, 1.22, 1.4, 1.65])  # The best direction is tried at these too, not to miss a socket.
_SEEDS = 4
_SECTIONS = 7


@dataclass(frozen=True)
class PushSearch:
    """One search for each mover. Each array's last axis runs over the movers."""

    blocked: Callable[[Ints, Floats], Steps[Bools]]  # From movers and their translations.
    seed_directions: Floats  # (3, k, n): directions worth trying first, led by the best.
    freedom: Floats  # (3, 3, n): projects onto the directions allowed.
    front: Floats  # Of the surface in the way, or zero.
    at_least: Floats  # No shorter translation can be free.
    at_most: Floats  # Where to give up.
    tolerance: Floats

    def keep(self, mover: Ints, blocked: Callable[[Ints, Floats], Steps[Bools]]) -> "PushSearch":
        _, *columns = vars(self).values()
        return PushSearch(blocked, *(column[..., mover] for column in columns))

    def cost(self, mover: Ints, shifts: Floats) -> Floats:
        """For shifts of shape (3, k, len(mover))."""
        length = norm(shifts)
        return length * np.where(dot(shifts, self.front[:, None, mover]) < -1e-3 * length, BACK_COST, 1.0)

    def allowed(self, mover: Ints, directions: Floats) -> Floats:
        """The nearest allowed direction to each, scaled to cost 1."""
        directions = np.einsum("ijn,jkn->ikn", self.freedom[..., mover], directions)
        return np.where(
            norm(directions) > 1e-6, directions / np.maximum(self.cost(mover, directions), 1e-6), 0.0
        )

    def free(self, mover: Ints, shifts: Floats) -> Steps[Bools]:
        """Which of the (3, k, len(mover)) shifts are free. Those of no length are not tried."""
        sample, column = np.nonzero(shifts.any(axis=0))
        if not len(sample):
            return np.zeros(shifts.shape[1:], dtype=bool)
        blocked = yield from self.blocked(mover[column], shifts[:, sample, column])
        free = np.zeros(shifts.shape[1:], dtype=bool)
        free[sample, column] = ~blocked
        return free


def shortest_pushes(
    searches: PushSearch, overlap_test: OverlapTest, surveys: int = 2, pairs: Ints | None = None
) -> Steps[Floats]:
    """Shape (3, movers). NaN where no free place was found.

    If each mover is the second body of one of the (2, n) `pairs`, pockets are sought too.
    """
    best = np.full((3, len(searches.tolerance)), np.nan)
    mover, seeds, free = yield from _first_free(searches)
    if not len(mover):
        return best
    for count, extent in _SURVEYS[:surveys]:
        cost = np.where(free, searches.cost(mover, seeds), np.inf).min(axis=0)
        hopeful = cost > 1.03 * searches.at_least[mover] + 2 * searches.tolerance[mover]
        samples = _survey(searches, mover, count) * (extent * cost * hopeful)
        if pairs is not None and (count, extent) == _SURVEYS[-1] and not overlap_test.gap:
            yield from _aim_at_pockets(searches, overlap_test.placed, pairs, mover, cost * hopeful, samples)
        seeds, free = (
            np.hstack([seeds, samples]),
            np.vstack([free, (yield from searches.free(mover, samples))]),
        )
    projection = yield from _best_from(searches, overlap_test, mover, seeds, free)
    best[:, mover] = yield from polished(searches, projection)
    return best


def polished(searches: PushSearch, projection: ContactProjection) -> Steps[Floats]:
    """Finish the projection of one translation for each of its movers, so that they end just touching."""
    mover, tolerance = projection.mover, searches.tolerance[projection.mover]
    yield from projection.run(PUSH_SKIN * tolerance, 16)
    slack = yield from projection.settle(tolerance / 1000, tolerance)
    shifts = yield from _straightened(searches, mover, projection.shifts)
    loose = slack + norm(shifts - projection.shifts) > PUSH_SKIN * tolerance
    shifts[:, loose] = yield from _until_touching(searches, mover[loose], shifts[:, loose])
    return shifts


def straight_pushes(searches: PushSearch) -> Steps[Floats]:
    """The best of a few directions, for when there are no faces to slide along."""
    best = np.full((3, len(searches.tolerance)), np.nan)
    mover, seeds, free = yield from _first_free(searches)
    seeds[:, free] = yield from _until_touching(searches, mover[np.nonzero(free)[1]], seeds[:, free])
    best[:, mover] = seeds[
        :, np.where(free, searches.cost(mover, seeds), np.inf).argmin(axis=0), np.arange(len(mover))
    ]
    return best


def _first_free(searches: PushSearch) -> Steps[tuple[Ints, Floats, Bools]]:
    """Grow the reach until a direction is free. Gives the movers, their last tries, and which are free."""
    everyone = np.arange(len(searches.tolerance))
    spread = np.broadcast_to(spread_directions(12)[..., None], (3, 12, len(everyone)))
    directions = searches.allowed(everyone, np.concatenate([unit(searches.seed_directions), spread], axis=1))
    directions = np.concatenate([directions, directions[:, :1] * _BETWEEN[:, None]], axis=1)
    reach = 1.02 * searches.at_least + searches.tolerance
    free, mover = np.zeros(directions.shape[1:], dtype=bool), everyone
    while len(mover):
        free[:, mover] = yield from searches.free(mover, directions[..., mover] * reach[mover])
        mover = mover[~free[:, mover].any(axis=0) & (reach[mover] < BACK_COST * searches.at_most[mover])]
        reach[mover] *= _GROWTH
    mover = np.flatnonzero(free.any(axis=0))
    return mover, (directions * reach)[..., mover], free[:, mover]


def _survey(searches: PushSearch, mover: Ints, count: int) -> Floats:
    """Translations that fill the ball of cost 1, more densely near its rim, and the seed directions."""
    spread = np.broadcast_to(fill_ball(count, 0.2)[..., None], (3, count, len(mover)))
    seed_directions = searches.allowed(mover, unit(searches.seed_directions[..., mover]))
    return np.concatenate([searches.allowed(mover, spread) * norm(spread), seed_directions * 0.9], axis=1)


def _aim_at_pockets(
    searches: PushSearch, placed: PlacedMeshes, pairs: Ints, mover: Ints, cost: Floats, samples: Floats
) -> Steps[None]:
    """For solids that are hooked together, put guesses in place of most of a survey's samples."""
    is_unbound = np.trace(searches.freedom)[mover] > 2.5
    hooked = is_unbound & are_hooked(placed, pairs[:, mover], cost, searches.at_least[mover])
    if hooked.any():
        guesses = yield from guess_pockets(placed, pairs[:, mover[hooked]], 0.92 * cost[hooked])
        fewer = np.hstack([guesses, samples[:, ::5, hooked]])  # Those serve walls too thin for voxels.
        samples[..., hooked] = 0
        samples[:, : fewer.shape[1], hooked] = fewer


def _best_from(
    searches: PushSearch, overlap_test: OverlapTest, mover: Ints, seeds: Floats, free: Bools
) -> Steps[ContactProjection]:
    """Project roughly from the cheapest few free seeds that are well apart, and keep each mover's best."""
    each = np.arange(len(mover))
    cost = np.where(free, searches.cost(mover, seeds), np.inf)
    starts, valid = np.zeros((3, len(mover), _SEEDS)), np.zeros((len(mover), _SEEDS), dtype=bool)
    cost[cost > 1.5 * cost.min(axis=0)] = np.inf
    for turn in range(_SEEDS):
        pick = cost.argmin(axis=0)
        starts[..., turn], valid[:, turn] = seeds[:, pick, each], np.isfinite(cost[pick, each])
        cost[norm(seeds - starts[:, None, :, turn]) <= 0.5 * norm(starts[..., turn])] = np.inf
    search = np.nonzero(valid)[0]
    projection = ContactProjection.of(
        overlap_test, mover[search], starts[:, valid], searches.freedom[..., mover[search]]
    )
    yield from projection.run(0.004 * norm(projection.shifts), 6)
    return projection.keep(
        group_argmax(search, -searches.cost(projection.mover, projection.shifts[:, None])[0], len(mover))
    )


def _straightened(searches: PushSearch, mover: Ints, shifts: Floats) -> Steps[Floats]:
    """Projecting leaves a little drift, which costs almost no length. But a peg should come straight out."""
    seed_directions = unit(searches.allowed(mover, unit(searches.seed_directions[..., mover])))
    straight = seed_directions * dot(seed_directions, shifts[:, None])
    drift = norm(straight - shifts[:, None]) / np.maximum(norm(shifts), 1e-100)
    free = yield from searches.free(mover, straight * ((drift > 1e-9) & (drift < 0.05)))
    return np.where(
        free.any(axis=0), straight[:, np.where(free, drift, 0).argmax(axis=0), np.arange(len(mover))], shifts
    )


def _until_touching(searches: PushSearch, mover: Ints, shifts: Floats) -> Steps[Floats]:
    """Where projecting stopped short, draw the translation back until a little less would be blocked."""
    direction, length = unit(shifts), norm(shifts)
    enough = 2.5 * PUSH_SKIN * searches.tolerance[mover]
    loose = np.flatnonzero(
        (yield from searches.free(mover, (direction * np.maximum(length - enough, 0))[:, None]))[0]
    )
    blocked_at = np.zeros(len(mover))
    while len(loose := loose[(length - blocked_at > enough / 2)[loose]]):
        cuts = np.linspace(blocked_at[loose], length[loose], _SECTIONS + 2)
        free = yield from searches.free(mover[loose], direction[:, None, loose] * cuts[1:-1])
        first = np.where(free.any(axis=0), free.argmax(axis=0), _SECTIONS)
        blocked_at[loose], length[loose] = cuts[[first, first + 1], np.arange(len(loose))]
    return direction * length

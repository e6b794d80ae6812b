"""Movers that overlap each other share the way out, so that a row of them spreads instead of one jumping.

Each clash's push gives a linear bound on the two movers' shifts. The shifts with the least sum of
squares within all bounds are found, and the clashes that remain there add more bounds.
"""

import numpy as np

from ..base import Floats, Ints, Job, Progress, dot, group_any, group_sums, norm, reporting, unit
from .clear_place import fronts
from .movers import Movers, in_conflict
from .push import mesh_pushes

_ROUNDS = 8
_MOST_NEIGHBOURS = 12  # A mover in more clashes than this is in a pile that bounds cannot describe.
_SOLVER_STEPS = 3000


def relax(movers: Movers, freedom: Floats, gap: float) -> Job[None]:
    """Sets the movers' shifts. `freedom` is (3, 3, movers)."""
    everyone = np.arange(movers.count)
    # The bodies that stay count as one more mover, with no freedom.
    freedom = np.concatenate([freedom, np.zeros((3, 3, 1))], axis=2)
    ends, normals, levels = np.zeros((2, 0), dtype=np.intp), np.zeros((3, 0)), np.zeros(0)
    for turn in range(_ROUNDS):
        progress = Progress("Spreading", turn / _ROUNDS)
        yield from reporting(movers.stand_in_the_way(np.ones(movers.count, dtype=bool)), progress)
        pairs, deepest = yield from reporting(in_conflict(movers.pairs_round(everyone, gap), gap), progress)
        new = movers.mover[pairs.bodies] % (movers.count + 1)
        can_move = freedom.any(axis=(0, 1))
        crowded = np.append(
            np.bincount(new.ravel(), minlength=movers.count + 1)[:-1] > _MOST_NEIGHBOURS, False
        )
        usable = ~crowded[new].any(axis=0)
        sharing = group_any(
            np.hstack([ends, new[:, usable & can_move[new].all(axis=0)]]).ravel(), movers.count + 1
        )
        chosen = np.flatnonzero(usable & (sharing & can_move)[new].any(axis=0))
        if not len(chosen):
            return
        pairs, new = pairs.keep(chosen), new[:, chosen]
        either = freedom[..., new].sum(axis=2).transpose(2, 0, 1)
        either = (either @ np.linalg.pinv(either, 1e-6, hermitian=True)).transpose(1, 2, 0)
        front = unit((yield from reporting(fronts(movers, pairs), progress)))
        pushes = yield from reporting(
            mesh_pushes(pairs, deepest.keep(chosen), front, either, gap, is_quick=True), progress
        )
        found = np.isfinite(pushes[0])
        relative = np.subtract(*(movers.body_shifts(bodies) for bodies in pairs.bodies[::-1]))
        ends, normals = np.hstack([ends, new[:, found]]), np.hstack([normals, unit(pushes)[:, found]])
        levels = np.append(levels, (dot(unit(pushes), relative) + norm(pushes))[found])
        shifts = yield from _least_shifts(freedom, ends, normals, levels, pairs.tolerance.min() / 20)
        # Bounds that contradict each other would throw a mover far away.
        sane = norm(shifts) <= group_sums(ends.ravel(), np.tile(np.abs(levels), 2), movers.count + 1).sum()
        movers.shifts[:] = (shifts * sane)[:, :-1]


def _least_shifts(
    freedom: Floats, ends: Ints, normals: Floats, levels: Floats, precision: float
) -> Job[Floats]:
    """The least shifts with `normal . (second - first) >= level`, by accelerated ascent on the dual."""
    count = freedom.shape[2]
    pulls = np.array(
        [-(freedom[..., ends[0]] * normals).sum(axis=1), (freedom[..., ends[1]] * normals).sum(axis=1)]
    )
    crowding = np.bincount(ends.ravel(), minlength=count)[ends]
    rate = 1 / np.maximum((crowding * (pulls * pulls).sum(axis=1)).sum(axis=0), 1e-3)
    force = ahead = np.zeros(len(levels))
    momentum = 0
    for step in range(_SOLVER_STEPS):
        shifts = group_sums(ends.ravel(), np.hstack(pulls * ahead), count)
        missing = levels - dot(normals, shifts[:, ends[1]] - shifts[:, ends[0]])
        stronger = np.maximum(ahead + rate * missing, 0)
        if (np.abs(stronger - ahead) / rate).max(initial=0) <= precision / 10:
            break
        momentum = momentum + 1 if np.dot(stronger - ahead, stronger - force) >= 0 else 0
        force, ahead = stronger, stronger + (stronger - force) * momentum / (momentum + 3)
        if step % 200 == 199:
            yield Progress("Spreading", 1.0)
    return shifts

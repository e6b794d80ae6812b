"""From a free translation to the best one nearby, by sliding along whatever is in the way.

Two triangles are convex, so the plane between their closest points is a safe wall for the
translation. Each round aims at the best point within the walls known so far, moves as far towards
it as is free, and learns new walls from the faces that stopped it. The idea of projecting onto a
local contact space is from Je et al., PolyDepth (2012).
"""

import numpy as np

from ..arrays import Floats, Ints, dot, norm, scatter, unit
from ..groups import group_ranks
from ..jobs import Steps
from ..mesh.triangles import closest_pairs
from .half_spaces import nearest_feasible
from .obstruction import Obstruction, Snags

_STEPS = np.array([1.0, 0.5, 0.15])
_NEW_WALLS = 8  # Per blocked step.
_WALLS = 24


def glide(
    obstruction: Obstruction,
    mover: Ints,
    shifts: Floats,
    freedom: Floats,
    precision: Floats,
    rounds: int,
    origin: Floats | None = None,
) -> Steps[Floats]:
    """Shorten each free translation, a column of `shifts`, within the span of its (3, 3, n) `freedom`.

    The translations count from `origin`, if that is not where the obstruction has the movers.
    """
    origin = np.zeros_like(shifts) if origin is None else origin
    shifts, going = shifts.copy(), np.arange(len(mover))
    stride, is_last = np.ones(len(mover)), np.zeros(len(mover), dtype=bool)
    walls = Snags.joined([])  # Their `pose` is the column of `shifts`.
    for _ in range(rounds):
        aims, walls = _aims(obstruction, walls, origin, shifts, freedom, precision)
        gain = norm(shifts) - norm(aims)
        going = going[(gain > np.where(is_last, precision, 1e-6 * precision))[going]]
        if not len(going):
            break
        is_last = gain <= precision  # Still worth one try: against flat faces it is the exact answer.
        trials = shifts[:, None, going] + (aims - shifts)[:, None, going] * (_STEPS[:, None] * stride[going])
        owner = np.tile(going, len(_STEPS))
        poses = origin[:, owner] + trials.reshape(3, -1)
        blocked, snags = yield from obstruction.test(mover[owner], poses, explain=True)
        free = ~blocked.reshape(len(_STEPS), -1)
        moved = np.flatnonzero(free.any(axis=0))
        shifts[:, going[moved]] = trials[:, free.argmax(axis=0)[moved], moved]
        # A step that lands wholly inside something finds no faces to learn from.
        swallowed = (blocked & ~np.isin(np.arange(len(owner)), snags.pose)).reshape(free.shape).all(axis=0)
        stride[going] = np.where(swallowed, stride[going] / 10, 1.0)
        snags = snags.keep(group_ranks(snags.pose, scatter(len(snags.pose))) < _NEW_WALLS)
        walls = Snags.joined([walls.keep(np.isin(walls.pose, going)), snags._replace(pose=owner[snags.pose])])
    return shifts


def _aims(
    obstruction: Obstruction, walls: Snags, origin: Floats, shifts: Floats, freedom: Floats, precision: Floats
) -> tuple[Floats, Snags]:
    """The least translation within the walls as seen from where each mover is, and the walls that matter."""
    if not len(walls.pose):
        return np.zeros_like(shifts), walls
    here = shifts.take(walls.pose, axis=1)
    on_still, on_moving = closest_pairs(*obstruction.triangles(walls, origin.take(walls.pose, axis=1) + here))
    gap = norm(on_moving - on_still)
    normal = (freedom.take(walls.pose, axis=2) * unit(on_moving - on_still)).sum(axis=1)
    level = dot(normal, here) - np.maximum(gap - obstruction.margin(walls), 0)
    slot = group_ranks(walls.pose, level)
    levels = np.zeros((slot.max() + 1, shifts.shape[1]))
    normals = np.zeros((3, *levels.shape))
    normals[:, slot, walls.pose], levels[slot, walls.pose] = normal, level
    aims = nearest_feasible(normals, levels, precision / 100)
    tightness = level - dot(normal, aims.take(walls.pose, axis=1))
    return aims, walls.keep(group_ranks(walls.pose, tightness) < _WALLS)

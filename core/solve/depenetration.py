"""Easing a part back into a snug socket, which is far too small a target for samples to hit."""

import numpy as np

from ..base import Floats, Steps, dot, norm, unit
from ..query import Effort, OverlapTest, Proximity, quick_depths
from ..world import MeshPairs
from .contact_projection import ContactProjection
from .pockets import are_hooked
from .push_search import PushSearch, polished

_ROUNDS = 10
_EFFORT = Effort(samples=2048, seeds=16, climbers=1, rounds=0)


def shorten_by_depenetration(
    pushes: Floats, pairs: MeshPairs, deepest: Proximity, searches: PushSearch, overlap_test: OverlapTest
) -> Steps[None]:
    """Replace each push of a hooked pair that has a free place nearer by."""
    length, freedom = np.nan_to_num(norm(pushes), nan=np.inf), searches.freedom
    mover = np.flatnonzero(are_hooked(pairs.placed, pairs.bodies, length, deepest.length))
    if not len(mover):
        return
    shifts = yield from _depenetrate(
        pairs.keep(mover), deepest.keep(mover), freedom[..., mover], 0.6 * length[mover]
    )
    shifts *= norm(shifts) < length[mover]
    (free,) = yield from searches.free(mover, shifts[:, None])
    if len(mover := mover[free]):
        projection = ContactProjection.of(overlap_test, mover, shifts[:, free], freedom[..., mover])
        pushes[:, mover] = yield from polished(searches, projection)


def _depenetrate(pairs: MeshPairs, deepest: Proximity, freedom: Floats, budget: Floats) -> Steps[Floats]:
    """Take the deepest point out of the other body, again and again, going no further than `budget`.

    The translations are not checked. They are zero where the clash did not end.
    """
    shifts, is_free = np.zeros((3, len(pairs))), np.zeros(len(pairs), dtype=bool)
    going, step = np.arange(len(pairs)), _way_out(deepest, freedom)
    for _ in range(_ROUNDS):
        shifts[:, going] += step + unit(step) * pairs.tolerance[going] / 20
        found = yield from quick_depths(pairs.keep(going).pushed(shifts[:, going]), _EFFORT)
        is_free[going] = found.length < pairs.tolerance[going] / 8
        last, step = step, _way_out(found, freedom[..., going])
        budget = budget - norm(last)
        # A part that is too large for its socket is thrown from side to side.
        bounces = dot(step, last) <= -0.5 * dot(last, last)
        goes_on = ~is_free[going] & ~bounces & (found.length < budget)
        going, step, budget = going[goes_on], step[:, goes_on], budget[goes_on]
        if not len(going):
            break
    return np.where(is_free, shifts, 0.0)


def _way_out(deepest: Proximity, freedom: Floats) -> Floats:
    return (freedom * np.subtract(*deepest.points)).sum(axis=1)

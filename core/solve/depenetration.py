"""Easing a part back into a snug socket, which is far too small a target for samples to hit."""

import numpy as np

from ..base import Floats, Steps, dot, group_any, norm, unit
from ..query import OverlapTest, Proximity, deepen, sample_crossings
from ..world import MeshPairs
from .contact_projection import ContactProjection
from .pockets import are_hooked
from .push_search import PushSearch, polished

_ROUNDS = 10


def shorten_by_depenetration(
    pushes: Floats, pairs: MeshPairs, deepest: Proximity, searches: PushSearch, overlap_test: OverlapTest
) -> Steps[None]:
    """Replace each push of a hooked pair that has a free seat nearer by."""
    length, freedom = np.nan_to_num(norm(pushes), nan=np.inf), searches.freedom
    mover = np.flatnonzero(are_hooked(pairs.placed, pairs.bodies, length, deepest.length))
    if not len(mover):
        return
    seats = yield from _seat(pairs.keep(mover), deepest.keep(mover), freedom[..., mover], 0.6 * length[mover])
    seats *= norm(seats) < length[mover]
    (free,) = yield from searches.free(mover, seats[:, None])
    if len(mover := mover[free]):
        projection = ContactProjection.of(overlap_test, mover, seats[:, free], freedom[..., mover])
        pushes[:, mover] = yield from polished(searches, projection)


def _seat(pairs: MeshPairs, deepest: Proximity, freedom: Floats, budget: Floats) -> Steps[Floats]:
    """Take the deepest point out of the other body, again and again, going no further than `budget`.

    The translations are not checked. They are zero where the clash did not end.
    """
    shifts, seated = np.zeros((3, len(pairs))), np.zeros(len(pairs), dtype=bool)
    going, step = np.arange(len(pairs)), _way_out(deepest, freedom)
    for _ in range(_ROUNDS):
        shifts[:, going] += step + unit(step) * pairs.tolerance[going] / 20
        found = yield from _deepest(pairs.keep(going).pushed(shifts[:, going]))
        seated[going] = found.length < pairs.tolerance[going] / 8
        last, step = step, _way_out(found, freedom[..., going])
        budget = budget - norm(last)
        # A part that is too large for its socket is thrown from side to side.
        bounces = dot(step, last) <= -0.5 * dot(last, last)
        goes_on = ~seated[going] & ~bounces & (found.length < budget)
        going, step, budget = going[goes_on], step[:, goes_on], budget[goes_on]
        if not len(going):
            break
    return np.where(seated, shifts, 0.0)


def _way_out(deepest: Proximity, freedom: Floats) -> Floats:
    step: Floats = (freedom * np.subtract(*deepest.points)).sum(axis=1)
    return step


def _deepest(pairs: MeshPairs) -> Steps[Proximity]:
    """Of no depth where no faces cross."""
    crossing, found = (yield from sample_crossings(pairs)), Proximity.none(len(pairs))
    found.points[..., crossing.pair] = crossing.points
    yield from deepen(pairs, found, crossing, thorough=False)
    found.length[~group_any(crossing.pair, len(pairs))] = 0
    return found

"""The exact gap between bodies that do not clash, with their closest points.

It is a branch and bound through both hierarchies. A thin beam goes first, to get a good bound early.
"""

import numpy as np

from ..base import GAP_ACCURACY, Bools, Floats, Ints, Steps, best_first, norm, scatter_min
from ..mesh import closest_pairs
from ..world import MeshPairs
from .face_pairs import FacePairs, face_pairs_among
from .proximity import Proximity
from .traversal import candidate_faces

_BEAM = 6


def close_in(pairs: MeshPairs, closest: Proximity, near: FacePairs, limit: Floats) -> Steps[None]:
    """Lower each pair's gap to that of its closest contact, if that is within `limit`."""
    if not len(near):
        return
    near = near.keep(near.real(pairs.placed).all(axis=0))
    at_least = np.maximum(near.plane_gap, 0)

    def may_be_closer(items: Ints) -> Bools:
        return at_least.take(items) <= _worth_beating(pairs, closest, limit).take(near.pair.take(items))

    for items in best_first(near.pair, -at_least, may_be_closer, first=1, size=1024):
        pair, points = near.pair[items], np.array(closest_pairs(*near.triangles(pairs, items)))
        best = scatter_min(closest.length, pair, norm(points[1] - points[0]))
        closest.points[..., pair[best]] = points[..., best]
        yield


def find_gaps(pairs: MeshPairs, limit: Floats) -> Steps[Proximity]:
    """Branch and bound over both trees. A gap over the limit may come out larger, or infinite."""
    closest, reach = Proximity.none(len(pairs), np.inf), limit.copy()
    # A beam first: for bodies that touch, it mostly finds all there is to know.
    for beam in _BEAM, 0:
        for found in candidate_faces(
            pairs.placed, pairs.bodies, reach, closest_only=not beam, beams=[beam], repeatable=bool(beam)
        ):
            slightly_more = reach * (1 + 1e-6)  # Plane heights are single precision.
            yield from close_in(pairs, closest, face_pairs_among(pairs, found, slightly_more), slightly_more)
            np.minimum(reach, _worth_beating(pairs, closest, limit), out=reach)
            yield
    return closest


def _worth_beating(pairs: MeshPairs, closest: Proximity, limit: Floats) -> Floats:
    gap = closest.length
    return np.minimum(
        np.where(gap <= pairs.tolerance, gap - GAP_ACCURACY * pairs.tolerance, gap * (1 - 2e-7)), limit
    )

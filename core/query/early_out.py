"""A thin beam through two dense meshes usually proves their clash, and saves listing every contact."""

import numpy as np

from ..base import Bools, Steps, group_ranks
from ..mesh import crossings
from ..world import GUESSED, MeshPairs
from .depth import Proximity, measure
from .face_pairs import find_face_pairs
from .intrusion import SHARES, points_below
from .surfaces import between_surfaces, entangled_faces, record_crossing

_DENSE = 400  # Faces of the smaller mesh.
_BEAM = 64
_TRIED = 3  # Crossings per pair.
_SHARES = SHARES[1:]  # A crossing of the real faces has no depth itself.


def early_out(pairs: MeshPairs, deepest: Proximity, wanted: Bools) -> Steps[Bools]:
    """Deepens the witnesses, and says which pairs it proved to clash with no guess about holes.

    It may miss anything, but what it finds is true.
    """
    placed, certain = pairs.placed, np.zeros(len(pairs), dtype=bool)
    dense = wanted & (placed.face_count(pairs.bodies).min(axis=0) >= _DENSE)
    if not dense.any():
        return certain
    near = yield from find_face_pairs(pairs, dense, beam=_BEAM)
    near = near.keep((near.plane_gap < -pairs.tolerance[near.pair]) & near.real(placed).all(axis=0))
    if not len(near):
        return certain
    triangles = pairs.triangles(near.pair, near.faces)
    crossed, segments = crossings(*triangles)
    best = group_ranks(near.pair[crossed], -near.plane_gap[crossed]) < _TRIED
    crossed, middles = crossed[best], segments[..., best].mean(axis=1)
    first, second = (each[..., crossed] for each in triangles)
    points = np.concatenate(
        [points_below(middles, first, second, _SHARES), points_below(middles, second, first, _SHARES)], axis=1
    )
    side = 2 * near.pair[crossed] + np.repeat([0, 1], len(_SHARES))[:, None]
    side = side.ravel()
    depth, _ = yield from measure(pairs, deepest, side, points.reshape(3, -1))
    certain[
        side[(depth > pairs.tolerance[side >> 1]) & (placed.solid[pairs.target(side)] & GUESSED == 0)] >> 1
    ] = True

    near = between_surfaces(pairs, near.keep((deepest.length <= pairs.tolerance)[near.pair]))
    if len(near):
        depth, worst = yield from entangled_faces(pairs, near)
        record_crossing(pairs, deepest, near, np.flatnonzero(depth > pairs.tolerance), depth, worst)
    return certain

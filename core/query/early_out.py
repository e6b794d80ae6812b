"""A thin beam through two dense meshes usually proves their clash, and saves listing every contact."""

import numpy as np

from ..base import Bools, Steps, group_ranks
from ..mesh import crossings
from ..world import GUESSED, Pairs
from .depth import Witnesses, measure
from .face_pairs import find_contacts
from .intrusion import SHARES, points_below
from .surfaces import between_surfaces, entangled_faces, record_crossing

_DENSE = 400  # Faces of the smaller mesh.
_BEAM = 64
_TRIED = 3  # Crossings per pair.
_SHARES = SHARES[1:]  # A crossing of the real faces has no depth itself.


def quick_look(pairs: Pairs, deepest: Witnesses, wanted: Bools) -> Steps[Bools]:
    """Deepens the witnesses, and says which pairs it proved to clash with no guess about holes.

    It may miss anything, but what it finds is true.
    """
    placed, certain = pairs.placed, np.zeros(len(pairs), dtype=bool)
    dense = wanted & (placed.face_count(pairs.bodies).min(axis=0) >= _DENSE)
    if not dense.any():
        return certain
    contacts = yield from find_contacts(pairs, dense, beam=_BEAM)
    contacts = contacts.keep(
        (contacts.plane_gap < -pairs.tolerance[contacts.pair]) & contacts.real(placed).all(axis=0)
    )
    if not len(contacts):
        return certain
    triangles = pairs.triangles(contacts.pair, contacts.faces)
    crossed, segments = crossings(*triangles)
    best = group_ranks(contacts.pair[crossed], -contacts.plane_gap[crossed]) < _TRIED
    crossed, middles = crossed[best], segments[..., best].mean(axis=1)
    first, second = (each[..., crossed] for each in triangles)
    points = np.concatenate(
        [points_below(middles, first, second, _SHARES), points_below(middles, second, first, _SHARES)], axis=1
    )
    side = 2 * contacts.pair[crossed] + np.repeat([0, 1], len(_SHARES))[:, None]
    side = side.ravel()
    depth, _ = yield from measure(pairs, deepest, side, points.reshape(3, -1))
    certain[
        side[(depth > pairs.tolerance[side >> 1]) & (placed.solid[pairs.host(side)] & GUESSED == 0)] >> 1
    ] = True

    contacts = between_surfaces(pairs, contacts.keep((deepest.length <= pairs.tolerance)[contacts.pair]))
    if len(contacts):
        depth, worst = yield from entangled_faces(pairs, contacts)
        record_crossing(pairs, deepest, contacts, np.flatnonzero(depth > pairs.tolerance), depth, worst)
    return certain

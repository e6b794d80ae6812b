"""A thin beam through two dense meshes usually proves their clash, and saves listing every contact."""

import numpy as np

from ..arrays import Bools
from ..groups import group_ranks
from ..jobs import Steps
from ..mesh.triangles import crossings
from .depth import Witnesses, measure
from .intrusion import points_below
from .pairs import Pairs, find_contacts
from .surfaces import between_surfaces, entangled_faces, record_crossing

_DENSE = 400  # Faces of the smaller mesh.
_BEAM = 256
_TRIED = 3  # Crossings per pair.


def quick_look(pairs: Pairs, deepest: Witnesses, wanted: Bools) -> Steps[None]:
    """Deepens the witnesses. It may miss anything, but what it finds is true."""
    placed = pairs.placed
    dense = wanted & (placed.face_count(pairs.bodies).min(axis=0) >= _DENSE)
    if not dense.any():
        return
    contacts = yield from find_contacts(pairs, dense, beam=_BEAM)
    contacts = contacts.keep(
        (contacts.plane_gap < -pairs.tolerance[contacts.pair]) & contacts.real(placed).all(axis=0)
    )
    if not len(contacts):
        return
    triangles = pairs.triangles(contacts.pair, contacts.faces)
    crossed, segments = crossings(*triangles)
    best = group_ranks(contacts.pair[crossed], -contacts.plane_gap[crossed]) < _TRIED
    crossed, middles = crossed[best], segments[..., best].mean(axis=1)
    first, second = (each[..., crossed] for each in triangles)
    points = np.concatenate(
        [points_below(middles, first, second), points_below(middles, second, first)], axis=1
    )
    side = 2 * contacts.pair[crossed] + np.repeat([0, 1], 3)[:, None]
    yield from measure(pairs, deepest, side.ravel(), points.reshape(3, -1))

    contacts = between_surfaces(pairs, contacts.keep((deepest.length <= pairs.tolerance)[contacts.pair]))
    if len(contacts):
        depth, worst = yield from entangled_faces(pairs, contacts)
        record_crossing(pairs, deepest, contacts, np.flatnonzero(depth > pairs.tolerance), depth, worst)

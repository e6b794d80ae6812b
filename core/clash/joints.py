"""A sheet in the joint between two shells that abut: it is in neither, yet deep in their union."""

import numpy as np

from ..arrays import Bools, Ints, dot
from ..groups import best_first, group_any
from ..jobs import Steps
from ..mesh.point_queries import inside
from ..mesh.triangles import area_vectors, closest_points
from .depth import Witnesses
from .directions import spread_directions
from .intrusion import SHRINK
from .pairs import MARGIN, Contacts, Pairs

_BALL = spread_directions(20)


def probe_joints(pairs: Pairs, deepest: Witnesses, contacts: Contacts) -> Steps[None]:
    """Where a guest's face has the host flush on both sides, see whether a small ball there is all host."""
    placed = pairs.placed
    has_joints = (placed.shell_count(pairs.bodies) > 1) & (placed.solid[pairs.bodies] != 0)
    lies_flat = np.maximum(-contacts.lowest, contacts.highest) < MARGIN * pairs.tolerance.take(contacts.pair)
    guest, contact = np.nonzero(lies_flat & has_joints[::-1].take(contacts.pair, axis=1))
    side, faces = 2 * contacts.pair[contact] + guest, contacts.faces[[guest, 1 - guest], contact]
    counts = placed.bounds_inside(pairs.host(side), faces[1]) & contacts.real(placed)[guest, contact]
    side, faces = side[counts], faces[:, counts]
    if not len(side):
        return
    guests, hosts = (
        placed.triangles(pairs.guest(side), faces[0]),
        placed.triangles(pairs.host(side), faces[1]),
    )
    agrees = dot(area_vectors(guests), area_vectors(hosts)) > 0
    keys, face = np.unique(side.astype(np.int64) * len(placed.forest.faces) + faces[0], return_inverse=True)
    between = np.flatnonzero((group_any(face[agrees], len(keys)) & group_any(face[~agrees], len(keys)))[face])

    def unproven(items: Ints) -> Bools:
        return (deepest.length <= pairs.tolerance)[side[between[items]] >> 1]

    for items in best_first(side[between], np.zeros(len(between)), unproven, first=8, size=256):
        tried = between[items]
        ours, theirs = guests[..., tried], hosts[..., tried]
        points = np.hstack([closest_points(ours, theirs.mean(axis=1)), ours.mean(axis=1)])
        sides = np.tile(side[tried], 2)
        radius = SHRINK * pairs.tolerance[sides >> 1]
        around = (points[:, None] + _BALL[..., None] * radius).reshape(3, -1)
        held = yield from inside(placed, np.tile(pairs.host(sides), _BALL.shape[1]), around)
        buried = held.reshape(-1, len(sides)).all(axis=0)
        deepest.deepen(sides[buried], radius[buried], points[:, buried], points[:, buried])

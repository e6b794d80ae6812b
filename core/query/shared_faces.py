"""A sheet in the joint between two shells that abut: it is in neither, yet deep in their union."""

import numpy as np

from ..base import Steps, dot, group_any, norm, spread_directions, unit
from ..mesh import area_vectors, closest_points
from ..world import REAL, Pairs
from .depth import Witnesses
from .face_pairs import FACE_REACH, Contacts
from .intrusion import SHRINK
from .point import inside

_BALL = spread_directions(20)


def probe_joints(pairs: Pairs, deepest: Witnesses, contacts: Contacts) -> Steps[None]:
    """Where a guest's face has the host flush on both sides, see whether a small ball there is all host."""
    placed = pairs.placed
    has_joints = (placed.shell_count(pairs.bodies) > 1) & (placed.solid[pairs.bodies] != 0)
    lies_flat = np.maximum(-contacts.lowest, contacts.highest) < FACE_REACH * pairs.tolerance.take(
        contacts.pair
    )
    guest, contact = np.divmod(
        np.flatnonzero(lies_flat & has_joints[::-1].take(contacts.pair, axis=1)), len(contacts)
    )
    side, faces = 2 * contacts.pair[contact] + guest, contacts.faces[[guest, 1 - guest], contact]
    counts = placed.bounds_inside(pairs.host(side), faces[1]) & placed.is_of(REAL, faces[0])
    side, faces = side[counts], faces.compress(counts, axis=1)
    if not len(side):
        return
    guests, hosts = (
        placed.triangles(pairs.guest(side), faces[0]),
        placed.triangles(pairs.host(side), faces[1]),
    )
    agrees = dot(area_vectors(guests), area_vectors(hosts)) > 0
    keys, face = np.unique(side.astype(np.int64) * len(placed.forest.faces) + faces[0], return_inverse=True)
    between = np.flatnonzero((group_any(face[agrees], len(keys)) & group_any(face[~agrees], len(keys)))[face])

    guests, hosts = guests.take(between, axis=2), hosts.take(between, axis=2)
    points = np.hstack([closest_points(guests, hosts.mean(axis=1)), guests.mean(axis=1)])
    side, normals = np.tile(side[between], 2), np.tile(unit(area_vectors(hosts)), 2)
    radius = SHRINK * pairs.tolerance[side >> 1]
    # Mostly the guest is only beside the joint. Its face must lie on the host's, with the host to each side.
    buried = np.flatnonzero(norm(closest_points(np.tile(hosts, 2), points) - points) < radius)
    for directions in (
        np.stack([normals, -normals], axis=1),
        np.broadcast_to(_BALL[..., None], (*_BALL.shape, len(side))),
    ):
        around = points[:, None, buried] + directions[..., buried] * radius[buried]
        held = yield from inside(
            placed, np.tile(pairs.host(side[buried]), around.shape[1]), around.reshape(3, -1)
        )
        buried = buried[held.reshape(around.shape[1:]).all(axis=0)]
    deepest.deepen(side[buried], radius[buried], points[:, buried], points[:, buried])

"""One step towards rest: the small moves that lower the bodies most, within their contacts.

Friction is Anitescu's convex form of Coulomb's ("Optimization-based simulation of nonsmooth rigid multibody
dynamics", 2006), with a pyramid for the cone. It lifts a sliding body a little, and is exact for one at rest.
Departure: there is no momentum. A body moves against a drag, and at most by its *stride*.
"""

import numpy as np

from ...base import Floats, Ints, Steps, cross, unit
from ...query import Contacts
from ..rooms import UP
from .interior_point import Inequalities, minimise
from .rigid_bodies import RigidBodies

SKIN = 0.3  # Of the tolerance: bodies land this far apart, and are left alone while they are any closer.
NOISE = 0.03  # Of the tolerance: an overlap that is left alone, so that an exact fit does not jam.
_MOST_TURN = 0.1  # Radians about each axis. The contacts are linear.
_ACCURACY = 3e-7
_COMPLIANCE = 1e-5  # Of the tolerance, under all the bodies' weight.
_GROWTH, _GROWING_FORCE = 0.5, 20.0  # Of a stride, and of all the bodies' weight.


def step(
    bodies: RigidBodies,
    mover: Ints,
    stride: Floats,
    fall: Floats,
    contacts: Contacts,
    ends: Ints,
    tolerance: Floats,
    friction: Floats,
) -> Steps[Floats]:
    """Move these movers. Returns their six moves, (n, 6), as shares of their strides.

    Args:
        stride: For each, the most that it may go along an axis, or turn its rim about one.
        fall: How far it would fall against its drag.
        ends: For each contact, (2, k), the two movers as places in `mover`, or -1 for what stays.
        tolerance, friction: For each contact.
    """
    mass, scale, radius = bodies.mass[mover], bodies.scale[mover], bodies.radius[mover]
    shifts, turns = bodies.ways(mover)
    turning = np.minimum(stride / (radius * scale), _MOST_TURN)
    shifts, turns = shifts * stride[:, None, None], turns * turning[:, None, None]
    # A seventh unknown, from -1 to 1, makes a body grow by nothing or by twice this.
    growth = np.minimum(1 - scale, _GROWTH * stride / radius) / 2
    lever = scale * np.einsum("nij,nj->in", bodies.rotation[mover], bodies.lever[mover])
    torque = cross(lever, -UP[:, None] * mass)
    pull = np.column_stack(
        [
            -mass[:, None] * (UP @ shifts),
            np.einsum("in,nij->nj", torque, turns),
            _GROWING_FORCE * mass.sum() * growth * radius,
        ]
    )
    stiffness = np.outer(mass * stride**2 / fall, [1, 1, 1, 0.3, 0.3, 0.3, 1])

    normal = contacts.normal
    downhill = unit(cross(normal, cross(normal, (UP + (1e-6, 0, 0))[:, None])))
    across = cross(normal, downhill)
    directions = (normal[:, None] + friction * np.stack([downhill, -downhill, across, -across], axis=1)).T
    moves, sign = np.maximum(ends, ends.max(axis=0) * (ends < 0)), (ends >= 0) * np.array([[-1], [1]])
    rows = []
    for end, side in zip(moves, sign, strict=True):
        arm = (contacts.point.T - bodies.position[mover[end]])[:, None]
        swelling = (directions * arm).sum(axis=2, keepdims=True) * (growth / scale)[end, None, None]
        parts = directions @ shifts[end], cross(arm.T, directions.T).T @ turns[end], swelling
        rows.append(np.concatenate(parts, axis=2) * side[:, None, None])
    room = np.where(
        contacts.gap < -NOISE * tolerance, contacts.gap, np.maximum(contacts.gap - SKIN * tolerance, 0)
    )
    room = room[:, None] + rows[0][..., 6] + rows[1][..., 6]
    width, length = 7 if growth.any() else 6, stride[moves].max(axis=0)[:, None]
    limits = Inequalities(
        moves.T,
        np.concatenate([each[..., :width] for each in rows], axis=2) / length[..., None],
        room / length,
        _COMPLIANCE * tolerance[:, None] / (mass.sum() * length**2),
    )
    # The lightest body may have to carry the heaviest.
    work, accuracy = mass.max() * stride, _ACCURACY * mass.min() / mass.max()
    found = yield from minimise(stiffness[:, :width], pull[:, :width], work, limits, accuracy)
    bodies.advance(mover, found[:, :3] * stride[:, None], found[:, 3:6] * turning[:, None])
    grown = scale + growth * (1 + found[:, -1])
    bodies.scale[mover] = np.where((1 - grown) * radius < 1e-3 * stride, 1, grown)
    return found[:, :6]

"""The steps of a settling, until all have stopped.

1. Find the contacts of the islands of movers that have not stopped.
2. An island that is near nothing else falls straight to its first contact, by a shape cast.
3. Otherwise all take a step together (`step.py`), and their strides are adapted (`strides.py`).

An *island* is a set of movers that contacts join. The `ends` of pairs or contacts are their two movers,
(2, n), with -1 for a body that stays. A value that is appended to a per-mover array is thus that body's.
"""

import numpy as np

from ...base import Bools, Floats, Ints, Steps, group_any, group_argmax
from ...mesh import components, edge_keys
from ...query import Contacts, Features, find_contacts, reduce_contacts
from ...world import MeshPairs, PlacedMeshes
from .step import step
from .strides import Strides
from .surroundings import Surroundings
from .untangling import take_to_the_top

_STEEPEST, _GRIP = 0.7, 1.15  # What stays holds a mover up to this slope, with this much friction to spare.
_STATIC = 1.2  # A mover has this much more friction until it has moved.
_REACH, _LEAST_REACH = 1.1, 0.004  # Of two strides, and of a radius.
_STEPS_TO_A_CAST, _MOST_JAMS = 4, 4


class Settling:
    """Movers that fall off the world, or have no room to grow, leave the scene."""

    def __init__(self, scene: Surroundings, features: Features, is_free: Bools, friction: float) -> None:
        movers = scene.movers
        self._scene, self._features, self._is_free, self._friction = scene, features, is_free, friction
        tolerance = np.full(movers.count, np.inf)
        np.minimum.at(
            tolerance, movers.mover[movers.moving], movers.world.most_tolerance(movers.asked)[movers.moving]
        )
        self.strides, self._steps = Strides(scene.bodies, tolerance), 0
        self._depth, self._margin = np.zeros((2, movers.count))
        # Sorted keys of pairs, and the deepest contact of each: its depth and its normal.
        self._deepest: tuple[Ints, Floats] = np.zeros(1, np.int64), np.zeros((4, 1))
        self._jams = np.zeros(movers.count, np.intp)
        features.move(scene.body_motions())

    @property
    def are_moving(self) -> Bools:
        return self._is_free & self._scene.is_present & ~self.strides.are_at_rest

    @property
    def are_wedged(self) -> Bools:
        return self._jams > _MOST_JAMS

    def advance(self) -> Steps[None]:
        scene, strides, is_going = self._scene, self.strides, self._is_free & self._scene.is_present
        placed, count = scene.placed(), len(is_going)
        self._features.move(scene.body_motions())
        # What the last step ran into unseen must be within reach now.
        self._margin = (
            np.maximum(_REACH * strides.stride, strides.moved - self._margin / 2) + self._depth
        ) * is_going
        pairs = yield from scene.pairs(placed, is_going, self._margin)
        ends = np.append(np.where(is_going, np.arange(count), -1), -1)[scene.movers.mover[pairs.bodies]]
        is_awake = _whole_islands(self.are_moving, ends)
        active = is_awake[ends[1]]
        contacts, ends, tolerance = yield from self._contacts(pairs.keep(active), ends[:, active])
        self._steps += 1
        if self._steps % _STEPS_TO_A_CAST == 1 and (yield from self._free_fall(placed, is_awake, ends)):
            self._features.move(scene.body_motions())
            return
        mover, place = np.flatnonzero(is_awake), np.append(np.cumsum(is_awake) - 1, -1)[ends]
        limits, friction = (strides.stride[mover], strides.fall[mover]), self._frictions(contacts, ends)
        shares = yield from step(scene.bodies, mover, *limits, contacts, place, tolerance, friction)
        strides.adapt(mover, shares)
        if (is_jammed := strides.are_stalled & scene.is_present).any():
            self._jams += is_jammed
            scene.is_present[self.are_wedged] = False
            yield from take_to_the_top(scene, is_jammed & scene.is_present)
            strides.restart(is_jammed)
            self._features.move(scene.body_motions())

    def _contacts(self, pairs: MeshPairs, ends: Ints) -> Steps[tuple[Contacts, Ints, Floats]]:
        """With each one's ends and tolerance."""
        bodies, keys = self._scene.bodies, edge_keys(*pairs.bodies)
        known, deepest = self._deepest
        at = np.searchsorted(known, keys).clip(max=len(known) - 1)
        deepest = deepest[:, at] * (known[at] == keys)
        depth = 1.05 * deepest[0] + 2 * pairs.tolerance
        size = np.append(bodies.radius * bodies.scale, np.inf)[ends].min(axis=0)
        wanted = np.append(self._margin, 0)[ends].sum(axis=0) + 2 * pairs.tolerance
        reach, least = wanted.copy(), np.minimum(wanted, depth + _LEAST_REACH * size)
        contacts = yield from find_contacts(self._features, pairs, reach, least, depth, deepest[1:])
        self.strides.limit_to_reach(_least_of(ends, reach / wanted, np.ones(len(self._margin))))
        near, far = np.unique(contacts.pair), np.full(len(self._margin), np.inf)
        self.strides.limit_by_neighbours(
            *(_least_of(ends[:, near], each[near], far) for each in (size, pairs.tolerance))
        )
        contacts = reduce_contacts(contacts, np.append(self.strides.stride, 0)[ends].sum(axis=0), size)
        none = np.zeros((4, 1))  # For a pair with no contact, whose index is -1.
        deepest = np.hstack([np.vstack([np.maximum(-contacts.gap, 0), contacts.normal]), none])
        deepest = deepest[:, group_argmax(contacts.pair, -contacts.gap, len(pairs))]
        self._depth = -_least_of(ends, -deepest[0], np.zeros(len(self._margin)))
        self._deepest = (np.append(0, np.sort(keys)), np.hstack([none, deepest[:, np.argsort(keys)]]))
        return contacts, ends[:, contacts.pair], pairs.tolerance[contacts.pair]

    def _frictions(self, contacts: Contacts, ends: Ints) -> Floats:
        """A ball slides where it would roll, and what is growing must not jam."""
        bodies = self._scene.bodies
        has_moved = bodies.travel() > 0.01 * bodies.radius
        friction = self._friction * np.where(np.append(has_moved, False)[ends].any(axis=0), 1, _STATIC)
        friction *= contacts.normal[2] ** 2  # Or else bodies could be held by being wedged side by side.
        slope = np.hypot(*contacts.normal[:2]) / np.maximum(contacts.normal[2], 1e-9)
        grips = (ends[0] < 0) & (slope < _STEEPEST) & (self._friction > 0)
        slips = np.append(bodies.is_round, False)[ends].any(axis=0)
        slips |= _whole_islands(bodies.scale < 1, ends)[ends[1]] & ~grips
        return np.where(slips, 0, np.maximum(friction, _GRIP * slope * grips))

    def _free_fall(self, placed: PlacedMeshes, is_awake: Bools, ends: Ints) -> Steps[bool]:
        """Islands that nothing holds fall to just above their first contact. Says whether any fell."""
        scene, bodies, stride = self._scene, self._scene.bodies, self.strides.stride
        is_held = group_any(ends[1, ends[0] < 0], len(stride)) | (bodies.joints.freedom[:, 2, 2] < 1 - 1e-9)
        is_held |= bodies.scale < 1
        is_falling = is_awake & ~_whole_islands(is_held, ends)
        if not is_falling.any():
            return False
        island = components(len(stride), *ends[:, ends[0] >= 0])
        room = yield from scene.free_distance(placed, np.where(is_falling, island, -1))
        room = _least_of(island[None], room - stride / 2, np.full(len(stride), np.inf))[island]
        drop = np.where(is_falling & (room > stride), room, 0)
        scene.is_present[np.isinf(drop)] = False
        bodies.position[:, 2] -= np.where(np.isinf(drop), 0, drop)
        return bool(drop.any())


def _whole_islands(marked: Bools, ends: Ints) -> Bools:
    """All the movers that these pairs join to a marked one."""
    island = components(len(marked), *ends[:, ends[0] >= 0])
    return group_any(island[marked], len(marked))[island]


def _least_of(members: Ints, values: Floats, start: Floats) -> Floats:
    """`start`, lowered by each value at each of its (k, n) members. A member of -1 is none."""
    least = np.append(start, 0)
    np.minimum.at(least, members.ravel(), np.tile(values, len(members)))
    return least[:-1]

"""Settle: let movers fall, tip and roll to rest, by their true shapes.

It is quasi-static: there is no momentum, so nothing bounces and nothing is thrown.

1. Overlaps are undone (`untangling.py`).
2. All move down in small steps, until they stop (`descent.py`).
3. What has fallen off the world is put back. Short strides can stop too soon, so go back to 1 until a round
   moves nothing.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...base import Bools, Floats, Ints, Job, Progress, checked_length, group_any, reporting
from ...query import Features
from ...world import Body, PairRule
from ..movers import Movers
from ..rooms import UP
from .descent import Settling
from .rigid_bodies import Joints, RigidBodies
from .step import SKIN
from .surroundings import Surroundings
from .untangling import lift, shrink

FRICTION = 0.2  # Just under what Blender's rigid bodies have by default, so that they find a heap at rest.

_MOST_STEPS, _ROUNDS = 2000, 6
_AT_REST = 0.005  # Of its radius: the most that a mover goes in the last round.


@dataclass(frozen=True)
class Settled:
    """Arrays have a row for each mover. Those of the first three masks stay where they were."""

    motions: Floats  # (movers, 4, 4), in the world.
    is_unsupported: Bools  # Nothing is below it.
    has_fallen: Bools  # Off the world.
    is_wedged: Bools  # It has no room to get out of a clash.
    is_restless: Bools  # It was still moving, or in a clash, when the steps ran out.
    rooms: Ints  # The closed bodies that were taken for rooms.


def settle_movers(
    bodies: Sequence[Body],
    mover: Ints,
    joints: Joints | None = None,
    tolerance: float | None = None,
    friction: float = FRICTION,
    wanted: PairRule | None = None,
    show: Callable[[Floats], None] | None = None,
) -> Job[Settled]:
    """Let the movers come to rest, under gravity along -Z.

    Args:
        mover: Each body's mover, or -1.
        joints: How they may move. Left out, they are free.
        wanted: Picks the pairs of bodies that are in each other's way.
        show: It is given the motions after each step.
    """
    friction, count = checked_length(friction, "friction"), int(np.max(mover, initial=-1)) + 1
    every_way = np.tile(np.eye(3), (count, 1, 1))
    joints = joints or Joints(np.zeros((count, 3)), every_way, every_way, np.zeros((count, 3)))
    movers = yield from Movers.of(
        bodies, mover, tolerance, wanted, np.outer(-UP, np.ones(count)), rooms_stay=True
    )
    is_free = group_any(movers.mover[movers.moving], count) & joints.freedom.any(axis=(1, 2))
    starting = Progress("Undoing overlaps", 0.0)
    is_wedged = yield from reporting(lift(movers, is_free, joints.freedom), starting)
    scene = Surroundings(movers, RigidBodies.of(movers, joints), np.ones(count, dtype=bool))
    is_wedged |= yield from reporting(shrink(scene, is_free & ~is_wedged), starting)
    below = yield from reporting(scene.free_distance(scene.placed(), np.arange(count)), starting)
    is_unsupported = is_free & ~is_wedged & np.isinf(below)
    is_free &= ~is_wedged & ~is_unsupported
    scene.bodies.go_home(~is_free)
    has_fallen = np.zeros(count, dtype=bool)
    yield from reporting(shrink(scene, is_free), starting)  # Those that went home may overlap the others.
    features = yield from reporting(Features.of(movers.home, movers.moving), starting)
    steps, is_restless = 0, np.zeros(count, dtype=bool)
    for _ in range(_ROUNDS):
        settling = Settling(scene, features, is_free, friction)
        start = scene.bodies.pose()
        for _ in range(_MOST_STEPS):
            if not (is_restless := settling.are_moving).any():
                break
            steps += 1
            yield from reporting(settling.advance(), Progress("Settling", steps / (steps + 60)))
            if show:
                show(scene.bodies.rigid_motions())
        is_wedged |= settling.are_wedged
        has_fallen |= ~scene.is_present & ~is_wedged
        is_free &= scene.is_present
        scene.bodies.go_home(~scene.is_present)
        scene.is_present[:] = True
        yield from reporting(shrink(scene, is_free), Progress("Checking", 1.0))
        has_moved = scene.bodies.travel(start) > _AT_REST * scene.bodies.radius
        if (scene.bodies.scale == 1).all() and (is_restless.any() or not has_moved.any()):
            break
    is_shrunken = scene.bodies.scale < 1  # The rounds ran out, and at its full size it overlaps something.
    # What has only closed a gap that counts as contact is left exactly as it was.
    scene.bodies.go_home(scene.bodies.travel() < SKIN * settling.strides.least)
    return Settled(
        scene.bodies.rigid_motions(),
        is_unsupported,
        has_fallen,
        is_wedged,
        is_restless | is_shrunken,
        movers.closed_rooms,
    )

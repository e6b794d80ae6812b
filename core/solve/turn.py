"""How far some bodies can turn together about an axis, each way, among others that stay."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    Bools,
    Floats,
    Job,
    Progress,
    checked_direction,
    checked_length,
    checked_vector,
    finish,
    reporting,
)
from ..query import TurnCast, axis_frame, pairs_on_shared_rings
from ..world import Body, MeshPairs, PairRule, Pairs, index_by_name
from .movers import Movers


@dataclass(frozen=True, eq=False)
class TurnStop:
    """What ends a turn."""

    moving: str  # The names of the two bodies.
    fixed: str
    point: Floats  # Where they meet then, in the world. With a clearance, it is the middle of the gap.


@dataclass(frozen=True, eq=False)
class FreeTurn:
    """The free arc, in right-handed radians from where the bodies are. An end with no stop is infinite."""

    low: float = -math.inf
    high: float = math.inf
    low_stop: TurnStop | None = None
    high_stop: TurnStop | None = None
    rooms: tuple[str, ...] = field(default=(), repr=False)  # The closed meshes that were taken for rooms.


def free_turn(
    moving: Sequence[Body],
    fixed: Sequence[Body],
    origin: ArrayLike,
    axis: ArrayLike,
    clearance: float = 0.0,
    tolerance: float | None = None,
) -> FreeTurn:
    """How far the `moving` bodies can turn as one, each way, before they hit a `fixed` one.

    Parts that already touch or overlap stop the turn only where it makes them worse.

    Args:
        moving: One body or more. They are not checked against each other.
        fixed: What is in their way.
        origin: A point on the axis, shape (3,).
        axis: Its direction, shape (3,), at any length.
        clearance: The gap to stop at. Parts that are already nearer may get no nearer.
        tolerance: The largest overlap that counts as contact. None is the automatic one.

    Raises:
        ValueError: Nothing moves, two bodies in one list have the same name, or a number is not valid.
    """
    moving, fixed = _checked_bodies(moving, "moving"), _checked_bodies(fixed, "fixed")
    is_moving = np.arange(len(moving) + len(fixed)) < len(moving)
    return finish(free_turn_job(moving + fixed, is_moving, origin, axis, clearance, tolerance))


def free_turn_job(
    bodies: Sequence[Body],
    moving: Bools,
    origin: ArrayLike,
    axis: ArrayLike,
    clearance: float = 0.0,
    tolerance: float | None = None,
    wanted: PairRule | None = None,
) -> Job[FreeTurn]:
    """`free_turn` for one list of bodies, in which only the `wanted` pairs are in each other's way."""
    frame = axis_frame(checked_vector(origin, "origin"), checked_direction(axis, "axis"))
    clearance = checked_length(clearance, "clearance")
    movers = yield from Movers.of(bodies, np.where(moving, 0, -1), tolerance, wanted)
    world, placed = movers.world, movers.home.moved(np.broadcast_to(frame[:3], (len(bodies), 3, 4)))
    rooms = tuple(world.names[movers.closed_rooms])
    margin = world.most_tolerance(movers.asked) + world.margins[0] + clearance / 2
    found = yield from reporting(
        pairs_on_shared_rings(placed, moving, margin), Progress("Finding pairs", 0.0)
    )
    pairs = Pairs.of(world, found[:, wanted(*found)] if wanted else found, movers.asked)
    if not len(pairs):
        return FreeTurn(rooms=rooms)
    cast = yield from reporting(
        TurnCast.of(MeshPairs(placed, pairs.bodies, pairs.tolerance), clearance + pairs.margins.sum(axis=0)),
        Progress("Checking the joint", 0.0),
    )
    ends: list[tuple[float, TurnStop | None]] = []
    for way in -1, 1:
        hit = yield from reporting(cast.first_hit(way), Progress("Turning", len(ends) / 2))
        if hit.pair < 0 and not ends:  # The other way round has the same poses.
            return FreeTurn(rooms=rooms)
        if hit.pair < 0:
            ends.append((math.inf, None))
            continue
        fixed, turning = world.names[pairs.bodies[:, hit.pair]]
        point = (hit.point - frame[:3, 3]) @ frame[:3, :3]
        ends.append((way * hit.angle + 0.0, TurnStop(turning, fixed, point)))
    (low, low_stop), (high, high_stop) = ends
    return FreeTurn(low, high, low_stop, high_stop, rooms)


def _checked_bodies(bodies: Sequence[Body], name: str) -> list[Body]:
    try:
        listed = list(bodies)
    except TypeError:
        raise ValueError(f"{name} must be a list of bodies, not {type(bodies).__name__}") from None
    index_by_name(listed)
    return listed

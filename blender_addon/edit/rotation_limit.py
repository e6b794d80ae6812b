"""A Limit Rotation constraint that keeps a hinge within its free arc.

The constraint limits an Euler angle, and which angle a turn changes depends on the order, the space and the
other two. So each way of setting it up is tried on the hinge itself, and the first that works is kept.
"""

import math
from itertools import permutations
from typing import Any

import numpy as np

from .hinge import Hinge

_NAME = "Range of Motion {}"
_SETTINGS = (
    "owner_space",
    "euler_order",
    *(f"{name}_{axis}" for name in ("use_limit", "min", "max") for axis in "xyz"),
)
_BEYOND = 0.05  # In radians: how far past each end the constraint is tried.


def add_limit(hinge: Hinge, low: float, high: float) -> bool:
    """Add the constraint, or renew the one that was added before. False if none can hold these angles."""
    constraints, name = hinge.owner.constraints, _NAME.format(hinge.letter)
    earlier = next((each for each in constraints if (each.name, each.type) == (name, "LIMIT_ROTATION")), None)
    before = {key: getattr(earlier, key) for key in (*_SETTINGS, "enabled", "influence")} if earlier else {}
    limit, works = earlier or constraints.new("LIMIT_ROTATION"), False
    try:
        limit.name, limit.influence, limit.enabled = name, 1.0, False
        # The user's own limits may be narrower.
        inner, limit.enabled = (hinge.allowed(low), hinge.allowed(high)), True
        orders = sorted(map("".join, permutations("XYZ")), key=lambda order: order[0] != hinge.letter)
        works = any(
            _set_up(limit, hinge, space, order, low, high) and _holds(hinge, *inner)
            for space in ("LOCAL", "WORLD")[: 1 if hinge.bone or hinge.object.parent else 2]
            for order in orders
        )
        if works:
            limit.use_transform_limit = True
        return works
    finally:
        if not works:
            for key, value in before.items():
                setattr(limit, key, value)
            if not earlier:
                constraints.remove(limit)
        hinge.restore()


def _set_up(limit: Any, hinge: Hinge, space: str, order: str, low: float, high: float) -> bool:
    """False if no one angle of this order is the hinge's."""
    hinge.turn(0.01)
    turned = np.array(hinge.owner.matrix_basis.to_3x3().normalized().to_euler(order))
    hinge.restore()
    start = np.array(hinge.owner.matrix_basis.to_3x3().normalized().to_euler(order))
    rate = np.array([math.remainder(each, math.tau) for each in turned - start]) / 0.01
    channel = int(np.abs(rate).argmax())
    if abs(np.abs(rate).sum() - 1) > 1e-3:
        return False
    ends = np.sort(start[channel] + np.sign(rate[channel]) * np.array([low, high]))
    ends -= math.tau * np.round(ends.mean() / math.tau)
    limit.owner_space, limit.euler_order = space, order
    for index, axis in enumerate("xyz"):
        for name, value in zip(("use_limit", "min", "max"), (True, *ends.tolist()), strict=True):
            setattr(limit, f"{name}_{axis}", value if index == channel else type(value)())
    return True


def _holds(hinge: Hinge, low: float, high: float) -> bool:
    """Whether it turns freely between the ends, and stays at each when it is turned further."""
    if not all(map(hinge.follows, np.linspace(low, high, 9).tolist())):
        return False
    beyond = min(_BEYOND, (math.tau - high + low) / 4)
    for end, angle in (low, low - beyond), (high, high + beyond):
        hinge.turn(angle)
        if (shown := hinge.shown_angle()) is None or abs(math.remainder(shown - end, math.tau)) > 1e-4:
            return False
    return True

"""A rotation in Blender's three forms: Euler angles, a quaternion, and an axis with an angle.

`mode` is a `rotation_mode`, and `channels` are the values of the property that it uses.
"""

import math
from typing import Any

import numpy as np
from mathutils import Euler, Quaternion

from ...core.base import Floats
from ...core.world import turn_about

_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}


def is_euler(mode: str) -> bool:
    return mode not in _PATHS


def rotation_path(mode: str) -> str:
    return _PATHS.get(mode, "rotation_euler")


def channels_of(owner: Any) -> tuple[float, ...]:
    """Of an object or a pose bone."""
    return tuple(getattr(owner, rotation_path(owner.rotation_mode)))


def quaternion_of(mode: Any, channels: Any) -> Quaternion:
    if is_euler(mode):
        return Euler(channels, mode).to_quaternion()
    if mode == "AXIS_ANGLE":
        return Quaternion(channels[1:], channels[0])
    return Quaternion(channels if any(channels) else (1, 0, 0, 0))


def euler_of(mode: Any, channels: Any) -> Euler:
    """The angles that Blender applies rotation locks to. In the other two forms, their order is XYZ."""
    return Euler(channels, mode) if is_euler(mode) else quaternion_of(mode, channels).normalized().to_euler()


def delta_of(obj: Any) -> Quaternion:
    if (mode := obj.rotation_mode) == "AXIS_ANGLE":
        return Quaternion()  # Blender gives no access to it.
    return quaternion_of(mode, getattr(obj, f"delta_{rotation_path(mode)}")[:]).normalized()


def euler_angles(rotation: Floats, near: Euler, locks: tuple[bool, ...]) -> list[float]:
    """Each angle makes up for the error of the last. Blender's own are far off near gimbal lock."""
    inner, middle, outer = map("XYZ".index, near.order)
    axes, angles = np.eye(3), np.array(near, dtype=np.float64)

    def turn(index: int) -> Floats:
        return turn_about(np.zeros(3), axes[index], angles[index])[:3, :3]

    def solve(index: int, start: Floats, end: Floats) -> None:
        sine, cosine = axes[index] @ np.cross(start, end), start @ end
        if not locks[index] and math.hypot(sine, cosine) > 1e-7:
            angles[index] += math.remainder(math.atan2(sine, cosine) - angles[index], math.tau)

    if locks[inner]:
        solve(outer, axes[middle], rotation @ turn(inner).T @ axes[middle])
    else:
        solve(outer, math.copysign(1, math.cos(angles[middle])) * axes[inner], rotation[:, inner])
    solve(middle, axes[inner], turn(outer).T @ rotation[:, inner])
    solve(inner, axes[middle], (turn(outer) @ turn(middle)).T @ rotation[:, middle])
    return list(angles.tolist())

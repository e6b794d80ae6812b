"""Objects that are moved and turned freely: what their locks allow, and from a motion to their channels."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Matrix, Quaternion

from ...core.base import Floats, unit
from ...core.transforms import compose
from ...core.world import turn_about
from ..scene.objects import find_objects
from .keying import depth_of, key_moves
from .locks import location_space

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
_EVEN = 3e-5  # A parent whose scales differ by more would shear a child that turns.


def rotation_path(obj: Any) -> str:
    return ROTATION_PATHS.get(obj.rotation_mode, "rotation_euler")


def why_not_turned(obj: Any) -> str:
    """Completes a sentence that starts with the object's name. Empty if its rotation can be set."""
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    if any(curve.data_path == rotation_path(obj) and not curve.mute for curve in drivers):
        return "has a driven rotation"
    if any(each.enabled and each.influence and "ROTATION" in each.type for each in obj.constraints):
        return "has a constraint on its rotation"
    scales = np.linalg.svd(location_space(obj), compute_uv=False)
    return "has an unevenly scaled parent, so select that" if scales[0] > (1 + _EVEN) * scales[2] else ""


def free_axes(obj: Any) -> tuple[Floats, Floats]:
    """What its rotation locks allow, as in `Joints`: a projection onto fixed axes, and its own axis."""
    locks, none = list(obj.lock_rotation), np.zeros(3)
    if why_not_turned(obj):
        return np.zeros((3, 3)), none
    if not any(locks):
        return np.eye(3), none
    # An Euler angle turns about its axis as the later ones have carried that.
    euler, outer, axes = _euler_of(obj), location_space(obj) @ np.array(_delta(obj).to_matrix()), []
    for index in map("XYZ".index, reversed(euler.order)):
        if not locks[index]:
            axes.append(unit(outer[:, index]))
        outer = outer @ turn_about(none, np.eye(3)[index], euler[index])[:3, :3]
    fixed, own = (*axes, none, none)[:2]
    return np.outer(fixed, fixed), own if abs(own @ fixed) < 0.999 else none


@dataclass(frozen=True)
class _Start:
    location: tuple[float, ...]
    rotation: tuple[float, ...]
    euler: Euler
    matrix: Floats  # To the world.


class Poses:
    """Where some objects started. It holds no Blender data."""

    def __init__(self, uids: list[int]) -> None:
        bpy.context.evaluated_depsgraph_get()
        self._uids, self._starts = (
            uids,
            {
                uid: _Start(
                    obj.location[:],
                    getattr(obj, rotation_path(obj))[:],
                    _euler_of(obj),
                    np.array(obj.matrix_world, float),
                )
                for uid, obj in find_objects(set(uids)).items()
            },
        )

    def move(self, motions: Floats) -> None:
        """Move each from its start by its rigid motion of the world, (n, 4, 4), whatever its parent does."""
        objects, by_uid = find_objects(set(self._uids)), dict(zip(self._uids, motions, strict=True))
        for depth in sorted(set(map(depth_of, objects.values()))):
            for uid, obj in objects.items():
                if depth_of(obj) == depth:
                    carrier = obj.parent
                    while carrier and carrier.session_uid not in by_uid:
                        carrier = carrier.parent
                    carried = by_uid[carrier.session_uid] if carrier else np.eye(4)
                    _place(obj, self._starts[uid], carried, by_uid[uid])
            bpy.context.evaluated_depsgraph_get()

    def restore(self) -> None:
        for uid, obj in find_objects(set(self._uids)).items():
            _assign(obj, self._starts[uid].location, self._starts[uid].rotation)
        bpy.context.evaluated_depsgraph_get()

    def key(self) -> tuple[list[Any], list[Any]]:
        """Call it once the move is final. Gives those whose move, and whose turn, will be lost."""
        objects, unkeyed = find_objects(set(self._uids)), {}
        for path in "location", "rotation_euler", *ROTATION_PATHS.values():
            changed = {}
            for uid, obj in objects.items():
                start = self._starts[uid].location if path == "location" else self._starts[uid].rotation
                if path in ("location", rotation_path(obj)):
                    changed[obj] = np.flatnonzero(np.array(getattr(obj, path)) != start).tolist()
            unkeyed[path] = key_moves({obj: axes for obj, axes in changed.items() if axes}, path)
        return unkeyed.pop("location"), [obj for each in unkeyed.values() for obj in each]


def _place(obj: Any, start: _Start, carried: Floats, motion: Floats) -> None:
    """Its parent has already been moved by `carried`."""
    if np.array_equal(carried, motion):
        return _assign(obj, start.location, start.rotation)
    into_parent = np.linalg.inv(space := location_space(obj))
    shift = into_parent @ ((motion - carried) @ start.matrix[:, 3])[:3]
    location = np.where(obj.lock_location, start.location, start.location + shift)
    turn = into_parent @ motion[:3, :3] @ carried[:3, :3].T @ space
    if np.abs(turn - np.eye(3)).max() < 1e-9:
        return _assign(obj, location.tolist(), start.rotation)
    delta, before = _delta(obj), quaternion_of(obj.rotation_mode, start.rotation).normalized()
    after = delta.inverted() @ Matrix(turn.tolist()).to_quaternion() @ delta @ before
    euler = _euler_angles(compose(rotation=after[:])[:3, :3], start.euler, obj.lock_rotation[:])
    after.make_compatible(before)
    forms = {"QUATERNION": after[:], "AXIS_ANGLE": (after.angle, *after.axis[:])}
    return _assign(obj, location.tolist(), forms.get(obj.rotation_mode, euler))


def _euler_angles(rotation: Floats, near: Euler, locks: tuple[bool, ...]) -> list[float]:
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


def _assign(obj: Any, location: Any, rotation: Any) -> None:
    for path, values in ("location", location), (rotation_path(obj), rotation):
        if getattr(obj, path)[:] != tuple(values):
            setattr(obj, path, values)


def quaternion_of(mode: Any, channels: Any) -> Quaternion:
    if mode == "QUATERNION":
        return Quaternion(channels if any(channels) else (1, 0, 0, 0))
    return (
        Quaternion(channels[1:], channels[0])
        if mode == "AXIS_ANGLE"
        else Euler(channels, mode).to_quaternion()
    )


def _euler_of(obj: Any) -> Euler:
    """For the other modes, Blender applies the locks to XYZ angles."""
    mode, channels = obj.rotation_mode, getattr(obj, rotation_path(obj))[:]
    return (
        quaternion_of(mode, channels).normalized().to_euler()
        if mode in ROTATION_PATHS
        else Euler(channels, mode)
    )


def _delta(obj: Any) -> Quaternion:
    if obj.rotation_mode == "AXIS_ANGLE":
        return Quaternion()  # Blender gives no access to it.
    return quaternion_of(obj.rotation_mode, getattr(obj, f"delta_{rotation_path(obj)}")[:]).normalized()

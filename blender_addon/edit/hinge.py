"""An object or a pose bone as a joint that turns about one of its own axes."""

import math
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Euler, Quaternion

from ...core.base import Floats, unit
from ...core.world import turn_about
from ..scene.objects import find_objects, unique_name
from .locks import active_constraints
from .rotations import channels_of, is_euler, quaternion_of, rotation_path

_NOISE = 1e-5  # In radians: what single precision leaves of a rotation that is none.
_STRIDE = 0.1  # In radians. Steps this short keep Euler angles continuous, and find a constraint's limits.


@dataclass(frozen=True)
class Hinge:
    """Angles count from where it was when this was made. It holds no Blender data."""

    uid: int
    bone: str  # Empty for an object.
    name: str
    index: int  # Of the axis.
    mode: str
    start: tuple[float, ...]  # The rotation's channels.
    matrix: Floats  # To the world.
    axis: Floats  # In the world. Under a mirrored parent it points backward, so turns are right-handed.

    @classmethod
    def of(cls, obj: Any, axis: str, bone: str = "") -> "Hinge":
        owner = obj.pose.bones[bone] if bone else obj
        index, mode, matrix = "XYZ".index(axis), owner.rotation_mode, _world_matrix(obj, bone)
        signs = np.sign(np.array(owner.scale) * (1 if bone else np.array(obj.delta_scale)))
        frame = np.nan_to_num(matrix[:3, :3] * signs)
        direction = unit(frame[:, index]) * np.sign(np.linalg.det(frame))
        start = channels_of(owner)
        return cls(obj.session_uid, bone, bone or unique_name(obj), index, mode, start, matrix, direction)

    @property
    def origin(self) -> Floats:
        return self.matrix[:3, 3]

    @property
    def letter(self) -> str:
        return "XYZ"[self.index]

    @property
    def path(self) -> str:
        return rotation_path(self.mode)

    @property
    def object(self) -> Any:
        if not (obj := find_objects({self.uid}).get(self.uid)):
            raise ValueError(f"{self.name} is gone")
        return obj

    @property
    def owner(self) -> Any:
        """The object or the pose bone. Valid for the current event only."""
        return self.object.pose.bones[self.bone] if self.bone else self.object

    def turn(self, angle: float) -> None:
        self._set(self._channels(angle, self.mode) if angle else self.start)

    def restore(self) -> None:
        self._set(self.start)

    def motion(self, angle: float) -> Floats:
        return turn_about(self.origin, self.axis, angle)

    def shown_angle(self) -> float | None:
        """How far Blender shows it turned, within half a turn. None if it has moved in any other way."""
        now = _world_matrix(self.object, self.bone)
        turn = now[:3, :3] @ np.linalg.inv(self.matrix[:3, :3])
        sine = (turn - turn.T)[[2, 0, 1], [1, 2, 0]] @ self.axis
        angle = math.atan2(sine, np.trace(turn) - 1)
        rounding = 1e-6 * np.abs(self.origin).max() + _NOISE * np.abs(now[:3, :3]).max()
        is_rigid = np.abs(turn - self.motion(angle)[:3, :3]).max() < 10 * _NOISE
        return angle if is_rigid and np.abs(now[:3, 3] - self.origin).max() <= rounding else None

    def follows(self, angle: float) -> bool:
        """Turns it, and tells whether Blender then shows just that."""
        self.turn(angle)
        shown = self.shown_angle()
        return shown is not None and abs(math.remainder(shown - angle, math.tau)) < _NOISE

    def allowed(self, angle: float) -> float:
        """As much of an angle as its constraints let it turn."""
        if not active_constraints(self.owner):
            return angle
        try:
            reached = 0.0
            for beyond in _steps_to(math.copysign(min(abs(angle), math.tau), angle)):
                if not self.follows(beyond):
                    while abs(beyond - reached) > _NOISE / 10:
                        middle = (reached + beyond) / 2
                        reached, beyond = (middle, beyond) if self.follows(middle) else (reached, middle)
                    return reached - math.copysign(_NOISE, angle) if abs(reached) > 3 * _NOISE else 0.0
                reached = beyond
            return angle
        finally:
            self.restore()

    def is_locked(self) -> bool:
        """Whether a turn would change a channel that is locked."""
        owner, mode = self.owner, self.mode
        locks = list(owner.lock_rotation)
        if not is_euler(mode) and owner.lock_rotations_4d:
            locks.insert(0, owner.lock_rotation_w)
        elif not is_euler(mode):
            mode = "XYZ"  # Blender then applies the locks to Euler angles.
        if not any(locks):
            return False
        start, *others = (np.array(self._channels(angle, mode)) for angle in (0, 0.4, 0.9))
        if mode == "AXIS_ANGLE" and not start[0]:
            start[1:] = others[0][1:]  # No angle has any axis.
        return any((np.abs(each - start)[locks] > 10 * _NOISE).any() for each in others)

    def _set(self, channels: tuple[float, ...]) -> None:
        owner = self.owner
        if channels_of(owner) != channels:
            setattr(owner, self.path, channels)
        bpy.context.evaluated_depsgraph_get()

    def _rotation(self, angle: float) -> Quaternion:
        turn = np.append(math.cos(angle / 2), math.sin(angle / 2) * np.eye(3)[self.index])
        return quaternion_of(self.mode, self.start) @ Quaternion(turn.tolist())

    def _channels(self, angle: float, mode: Any) -> tuple[float, ...]:
        if mode == "QUATERNION":
            return self._rotation(angle)[:]
        if mode == "AXIS_ANGLE":
            axis, turn = self._rotation(angle).normalized().to_axis_angle()
            return turn, *axis[:]
        euler = (
            _euler(self.start, mode) if mode == self.mode else self._rotation(0).normalized().to_euler(mode)
        )
        # Where one channel is this very turn, the others stay exactly as they are, even in gimbal lock.
        wanted = np.array(self._rotation(1).normalized().to_matrix())
        for change in (*np.roll(np.eye(3), -self.index, axis=0), *-np.eye(3)):
            if np.abs(np.array(_euler(euler[:] + change, mode).to_matrix()) - wanted).max() < _NOISE / 5:
                return tuple((euler[:] + angle * change).tolist())
        for step in _steps_to(angle):
            euler = self._rotation(step).normalized().to_euler(mode, euler)
        return euler[:]


def usual_axis(owner: Any) -> str:
    """The one axis that is not locked. Otherwise X for a bone, as limbs are rigged, and Z for an object."""
    free = [name for name, is_locked in zip("XYZ", owner.lock_rotation, strict=True) if not is_locked]
    usual = "X" if isinstance(owner, bpy.types.PoseBone) else "Z"
    return usual if usual in free or not free else free[0]


def _euler(angles: Any, order: Any) -> Euler:
    return Euler([float(each) for each in angles], order)


def _steps_to(angle: float) -> list[float]:
    return np.linspace(0, angle, 2 + min(int(abs(angle) / _STRIDE), 1000))[1:].tolist()


def _world_matrix(obj: Any, bone: str) -> Floats:
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(evaluated.matrix_world, dtype=np.float64)
    return matrix @ np.array(evaluated.pose.bones[bone].matrix) if bone else matrix

"""Where objects were before a move: to move them from there, to put them back, and to key what changed."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ...core.base import Floats
from ...core.transforms import compose
from ..scene.objects import find_objects, unique_name
from .keying import depth_of, key_moves
from .locks import location_space
from .rotations import channels_of, delta_of, euler_angles, euler_of, quaternion_of, rotation_path

_ROUNDING = 4 * float(np.finfo(np.float32).eps)  # Of the largest coordinate.


@dataclass(frozen=True)
class _Start:
    location: tuple[float, ...]
    rotation: tuple[float, ...]
    matrix: Floats  # To the world.


class Poses:
    """Where some objects started. It holds no Blender data."""

    def __init__(self, objects: Iterable[Any]) -> None:
        bpy.context.evaluated_depsgraph_get()
        self._starts = {
            obj.session_uid: _Start(obj.location[:], channels_of(obj), np.array(obj.matrix_world, float))
            for obj in objects
        }

    def move(self, motions: Floats) -> None:
        """Move each from its start by its rigid motion of the world, (n, 4, 4), whatever its parent does."""
        objects, by_uid = find_objects(self._starts), dict(zip(self._starts, motions, strict=True))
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
        for obj, start in self._each():
            _assign(obj, start.location, start.rotation)
        bpy.context.evaluated_depsgraph_get()

    def count_moved(self) -> int:
        """A child whose location only makes up for its parent's move is not counted."""
        count = 0
        for obj, start in self._each():
            before, now = start.matrix[:3, 3], np.array(obj.matrix_world.translation)
            largest = np.abs(np.array([start.location, obj.location[:], before])).max()
            rounding = _ROUNDING * largest if obj.parent else 0.0
            count += bool(np.abs(now - before).max() > rounding)
        return count

    def has_turned(self) -> bool:
        return any(channels_of(obj) != start.rotation for obj, start in self._each())

    def key(self) -> dict[str, list[str]]:
        """Call it once the move is final. Names those whose "location" or "rotation" will be taken back."""
        changed = defaultdict[str, dict[Any, list[int]]](dict)
        for obj, start in self._each():
            for path, before in (
                ("location", start.location),
                (rotation_path(obj.rotation_mode), start.rotation),
            ):
                if axes := np.flatnonzero(np.array(getattr(obj, path)) != before).tolist():
                    changed[path][obj] = axes
        unkeyed = defaultdict[str, list[str]](list)
        for path in sorted(changed):
            unkeyed[path.partition("_")[0]] += map(unique_name, key_moves(changed[path], path))
        return unkeyed

    def _each(self) -> list[tuple[Any, _Start]]:
        return [(obj, self._starts[uid]) for uid, obj in find_objects(self._starts).items()]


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
    delta, before = delta_of(obj), quaternion_of(obj.rotation_mode, start.rotation).normalized()
    after = delta.inverted() @ Matrix(turn.tolist()).to_quaternion() @ delta @ before
    near = euler_of(obj.rotation_mode, start.rotation)
    euler = euler_angles(compose(rotation=after[:])[:3, :3], near, obj.lock_rotation[:])
    after.make_compatible(before)
    forms = {"QUATERNION": after[:], "AXIS_ANGLE": (after.angle, *after.axis[:])}
    return _assign(obj, location.tolist(), forms.get(obj.rotation_mode, euler))


def _assign(obj: Any, location: Any, rotation: Any) -> None:
    for path, values in ("location", location), (rotation_path(obj.rotation_mode), rotation):
        if getattr(obj, path)[:] != tuple(values):
            setattr(obj, path, values)

"""Which ways an object's location and rotation can be changed."""

from typing import Any

import bpy
import numpy as np

from ...core.base import Floats, unit
from ...core.solve import projection_onto
from ...core.world import turn_about
from .rotations import channels_of, delta_of, euler_of, rotation_path

_LEAVE_LOCATION_ALONE = {"COPY_ROTATION", "LIMIT_ROTATION", "COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME"}
_EVEN = 3e-5  # A parent whose scales differ by more would shear a child that turns.


def why_held(obj: Any) -> str:
    """Completes a sentence that starts with the object's name. Empty if its location can be set."""
    if obj.library or obj.is_property_readonly("location"):
        return "is linked from another file"
    if _is_driven(obj, "location"):
        return "has a driven location"
    harmless = _LEAVE_LOCATION_ALONE if _has_plain_parent(obj) else ()
    if any(each.type not in harmless for each in active_constraints(obj)):
        return "has a constraint"
    if _is_simulated(obj):
        return "is being simulated"
    if all(obj.lock_location):
        return "is locked"
    space = location_space(obj)
    if not np.isfinite(space).all() or np.linalg.matrix_rank(space) < 3:
        return "has zero scale"
    return ""


def location_space(obj: Any) -> Floats:
    """Columns: how far the object goes in the world for a unit of each coordinate of its location."""
    if obj.parent is None:
        return np.eye(3)
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    if _has_plain_parent(obj):
        return _linear(evaluated.parent.matrix_world) @ _linear(obj.matrix_parent_inverse)
    # Blender does not give the matrix of a parent bone, vertex or path, but it can be divided out.
    return _linear(evaluated.matrix_world) @ np.linalg.pinv(_linear(evaluated.matrix_basis))


def freedom_of(obj: Any) -> Floats:
    """What the location locks allow. They are in the parent's space, which may be turned and stretched."""
    if not any(obj.lock_location):
        return np.eye(3)
    axes, _ = np.linalg.qr(location_space(obj)[:, ~np.array(obj.lock_location)])
    return projection_onto(axes)


def along_axes(names: str) -> Floats:
    """The freedom of the world axes in a name such as "XY"."""
    return np.diag([float(axis in names) for axis in "XYZ"])


def why_not_turned(obj: Any) -> str:
    """Completes a sentence that starts with the object's name. Empty if its rotation can be set."""
    if _is_driven(obj, rotation_path(obj.rotation_mode)):
        return "has a driven rotation"
    if any("ROTATION" in each.type for each in active_constraints(obj)):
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
    euler, axes = euler_of(obj.rotation_mode, channels_of(obj)), []
    outer = location_space(obj) @ np.array(delta_of(obj).to_matrix())
    for index in map("XYZ".index, reversed(euler.order)):
        if not locks[index]:
            axes.append(unit(outer[:, index]))
        outer = outer @ turn_about(none, np.eye(3)[index], euler[index])[:3, :3]
    fixed, own = (*axes, none, none)[:2]
    return np.outer(fixed, fixed), own if abs(own @ fixed) < 0.999 else none


def active_constraints(owner: Any) -> list[Any]:
    """Of an object or a pose bone."""
    return [each for each in owner.constraints if each.enabled and each.influence]


def _is_driven(obj: Any, path: str) -> bool:
    drivers = obj.animation_data.drivers if obj.animation_data else ()
    return any(curve.data_path == path and not curve.mute for curve in drivers)


def _has_plain_parent(obj: Any) -> bool:
    if obj.parent is None:
        return True
    follows_path = obj.parent.type == "CURVE" and obj.parent.data.use_path
    return obj.parent_type == "OBJECT" and not follows_path


def _is_simulated(obj: Any) -> bool:
    scene, body = bpy.context.scene, obj.rigid_body
    world: Any = scene and scene.rigidbody_world
    if not (scene and world and world.enabled and body and body.type == "ACTIVE" and not body.kinematic):
        return False
    return bool(scene.frame_current > world.point_cache.frame_start)


def _linear(matrix: Any) -> Floats:
    return np.array(matrix, dtype=np.float64)[:3, :3]

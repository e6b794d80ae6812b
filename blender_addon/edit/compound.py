"""Colliders as the compound shape of one of Blender's own rigid bodies."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..scene.bounds.records import (
    FACES,
    RECORD,
    colliders_by_source,
    mark_untouched,
    placement,
    role_of,
    untouched,
)
from ..scene.fields import positions

_MARGIN = 0.001  # Of a collider's diagonal. Blender's default, 4 cm, would round off or fill a small prop.


def is_compound(obj: Any) -> bool:
    return bool(obj.rigid_body and obj.rigid_body.collision_shape == "COMPOUND")


def make_compounds(sources: list[Any]) -> tuple[list[int], list[str]]:
    """How many colliders each new compound has, and why the other objects have none."""
    assert bpy.context.view_layer
    bpy.context.view_layer.update()
    colliders, counts, refused = colliders_by_source(), [], []
    for source in sources:
        if reason := _why_no_compound(source, colliders.get(source, [])):
            refused.append(f"{source.name} {reason}")
        else:
            counts.append(_make_compound(source, colliders[source]))
    return counts, refused


def _why_no_compound(source: Any, colliders: Sequence[Any]) -> str:
    """What keeps an object from being a compound of its colliders, or nothing."""
    if not colliders:
        return "has no colliders"
    if source.type != "MESH":
        return "is not a mesh, as a rigid body must be"
    if any(obj.library or obj.override_library for obj in (source, *colliders)):
        return "is linked from another file"
    if any(obj.parent != source for obj in colliders):
        return "is not the parent of its colliders"
    if source.matrix_world.is_negative:
        return "is mirrored, which rigid bodies ignore: use Object > Apply > Scale first"
    return ""


def _make_compound(source: Any, colliders: Sequence[Any]) -> int:
    """Returns how many colliders it took. An object that was a rigid body keeps its other settings."""
    plain, members = untouched(colliders), _simulated_collection().objects
    has_set = any(role_of(obj).startswith("HULLS") for obj in colliders)
    # One bound round it all would fill the hollows that a set of hulls leaves open.
    spare = [obj for obj in plain if has_set and not role_of(obj).startswith(("HULLS", FACES))]
    taken = [obj for obj in colliders if obj not in spare]
    for obj in spare:
        if obj.name in members:
            members.unlink(obj)
    for obj in source, *taken:
        if obj.name not in members:
            members.link(obj)  # This gives it rigid body settings.
    source.rigid_body.collision_shape = "COMPOUND"
    for obj in taken:
        _apply_transform(obj)
        if obj in plain:
            mark_untouched(obj)
        body = obj.rigid_body
        body.collision_shape, body.mesh_source, body.use_margin = "CONVEX_HULL", "FINAL", True
        size = np.ptp(positions(obj.data), axis=0) if obj.data.vertices else np.zeros(3)
        body.collision_margin = _MARGIN * float(np.linalg.norm(size * source.matrix_world.to_scale()))
    return len(taken)


def _simulated_collection() -> Any:
    scene: Any = bpy.context.scene
    if not scene.rigidbody_world:
        bpy.ops.rigidbody.world_add()
    if not scene.rigidbody_world.collection:
        scene.rigidbody_world.collection = bpy.data.collections.new("RigidBodyWorld")
    return scene.rigidbody_world.collection


def _apply_transform(obj: Any) -> None:
    """The solver ignores a child's own scale, and stretches a turned child along the wrong axes."""
    local = placement(obj)
    if np.allclose(local, np.eye(4), rtol=0, atol=1e-6):
        return
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    matrix = Matrix(local.tolist())
    obj.data.transform(matrix, shape_keys=True)
    if matrix.is_negative:
        obj.data.flip_normals()
    obj.matrix_parent_inverse, obj.matrix_basis = Matrix(), Matrix()
    if bulge := obj.get(RECORD, {}).get("bulge"):
        bulge[:4] = [*(local @ [*bulge[:3], 1.0])[:3], bulge[3] * np.cbrt(abs(np.linalg.det(local)))]

"""Which rigid bodies there are, where the solver puts them, and which of them can collide."""

from collections.abc import Collection, Iterator
from typing import Any

import bpy
import numpy as np

from ...core.base import Bools, Floats, Ints, Job, Progress
from .collision_shapes import collision_shape, hulls_of
from .geometry import geometry_of
from .instances import Instance, claim_name
from .objects import unique_name
from .reading import PairRule, SceneBodies, Skipped


def read_rigid_bodies(displayed: list[Instance], owners: Collection[int] | None) -> Job[SceneBodies]:
    """The displayed rigid bodies. A compound gives one body for each child, even a hidden one."""
    reading = SceneBodies()
    shown = {instance.owner for instance in displayed}
    taken = {instance.name for instance in displayed}
    # Shrinking hulls is the slow step, so it is done ahead, while no Blender data is held.
    hulled = {obj.session_uid for obj in _simulated() if obj.rigid_body.collision_shape == "CONVEX_HULL"}
    for index, instance in enumerate(displayed):
        if instance.owner in hulled and len(instance.geometry.points) and instance.geometry.is_finite:
            hulls_of(instance.geometry)
            yield Progress("Preparing shapes", index / len(displayed))

    children: dict[Any, list[Any]] = {}
    for obj in _simulated():
        children.setdefault(obj.parent if _is_compound(obj.parent) else None, []).append(obj)

    roots = []
    depsgraph = bpy.context.evaluated_depsgraph_get()
    for root in children.get(None, []):
        if root.session_uid not in shown:
            if owners is None or root.session_uid in owners:
                reading.skipped.append(Skipped(unique_name(root), "is hidden, but still collides", False))
            continue
        for obj, pose, scale in _pieces(root.evaluated_get(depsgraph), children, depsgraph):
            name = unique_name(root)
            if obj.original != root:
                name = claim_name(f"{name} > {unique_name(obj.original)}", taken)
            matrix = np.array(obj.matrix_world)
            instance = Instance(
                name, root.session_uid, obj.original.session_uid, geometry_of(obj), matrix, False
            )
            if _add_piece(reading, instance, obj, pose, scale):
                roots.append(root)
    reading.can_collide = _collision_rules(roots)
    return reading


def _world() -> Any:
    assert bpy.context.scene
    return bpy.context.scene.rigidbody_world


def _simulated() -> list[Any]:
    world = _world()
    members = world.collection.all_objects if world and world.collection else ()
    return [obj for obj in members if obj.type == "MESH" and obj.rigid_body]


def _is_compound(obj: Any) -> bool:
    return bool(obj and obj.rigid_body and obj.rigid_body.collision_shape == "COMPOUND")


def _pieces(
    root: Any, children: dict[Any, list[Any]], depsgraph: Any
) -> Iterator[tuple[Any, Floats, Floats]]:
    """Each object that gives a shape, its rigid pose, and the scale that the solver gives it."""
    scale = np.abs(root.matrix_world.to_scale())

    def descend(obj: Any, pose: Floats) -> Iterator[tuple[Any, Floats, Floats]]:
        if not _is_compound(obj):
            yield obj, pose, scale
            return
        for child in children.get(obj.original, []):
            evaluated = child.evaluated_get(depsgraph)
            local = _rigid_part(evaluated.matrix_local)
            local[:3, 3] *= scale
            yield from descend(evaluated, pose @ local)

    return descend(root, _rigid_part(root.matrix_world))


def _rigid_part(matrix: Any) -> Floats:
    """The solver knows no mirror or shear."""
    location, rotation, _ = matrix.decompose()
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = rotation.to_matrix(), location
    return pose


def _add_piece(reading: SceneBodies, instance: Instance, obj: Any, pose: Floats, scale: Floats) -> bool:
    if not (len(instance.geometry.points) and instance.geometry.is_finite):
        return reading.admits(instance)
    if not (np.isfinite(scale).all() and scale.all()):
        reading.skip_for_matrix(instance, instance.matrix)
        return False
    shape, stretch, margin = collision_shape(obj, instance.geometry, scale, instance.source != instance.owner)
    # To the solver a triangle mesh is a skin with nothing inside.
    hollow = obj.rigid_body.collision_shape == "MESH"
    return reading.add(instance, instance.name, shape, pose * (*stretch, 1.0), hollow=hollow, margin=margin)


def _collision_rules(roots: list[Any]) -> PairRule:
    """`roots` has the rigid body of each body."""
    numbers = {root: number for number, root in enumerate(roots)}
    group = np.array([numbers[root] for root in roots], np.int64)
    is_active = np.array([root.rigid_body.type == "ACTIVE" for root in roots], bool)
    layers = np.array([root.rigid_body.collision_collections[:] for root in roots], bool).reshape(-1, 20)
    count, world = len(roots), _world()
    exempt = []
    for obj in world.constraints.all_objects if world and world.constraints else ():
        joint = obj.rigid_body_constraint
        if joint and joint.disable_collisions and joint.object1 in numbers and joint.object2 in numbers:
            one, other = numbers[joint.object1], numbers[joint.object2]
            exempt += [one * count + other, other * count + one]

    def can_collide(first: Ints, second: Ints) -> Bools:
        allowed: Bools = (
            (group[first] != group[second])
            & (is_active[first] | is_active[second])
            & (layers[first] & layers[second]).any(axis=1)
            & ~np.isin(group[first] * count + group[second], exempt)
        )
        return allowed

    return can_collide

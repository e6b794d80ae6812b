"""What is exported: the displayed objects in metres, each with a pose that has no scale, and its hulls.

Physics engines cannot scale, mirror or shear a body, so all of that goes into the vertices.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ....core.base import Floats
from ....core.bounds import BoundingHull, thickened
from ...scene.instances import Instance
from ...scene.objects import find_objects, unique_name
from ...ui.units import metres_per_unit

# A flat hull gets this share of its size as a thickness, but at most this many metres.
_THICKNESS_SHARE, _MOST_THICKNESS = 0.01, 0.01


@dataclass(eq=False)
class Prop:
    """A mesh or, with no `instance`, a group of the props whose parent it is."""

    name: str
    owner: int  # The `session_uid` of its object, or of the object that instances it.
    pose: Floats  # To the world, in metres, (4, 4). It only turns and translates.
    stretch: Floats  # From the object's own coordinates into those of the pose, (3, 3).
    parent: "Prop | None"
    instance: Instance | None = None
    hulls: Sequence[BoundingHull] = ()  # In the coordinates of the pose.
    moves: bool = False
    mass: float | None = None  # In kilograms. None leaves it to the engine.

    @property
    def is_instanced(self) -> bool:
        return self.parent is not None and self.parent.owner == self.owner

    def lineage(self) -> Iterator["Prop"]:
        """Itself, its parent, and so on."""
        prop: Prop | None = self
        while prop:
            yield prop
            prop = prop.parent

    def pose_in(self, other: "Prop | None") -> Floats:
        return np.linalg.solve(other.pose, self.pose) if other else self.pose


def props_of(instances: Sequence[Instance]) -> list[Prop]:
    """A prop for each instance and for each of their ancestors, parents first. Active rigid bodies move."""
    assert bpy.context.scene
    metres, depsgraph = metres_per_unit(bpy.context.scene), bpy.context.evaluated_depsgraph_get()
    owners = find_objects({instance.owner for instance in instances})
    # The surface of a curve or a text is listed as an instance, but has its object's name.
    own = {each.owner: each for each in instances if each.name == unique_name(owners[each.owner])}
    props: list[Prop] = []
    by_object: dict[int, Prop] = {}

    def add(name: str, owner: int, matrix: Floats, parent: Prop | None, instance: Instance | None) -> Prop:
        pose = np.eye(4)
        pose[:3, :3], pose[:3, 3] = _nearest_rotation(matrix[:3, :3]), matrix[:3, 3] * metres
        props.append(Prop(name, owner, pose, pose[:3, :3].T @ matrix[:3, :3] * metres, parent, instance))
        return props[-1]

    def of_object(obj: Any) -> Prop:
        if obj.session_uid not in by_object:
            instance = own.get(obj.session_uid)
            matrix = instance.matrix if instance else np.array(obj.evaluated_get(depsgraph).matrix_world)
            matrix = matrix if np.isfinite(matrix).all() else np.eye(4)
            parent = of_object(obj.parent) if obj.parent else None
            prop = add(unique_name(obj), obj.session_uid, matrix, parent, instance)
            if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
                prop.moves, prop.mass = True, obj.rigid_body.mass
            by_object[obj.session_uid] = prop
        return by_object[obj.session_uid]

    for instance in instances:
        owner = of_object(owners[instance.owner])
        if owner.instance is not instance:
            add(instance.name, instance.owner, instance.matrix, owner, instance)
    return props


def bodies_of(props: Sequence[Prop]) -> dict[Prop, list[BoundingHull]]:
    """Each body's hulls, in its own coordinates. A prop that moves takes those of all below it."""
    bodies: dict[Prop, list[BoundingHull]] = {}
    for prop in props:
        if prop.hulls:
            body = body_of(prop)
            pose = prop.pose_in(body)
            hulls = (placed(hull, pose[:3, :3], pose[:3, 3]) for hull in prop.hulls)
            bodies.setdefault(body, []).extend(prop.hulls if body is prop else hulls)
    return bodies


def body_of(prop: Prop) -> Prop:
    return [prop, *(each for each in prop.lineage() if each.moves)][-1]


def placed(hull: BoundingHull, linear: Floats, shift: Floats | float = 0.0) -> BoundingHull:
    """The hull under an affine map, still wound outward."""
    growth = float(np.linalg.det(linear))
    triangles = hull.triangles[:, ::-1] if growth < 0 else hull.triangles
    return BoundingHull(hull.vertices @ linear.T + shift, triangles, hull.volume * abs(growth))


def thickness_for(hull: BoundingHull) -> float:
    """What a hull, in metres, must gain before an engine takes it: nothing, unless it is flat."""
    size = float(np.linalg.norm(np.ptp(hull.vertices, axis=0)))
    return min(_THICKNESS_SHARE * size or _MOST_THICKNESS, _MOST_THICKNESS) if hull.is_flat else 0.0


def solid(hull: BoundingHull, max_vertices: int) -> BoundingHull:
    return thickened(hull, thickness_for(hull), max_vertices) if hull.is_flat else hull


def _nearest_rotation(linear: Floats) -> Floats:
    """Of a mirror, the rotation that is left once the axis that it turns most is reversed."""
    left, _, right = np.linalg.svd(linear)
    rotation: Floats = left @ right
    if np.linalg.det(rotation) < 0:
        rotation[:, rotation.diagonal().argmin()] *= -1
    return rotation

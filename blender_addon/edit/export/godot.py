"""glTF in which each prop is one physics body, by the extensions OMI_physics_body and OMI_physics_shape.

Godot's naming rule, `-convcolonly`, would make a static body of every hull instead.
"""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

import bpy
import numpy as np

from .... import core
from ....core.base import finish
from ....core.bounds import BoundingHull
from ....core.formats import GLTF_SUFFIXES, check_destination, pack_gltf, unpack_glb, write_whole
from ...scene.bodies import read_bodies
from ...scene.colliders import is_collider
from ...scene.geometry import geometry_of
from ...scene.objects import BOUNDS_MARK, find_objects
from ...ui.units import metres_per_unit
from ...ui.wording import first_skipped
from .copies import temporary_copies
from .props import Prop, bodies_of, props_of, solid

_BODY, _SHAPE = "OMI_physics_body", "OMI_physics_shape"


def export_for_godot(path: Path, objects: Collection[bpy.types.Object] | None = None) -> int:
    """Write what is displayed, or only `objects`, with the colliders that are their children.

    An active rigid body becomes a body that moves, and any other object with colliders a static one.
    Call it in Object Mode. The scene is left as it was.

    Returns:
        The number of bodies.

    Raises:
        ValueError: The path cannot be written, an object cannot be read, or none has a collider.
    """
    assert bpy.context.scene
    check_destination(path, GLTF_SUFFIXES, "its")
    reading = finish(read_bodies(owners=None if objects is None else {obj.session_uid for obj in objects}))
    if broken := [each for each in reading.skipped if each.is_broken]:
        raise ValueError(f"nothing was exported, since {first_skipped(broken)}")
    props = props_of(reading.instances)
    owners = find_objects({prop.owner for prop in props})
    for prop in props:
        if not prop.is_instanced:
            prop.hulls = _hulls_under(owners[prop.owner], prop, metres_per_unit(bpy.context.scene))
    if not (bodies := bodies_of(props)):
        raise ValueError("no object to export has a collider: add some first")
    write_whole(path, godot_file(props, path.suffix))
    return len(bodies)


def godot_file(props: Sequence[Prop], suffix: str) -> bytes:
    """A .glb, or a .gltf that holds its own data."""
    bodies = bodies_of(props)
    names: dict[str, str] = {}  # The user's objects hold the real names, so the copies get them in the file.
    physics: dict[str, dict[str, Any]] = {}
    with temporary_copies() as copies:

        def add(name: str, *arguments: Any) -> Any:
            obj = copies.add(f"Export {len(names)}", *arguments)
            names[obj.name] = name
            return obj

        meshes = copies.displayed_meshes(props)
        objects: dict[Prop | None, Any] = {None: None}
        for prop in props:
            mesh, place = meshes.get(prop), (objects[prop.parent], prop.pose_in(prop.parent))
            if prop not in bodies:
                objects[prop] = add(prop.name, mesh, *place)
                continue
            body = objects[prop] = add(f"{prop.name}_Body" if mesh else prop.name, None, *place)
            physics[body.name] = {"motion": _motion(prop, bodies[prop])}
            if mesh:
                add(prop.name, mesh, body)
            for number, hull in enumerate(bodies[prop]):
                shape = add(f"{prop.name}_Shape_{number:02}", copies.hull_mesh(hull), body)
                physics[shape.name] = {"collider": {}}
        document, data = unpack_glb(copies.as_glb())

    shapes: dict[int, int] = {}  # By mesh.
    for node in document["nodes"]:
        if entry := physics.get(node["name"]):
            node.setdefault("extensions", {})[_BODY] = entry
            if "collider" in entry:  # With no mesh of its own, it is not drawn.
                entry["collider"]["shape"] = shapes.setdefault(node.pop("mesh"), len(shapes))
        node["name"] = names.get(node["name"], node["name"])
        if "mesh" in node:
            document["meshes"][node["mesh"]]["name"] = node["name"]
    convex = [{"type": "convex", "convex": {"mesh": mesh}} for mesh in shapes]
    document.setdefault("extensions", {})[_SHAPE] = {"shapes": convex}
    document.setdefault("extensionsUsed", []).extend([_BODY, _SHAPE])
    return pack_gltf(document, data, suffix)


def _motion(prop: Prop, hulls: Sequence[BoundingHull]) -> dict[str, object]:
    if not prop.moves:
        return {"type": "static"}
    # Unless told, Godot puts the centre of mass at the origin, which is often under the object.
    apexes = np.concatenate([hull.vertices[:1].repeat(len(hull.triangles), axis=0) for hull in hulls])
    edges = np.concatenate([hull.vertices[hull.triangles] for hull in hulls]) - apexes[:, None]
    x, y, z = np.average(apexes + edges.sum(axis=1) / 4, axis=0, weights=np.linalg.det(edges)).tolist()
    return {"type": "dynamic", "mass": prop.mass or 1.0, "centerOfMass": [x, z, -y]}


def _hulls_under(obj: bpy.types.Object, prop: Prop, metres: float) -> list[BoundingHull]:
    depsgraph, hulls = bpy.context.evaluated_depsgraph_get(), []
    for child in obj.children:
        if child.type == "MESH" and (child.get(BOUNDS_MARK) or is_collider(child.name)):
            evaluated = child.evaluated_get(depsgraph)
            # Blender does not update the world matrix of what is disabled in viewports.
            matrix = np.array(obj.matrix_world @ child.matrix_parent_inverse @ child.matrix_basis)
            if len(points := geometry_of(evaluated).points):
                world = (points @ matrix[:3, :3].T + matrix[:3, 3]) * metres
                hull = core.bounding_hull((world - prop.pose[:3, 3]) @ prop.pose[:3, :3])
                hulls.append(solid(hull, max(8, 2 * len(hull.vertices))))
    return hulls

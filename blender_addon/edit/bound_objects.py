"""Bounds as real objects."""

from collections.abc import Sequence
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ... import core
from ...core.base import Floats, Ints
from ...core.bounds import CUBE_TURNS
from ...core.convex import tessellate
from ..scene.bounds.engines import Naming
from ..scene.bounds.kinds import BOXES, Bound
from ..scene.objects import BOUNDS_MARK

COLLECTION = "Bounds"

# How far a round bound's facets sag, in radii: 32 segments, or 16 for an engine.
_SAG: dict[Naming, float] = {"PLAIN": 0.01, "UNREAL": 0.04, "UNITY": 0.04, "GODOT": 0.04}


def make_objects(
    bounds: Sequence[tuple[bpy.types.Object, Bound]],
    names: list[str],
    naming: Naming,
    made: list[bpy.types.ID],
) -> list[bpy.types.Object]:
    """All the data that it makes is added to `made`, for the caller to remove after an error."""
    collection, added = _collection(made), []
    for (source, bound), name in zip(bounds, names, strict=True):
        made.append(mesh := bpy.data.meshes.new(name))
        made.append(obj := bpy.data.objects.new(name, mesh))
        obj.display_type, obj.hide_render, obj[BOUNDS_MARK] = "WIRE", True, bound.kind
        _shape_and_place(obj, source, bound, naming)
        collection.objects.link(obj)
        added.append(obj)
    return added


def can_be_parent(obj: bpy.types.Object) -> bool:
    """A child of an object with zero scale would be squashed with it."""
    stretches = np.linalg.svd(np.array(obj.matrix_world)[:3, :3], compute_uv=False)
    return bool(stretches[2] > 1e-7 * stretches[0])


def _collection(made: list[bpy.types.ID]) -> bpy.types.Collection:
    assert bpy.context.scene and bpy.context.scene.collection
    root = bpy.context.scene.collection
    for collection in root.children_recursive:
        if collection.get(BOUNDS_MARK) and not (collection.library or collection.override_library):
            return collection
    made.append(collection := bpy.data.collections.new(COLLECTION))
    collection[BOUNDS_MARK] = True
    root.children.link(collection)
    return collection


def _shape_and_place(obj: Any, source: bpy.types.Object, bound: Bound, naming: Naming) -> None:
    parent = np.array(source.matrix_world, dtype=np.float64)
    bound = _turned_like(bound, parent)
    # Exporters drop shear from a child's transform, so where there would be any, it goes into the mesh.
    world = parent @ np.diag([np.sign(np.linalg.det(parent)), 1.0, 1.0, 1.0])
    if not bound.hull and not _has_shear(np.linalg.solve(parent, bound.matrix)):
        world = bound.matrix
    vertices, triangles = _surface(bound, naming)
    into_mesh = np.linalg.solve(world, bound.matrix)
    triangles = triangles[:, ::-1] if np.linalg.det(into_mesh) < 0 else triangles
    _fill(obj.data, vertices @ into_mesh[:3, :3].T + into_mesh[:3, 3], triangles)
    obj.matrix_basis = Matrix(np.linalg.solve(parent, world).tolist())
    if source.instance_type in ("VERTS", "FACES"):  # It would scatter copies of any child.
        follow = obj.constraints.new("CHILD_OF")
        follow.target, follow.inverse_matrix, follow.set_inverse_pending = source, Matrix(), False
    else:
        obj.parent = source


def _turned_like(bound: Bound, parent: Floats) -> Bound:
    """A box with its axes named after the parent's nearest, so that it needs the least rotation."""
    if bound.kind != "OBB":
        return bound
    turn = CUBE_TURNS[(bound.matrix[:3, :3] @ CUBE_TURNS * parent[:3, :3]).sum(axis=(1, 2)).argmax()]
    matrix = bound.matrix.copy()
    matrix[:3, :3] = matrix[:3, :3] @ turn
    return Bound(bound.kind, matrix, bound.half_sizes @ np.abs(turn))


def _has_shear(matrix: Floats) -> bool:
    axes = matrix[:3, :3] / np.linalg.norm(matrix[:3, :3], axis=0)
    return bool(np.abs(axes.T @ axes - np.eye(3)).max() > 1e-6)


def _surface(bound: Bound, naming: Naming) -> tuple[Floats, Ints]:
    if bound.hull:
        return bound.hull.vertices, bound.hull.triangles
    if bound.kind in BOXES:
        return tessellate(core.Box(bound.half_sizes), 0.0)
    # Unreal takes the radius from the vertices. Elsewhere the facets are the shape, and must enclose.
    radius = bound.radius / (1.0 if naming == "UNREAL" else 1 - _SAG[naming])
    return tessellate(core.Capsule(radius, bound.half_height), radius * _SAG[naming])


def _fill(mesh: Any, vertices: Floats, triangles: Ints) -> None:
    mesh.vertices.add(len(vertices))
    mesh.attributes["position"].data.foreach_set("vector", vertices.astype(np.float32).ravel())
    if len(triangles):
        mesh.loops.add(triangles.size)
        mesh.polygons.add(len(triangles))
        mesh.attributes[".corner_vert"].data.foreach_set("value", triangles.astype(np.int32).ravel())
        mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.uint32))
        mesh.shade_flat()
    elif len(vertices) == 2:
        mesh.edges.add(1)
        mesh.edges[0].vertices = (0, 1)
    mesh.update(calc_edges=True)

"""Welding split seams, so that a shape key can bend them without a crease."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import bmesh
import bpy
import numpy as np

from ...core.base import Floats, Ints, group_any
from ...core.deform import Faces, smooth_groups
from ...core.mesh import weld
from ..scene.fields import positions, read
from . import mesh_data
from .custom_normals import corner_normals, evened

_SAME_WEIGHT = 1e-3
_HARD_EDGE = np.radians(30)
_ORIGIN = "elbowroom_origin"

# The vertex count of each mesh, by `session_uid`, when a slider last crossed a seam. Welding changes it.
_crossed: dict[int, int] = {}


def note_crossing(obj: bpy.types.Object, key_name: str) -> str:
    mesh = mesh_data.mesh_of(obj)
    _crossed[mesh.session_uid] = len(mesh.vertices)
    return f"“{key_name}” crosses a split seam of {obj.name}, which may show as a crease. Use Weld Seams"


def is_crossed(obj: bpy.types.Object) -> bool:
    mesh = mesh_data.mesh_of(obj)
    return _crossed.get(mesh.session_uid) == len(mesh.vertices)


def weld_seams(obj: bpy.types.Object) -> tuple[int, int]:
    """Merge the copies that agree in every key and weight. Returns how many went, and how many stayed."""
    mesh = mesh_data.mesh_of(obj)
    _check_nothing_is_bound(obj)
    layers = [mesh_data.key_points(key) for key in mesh.shape_keys.key_blocks] if mesh.shape_keys else []
    rest = mesh_data.rest_points(mesh)
    topology = mesh_data.Topology(mesh, rest)
    surface = topology.surface()
    index = np.arange(len(rest))
    finite = np.flatnonzero(np.isfinite(rest).all(axis=1))
    first = index.copy()
    first[finite] = finite[surface.first_copies(finite)]
    copies = int((first != index).sum())
    if copies:
        split = np.flatnonzero(group_any(first[first != index], len(rest))[first])
        for points in layers[1:]:
            _part(first, split, weld(np.nan_to_num(points[split]), 4 * surface.tolerance))
        if obj.vertex_groups:
            _part(first, split, weld(_weight_prints(mesh, split, len(obj.vertex_groups)), _SAME_WEIGHT))
        _spare_doubled_faces(first, topology.faces)
    merged = int((first != index).sum())
    if merged:
        with _restored_on_error(mesh, layers):
            _merge(mesh, first, topology.faces, layers)
    else:
        _crossed.pop(mesh.session_uid, None)
    return merged, copies - merged


def _check_nothing_is_bound(obj: bpy.types.Object) -> None:
    modifier: Any
    for other in bpy.data.objects:
        for modifier in other.modifiers:
            bound = getattr(modifier, "is_bound", False) or getattr(modifier, "is_bind", False)
            by_index = bound or modifier.type == "MESH_CACHE" or getattr(modifier, "total_levels", 0)
            users = other, getattr(modifier, "target", None)  # Surface Deform is bound to both.
            if by_index and any(user and user.data == obj.data for user in users):
                raise ValueError(f"{other.name}: {modifier.name} depends on the vertex count of {obj.name}")


def _part(first: Ints, vertices: Ints, kinds: Ints) -> None:
    """Divide each set of copies by kind."""
    _, lowest, group = np.unique(
        first[vertices].astype(np.int64) * len(vertices) + kinds, return_index=True, return_inverse=True
    )
    first[vertices] = vertices[lowest[group]]


def _weight_prints(mesh: bpy.types.Mesh, vertices: Ints, groups: int) -> Floats:
    """Each vertex's weights, mixed down to a point that is close to another only if they agree."""
    # Blender has no batched way to read weights.
    entries = [
        (row, each.group, each.weight)
        for row, vertex in enumerate(vertices.tolist())
        for each in mesh.vertices[vertex].groups
        if each.group < groups
    ]
    rows, group, weights = np.array(entries).reshape(-1, 3).T
    prints = np.zeros((len(vertices), 3))
    directions = np.random.default_rng(0).normal(size=(groups, 3))
    np.add.at(prints, rows.astype(int), directions[group.astype(int)] * weights[:, None])
    return prints


def _spare_doubled_faces(first: Ints, faces: Faces) -> None:
    """Welding would delete one of two faces that lie back to back, as in a double-sided hair card."""
    if len(faces.starts):
        codes = np.random.default_rng(0).integers(2**55, size=len(first))
        prints = np.add.reduceat(codes[first[faces.corners]], faces.starts)
        _, kind, counts = np.unique(prints, return_inverse=True, return_counts=True)
        spared = group_any(first[faces.corners[(counts[kind] > 1)[faces.owners]]], len(first))[first]
        first[spared] = np.flatnonzero(spared)


@contextmanager
def _restored_on_error(mesh: bpy.types.Mesh, layers: list[Floats]) -> Iterator[None]:
    points, spare = positions(mesh), bmesh.new()
    try:
        spare.from_mesh(mesh)
        try:
            yield
        except Exception:
            spare.to_mesh(mesh)
            _set_shapes(mesh, points, layers)
            raise
    finally:
        spare.free()


def _set_shapes(mesh: bpy.types.Mesh, points: Floats, layers: Iterable[Floats]) -> None:
    """BMesh treats the active key specially, so every shape is written back after it."""
    for key, layer in zip(mesh.shape_keys.key_blocks if mesh.shape_keys else (), layers, strict=True):
        mesh_data.set_key_points(key, layer)
    mesh_data.set_positions(mesh, points)


def _merge(mesh: bpy.types.Mesh, first: Ints, faces: Faces, layers: list[Floats]) -> None:
    kept = np.flatnonzero(first == np.arange(len(first)))
    points = positions(mesh)
    old_edges = mesh_data.corner_edges(mesh)
    normals = None
    if mesh.has_custom_normals:
        normals = np.nan_to_num(corner_normals(mesh))
        normals = evened(normals, smooth_groups(first[faces.corners], normals))

    editable = bmesh.new()
    try:
        name = mesh.attributes.new(_ORIGIN, "INT", "CORNER").name
        mesh_data.attribute_data(mesh, name).foreach_set("value", np.arange(len(mesh.loops), dtype=np.int32))
        editable.from_mesh(mesh)
        vertices = np.array(editable.verts[:], dtype=object)
        going = np.flatnonzero(first != np.arange(len(first)))
        bmesh.ops.weld_verts(
            editable, targetmap=dict(zip(vertices[going], vertices[first[going]], strict=True))
        )
        editable.to_mesh(mesh)
        origins = read(mesh_data.attribute_data(mesh, name), "value", np.int32)
    finally:
        editable.free()
        mesh.attributes.remove(mesh.attributes[name])

    _set_shapes(mesh, points[kept], (layer[kept] for layer in layers))
    _mark_joined_edges(mesh, old_edges[origins], by_angle=normals is None)
    if normals is not None:
        if (free := mesh.attributes.get("custom_normal")) and free.data_type == "FLOAT_VECTOR":
            mesh.attributes.remove(free)
        mesh.normals_split_custom_set(normals[origins].astype(np.float32))


def _mark_joined_edges(mesh: bpy.types.Mesh, old_edges: Ints, by_angle: bool) -> None:
    """Where a split stood for a hard edge, a mark now does. Custom normals will set their own marks."""
    edges = mesh_data.corner_edges(mesh)
    other = np.zeros(len(mesh.edges), dtype=np.intp)
    other[edges] = np.arange(len(edges))
    joined = np.flatnonzero(old_edges != old_edges[other[edges]])
    sharp = read(mesh.edges, "use_edge_sharp", np.bool_)
    if by_angle:
        owners = mesh_data.faces_of(mesh).owners
        normals = read(mesh.polygon_normals, "vector", np.float32, 3)
        cosines = (normals[owners[joined]] * normals[owners[other[edges[joined]]]]).sum(axis=1)
        sharp[edges[joined[cosines < np.cos(_HARD_EDGE)]]] = True
    else:
        sharp[edges[joined]] = False
    mesh.edges.foreach_set("use_edge_sharp", sharp)

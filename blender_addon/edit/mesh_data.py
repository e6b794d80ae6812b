"""A mesh's coordinates and faces as arrays, by Blender's fastest routes."""

from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...core.base import Floats, Ints, group_any
from ...core.deform import Faces, Surface
from ..scene.fields import positions, read


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    if not isinstance(obj.data, bpy.types.Mesh):
        raise ValueError(f"{obj.name} is not a mesh")
    return obj.data


def attribute_data(mesh: bpy.types.Mesh, name: str) -> Any:
    attribute: Any = mesh.attributes[name]
    return attribute.data


def set_positions(mesh: bpy.types.Mesh, points: Floats) -> None:
    attribute_data(mesh, "position").foreach_set("vector", points.astype(np.float32, copy=False).ravel())
    # Only a write through `vertices` makes Blender forget the old bounds, triangles and ray tree.
    mesh.vertices[0].co = points[0]
    mesh.update()


def key_points(key: bpy.types.ShapeKey) -> Floats:
    return read(key.points, "co", np.float32, 3)


def set_key_points(key: bpy.types.ShapeKey, points: Floats) -> None:
    key.points.foreach_set("co", points.astype(np.float32, copy=False).ravel())


def rest_points(mesh: bpy.types.Mesh) -> Floats:
    return key_points(mesh.shape_keys.reference_key) if mesh.shape_keys else positions(mesh)


def faces_of(mesh: bpy.types.Mesh) -> Faces:
    if not len(mesh.polygons):
        return Faces(np.empty(0, np.int32), np.empty(0, np.int32))
    corners = read(attribute_data(mesh, ".corner_vert"), "value", np.int32)
    return Faces(corners, read(mesh.polygons, "loop_start", np.int32))


def corner_edges(mesh: bpy.types.Mesh) -> Ints:
    if not len(mesh.loops):
        return np.empty(0, np.int32)
    return read(attribute_data(mesh, ".corner_edge"), "value", np.int32)


def _edges(mesh: bpy.types.Mesh) -> Ints:
    return read(attribute_data(mesh, ".edge_verts"), "value", np.int32, 2)


class Topology:
    """Finds the triangles round a few vertices. Nothing is read until it is asked."""

    def __init__(self, mesh: bpy.types.Mesh, rest: Floats) -> None:
        self._mesh, self._rest = mesh, rest

    @cached_property
    def faces(self) -> Faces:
        return faces_of(self._mesh)

    def surface(self) -> Surface:
        """The mesh at rest, in its own space."""
        return Surface(self._rest, np.eye(4), self.triangles_around, self._rest, self._rest)

    def triangles_around(self, vertices: Ints) -> Ints:
        """A loose edge is given as (a, b, b)."""
        marked = group_any(vertices, len(self._mesh.vertices))
        touching = self.faces.touching(marked)
        near, _ = self.faces.select(touching)
        triangles = [near.small_triangles(self._rest)]
        if (near.sizes > 4).any():  # These may be concave, so they are left to Blender.
            corners = self._triangle_corners
            owners = np.searchsorted(self.faces.starts, corners[:, 0], side="right") - 1
            triangles.append(self.faces.corners[corners[np.isin(owners, touching[near.sizes > 4])]])
        if len(self._mesh.edges) and not group_any(near.corners, len(marked))[vertices].all():
            edges = _edges(self._mesh)
            triangles.append(edges[marked[edges].any(axis=1)][:, [0, 1, 1]])
        return np.concatenate(triangles)

    @cached_property
    def _triangle_corners(self) -> Ints:
        return read(self._mesh.loop_triangles, "loops", np.int32, 3)

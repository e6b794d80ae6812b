"""A mesh's coordinates and faces as arrays, by Blender's fastest routes."""

from functools import cached_property
from typing import Any

import bpy
import numpy as np
from numpy.typing import NDArray

from ...core.arrays import Floats, Ints
from ...core.deform.faces import Faces, marks


def mesh_of(obj: bpy.types.Object) -> bpy.types.Mesh:
    if not isinstance(obj.data, bpy.types.Mesh):
        raise ValueError(f"{obj.name} is not a mesh")
    return obj.data


def read(items: Any, field: str, dtype: type, width: int = 1) -> NDArray[Any]:
    values: NDArray[Any] = np.empty(len(items) * width, dtype)
    items.foreach_get(field, values)
    return values.reshape(-1, width) if width > 1 else values


def attribute_data(mesh: bpy.types.Mesh, name: str) -> Any:
    attribute: Any = mesh.attributes[name]
    return attribute.data


def positions(mesh: bpy.types.Mesh) -> Floats:
    if not len(mesh.vertices):
        return np.empty((0, 3), np.float32)
    return read(attribute_data(mesh, "position"), "vector", np.float32, 3)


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
    if len(corners) == 3 * len(mesh.polygons):
        return Faces.of_triangles(corners)
    return Faces(corners, read(mesh.polygons, "loop_start", np.int32))


class Topology:
    """Finds the triangles round a few vertices. Nothing is read until it is asked."""

    def __init__(self, mesh: bpy.types.Mesh) -> None:
        self._mesh = mesh

    @cached_property
    def faces(self) -> Faces:
        return faces_of(self._mesh)

    def triangles_around(self, vertices: Ints) -> Ints:
        """A quad is split both ways, so that neither diagonal is favoured. A loose edge is (a, b, b)."""
        marked = marks(vertices, len(self._mesh.vertices))
        touching = self.faces.touching(marked)
        near, _ = self.faces.select(touching)
        triangles = [near.of_size(3), near.of_size(4)[:, [0, 1, 2, 0, 2, 3, 1, 2, 3, 1, 3, 0]].reshape(-1, 3)]
        if (near.sizes > 4).any():  # These may be concave, so they are left to Blender.
            corners = self._triangle_corners
            owners = np.searchsorted(self.faces.starts, corners[:, 0], side="right") - 1
            triangles.append(self.faces.corners[corners[np.isin(owners, touching[near.sizes > 4])]])
        if len(self._mesh.edges) and not marks(near.corners, len(marked))[vertices].all():
            edges = read(attribute_data(self._mesh, ".edge_verts"), "value", np.int32, 2)
            triangles.append(edges[marked[edges].any(axis=1)][:, [0, 1, 1]])
        return np.concatenate(triangles)

    @cached_property
    def _triangle_corners(self) -> Ints:
        return read(self._mesh.loop_triangles, "loops", np.int32, 3)

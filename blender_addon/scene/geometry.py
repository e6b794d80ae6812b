"""Evaluated meshes as arrays, shared by content."""

import hashlib
from functools import cached_property
from typing import Any
from weakref import WeakValueDictionary

import bpy
import numpy as np
from numpy.typing import NDArray

from ... import core
from ...core.base import Floats, Ints, Job, Progress, read_only
from ...core.mesh import loose_parts_job
from .fields import positions, read

_NO_TRIANGLES = read_only(np.empty((0, 3), np.int32))


class Geometry:
    """Local `points` (n, 3) and `triangles` (m, 3), as stored: either may be empty, or hold NaN."""

    def __init__(self, points: Floats, triangles: Ints = _NO_TRIANGLES) -> None:
        self.points = read_only(points)
        self.triangles = read_only(triangles)
        self.is_finite = bool(np.isfinite(points).all())
        self._parts: list[core.Mesh] | None = None
        self._part_hulls: list[core.Hull] = []

    @cached_property
    def mesh(self) -> core.Mesh:
        return core.Mesh(self.points, self.triangles)

    def parts_job(self) -> Job[list[core.Mesh]]:
        if self._parts is None:
            found = yield from loose_parts_job(self.mesh)
            self._parts = self._parts or found  # Another job may have finished first.
        return self._parts

    @cached_property
    def hull(self) -> core.Hull:
        return _hull_of(self.mesh)

    def part_hulls_job(self) -> Job[list[core.Hull]]:
        parts = yield from self.parts_job()
        while (done := len(self._part_hulls)) < len(parts):
            self._part_hulls.append(_hull_of(parts[done]))
            yield Progress("Preparing hulls", done / len(parts))
        return self._part_hulls


_cache: WeakValueDictionary[bytes, Geometry] = WeakValueDictionary()


def no_geometry() -> Geometry:
    return _points_only(np.empty((0, 3), np.float32))


def geometry_of(evaluated: bpy.types.Object) -> Geometry:
    """The geometry of an evaluated object. Hair and point clouds give their points."""
    data = evaluated.data
    if isinstance(data, bpy.types.Mesh) and not data.is_editmode:
        return mesh_geometry(data)
    if isinstance(data, bpy.types.Curves | bpy.types.PointCloud):
        return _points_only(positions(data))
    if not isinstance(data, bpy.types.Mesh | bpy.types.Curve):
        return no_geometry()
    try:
        mesh = evaluated.to_mesh()
        return mesh_geometry(mesh) if mesh else no_geometry()
    finally:
        evaluated.to_mesh_clear()


def mesh_geometry(mesh: bpy.types.Mesh) -> Geometry:
    """Triangulation is the slow step, so the key is made from what determines it."""
    points = positions(mesh)
    if not len(mesh.polygons):
        return _points_only(points)
    corner_vertices = read(mesh.attributes[".corner_vert"].data, "value", np.int32)  # type: ignore[attr-defined]
    is_triangulated = len(corner_vertices) == 3 * len(mesh.polygons)  # As most imported meshes are.
    starts = () if is_triangulated else (read(mesh.polygons, "loop_start", np.int32),)
    geometry = _cache.get(key := digest_of(points, corner_vertices, *starts))
    if geometry is None:
        if not is_triangulated:
            corner_vertices = corner_vertices[read(mesh.loop_triangles, "loops", np.int32, 3)]
        geometry = _cache[key] = Geometry(points, corner_vertices.reshape(-1, 3))
    return geometry


def _points_only(points: Floats) -> Geometry:
    return _cache.setdefault(digest_of(points), Geometry(points))


def _hull_of(mesh: core.Mesh) -> core.Hull:
    in_a_face = np.zeros(len(mesh.vertices), bool)
    in_a_face[mesh.triangles] = True
    return core.Hull(mesh.vertices[in_a_face])


def digest_of(*arrays: NDArray[Any]) -> bytes:
    digest = hashlib.sha256(np.array([array.size for array in arrays], np.int64).data)
    for array in arrays:
        digest.update(array.ravel().data)
    return digest.digest()

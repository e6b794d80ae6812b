"""Proxies: meshes that serve for convex shapes, and hulls that serve for convex meshes."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..base import Floats, Ints, Job, chunks, dot, finish, norm, unit
from ..convex import (
    Box,
    Capsule,
    Cone,
    ConvexShape,
    Cylinder,
    Ellipsoid,
    Hull,
    Sphere,
    convex_hull,
    convex_hulls_job,
    tessellate,
)
from ..mesh import SOLID, Mesh, area_vectors, prepare

COARSE = 4.0**-3  # Errors are shares of the shape's largest radius.
_FINEST_BALL, _FINEST_CIRCLE = 4.0**-7, 4.0**-10
_MOST_CONVEXITY_TESTS = 20_000_000  # Vertices times faces.

_UNIT_BOX, _UNIT_BALL, _UNIT_CYLINDER, _UNIT_CONE = Box((1, 1, 1)), Sphere(1), Cylinder(1, 1), Cone(1, 1)
_meshes: WeakKeyDictionary[ConvexShape, dict[float, Mesh]] = WeakKeyDictionary()
_hulls: WeakKeyDictionary[Mesh, Hull | None] = WeakKeyDictionary()


class Proxy(NamedTuple):
    mesh: Mesh
    matrix: Floats
    error: float  # How far inside the true shape the mesh may lie, in the world.


def as_mesh(shape: Mesh | ConvexShape, matrix: Floats, error: float) -> Proxy:
    """Within `error` in the world, where practical. Shapes that differ only in size share a mesh."""
    if isinstance(shape, Mesh):
        return Proxy(shape, matrix, 0.0)
    shape, sizes = _unit_shape(shape)
    matrix = matrix * (*sizes, 1.0)
    share = radius = 0.0
    if isinstance(shape, Sphere | Capsule | Cylinder | Cone):
        is_ball = isinstance(shape, Sphere | Capsule)
        radius = shape.radius * float(np.linalg.norm(matrix[:3, : 3 if is_ball else 2], 2))
        wanted = min(
            COARSE, max(error / radius if radius else COARSE, _FINEST_BALL if is_ball else _FINEST_CIRCLE)
        )
        share = 4.0 ** math.floor(math.log2(wanted) / 2)
    levels = _meshes.setdefault(shape, {})
    if share not in levels:
        levels[share] = _with_faces(*tessellate(shape, share * getattr(shape, "radius", 0.0)))
    return Proxy(levels[share], matrix, share * radius)


def mesh_hulls(shapes: Sequence[Mesh | ConvexShape]) -> Job[None]:
    """Make ready what `as_mesh` needs for the hulls among these, which is far quicker together."""
    hulls = [shape for shape in shapes if isinstance(shape, Hull) and shape not in _meshes]
    for part in chunks(len(hulls), 256):
        surfaces = yield from convex_hulls_job([hull.points for hull in hulls[part]])
        for hull, surface in zip(hulls[part], surfaces, strict=True):
            _meshes[hull] = {0.0: _with_faces(*surface)}


def as_convex(shape: Mesh | ConvexShape) -> ConvexShape | None:
    """The shape for GJK and EPA, or None for a mesh that is not a convex solid or is too dense to test."""
    if isinstance(shape, ConvexShape):
        return shape
    if shape not in _hulls:
        _hulls[shape] = Hull(shape.vertices[np.unique(shape.triangles)]) if _is_convex(shape) else None
    return _hulls[shape]


def _unit_shape(shape: ConvexShape) -> tuple[ConvexShape, Floats]:
    common: ConvexShape
    match shape:
        case Box():
            common, sizes = _UNIT_BOX, shape.half_extents
        case Sphere():
            common, sizes = _UNIT_BALL, np.full(3, shape.radius)
        case Ellipsoid():
            common, sizes = _UNIT_BALL, shape.radii
        case Cylinder() | Cone():
            common = _UNIT_CONE if isinstance(shape, Cone) else _UNIT_CYLINDER
            sizes = np.array([shape.radius, shape.radius, shape.half_height])
        case Capsule() if shape.radius:
            common, sizes = _unit_capsule(shape.half_height / shape.radius), np.full(3, shape.radius)
        case _:
            return shape, np.ones(3)
    return (common, sizes) if sizes.all() else (shape, np.ones(3))


@lru_cache(maxsize=16)
def _unit_capsule(half_height: float) -> Capsule:
    return Capsule(1.0, half_height)


def _with_faces(vertices: Floats, triangles: Ints) -> Mesh:
    if not area_vectors(vertices[triangles].transpose(2, 1, 0)).any():
        # A line or a point has no face to cross another, so it gets a hair's width.
        hair = 1e-7 * (np.ptp(vertices, axis=0).max() or 1e-3) * np.vstack([np.zeros(3), np.eye(3)])
        vertices, triangles = convex_hull((vertices[:, None] + hair).reshape(-1, 3))
    return Mesh(vertices, triangles)


def _is_convex(mesh: Mesh) -> bool:
    """One closed shell with no vertex in front of any face."""
    ((mesh_set, index),) = finish(prepare([mesh]))
    vertices = mesh_set.vertices[slice(*mesh_set.vertex_starts[index : index + 2])]
    faces = mesh_set.faces[slice(*mesh_set.face_starts[index : index + 2])]
    shells = mesh_set.shell_starts[index + 1] - mesh_set.shell_starts[index]
    if (
        mesh_set.kinds[index] != 1 << SOLID
        or shells > 1
        or len(vertices) * len(faces) > _MOST_CONVEXITY_TESTS
    ):
        return False
    triangles = mesh_set.vertices[faces].transpose(2, 1, 0)
    normals = unit(area_vectors(triangles))
    limits = dot(normals, triangles[:, 0]) + 2e-7 * norm(mesh_set.half_size[index])
    return all((vertices @ normals[:, part] <= limits[part]).all() for part in chunks(len(faces), 64))

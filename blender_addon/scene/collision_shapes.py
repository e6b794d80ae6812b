"""Collision shapes as Blender builds them and as its solver, Bullet, then scales them.

Blender does not expose these sizes, so the tests hold each rule to a simulated drop.
"""

from functools import lru_cache
from itertools import takewhile
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ...core.base import Floats, Ints, cross, dot, norm, unit
from ...core.convex import convex_hull, shapes
from .geometry import Geometry, mesh_geometry
from .objects import MOVING
from .reading import Shape

_EMBEDDED_MARGIN = 0.04
_UNSCALED = np.ones(3)
_DEFORMING_MODIFIERS = {*MOVING, "CLOTH", "COLLISION", "PARTICLE_SYSTEM", "SOFT_BODY"}


class CollisionShape(NamedTuple):
    shape: Shape
    stretch: Floats  # Scale still to be applied along the local axes.
    margin: float  # Grows the stretched shape all round.


def collision_shape(evaluated: Any, displayed: Geometry, scale: Floats, in_compound: bool) -> CollisionShape:
    settings = evaluated.original.rigid_body
    kind = settings.collision_shape
    if kind in {"MESH", "CONVEX_HULL"}:
        geometry = _source_geometry(evaluated, displayed)
        if kind == "MESH" and len(geometry.triangles):
            return CollisionShape(geometry.mesh, scale, settings.collision_margin)
        if kind == "CONVEX_HULL" and len(geometry.points):
            hull, shrunken = hulls_of(geometry)
            if settings.use_margin:
                return CollisionShape(hull, scale, settings.collision_margin)
            if shrunken is None:
                return CollisionShape(hull, scale, 0.0)
            return CollisionShape(shrunken, scale, _EMBEDDED_MARGIN * (1.0 if in_compound else scale.min()))
    half_extents = np.ptp(displayed.points.astype(float), axis=0) / 2
    shape = _primitive(kind, tuple(half_extents), tuple(scale))
    return CollisionShape(shape, _UNSCALED, settings.collision_margin if kind == "CONE" else 0.0)


@lru_cache(maxsize=4096)  # The scanner knows an unchanged shape by its identity.
def _primitive(kind: str, half_extents: tuple[float, ...], scale: tuple[float, ...]) -> Shape:
    """Sized by the bounding box, but centred on the origin. Round shapes stay round under any scale."""
    radius, half_height = max(half_extents[:2]), half_extents[2]
    x, y, z = scale
    match kind:
        case "SPHERE":
            return shapes.Sphere(max(half_extents) * x)
        case "CAPSULE":
            return shapes.Capsule(radius * y, max(half_height - radius, 0.0) * z)
        case "CYLINDER":
            return shapes.Cylinder(radius * x, half_height * z)
        case "CONE":
            return shapes.Cone(radius * (x + y) / 2, half_height * z)
    return shapes.Box(np.multiply(half_extents, scale))  # Also what an empty mesh source falls back to.


def _source_geometry(evaluated: Any, displayed: Geometry) -> Geometry:
    """The mesh that the Source setting names.

    Deform stops at the first modifier that builds geometry. Python cannot read that stage, so where
    it differs from both the base and the final mesh, the final one stands in.
    """
    original = evaluated.original
    source = original.rigid_body.mesh_source
    if source == "FINAL" or original.data.is_editmode:
        return displayed
    if source == "DEFORM":
        active = [modifier.type for modifier in original.modifiers if modifier.show_viewport]
        if original.data.shape_keys or any(takewhile(_DEFORMING_MODIFIERS.__contains__, active)):
            return displayed
    base = mesh_geometry(original.data)
    return base if base.is_finite else displayed


_hull_cache: WeakKeyDictionary[Geometry, tuple[shapes.Hull, shapes.Hull | None]] = WeakKeyDictionary()


def hulls_of(geometry: Geometry) -> tuple[shapes.Hull, shapes.Hull | None]:
    """The hull, and the same shrunken to hold the default margin if it is thick enough."""
    if geometry not in _hull_cache:
        hull = shapes.Hull(geometry.points)
        _hull_cache[geometry] = hull, _shrunken(hull.points, _EMBEDDED_MARGIN)
    return _hull_cache[geometry]


def _shrunken(points: Floats, depth: float) -> shapes.Hull | None:
    """The hull with each face moved inward, if it is thick enough. Its corners are the dual's faces."""
    vertices, triangles = convex_hull(points)
    a, b, c = (vertices - vertices.mean(axis=0))[triangles].transpose(1, 2, 0)
    volumes = dot(a, cross(b, c))
    if volumes.sum() <= depth**3:
        return None
    centre = vertices.mean(axis=0) + (a + b + c) @ volumes / (4 * volumes.sum())
    normals, heights = _planes(vertices - centre, triangles)
    if heights.min() <= depth:
        return None
    normals, heights = _planes(*convex_hull((normals / (heights - depth)).T))
    return shapes.Hull(centre + (normals / heights).T)


def _planes(vertices: Floats, triangles: Ints) -> tuple[Floats, Floats]:
    """Unit normals and distances from the origin. Slivers have no normal to trust, and are left out."""
    a, b, c = vertices[triangles].transpose(1, 2, 0)
    normals = cross(b - a, c - a)
    sound = norm(normals) > 1e-5 * norm(b - a) * norm(c - a) + 1e-12 * dot(a, a)
    normals = unit(normals[:, sound])
    return normals, dot(normals, a[:, sound])

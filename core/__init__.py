"""Geometry without Blender. The names in `__all__` are the public interface; other modules may change."""

from . import transforms
from .bounds import (
    AABB,
    OBB,
    BoundingCapsule,
    BoundingHull,
    BoundingSphere,
    bounding_capsule,
    bounding_hull,
    bounding_sphere,
    oriented_bounds,
    world_bounds,
)
from .convex import Box, Capsule, Cone, Cylinder, Ellipsoid, Hull, Separation, Sphere, separation
from .decompose import ConvexParts, convex_parts
from .deform import Deformer, Springs
from .mesh import Mesh
from .results import Finding
from .scan import FirstContact, first_contact, push_out, scan
from .solve import FreeTurn, free_turn
from .world import Body

__all__ = [
    "AABB",
    "Body",
    "BoundingCapsule",
    "BoundingHull",
    "BoundingSphere",
    "Box",
    "Capsule",
    "Cone",
    "ConvexParts",
    "Cylinder",
    "Deformer",
    "Ellipsoid",
    "Finding",
    "FirstContact",
    "FreeTurn",
    "Hull",
    "Mesh",
    "OBB",
    "Separation",
    "Sphere",
    "Springs",
    "bounding_capsule",
    "bounding_hull",
    "bounding_sphere",
    "convex_parts",
    "first_contact",
    "free_turn",
    "oriented_bounds",
    "push_out",
    "scan",
    "separation",
    "transforms",
    "world_bounds",
]

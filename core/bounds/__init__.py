"""Boxes, spheres, capsules and hulls that enclose a shape."""

from .aabb import AABB
from .capsule import BoundingCapsule, bounding_capsule
from .hull import BoundingHull, bounding_hull
from .obb import OBB, oriented_bounds
from .sphere import BoundingSphere, bounding_sphere
from .tight import world_bounds

__all__ = [
    "AABB",
    "OBB",
    "BoundingCapsule",
    "BoundingHull",
    "BoundingSphere",
    "bounding_capsule",
    "bounding_hull",
    "bounding_sphere",
    "oriented_bounds",
    "world_bounds",
]

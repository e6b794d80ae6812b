"""Boxes, spheres, capsules and hulls that enclose a shape."""

from .aabb import AABB
from .tight import world_bounds

__all__ = ["AABB", "world_bounds"]

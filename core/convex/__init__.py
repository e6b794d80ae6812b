"""Convex shapes, their hulls, and the distance or depth between them."""

from .separation import Separation, separation
from .shapes import Box, Capsule, Cone, Cylinder, Ellipsoid, Hull, Sphere

__all__ = ["Box", "Capsule", "Cone", "Cylinder", "Ellipsoid", "Hull", "Separation", "Sphere", "separation"]

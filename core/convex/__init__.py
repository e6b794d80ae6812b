"""Convex shapes, their hulls, and the distance or depth between them."""

from .shapes import Box, Capsule, Cone, Cylinder, Ellipsoid, Hull, Sphere

__all__ = ["Box", "Capsule", "Cone", "Cylinder", "Ellipsoid", "Hull", "Sphere"]

"""Convex shapes, their hulls, and the distance or depth between them."""

from .exact_predicates import REACH, is_above
from .hull import convex_hull, convex_hull_job, convex_hulls_job
from .separation import Separation, separate_pairs_job, separation
from .shapes import CORNER_SIGNS, Box, Capsule, Cone, ConvexShape, Cylinder, Ellipsoid, Hull, Sphere
from .tessellation import tessellate

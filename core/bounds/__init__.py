"""Boxes, spheres, capsules and hulls that enclose a shape."""

from ..convex import CORNER_SIGNS
from .aabb import AABB, box_between
from .capsule import BoundingCapsule, bounding_capsule, bounding_capsule_job
from .cloud import frames_around
from .hull import BoundingHull, FEWEST_VERTICES, bounding_hull, bounding_hull_job, thickened
from .hull_surface import volume_job
from .obb import CUBE_TURNS, OBB, oriented_bounds, oriented_bounds_job
from .plane_cutting import plane_intersections
from .progressive_hull import progressive_hulls_job
from .sphere import BoundingSphere, bounding_sphere, bounding_sphere_job
from .tight import point_bounds_job, world_bounds

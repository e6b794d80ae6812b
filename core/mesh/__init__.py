"""Triangle meshes: welding, shells, bounding volume hierarchies, and tests on triangles and rays."""

from .bvh import BVH, CHUNK, THIN, WIDTH, bvh_of_boxes, children, descend, for_children, take_families
from .frames import rounding_in
from .graph import components, edge_ends, edge_keys, numbered
from .mesh import Mesh
from .mesh_set import MeshSet, gather, prepare
from .parts import loose_parts_job
from .rays import AXES, Hits, ray_cast, ray_frames, ray_hits
from .shells import ASSUMED, CAP, SOLID, SURFACE
from .triangles import area_vectors, closest_pairs, closest_points, crossings, edges, heights, overlap_depth
from .triangles import gap_by_planes, plane_gap, separating_axes, spans_along
from .welding import weld

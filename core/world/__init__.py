"""Bodies standing in a world, the pairs among them, and their motion."""

from .animated_scene import AnimatedScene, Fit, Moment, Samples, pose_key
from .body import Body, index_by_name
from .broad_phase import BoxIndex, MOST_PAIRS, PairRule, overlaps_among
from .pairs import MeshPairs, sides_of
from .placed_meshes import CERTAIN, GUESSED, PlacedMeshes, REAL
from .proxies import as_mesh
from .retiming import RetimedScene
from .world import DEFAULT_TOLERANCE, World

"""Bodies standing in a world, the pairs among them, and their motion."""

from .animated_scene import AnimatedScene, Moment
from .body import Body, index_by_name, margin_table, pair_margins
from .broad_phase import BoxIndex, PairRule, all_but, are_among, both_rules, collected, overlaps_among
from .motion import Motion, turn_about
from .pairs import MeshPairs, OrderedPairs, Pairs
from .placed_meshes import CERTAIN, GUESSED, PlacedMeshes, REAL
from .proxies import as_mesh
from .retiming import RetimedScene
from .samples import Fit, Samples, pose_key
from .world import World

"""Reshaping a mesh: by its nearest vertex, by springs, or out of what it clips."""

from .cloth.correction import Correction, Corrective
from .cloth.easing import Eased, ease_further, ease_out
from .cloth.faults import Fault, LOOKS, badness, faults_in, in_small_steps, worst_first
from .cloth.garment import Garment
from .cloth.layers import outer_layers
from .cloth.self_contact import SelfContact
from .deformer import Deformer, Springs
from .faces import Faces
from .falloff import FALLOFFS
from .influence import Brush, influences, mirror_plane_of
from .normals import group_normals, smooth_groups, turned_normals
from .oscillator import oscillator_step, settling_time
from .surface import Surface
from .symmetry import SymmetryPlane, left_shares, symmetry_plane

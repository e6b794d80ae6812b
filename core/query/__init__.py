"""Questions about bodies, one file for each. Nothing here moves a body."""

from .buried import buried_shares
from .contacts.features import Features
from .contacts.manifolds import Contacts, reduce_contacts, find_contacts
from .crossing_curve import crossing_curves
from .depth_search import Effort, QUICK, find_depths, quick_depths
from .duplicates import duplicates
from .enclosure import INSET, enclosed
from .intersection import APART, NEAR, TOUCHING, Verdicts, find_clashes
from .line_of_sight import Blocker, find_blockers
from .narrow_phase import mesh_verdicts_job, narrow_phase
from .overlap import Overlap, find_crossings, surface_fronts
from .overlap_test import BlockingFaces, CandidatePairs, OverlapTest
from .point import cast_rays, inside, nearest
from .proximity import Proximity
from .self_crossings import find_self_crossings, resolution
from .self_depth import measure_self_crossings
from .severity import Severity, measure_clashes
from .shape_cast import shape_cast
from .swept.advancement import keep_apart
from .swept.motion_bounds import sample_frames
from .swept.track_pairs import TrackPairs
from .swept.tracks import Tracks
from .turning.cast import TurnCast
from .turning.descent import pairs_on_shared_rings
from .turning.rings import axis_frame

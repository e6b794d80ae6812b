"""What a scan found, and how that stands against a review or a baseline. It is all plain data."""

from .baseline import Baseline, against_baseline, check_comparable, needing_depths
from .finding import AnimatedFinding, AtRest, CLASHES, Curve, Finding, FindingKey, HORIZON, Interval
from .finding import Floating, VERDICTS, worst_first
from .ifc import IfcLink, ifc_guid, object_names
from .level import Level, Spells
from .merge import PASSING_REASONS, as_curve, in_clip, merge_results, renumbered, united, with_onward
from .picture import FindingPicture, Viewpoint
from .places import Places
from .recognition import match_findings
from .region import Region, match_regions
from .rest import against_rest
from .review import Acceptance, Review, Status, faults, group_by_object, undecided_text
from .rules import Rule, RuleCount, limit_text
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline
from .sighting import Match, Sighting, Travel, travel_of
from .site import Label, Site, outline_of, without_repeats
from .site_arrays import have_twins, leeways
from .units import Unit, format_measure, format_share

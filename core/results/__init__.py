"""What a scan found, and how that stands against a review or a baseline. It is all plain data."""

from .baseline import Baseline, against_baseline, check_comparable, needing_depths
from .finding import AnimatedFinding, CLASHES, Curve, Finding, FindingKey, HORIZON, Interval, VERDICTS
from .finding import worst_first
from .identity import Match, Sighting, Travel, have_twins, leeways, match_pairs
from .level import Level, Spells
from .merge import PASSING_REASONS, as_curve, merge_results, united
from .places import Places
from .review import Acceptance, Review, Status, faults, group_by_object, undecided_text
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline
from .site import Label, Site, outline_of, without_repeats
from .units import Unit, format_measure, format_share

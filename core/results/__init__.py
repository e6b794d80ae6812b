"""What a scan found, and how that stands against a review or a baseline. It is all plain data."""

from .baseline import against_baseline, check_comparable, needing_depths
from .finding import AnimatedFinding, CLASHES, Curve, Finding, FindingKey, HORIZON, Interval, VERDICTS
from .finding import worst_first
from .level import Level, Spells
from .merge import PASSING_REASONS, as_curve, merge_results, united
from .places import Places
from .review import Acceptance, Review, Status, faults, group_by_object, undecided_text
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline
from .units import Unit, format_measure, format_share

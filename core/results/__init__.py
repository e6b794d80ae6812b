"""What a scan found, and how that stands against a review or a baseline. It is all plain data."""

from .baseline import baseline_levels, check_comparable, needing_depths
from .finding import AnimatedFinding, CLASHES, Curve, Finding, FindingKey, HORIZON, Interval, VERDICTS
from .finding import worst_first
from .merge import PASSING_REASONS, as_curve, merge_results, united
from .places import Places
from .review import Acceptance, Level, Review, Status, faults, group_by_object, undecided_text
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline
from .units import Unit, format_measure

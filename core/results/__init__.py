"""What a scan found, and how that stands against a review or a baseline. It is all plain data."""

from .baseline import baseline_levels, check_comparable, needing_depths
from .finding import AnimatedFinding, CLASHES, Curve, Finding, HORIZON, Interval, Names, Timeline, VERDICTS
from .finding import Verdict, names_of, worst_first
from .merge import PASSING_REASONS, as_curve, merge_reports, united
from .review import Acceptance, Level, Review, Status, faults, group_by_object, undecided_text
from .scan_result import COLLECTION_FIELDS, Omission, Report
from .timeline import Animation, animated_fields, animation_fields

"""Rules, which say what overlap is meant. Whoever has the model tells which pairs each one covers."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from ..base import checked_length
from .finding import AnimatedFinding, Finding
from .units import format_share


@dataclass(frozen=True)
class Rule:
    """What matches `a` may overlap what matches `b`, up to each limit that is not None.

    Raises ValueError for an empty side, or a limit that makes no sense.
    """

    a: str
    b: str
    max_intrusion: float | None = None
    max_buried: float | None = None  # A share, from 0 to 1.

    def __post_init__(self) -> None:
        if not all(isinstance(side, str) and side.strip() for side in (self.a, self.b)):
            raise ValueError("A rule needs two sides, such as Plant* and Terrain. * stands for anything")
        if self.max_intrusion is not None:
            checked_length(self.max_intrusion, "max_intrusion")
        if self.max_buried is not None and not 0 <= self.max_buried <= 1:
            raise ValueError(f"A buried share is from 0 to 1, or 100%, and {self.max_buried:g} is not")

    @property
    def has_limit(self) -> bool:
        return self.max_intrusion is not None or self.max_buried is not None

    def allows(self, finding: Finding) -> bool:
        """For a pair that it covers. What is not measured is never within a limit."""
        if finding.floating:
            return False
        if not self.has_limit:
            return True
        if not finding.is_clash:
            return not finding.undecided or finding.tolerance <= (self.max_intrusion or 0.0)
        if finding.provisional or finding.verdict == "duplicate":  # Two copies of a sheet have no depth.
            return False
        buried = finding.buried
        if isinstance(finding, AnimatedFinding) and buried is not None:
            buried = max(buried, finding.most_buried or 0.0)
        return _is_within(finding.intrusion, self.max_intrusion) and _is_within(buried, self.max_buried)


class RuleCount(NamedTuple):
    """Of the faults that a rule covers."""

    allowed: int
    beyond: int


def limit_text(rule: Rule, format_length: Callable[[float], str]) -> str:
    """Such as "up to 2 mm intrusion and 40% buried"."""
    limits = [] if rule.max_intrusion is None else [f"{format_length(rule.max_intrusion)} intrusion"]
    limits += [] if rule.max_buried is None else [f"{format_share(rule.max_buried)} buried"]
    return f"up to {' and '.join(limits)}" if limits else "with no limit"


def _is_within(measure: float | None, limit: float | None) -> bool:
    """What is modelled exactly at the limit is rounded to either side of it."""
    return limit is None or (measure is not None and measure <= limit * (1 + 1e-4))

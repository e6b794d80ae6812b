"""What the list shows of a scan, and in which order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core import Finding
from ...core.results import VERDICTS, worst_first
from .status import ReviewStatus
from .verdicts import LOOKS

_VERDICT_RANKS = {verdict: rank for rank, verdict in enumerate(LOOKS)}


def _largest_first(measure: float | None, finding: Finding) -> Any:
    return measure is None, -(measure or 0.0), worst_first(finding)


def _push_length(finding: Finding) -> float | None:
    return None if finding.push is None else float(np.linalg.norm(finding.push))


# The filters that set a least value, each with its measure of a clash.
_LEAST: dict[str, Callable[[Finding], float | None]] = {
    "min_depth": lambda finding: finding.intrusion,
    "min_volume": lambda finding: finding.volume,
    "min_buried": lambda finding: finding.buried and 100 * finding.buried,
    "min_push": _push_length,
}
LIMITS = (*_LEAST, "max_gap")  # Each is off at 0.
_ROUNDING = 1e-4  # What a row shows as the limit itself passes.

ORDERS: dict[str, Callable[[Finding], Any]] = {
    "WORST": worst_first,
    "VERDICT": lambda finding: (_VERDICT_RANKS[finding.verdict], worst_first(finding)),
    "NAME": lambda finding: (finding.b.casefold(), finding.a.casefold()),
    "VOLUME": lambda finding: _largest_first(finding.volume, finding),
    "BURIED": lambda finding: _largest_first(finding.buried, finding),
    "PUSH": lambda finding: _largest_first(_push_length(finding), finding),
    "GAP": lambda finding: (finding.is_clash, worst_first(finding)),
}


@dataclass
class Filters:
    """A .blend stores these under their names."""

    search: str = ""
    clip: str = ""
    order: str = "WORST"
    min_depth: float = 0.0
    min_volume: float = 0.0
    min_buried: float = 0.0  # In percent.
    min_push: float = 0.0
    max_gap: float = 0.0
    by_object: bool = False
    only_new: bool = False
    show_accepted: bool = False
    show_known: bool = False
    show_allowed: bool = False
    show_plot: bool = True
    show_penetrating: bool = True
    show_contained: bool = True
    show_duplicate: bool = True
    show_touching: bool = True
    show_near: bool = True
    show_floating: bool = True

    def reset(self, show_touching: bool) -> None:
        """An old filter must not hide what a new scan finds."""
        for name in "search", "clip", "only_new", *LIMITS, *(f"show_{verdict}" for verdict in VERDICTS):
            setattr(self, name, getattr(Filters, name))
        self.show_touching = show_touching

    @property
    def has_limits(self) -> bool:
        return any(getattr(self, name) for name in LIMITS)

    def is_within_limits(self, finding: Finding) -> bool:
        """A clash that is not yet measured may turn out to be, so it is never hidden."""
        if not finding.is_clash:
            is_narrow = finding.gap * (1 - _ROUNDING) <= self.max_gap
            return is_narrow if self.max_gap else not self.has_limits
        return finding.provisional or all(
            (value_of(finding) or 0) * (1 + _ROUNDING) >= getattr(self, name)
            for name, value_of in _LEAST.items()
        )

    def apply(self, found: Iterable[Finding], status: ReviewStatus) -> list[Finding]:
        verdicts = {verdict for verdict in VERDICTS if getattr(self, f"show_{verdict}")}
        findings = status.listed(found, self.show_accepted, self.show_known, self.show_allowed)
        findings = [finding for finding in findings if finding.verdict in verdicts]
        if self.has_limits:
            findings = list(filter(self.is_within_limits, findings))
        if self.clip:
            findings = [finding for finding in findings if finding.clip == self.clip]
        if self.only_new and status.has_earlier:
            findings = [finding for finding in findings if status.word(finding) in ("new", "worse")]
        for word in self.search.casefold().split():
            findings = [each for each in findings if word in f"{each.a} {each.b_text} {each.clip}".casefold()]
        return sorted(findings, key=ORDERS[self.order])

"""What the list shows of a scan, and in which order."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ...core import Finding
from ...core.results import VERDICTS, worst_first
from .status import ReviewStatus
from .verdicts import LOOKS

_VERDICT_RANKS = {verdict: rank for rank, verdict in enumerate(LOOKS)}


def _largest_first(measure: float | None, finding: Finding) -> Any:
    return measure is None, -(measure or 0.0), worst_first(finding)


ORDERS: dict[str, Callable[[Finding], Any]] = {
    "WORST": worst_first,
    "VERDICT": lambda finding: (_VERDICT_RANKS[finding.verdict], worst_first(finding)),
    "NAME": lambda finding: (finding.b.casefold(), finding.a.casefold()),
    "VOLUME": lambda finding: _largest_first(finding.volume, finding),
    "BURIED": lambda finding: _largest_first(finding.buried, finding),
}


@dataclass
class Filters:
    """A .blend stores these under their names."""

    search: str = ""
    clip: str = ""
    order: str = "WORST"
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
        for name in "search", "clip", "only_new", *(f"show_{verdict}" for verdict in VERDICTS):
            setattr(self, name, getattr(Filters, name))
        self.show_touching = show_touching

    def apply(self, found: Iterable[Finding], status: ReviewStatus) -> list[Finding]:
        verdicts = {verdict for verdict in VERDICTS if getattr(self, f"show_{verdict}")}
        findings = status.listed(found, self.show_accepted, self.show_known, self.show_allowed)
        findings = [finding for finding in findings if finding.verdict in verdicts]
        if self.clip:
            findings = [finding for finding in findings if finding.clip == self.clip]
        if self.only_new and status.has_earlier:
            findings = [finding for finding in findings if status.word(finding) in ("new", "worse")]
        for word in self.search.casefold().split():
            findings = [each for each in findings if word in f"{each.a} {each.b_text} {each.clip}".casefold()]
        return sorted(findings, key=ORDERS[self.order])

"""Findings set against what is already known: what a user accepted, and what an earlier scan found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from .finding import Finding, FindingKey
from .level import Level
from .rules import Rule, RuleCount

Status = Literal["open", "new", "worse", "known", "accepted", "allowed"]
_PASSING = "known", "accepted", "allowed"


class Acceptance(NamedTuple):
    level: Level
    note: str


@dataclass(frozen=True)
class Review:
    accepted: Mapping[FindingKey, Acceptance] = field(default_factory=dict)
    baseline: Mapping[FindingKey, Level] | None = None  # Under the names that the pairs have now.
    # The baseline's pairs that were checked and not found, under their old names, which others may now have.
    gone: Mapping[FindingKey, Level] = field(default_factory=dict)
    unsure: tuple[FindingKey, ...] = ()  # Changed since a baseline that did not measure them.
    against_rest: bool = False  # Whether the findings were set against the rest pose.
    rules: tuple[Rule, ...] = ()
    covering: Mapping[tuple[str, str], tuple[Rule, ...]] = field(default_factory=dict)  # By a key's names.

    def rules_for(self, key: FindingKey) -> tuple[Rule, ...]:
        return self.covering.get(key.names, ())

    def allows(self, finding: Finding) -> bool:
        return bool(self.covering) and any(rule.allows(finding) for rule in self.rules_for(finding.key))

    def rule_counts(self, findings: Iterable[Finding], clearance: float) -> dict[Rule, RuleCount]:
        """A finding counts for every rule that covers it."""
        pairs = (each for each in faults(findings, clearance) if not each.floating) if self.rules else ()
        counts = Counter((rule, rule.allows(each)) for each in pairs for rule in self.rules_for(each.key))
        return {rule: RuleCount(counts[rule, True], counts[rule, False]) for rule in self.rules}

    def acceptance(self, finding: Finding) -> Acceptance | None:
        """It is there also if the pair has outgrown it."""
        return self.accepted.get(finding.key)

    def note(self, finding: Finding) -> str:
        acceptance = self.acceptance(finding)
        return acceptance.note if acceptance else ""

    def status(self, finding: Finding) -> Status:
        acceptance = self.acceptance(finding)
        if acceptance and not acceptance.level.is_exceeded_by(finding):
            return "accepted"
        if self.allows(finding):
            return "allowed"
        earlier = self.baseline.get(finding.key) if self.baseline else None
        levels = [level for level in (earlier, Level.at_rest(finding)) if level]
        if not all(level.is_exceeded_by(finding) for level in levels):
            return "known"
        if acceptance or levels:
            return "worse"
        return "new" if self.is_a_comparison else "open"

    @property
    def is_a_comparison(self) -> bool:
        return self.baseline is not None or self.against_rest

    def failures(self, findings: Iterable[Finding], clearance: float) -> list[Finding]:
        return [each for each in faults(findings, clearance) if self.status(each) not in _PASSING]

    def undecided(self, findings: Iterable[Finding]) -> list[Finding]:
        """The pairs that can be called neither clear nor a clash, unless accepted or allowed."""
        return [
            each for each in findings if each.undecided and self.status(each) not in ("accepted", "allowed")
        ]

    def resolved(self, findings: Iterable[Finding], clearance: float) -> list[FindingKey]:
        """The baseline's faults that are faults no longer."""
        remaining = {each.key for each in faults(findings, clearance)}
        eased = [each for each in (self.baseline or {}).items() if each[0] not in remaining]
        return [key for key, level in (*self.gone.items(), *eased) if level.is_fault(clearance)]

    def tally(self, findings: Iterable[Finding], clearance: float) -> str:
        """Such as `1 new, 3 accepted, 2 resolved`. Empty if there is nothing to set the findings against."""
        listed = faults(findings, clearance)
        counts: dict[str, int] = dict(Counter(map(self.status, listed)))
        counts["resolved"] = len(self.resolved(listed, clearance))
        if not self.is_a_comparison and not counts.keys() & {"accepted", "allowed", "worse"}:
            return ""
        order = "new", "worse", "open", "known", "accepted", "allowed", "resolved"
        return ", ".join(f"{counts[word]:,} {word}" for word in order if counts.get(word))


def faults(findings: Iterable[Finding], clearance: float) -> list[Finding]:
    """Touching is a fault only where a clearance was asked for."""
    return [finding for finding in findings if finding.is_clash or finding.floating or clearance > 0]


def undecided_text(undecided: Sequence[Finding]) -> str:
    others = f" (one of {len(undecided):,} such pairs)" if len(undecided) > 1 else ""
    return (
        f"There is no telling whether {undecided[0].a} and {undecided[0].b} clash{others}. This far from the "
        "origin, Blender's coordinates are too coarse for objects so small. Move the model nearer to it."
    )


def group_by_object(findings: list[Finding]) -> dict[str, list[Finding]]:
    """Each finding goes to whichever of its two is in more findings. Their order is kept."""
    counts = Counter(name for finding in findings for name in (finding.a, finding.b))
    groups: defaultdict[str, list[Finding]] = defaultdict(list)
    for finding in findings:
        groups[finding.a if counts[finding.a] > counts[finding.b] else finding.b].append(finding)
    return dict(groups)

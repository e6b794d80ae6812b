"""What a scan found, with all that is needed to read it. Lengths are in Blender units."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from .finding import Curve, Finding, FindingKey
from .ifc import IfcLink
from .picture import FindingPicture
from .review import Review
from .rules import limit_text
from .site import Site
from .units import Unit, format_measure, format_share


class ScanSettings(NamedTuple):
    """Results can be merged only if all of these are the same."""

    model: str = ""  # The file's name, without its folder.
    metres_per_unit: float = 1.0
    tolerance: float | None = None  # None where each pair had its own.
    clearance: float = 0.0
    shape: str = "mesh"  # How objects were seen: "mesh", "hull" or "physics".
    self_check: bool = False
    against_rest: bool = False
    floating: bool = False


class Skipped(NamedTuple):
    """Something that was not checked."""

    name: str
    reason: str  # Completes a sentence that starts with the name.
    is_broken: bool  # It should have been checked, and could not be, or not as its author meant it.


@dataclass(frozen=True)
class Timeline:
    """What a scan of a range of frames knows besides its findings."""

    first: int
    last: int
    # Pairs that come within the horizon but keep their clearance. In other frames they may be findings.
    distant: Mapping[FindingKey, Curve]
    unproven: Sequence[FindingKey] = ()  # Pairs that in some frames could only be sampled.
    onward: "ScanResult | None" = None  # Up to the next frame, so that frames 1-10 can be merged with 11-20.
    # In a scan of clips: each one's first and last frame. `first` and `last` then span them all.
    clips: Mapping[str, tuple[int, int]] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """Such as "frames 1 to 250", or "76 clips"."""
        if len(self.clips) > 1:
            return f"{len(self.clips):,} clips"
        return f"frames {self.first} to {self.last}" + "".join(f" of {name}" for name in self.clips)


@dataclass(frozen=True)
class ScanResult:
    """The result of a still or an animated scan, as panels, reports, baselines and merges all hold it."""

    settings: ScanSettings
    findings: Sequence[Finding]  # Worst first. With a timeline, each is an `AnimatedFinding`.
    skipped: Sequence[Skipped] = ()
    notices: Sequence[str] = ()  # Sentences on what limits the result.
    timeline: Timeline | None = None
    has_a_pair: bool = True  # If not, there was nothing to compare, and no findings does not mean clear.
    review: Review = Review()
    # In a scan of one collection against another: the one that `a` is from, and the one that `b` is from.
    collections: Mapping[FindingKey, tuple[str, ...]] = field(default_factory=dict)
    units: Sequence[Unit] = ()  # Those that lengths are shown in.
    pictures: Mapping[FindingKey, FindingPicture] = field(default_factory=dict)
    sites: Mapping[str, Site] = field(default_factory=dict)  # At least those of the findings' bodies.
    ifc: IfcLink = field(default_factory=IfcLink)

    def format_length(self, length: float) -> str:
        return format_measure(length, self.settings.metres_per_unit, self.units)

    def figures(self, finding: Finding) -> dict[str, tuple[float, str]]:
        """A finding's measures by their headings, each as a number and as text."""
        if not finding.is_clash:
            return {"Gap": (finding.gap, self.format_length(finding.gap))}
        depth, volume, buried = finding.intrusion, finding.volume, finding.buried
        figures = {"Intrusion": (depth, "≥ " * finding.provisional + self.format_length(depth))}
        if volume is not None:
            figures["Volume"] = volume, format_measure(volume, self.settings.metres_per_unit, self.units, 3)
        if buried is not None:
            figures["B buried"] = buried, format_share(buried)
        if finding.push is not None and (length := math.hypot(*finding.push)):
            figures["Push B by"] = length, self.format_length(length)
        return figures

    def looked_for(self, key: FindingKey) -> bool:
        """Whether this kind of scan could have made such a finding."""
        if key.is_of_a_group:
            return self.settings.floating
        clips = self.timeline.clips if self.timeline else {}
        return key.clip in (clips or [""]) and (self.settings.self_check or not key.region)

    def rule_texts(self) -> list[str]:
        """Each rule, with how many findings it allows."""
        counts = self.review.rule_counts(self.findings, self.settings.clearance)
        return [
            f"{rule.a} may overlap {rule.b}, {limit_text(rule, self.format_length)}: {allowed:,} allowed"
            + f", {beyond:,} not" * bool(beyond)
            for rule, (allowed, beyond) in counts.items()
        ]

    def broken(self) -> list[Skipped]:
        return [each for each in self.skipped if each.is_broken]

    def failures(self) -> list[Finding]:
        """The findings that fail a check."""
        return self.review.failures(self.findings, self.settings.clearance)

    def resolved(self) -> list[FindingKey]:
        """The baseline's faults that are faults no longer."""
        return self.review.resolved(self.findings, self.settings.clearance)

    def tally(self) -> str:
        return self.review.tally(self.findings, self.settings.clearance)

    def undecided(self) -> list[Finding]:
        return self.review.undecided(self.findings)

    def unsure(self) -> list[FindingKey]:
        """The clashes of which the baseline is too rough to say whether they are worse."""
        allowed = {each.key for each in self.findings if self.review.allows(each)}
        return [key for key in self.review.unsure if key not in self.review.accepted and key not in allowed]

    def in_doubt(self) -> list[FindingKey]:
        """The unproven pairs that nothing else speaks for: no clash, acceptance or rule without a limit."""
        settled = {each.key for each in self.findings if each.is_clash}.union(self.review.accepted)
        return [
            key
            for key in (self.timeline.unproven if self.timeline else ())
            if key not in settled and all(rule.has_limit for rule in self.review.rules_for(key))
        ]

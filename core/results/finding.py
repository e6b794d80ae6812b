"""What a scan of an animation finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, get_args

from ..base import Floats

Interval = tuple[float, float]
Curve = tuple[tuple[float, float], ...]  # (frame, gap) from the first frame to the last, joined by lines.
Names = tuple[str, str]  # Sorted.

HORIZON = 2.0  # Of the clearance. A curve goes no higher, so there its value means "or more".


Verdict = Literal["duplicate", "contained", "penetrating", "touching", "near"]


VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
CLASHES = ("duplicate", "contained", "penetrating")


@dataclass(frozen=True, eq=False)
class Finding:
    """A pair that clashes, touches or is near. `b` is the body that a user would move."""

    a: str
    b: str
    verdict: Verdict
    gap: float
    intrusion: float  # The deepest found, so a lower bound.
    push: Floats | None  # A translation of b that ends the clash.
    point_a: Floats  # The closest points, or the two ends of the intrusion.
    point_b: Floats
    assumed: bool = False  # The verdict rests on taking a shell with holes for a solid.
    tolerance: float = 0.0  # As applied to this pair.
    precision_limited: bool = False  # Single-precision coordinates raised that tolerance.
    undecided: bool = False  # It reads as touching, but that tolerance is coarse enough to hide a clash.

    @property
    def is_clash(self) -> bool:
        return self.verdict in CLASHES


def worst_first(finding: Finding) -> tuple[bool, float, str, str]:
    """The sort key of a list of findings."""
    return not finding.is_clash, -finding.intrusion if finding.is_clash else finding.gap, finding.a, finding.b


@dataclass(frozen=True, eq=False, kw_only=True)
class AnimatedFinding(Finding):
    """A pair as it is at its worst moment, which is its deepest, or else its closest."""

    frames: tuple[Interval, ...]  # When it clashes. Empty for a pair that only touches or is near.
    worst_frame: float
    gap_curve: Curve  # During a clash it is negative: minus a quick estimate of the intrusion.


@dataclass(frozen=True)
class Timeline:
    """The result for a range of frames."""

    first: int
    last: int
    findings: Sequence[AnimatedFinding]  # Worst first.
    # Pairs that come within the horizon but keep their clearance. In other frames they may be findings.
    distant: Mapping[Names, Curve]
    unproven: Sequence[Names] = ()  # Pairs that in some frames could only be sampled.


def names_of(a: str, b: str) -> Names:
    return (a, b) if a < b else (b, a)

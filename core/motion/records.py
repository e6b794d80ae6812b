"""What a scan of an animation finds."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..clash.records import Finding

Interval = tuple[float, float]
Curve = tuple[tuple[float, float], ...]  # (frame, gap) from the first frame to the last, joined by lines.
Names = tuple[str, str]  # Sorted.

HORIZON = 2.0  # Of the clearance. A curve goes no higher, so there its value means "or more".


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

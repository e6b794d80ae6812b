"""What a report holds besides its findings when it is of a range of frames, and that part of its JSON."""

from collections.abc import Callable, Container, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from .finding import HORIZON, AnimatedFinding, Curve, Finding, Names, Timeline, names_of


@dataclass(frozen=True)
class Animation:
    """With this, each of the report's findings is an `AnimatedFinding`."""

    first: int
    last: int
    distant: Mapping[Names, Curve]  # As in a `Timeline`, and so is the next.
    unproven: Sequence[Names] = ()
    broken: Sequence[str] = ()  # Those of the skipped that should have been checked.
    has_a_pair: bool = True  # If not, there was nothing to compare.
    onward: Timeline | None = None  # Up to the next frame, so that frames 1-10 can be merged with 11-20.

    @classmethod
    def of(
        cls, timeline: Timeline, broken: Sequence[str], has_a_pair: bool, onward: Timeline | None = None
    ) -> "Animation":
        return cls(
            timeline.first, timeline.last, timeline.distant, timeline.unproven, broken, has_a_pair, onward
        )

    def in_doubt(self, findings: Sequence[Finding], accepted: Container[Names]) -> list[Names]:
        """The unproven pairs that nothing else speaks for: they neither clash nor have been accepted."""
        clashes = {names_of(each.a, each.b) for each in findings if each.is_clash}
        return [names for names in self.unproven if names not in clashes and names not in accepted]

    def timeline(self, findings: Sequence[Finding]) -> Timeline:
        animated = [finding for finding in findings if isinstance(finding, AnimatedFinding)]
        return Timeline(self.first, self.last, animated, self.distant, self.unproven)


def animated_fields(finding: Finding) -> dict[str, object]:
    if not isinstance(finding, AnimatedFinding):
        return {}
    return {"frames": finding.frames, "worst_frame": finding.worst_frame, "gap_curve": finding.gap_curve}


def animation_fields(
    animation: Animation | None, clearance: float, render: Callable[[Finding], object]
) -> dict[str, object]:
    if animation is None:
        return {}
    onward = animation.onward
    fields = _range_fields(animation) | {
        "horizon": HORIZON * clearance,
        "broken": list(animation.broken),
        "has_a_pair": animation.has_a_pair,
        "onward": onward and _range_fields(onward) | {"findings": list(map(render, onward.findings))},
    }
    return {"animation": fields}


def _range_fields(part: Animation | Timeline) -> dict[str, Any]:
    return {
        "frames": [part.first, part.last],
        "distant": [{"a": a, "b": b, "gap_curve": curve} for (a, b), curve in part.distant.items()],
        "unproven": list(part.unproven),
    }

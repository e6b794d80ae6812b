"""A finding: what a scan says of one pair, in a still scene or over a range of frames."""

from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from ..base import Floats
from .places import Places
from .region import Region

Interval = tuple[float, float]
Curve = tuple[tuple[float, float], ...]  # (frame, gap) from the first frame to the last, joined by lines.

HORIZON = 2.0  # Of the clearance. A curve goes no higher, so there its value means "or more".

Verdict = Literal["duplicate", "contained", "penetrating", "touching", "near", "floating"]
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)
CLASHES = ("duplicate", "contained", "penetrating")


class FindingKey(NamedTuple):
    """What a finding is about. Reviews, baselines and merges match findings by it. Make one with `of`."""

    a: str
    b: str
    region: int = 0  # Its number, where a body passes through itself.
    clip: str = ""

    @classmethod
    def of(cls, one: str, other: str, region: int = 0, clip: str = "") -> "FindingKey":
        """The same key for two bodies' names in either order."""
        return cls(one, other, region, clip) if one < other else cls(other, one, region, clip)

    @property
    def names(self) -> tuple[str, str]:
        return self.a, self.b

    @property
    def is_of_a_group(self) -> bool:
        """Whether it is a floating group's, which goes by one of its bodies."""
        return self.a == self.b and not self.region

    @property
    def text(self) -> str:
        """Such as "Cape and Leg in Walk"."""
        if self.is_of_a_group:
            return f"{self.a} (floating)"
        return f"{self.a} and {'itself' if self.region else self.b}{self.clip and f' in {self.clip}'}"


class Floating(NamedTuple):
    """Bodies that touch each other, and nothing that holds them up."""

    objects: tuple[str, ...]  # The one that the group goes by comes first.
    nearest: str


class AtRest(NamedTuple):
    """A finding's measures in the rest pose."""

    verdict: Verdict
    gap: float
    intrusion: float
    volume: float | None
    buried: float | None  # None too if the other body was `b` there.
    curve_length: float | None


@dataclass(frozen=True, eq=False)
class Finding:
    """A pair that clashes, touches or is near. `b` is the body that a user would move.

    Where a mesh passes through itself, `a` and `b` are the same and there is a `region`. For a
    `floating` group they are the same too, since what is nearest may change while the group stays as it is.
    """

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
    provisional: bool = False  # A clash that is proven but not yet measured: its intrusion may be far more.
    volume: float | None = None  # That the two share. None where either is a surface, and while provisional.
    buried: float | None = None  # The share of b's area that is inside a, or behind it where a is a surface.
    places: Places | None = None
    lesser_depths: tuple[float, ...] = ()  # Of each body in the other, or of single pairs of crossing faces.
    region: Region | None = None
    clip: str = ""  # The animation clip that it was found in, in a scan of clips.
    floating: Floating | None = None  # Then `point_a` is on what is nearest, and `point_b` on the group.

    @property
    def is_clash(self) -> bool:
        return self.verdict in CLASHES

    @property
    def key(self) -> FindingKey:
        return FindingKey.of(self.a, self.b, self.region.number if self.region else 0, self.clip)

    @property
    def a_text(self) -> str:
        """What a table has for `a`."""
        return self.floating.nearest if self.floating else self.a

    @property
    def b_text(self) -> str:
        """What a table has for `b`."""
        if self.floating and len(self.floating.objects) > 1:
            return f"{self.b} and {len(self.floating.objects) - 1:,} more"
        return f"itself (region {self.region.number})" if self.region else self.b

    @property
    def is_constant(self) -> bool:
        """Whether it clashes for as long as it was scanned."""
        return self.is_clash


def worst_first(finding: Finding) -> tuple[bool, bool, float, str, str, str]:
    """The sort key of a list of findings. What starts to clash comes before what always does."""
    measure = -finding.intrusion if finding.is_clash else -finding.gap if finding.floating else finding.gap
    return not finding.is_clash, finding.is_constant, measure, finding.a, finding.b, finding.clip


@dataclass(frozen=True, eq=False, kw_only=True)
class AnimatedFinding(Finding):
    """A pair as it is at its worst moment, which is its deepest, or else its closest."""

    frames: tuple[Interval, ...]  # When it clashes. Empty for a pair that only touches or is near.
    worst_frame: float
    gap_curve: Curve  # During a clash it is negative: minus a quick estimate of the intrusion.
    most_buried: float | None = None  # An estimate, over the whole frames. A depth can stop growing.
    at_rest: AtRest | None = None  # In a scan against the rest pose, if that has this finding too.

    @property
    def is_constant(self) -> bool:
        return self.frames == (self.scanned,)

    @property
    def scanned(self) -> Interval:
        return self.gap_curve[0][0], self.gap_curve[-1][0]

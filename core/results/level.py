"""How bad a pair was, when it was accepted or put in a baseline, and whether it is worse now."""

from typing import NamedTuple

import numpy as np

from ..base import TINY, Floats
from .finding import CLASHES, AnimatedFinding, Finding, Interval, Verdict
from .places import Places

WORSE_BY = 0.1  # Of an earlier measure, or of the length of a spell.
_LEAST_BURIED, _LEAST_FRAMES = 0.01, 0.25  # Growth below these is within the measure's own accuracy.
_LEAST_MOST_BURIED = 0.1  # Likewise. It is only an estimate.
# Release 0.1.0 stored rougher depths. An unchanged pair's is up to 1.6 times as much today.
_DEEPER_THAN_ROUGH, _LONGER_PUSH = 1.75, 1.5


class Spells(NamedTuple):
    """When a pair clashed. A still scan has one spell of no length, at its frame."""

    intervals: tuple[Interval, ...]
    scanned: Interval
    worst_frame: float

    @classmethod
    def at(cls, frame: float) -> "Spells":
        return cls(((frame, frame),), (frame, frame), frame)

    def cover(self, spell: Interval) -> bool:
        """Whether that is one of these. It may go on beyond the frames that were scanned."""
        start, end = max(spell[0], self.scanned[0]), min(spell[1], self.scanned[1])
        slacks = (
            (first, last, max(WORSE_BY * (last - first), _LEAST_FRAMES)) for first, last in self.intervals
        )
        return start <= end and any(first - by <= start and end <= last + by for first, last, by in slacks)


class Level(NamedTuple):
    verdict: Verdict
    gap: float
    intrusion: float
    provisional: bool = False
    b: str = ""  # The body whose share `buried` is, by its present name.
    volume: float | None = None
    buried: float | None = None  # None for a clash that is provisional, or was stored by release 0.1.0.
    places: Places | None = None
    spells: Spells | None = None  # None for a still scan at an unknown frame.
    push: Floats | None = None
    most_buried: float | None = None
    curve_length: float | None = None  # Only where a mesh passes through itself.

    @classmethod
    def of(cls, finding: Finding, frame: float | None = None) -> "Level":
        """`frame` is that of a still scan."""
        spells, most_buried = None if frame is None else Spells.at(frame), None
        if isinstance(finding, AnimatedFinding):
            spells = Spells(finding.frames, finding.scanned, finding.worst_frame)
            most_buried = finding.most_buried
        return cls(
            finding.verdict,
            float(finding.gap),
            float(finding.intrusion),
            finding.provisional,
            finding.b,
            volume=finding.volume,
            buried=finding.buried,
            places=finding.places,
            spells=spells,
            push=finding.push,
            most_buried=most_buried,
            curve_length=finding.region.length if finding.region else None,
        )

    @classmethod
    def at_rest(cls, finding: Finding) -> "Level | None":
        """That of the rest pose, if it has this finding too. It holds for every frame."""
        if not (isinstance(finding, AnimatedFinding) and (rest := finding.at_rest)):
            return None
        return cls(
            rest.verdict,
            rest.gap,
            rest.intrusion,
            b="" if rest.buried is None else finding.b,
            volume=rest.volume,
            buried=rest.buried or 0.0,  # None would mean a rough figure from release 0.1.0.
            spells=Spells((finding.scanned,), finding.scanned, finding.worst_frame),
            curve_length=rest.curve_length,
        )

    def is_fault(self, clearance: float) -> bool:
        """Whether it fails a check that asks for this clearance."""
        if self.verdict in (*CLASHES, "floating"):
            return True
        return clearance > 0 and (self.verdict == "touching" or self.gap < clearance)

    def is_exceeded_by(self, finding: Finding) -> bool:
        """Whether the pair is known to be worse. No provisional figure is used, but as a lower bound."""
        if finding.floating:
            return _has_grown(self.gap, finding.gap, finding.tolerance)
        if finding.is_clash != (self.verdict in CLASHES):
            return finding.is_clash
        if not finding.is_clash:
            return self.gap - finding.gap > max(WORSE_BY * self.gap, finding.tolerance)
        if isinstance(finding, AnimatedFinding) and self._has_new_spell(finding):
            return True
        if self.provisional:
            return False
        if finding.region:
            return _has_grown(self.intrusion, finding.intrusion, finding.tolerance) or _has_grown(
                self.curve_length, finding.region.length, finding.tolerance
            )
        if self.buried is None:
            return not finding.provisional and self._is_past_rough_figures(finding)
        volume_accuracy = (
            (finding.volume or 0) * finding.tolerance / max(finding.intrusion, finding.tolerance, TINY)
        )
        return (
            _has_grown(self.intrusion, finding.intrusion, finding.tolerance)
            or _has_grown(self.volume, finding.volume, volume_accuracy)
            or (finding.b == self.b and self._is_more_buried(finding))
            or self._has_new_place(finding)
        )

    def _is_more_buried(self, finding: Finding) -> bool:
        most = finding.most_buried if isinstance(finding, AnimatedFinding) else None
        return _has_grown(self.buried, finding.buried, _LEAST_BURIED) or _has_grown(
            self.most_buried or self.buried, most, _LEAST_MOST_BURIED
        )

    def _has_new_spell(self, finding: AnimatedFinding) -> bool:
        is_still = not self.spells or self.spells.scanned[0] == self.spells.scanned[1]
        if is_still and finding.frames == (finding.scanned,):
            return False  # It clashes throughout, so it has no time of its own.
        if self.spells:
            return not all(map(self.spells.cover, finding.frames))
        return len(finding.frames) > 1 and (self.buried is not None or self.curve_length is not None)

    def _has_new_place(self, finding: Finding) -> bool:
        if not (self.places and finding.places):
            return False
        if self.spells and self.spells.scanned[0] < self.spells.scanned[1]:
            # Those are the places of one moment, and say nothing of the others.
            moment = finding.worst_frame if isinstance(finding, AnimatedFinding) else np.inf
            if abs(moment - self.spells.worst_frame) > _LEAST_FRAMES:
                return False
        return finding.places.has_new(self.places, finding.tolerance)

    def _is_past_rough_figures(self, finding: Finding) -> bool:
        """Release 0.1.0 often stopped at a lesser depth. If the pair still has that one, it is as it was."""
        if self.push is not None and finding.push is not None and finding.b == self.b:
            before, now = np.linalg.norm([self.push, finding.push], axis=1)
            if (
                now > _LONGER_PUSH * before + finding.tolerance
                and self.push @ finding.push > 0.99 * before * now
            ):
                return True
        is_deeper = finding.intrusion > _DEEPER_THAN_ROUGH * self.intrusion + finding.tolerance
        return is_deeper and not np.isclose(finding.lesser_depths, self.intrusion, rtol=0.003, atol=0).any()


def _has_grown(before: float | None, now: float | None, accuracy: float) -> bool:
    return before is not None and now is not None and now - before > max(WORSE_BY * before, accuracy)

"""An earlier report, as the measure of what is new or worse."""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from .finding import Finding, FindingKey
from .level import Level
from .recognition import match_findings
from .review import Review
from .scan_result import ScanResult, ScanSettings
from .sighting import Match, Sighting, travel_of
from .site import Label, Site, without_repeats


def check_comparable(earlier: ScanSettings, settings: ScanSettings) -> None:
    """Refuse a baseline whose lengths mean something else, since it could excuse any clash."""
    metres_per_unit, shape = settings.metres_per_unit, settings.shape
    if not math.isclose(earlier.metres_per_unit, metres_per_unit, rel_tol=1e-6):
        raise ValueError(
            f"in the baseline a unit is {earlier.metres_per_unit:g} m, and here it is {metres_per_unit:g} m; "
            "give the same --unit, or make a new baseline"
        )
    if earlier.shape != shape:
        raise ValueError(f"the baseline was made with --shape {earlier.shape}, and this check has {shape}")


@dataclass(frozen=True)
class Baseline:
    """An earlier report's findings, sorted into those that are among the present ones and the rest."""

    known: Mapping[FindingKey, tuple[Finding, Match]]  # By the present pair's key.
    gone: Sequence[Finding]

    @classmethod
    def of(
        cls,
        earlier: ScanResult,
        findings: Sequence[Finding],
        sites: Mapping[str, Site],
        imported_as: Callable[[str], str] = str,
    ) -> "Baseline":
        """`imported_as` gives the name that a report without sites had for a present body."""
        census = _NamedCensus(sites, str if earlier.sites else imported_as)
        sightings = []
        for each in earlier.findings:
            one, other = earlier.sites.get(each.a), earlier.sites.get(each.b)
            labels, seen_at = (_label(each.a), _label(each.b)), (one, other) if one and other else None
            sightings.append(Sighting(labels, seen_at, each, travel_of(each), each.region, each.clip))
        matches = match_findings(sightings, _by_key(findings), census, without_repeats, renamed=True)
        known = {key: (earlier.findings[row], match) for key, (row, match) in matches.items()}
        matched = {row for row, _ in matches.values()}
        gone = [old for row, old in enumerate(earlier.findings) if row not in matched]
        # What a rule allowed was no fault, so it excuses nothing that has crept past the rule since.
        allows = earlier.review.allows
        return cls(
            {key: each for key, each in known.items() if not allows(each[0])},
            [old for old in gone if not allows(old)],
        )


def against_baseline(
    result: ScanResult,
    baseline: Baseline,
    unrefined: Sequence[Finding] = (),
    was_checked: Callable[[str, str], bool] = lambda _a, _b: True,
) -> ScanResult:
    """The result, with a review that knows the earlier one. `unrefined` are its findings as first proven.

    A provisional depth says nothing of how bad a clash was. All that it can show is that the pair is just
    as it was: each body lies as it did as seen from the other, or the pair is proven at the same points.
    """
    rough, found = _by_key(unrefined), _by_key(result.findings)
    skipped = {each.name for each in result.skipped}
    gone = {
        old.key: Level.of(old)
        for old in baseline.gone
        if skipped.isdisjoint(old.key.names) and was_checked(*old.key.names) and result.looked_for(old.key)
    }
    unsure = tuple(
        key
        for key, (old, match) in baseline.known.items()
        if old.provisional and found[key].is_clash and not _is_as(old, match, rough.get(key))
    )
    levels = {key: match.carry(Level.of(old), found[key]) for key, (old, match) in baseline.known.items()}
    return replace(result, review=replace(result.review, baseline=levels, gone=gone, unsure=unsure))


def needing_depths(findings: Sequence[Finding], review: Review, baseline: Baseline | None) -> list[Finding]:
    """Those to be compared with a refined depth or a limit. Left rough, they could grow worse unseen."""
    refined = {key for key, (old, _) in baseline.known.items() if not old.provisional} if baseline else set()
    return [
        each
        for each in findings
        if each.key in refined
        or each.key in review.accepted
        or (review.rules_for(each.key) and not review.allows(each))
    ]


def _is_as(old: Finding, match: Match, new: Finding | None) -> bool:
    if match.is_rigid or new is None:
        return match.is_rigid
    points = [new.point_a, new.point_b][:: 1 if new.a == match.names[0] else -1]
    return bool(np.abs(np.subtract(points, [old.point_a, old.point_b])).max() <= new.tolerance)


def _by_key(findings: Sequence[Finding]) -> dict[FindingKey, Finding]:
    return {finding.key: finding for finding in findings}


def _label(name: str) -> Label:
    """An accent is one character on Windows, and may be two on macOS. The name is the same."""
    return Label.of(unicodedata.normalize("NFC", name))


@dataclass(frozen=True)
class _NamedCensus:
    sites: Mapping[str, Site]
    spelt: Callable[[str], str]

    def label(self, name: str) -> Label:
        return _label(self.spelt(name))

    def site(self, name: str) -> Site | None:
        return self.sites.get(name)

    def bodies_of(self, stem: Hashable) -> Sequence[str]:
        return self._by_stem[stem]

    @cached_property
    def _by_stem(self) -> defaultdict[Hashable, list[str]]:
        names = defaultdict(list)
        for name in self.sites:
            names[self.label(name).stem].append(name)
        return names

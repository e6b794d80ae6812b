"""An earlier report, as the measure of what is new or worse."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np

from .finding import Finding, FindingKey
from .level import Level
from .review import Review
from .scan_result import ScanResult, ScanSettings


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


def against_baseline(
    result: ScanResult,
    earlier: ScanResult,
    unrefined: Sequence[Finding],
    was_checked: Callable[[str, str], bool],
) -> ScanResult:
    """The result, with a review that knows the earlier one. `unrefined` are its findings as first proven.

    A provisional depth says nothing of how bad a clash was. All that it can show is that the pair is just
    as it was, if it is proven again at the same points.
    """
    rough, found = _by_key(unrefined), _by_key(result.findings)
    skipped = {each.name for each in result.skipped}
    before = {
        key: finding
        for key, finding in _by_key(earlier.findings).items()
        if key in found or (skipped.isdisjoint(key) and was_checked(*key))
    }
    unsure = tuple(
        key
        for key, old in before.items()
        if old.provisional and key in found and found[key].is_clash and not _is_as(old, rough.get(key))
    )
    levels = {key: Level.of(finding) for key, finding in before.items()}
    return replace(result, review=replace(result.review, baseline=levels, unsure=unsure))


def _is_as(old: Finding, new: Finding | None) -> bool:
    if new is None:
        return False
    return bool(np.abs([new.point_a - old.point_a, new.point_b - old.point_b]).max() <= new.tolerance)


def needing_depths(findings: Sequence[Finding], review: Review, earlier: ScanResult | None) -> list[Finding]:
    """Those to be compared with a refined depth. Left rough, they could grow worse unseen."""
    refined = _by_key([each for each in earlier.findings if not each.provisional] if earlier else [])
    return [each for key, each in _by_key(findings).items() if key in refined or key in review.accepted]


def _by_key(findings: Sequence[Finding]) -> dict[FindingKey, Finding]:
    return {finding.key: finding for finding in findings}

"""An earlier report, as the measure of what is new or worse."""

import math
from collections.abc import Callable, Sequence

from .finding import Finding, FindingKey
from .review import Level, Review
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


def baseline_levels(
    earlier: ScanResult,
    result: ScanResult,
    unrefined: Sequence[Finding],
    was_checked: Callable[[str, str], bool],
) -> dict[FindingKey, Level]:
    """What `result` is to be set against. `unrefined` are its findings before their pushes were sought.

    Finding a push deepens the known intrusion. So a clash that has no push in the baseline is compared
    with its unrefined self, or a model that has not changed would seem to be worse.
    """
    rough, refined = _by_key(unrefined), _by_key(result.findings)
    skipped = {each.name for each in result.skipped}
    levels = {}
    for key, finding in _by_key(earlier.findings).items():
        level = Level.of(finding)
        if finding.push is None and key in rough and not level.is_exceeded_by(rough[key]):
            level = level._replace(intrusion=max(level.intrusion, refined[key].intrusion))
        if key in refined or (skipped.isdisjoint(key) and was_checked(*key)):
            levels[key] = level
    return levels


def needing_depths(findings: Sequence[Finding], review: Review, earlier: ScanResult | None) -> list[Finding]:
    """Those to be compared with a refined depth. Left rough, they could grow worse unseen."""
    refined = _by_key([each for each in earlier.findings if each.push is not None] if earlier else [])
    return [each for key, each in _by_key(findings).items() if key in refined or key in review.accepted]


def _by_key(findings: Sequence[Finding]) -> dict[FindingKey, Finding]:
    return {finding.key: finding for finding in findings}

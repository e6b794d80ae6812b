"""An earlier report, as the measure of what is new or worse."""

import math
from collections.abc import Callable, Sequence

from .finding import Finding, Names, names_of
from .review import Level, Review
from .scan_result import Report


def check_comparable(earlier: Report, report: Report) -> None:
    """Refuse a baseline whose lengths mean something else, since it could excuse any clash."""
    metres_per_unit, shape = report.metres_per_unit, report.shape
    if not math.isclose(earlier.metres_per_unit, metres_per_unit, rel_tol=1e-6):
        raise ValueError(
            f"in the baseline a unit is {earlier.metres_per_unit:g} m, and here it is {metres_per_unit:g} m; "
            "give the same --unit, or make a new baseline"
        )
    if earlier.shape != shape:
        raise ValueError(f"the baseline was made with --shape {earlier.shape}, and this check has {shape}")


def baseline_levels(
    earlier: Report, report: Report, unrefined: Sequence[Finding], was_checked: Callable[[str, str], bool]
) -> dict[Names, Level]:
    """What `report` is to be set against. `unrefined` are its findings before their pushes were sought.

    Finding a push deepens the known intrusion. So a clash that has no push in the baseline is compared
    with its unrefined self, or a model that has not changed would seem to be worse.
    """
    rough, refined = _by_names(unrefined), _by_names(report.findings)
    skipped = {omission.name for omission in report.skipped}
    levels = {}
    for names, finding in _by_names(earlier.findings).items():
        level = Level.of(finding)
        if finding.push is None and names in rough and not level.is_exceeded_by(rough[names]):
            level = level._replace(intrusion=max(level.intrusion, refined[names].intrusion))
        if names in refined or (skipped.isdisjoint(names) and was_checked(*names)):
            levels[names] = level
    return levels


def needing_depths(findings: Sequence[Finding], review: Review, earlier: Report | None) -> list[Finding]:
    """Those to be compared with a refined depth. Left rough, they could grow worse unseen."""
    refined = _by_names([each for each in earlier.findings if each.push is not None] if earlier else [])
    return [
        each for names, each in _by_names(findings).items() if names in refined or names in review.accepted
    ]


def _by_names(findings: Sequence[Finding]) -> dict[Names, Finding]:
    return {names_of(finding.a, finding.b): finding for finding in findings}

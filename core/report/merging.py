"""Joining the reports of ranges of frames."""

from collections.abc import Sequence
from dataclasses import replace

from ..motion.joining import join_timelines
from ..motion.records import HORIZON
from .animation import Animation
from .report import Omission, Report
from .review import Review

# The usual ways to animate a thing out of existence. They are reported only if they hold throughout.
PASSING_REASONS = ("has no faces", "has zero scale")
_SETTINGS = ("model", "metres_per_unit", "tolerance", "clearance", "shape")


def merge_reports(reports: Sequence[Report]) -> Report:
    """The report that one scan of all their frames gives."""
    for setting in _SETTINGS:
        if len(values := list(dict.fromkeys(getattr(report, setting) for report in reports))) > 1:
            raise ValueError(f"the reports differ in {setting}: {values[0]!r} and {values[1]!r}")
    parts = [(report.animation, report.findings) for report in reports if report.animation]
    end = max((animation for animation, _ in parts), key=lambda each: (each.last, each.onward is not None))
    timelines = [animation.timeline(findings) for animation, findings in parts]
    timelines += [each.onward for each, _ in parts if each.onward and each.last < end.last]
    whole = join_timelines(timelines, HORIZON * reports[0].clearance)
    skipped = _lasting([report.skipped for report in reports])
    broken = {name for animation, _ in parts for name in animation.broken} & {each.name for each in skipped}
    return replace(
        reports[0],
        findings=whole.findings,
        skipped=skipped,
        notices=list(dict.fromkeys(notice for report in reports for notice in report.notices)),
        animation=Animation.of(whole, sorted(broken), any(each.has_a_pair for each, _ in parts), end.onward),
        review=Review({names: each for report in reports for names, each in report.review.accepted.items()}),
    )


def _lasting(lists: list[Sequence[Omission]]) -> list[Omission]:
    always = set.intersection(*({each.name for each in listed} for listed in lists))
    every = sorted(
        (each for listed in lists for each in listed), key=lambda each: each.reason not in PASSING_REASONS
    )
    kept = {each.name: each for each in every if each.name in always or each.reason not in PASSING_REASONS}
    return [kept[name] for name in sorted(kept)]

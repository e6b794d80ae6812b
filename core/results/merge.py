"""Joining the reports of ranges of frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from .finding import HORIZON, AnimatedFinding, Curve, Interval, Names, Timeline, names_of, worst_first
from .review import Review
from .scan_result import Omission, Report
from .timeline import Animation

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


def join_timelines(parts: Sequence[Timeline], horizon: float) -> Timeline:
    """The parts may overlap, but must leave no time out."""
    parts = sorted(parts, key=lambda part: part.first)
    first = last = parts[0].first
    points: defaultdict[Names, list[tuple[float, float]]] = defaultdict(list)
    sightings: defaultdict[Names, list[AnimatedFinding]] = defaultdict(list)
    for part in parts:
        if part.first > last:
            raise ValueError(f"nothing covers the frames from {last} to {part.first}")
        last = max(last, part.last)
        for names, curve in part.distant.items():
            points[names] += curve
        for finding in part.findings:
            points[names_of(finding.a, finding.b)] += finding.gap_curve
            sightings[names_of(finding.a, finding.b)].append(finding)
    curves = {names: as_curve(points[names], first, last, horizon) for names in sorted(points)}
    findings = [
        replace(
            min(seen, key=lambda each: (min(gap for _, gap in each.gap_curve), each.worst_frame)),
            frames=united(interval for each in seen for interval in each.frames),
            gap_curve=curves.pop(names),
        )
        for names, seen in sightings.items()
    ]
    unproven = sorted({names for part in parts for names in part.unproven})
    return Timeline(first, last, sorted(findings, key=worst_first), curves, unproven)


def united(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    whole: list[Interval] = []
    for start, end in sorted(intervals):
        if whole and start <= whole[-1][1]:
            whole[-1] = whole[-1][0], max(end, whole[-1][1])
        else:
            whole.append((start, end))
    return tuple(whole)


def as_curve(points: Iterable[tuple[float, float]], first: int, last: int, horizon: float) -> Curve:
    """In order over the whole range, without the points in the middle of level stretches."""
    frames, gaps = zip(
        *sorted(({float(first): horizon, float(last): horizon} | dict(points)).items()), strict=True
    )
    around = zip(frames, gaps, (None, *gaps), (*gaps[1:], None), strict=False)
    return tuple((frame, gap) for frame, gap, before, after in around if not before == gap == after)

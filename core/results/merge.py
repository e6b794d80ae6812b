"""Joining the results of ranges of frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import cast

from .finding import HORIZON, AnimatedFinding, Curve, FindingKey, Interval, worst_first
from .review import Review
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline

# The usual ways to animate a thing out of existence. They are reported only if they hold throughout.
PASSING_REASONS = ("has no faces", "has zero scale")


def merge_results(results: Sequence[ScanResult]) -> ScanResult:
    """The result that one scan of all their frames gives.

    Args:
        results: Each with a timeline. They may overlap, and come in any order.

    Raises:
        ValueError: If their settings differ, or they leave frames out.
    """
    for setting in ScanSettings._fields:
        if len(values := list(dict.fromkeys(getattr(each.settings, setting) for each in results))) > 1:
            raise ValueError(f"the reports differ in {setting}: {values[0]!r} and {values[1]!r}")
    timelines = list(map(_timeline, results))
    end = max(timelines, key=lambda each: (each.last, each.onward is not None))
    between = [each.onward for each in timelines if each.onward and each.last < end.last]
    findings, timeline = _joined([*results, *between], HORIZON * results[0].settings.clearance)
    return replace(
        results[0],
        findings=findings,
        skipped=_lasting([result.skipped for result in results]),
        notices=list(dict.fromkeys(notice for result in results for notice in result.notices)),
        timeline=replace(timeline, onward=end.onward),
        has_a_pair=any(result.has_a_pair for result in results),
        review=Review({key: each for result in results for key, each in result.review.accepted.items()}),
        sites={name: site for result in results for name, site in result.sites.items()},
    )


def _timeline(result: ScanResult) -> Timeline:
    assert result.timeline
    return result.timeline


def _lasting(lists: list[Sequence[Skipped]]) -> list[Skipped]:
    always = set.intersection(*({each.name for each in listed} for listed in lists))
    every = sorted(
        (each for listed in lists for each in listed), key=lambda each: each.reason not in PASSING_REASONS
    )
    kept = {each.name: each for each in every if each.name in always or each.reason not in PASSING_REASONS}
    broken = {each.name for each in every if each.is_broken}
    return [kept[name]._replace(is_broken=name in broken) for name in sorted(kept)]


def _joined(parts: Sequence[ScanResult], horizon: float) -> tuple[list[AnimatedFinding], Timeline]:
    parts = sorted(parts, key=lambda part: _timeline(part).first)
    first = last = _timeline(parts[0]).first
    points: defaultdict[FindingKey, list[tuple[float, float]]] = defaultdict(list)
    sightings: defaultdict[FindingKey, list[AnimatedFinding]] = defaultdict(list)
    unproven: set[FindingKey] = set()
    for part in parts:
        timeline = _timeline(part)
        if timeline.first > last:
            raise ValueError(f"nothing covers the frames from {last} to {timeline.first}")
        last = max(last, timeline.last)
        unproven.update(timeline.unproven)
        for key, curve in timeline.distant.items():
            points[key] += curve
        for finding in cast(Sequence[AnimatedFinding], part.findings):
            points[finding.key] += finding.gap_curve
            sightings[finding.key].append(finding)
    curves = {key: as_curve(points[key], first, last, horizon) for key in sorted(points)}
    findings = [
        replace(
            min(seen, key=lambda each: (min(gap for _, gap in each.gap_curve), each.worst_frame)),
            frames=united(interval for each in seen for interval in each.frames),
            gap_curve=curves.pop(key),
            most_buried=max(
                (each.most_buried for each in seen if each.most_buried is not None), default=None
            ),
        )
        for key, seen in sightings.items()
    ]
    return sorted(findings, key=worst_first), Timeline(first, last, curves, sorted(unproven))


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

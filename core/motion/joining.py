"""Joining the results of ranges of frames into what one scan of them all gives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..clash.records import worst_first
from .records import AnimatedFinding, Curve, Interval, Names, Timeline, names_of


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

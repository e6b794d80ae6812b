"""Joining the results of ranges of frames, or of clips."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace
from typing import cast

from .finding import HORIZON, AnimatedFinding, Curve, Finding, FindingKey, Interval, worst_first
from .region import Region, match_regions
from .review import Acceptance, Review
from .scan_result import ScanResult, ScanSettings, Skipped, Timeline

# The usual ways to animate a thing out of existence. They are reported only if they hold throughout.
PASSING_REASONS = ("has no faces", "has zero scale")


def merge_results(results: Sequence[ScanResult]) -> ScanResult:
    """The result that one scan of all their frames gives.

    Args:
        results: Each with a timeline. They may overlap, and come in any order. Either all are of clips,
            and are then set side by side, or none is.

    Raises:
        ValueError: If their settings differ, or they leave frames out.
    """
    for setting in ScanSettings._fields:
        if len(values := list(dict.fromkeys(getattr(each.settings, setting) for each in results))) > 1:
            raise ValueError(f"the reports differ in {setting}: {values[0]!r} and {values[1]!r}")
    if len({frozenset(each.review.rules) for each in results}) > 1:
        raise ValueError("the reports differ in their rules")
    timelines = list(map(_timeline, results))
    if any(each.clips for each in timelines):
        findings, timeline = _side_by_side(results)
    else:
        end = max(timelines, key=lambda each: (each.last, each.onward is not None))
        between = [each.onward for each in timelines if each.onward and each.last < end.last]
        findings, timeline = _joined([*results, *between], HORIZON * results[0].settings.clearance)
        timeline = replace(timeline, onward=end.onward)
    return replace(
        results[0],
        findings=findings,
        skipped=_merged_skipped([result.skipped for result in results]),
        notices=list(dict.fromkeys(notice for result in results for notice in result.notices)),
        timeline=timeline,
        has_a_pair=any(result.has_a_pair for result in results),
        review=Review(
            _accepted(results, findings),
            against_rest=results[0].settings.against_rest,
            rules=results[0].review.rules,
            covering={names: rules for each in results for names, rules in each.review.covering.items()},
        ),
        collections={key: names for result in results for key, names in result.collections.items()},
        sites={name: site for result in results for name, site in result.sites.items()},
    )


def _timeline(result: ScanResult) -> Timeline:
    assert result.timeline
    return result.timeline


def _accepted(results: Sequence[ScanResult], merged: Sequence[Finding]) -> dict[FindingKey, Acceptance]:
    """A region's number may have changed, so there the moment and the triangles tell which finding it was."""

    def mark(finding: Finding) -> Hashable:
        assert finding.region and isinstance(finding, AnimatedFinding)
        return finding.a, finding.clip, finding.worst_frame, finding.region.triangles.tobytes()

    accepted: dict[FindingKey, Acceptance] = {}
    of_regions = {}
    for result in results:
        onward = _timeline(result).onward
        accepted |= {key: each for key, each in result.review.accepted.items() if not key.region}
        for finding in (*result.findings, *(onward.findings if onward else ())):
            if finding.region and (acceptance := result.review.acceptance(finding)):
                of_regions[mark(finding)] = acceptance
    return accepted | {
        each.key: of_regions[mark(each)] for each in merged if each.region and mark(each) in of_regions
    }


def with_onward(result: ScanResult, onward: ScanResult) -> ScanResult:
    """With the result up to the next frame, in which a region that goes on has the same number."""
    seen: defaultdict[str, list[Region]] = defaultdict(list)
    _lasting_keys(sorted(result.findings, key=lambda each: each.key), seen)
    findings = [
        replace(each, region=each.region and replace(each.region, number=key.region))
        for each, key in zip(onward.findings, _lasting_keys(onward.findings, seen), strict=True)
    ]
    return replace(result, timeline=replace(_timeline(result), onward=replace(onward, findings=findings)))


def in_clip(result: ScanResult, clip: str) -> ScanResult:
    """The result of a range of frames, as that of the clip which was playing."""
    timeline = _timeline(result)
    unproven, span = [key._replace(clip=clip) for key in timeline.unproven], (timeline.first, timeline.last)
    findings = [replace(each, clip=clip) for each in result.findings]
    return replace(result, findings=findings, timeline=Timeline(*span, {}, unproven, clips={clip: span}))


def _side_by_side(results: Sequence[ScanResult]) -> tuple[list[AnimatedFinding], Timeline]:
    clips: dict[str, tuple[int, int]] = {}
    findings: list[AnimatedFinding] = []
    for result in results:
        if not (own := _timeline(result).clips):
            raise ValueError("a report of clips cannot be merged with one of the scene's own frames")
        if twice := [name for name, span in own.items() if clips.get(name, span) != span]:
            raise ValueError(f"the reports differ in the frames of the clip {twice[0]}")
        findings += [
            each for each in cast(Sequence[AnimatedFinding], result.findings) if each.clip not in clips
        ]
        clips |= own
    firsts, lasts = zip(*clips.values(), strict=True)
    unproven = sorted({key for result in results for key in _timeline(result).unproven})
    timeline = Timeline(min(firsts), max(lasts), {}, unproven, clips=dict(sorted(clips.items())))
    return sorted(findings, key=worst_first), timeline


def renumbered(findings: Iterable[AnimatedFinding]) -> list[AnimatedFinding]:
    """Worst first, with each body's regions numbered from its deepest."""
    counts: Counter[str] = Counter()
    numbered = []
    for each in sorted(findings, key=lambda each: -each.intrusion):
        if each.region:
            counts[each.a] += 1
            each = replace(each, region=replace(each.region, number=counts[each.a]))
        numbered.append(each)
    return sorted(numbered, key=worst_first)


def _lasting_keys(findings: Sequence[Finding], seen: defaultdict[str, list[Region]]) -> list[FindingKey]:
    """The keys of one part's findings, with region numbers that hold from part to part.

    `seen` has each body's regions in the earlier parts, in the order of those numbers. It is updated.
    """
    keys = [each.key for each in findings]
    by_body: defaultdict[str, dict[int, Region]] = defaultdict(dict)
    for row, each in enumerate(findings):
        if each.region:
            by_body[each.a][row] = each.region
    for name, regions in by_body.items():
        known = seen[name]
        matches = match_regions(known, list(regions.values()), by_place=False)
        for place, (row, region) in enumerate(regions.items()):
            if (number := matches.get(place, len(known))) == len(known):
                known.append(region)
            known[number], keys[row] = region.after(known[number]), keys[row]._replace(region=number + 1)
    return keys


def _merged_skipped(lists: list[Sequence[Skipped]]) -> list[Skipped]:
    """What every part skipped, and what any part skipped for a reason that is not a passing one."""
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
    appearances: defaultdict[FindingKey, list[AnimatedFinding]] = defaultdict(list)
    unproven: set[FindingKey] = set()
    regions: defaultdict[str, list[Region]] = defaultdict(list)
    for part in parts:
        timeline = _timeline(part)
        if timeline.first > last:
            raise ValueError(f"nothing covers the frames from {last} to {timeline.first}")
        last = max(last, timeline.last)
        unproven.update(timeline.unproven)
        for key, curve in timeline.distant.items():
            points[key] += curve
        found = cast(Sequence[AnimatedFinding], part.findings)
        for key, finding in zip(_lasting_keys(found, regions), found, strict=True):
            points[key] += finding.gap_curve
            appearances[key].append(finding)
    curves = {key: as_curve(points[key], first, last, horizon) for key in sorted(points)}
    findings = [
        replace(
            worst := min(seen, key=lambda each: (min(gap for _, gap in each.gap_curve), each.worst_frame)),
            region=worst.region and worst.region.after(regions[key.a][key.region - 1]),
            at_rest=next((each.at_rest for each in (worst, *seen) if each.at_rest), None),
            frames=united(interval for each in seen for interval in each.frames),
            gap_curve=curves.pop(key),
            most_buried=max(
                (each.most_buried for each in seen if each.most_buried is not None), default=None
            ),
        )
        for key, seen in appearances.items()
    ]
    return renumbered(findings), Timeline(first, last, curves, sorted(unproven))


def united(intervals: Iterable[Interval]) -> tuple[Interval, ...]:
    """In order, with those that meet joined."""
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

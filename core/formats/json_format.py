"""The JSON report, as docs/command-line.md describes it. Fields may be added, but never changed."""

import json
from dataclasses import asdict
from functools import partial

from ..base import Floats, Job
from ..results import HORIZON, AnimatedFinding, Finding, Level, Rule, ScanResult, Timeline
from .level_fields import acceptance_fields, measure_fields, region_fields, site_fields
from .text import encoded, for_each

FORMAT = 1
COLLECTION_FIELDS = ("collection_a", "collection_b")


def write_json(result: ScanResult) -> Job[bytes]:
    return dump_json((yield from report_fields(result)))


def report_fields(result: ScanResult) -> Job[dict[str, object]]:
    pairs = [each for each in result.findings if not each.floating]
    document: dict[str, object] = {
        "format": FORMAT,
        **{name: value for name, value in result.settings._asdict().items() if name != "floating"},
        "findings": (yield from for_each(partial(_finding, result), pairs)),
        "skipped": [{"name": each.name, "reason": each.reason} for each in result.skipped],
        "notices": list(result.notices),
    }
    if result.settings.floating:
        groups = [each for each in result.findings if each.floating]
        document["floating"] = yield from for_each(partial(_group, result), groups)
    if counts := result.review.rule_counts(result.findings, result.settings.clearance):
        document["rules"] = [
            asdict(rule) | count._asdict() | {"covers": _covered(result, rule)}
            for rule, count in counts.items()
        ]
    if result.review.baseline is not None:
        document["resolved"] = [
            {"a": key.a, "b": key.b} | ({"clip": key.clip} if key.clip else {}) for key in result.resolved()
        ]
    if result.timeline:
        document["animation"] = _animation(result, result.timeline)
    onward = result.timeline and result.timeline.onward
    names = sorted(
        {name for each in (*result.findings, *(onward.findings if onward else ())) for name in each.key.names}
    )
    sites = yield from for_each(lambda name: (site := result.sites.get(name)) and site_fields(site), names)
    document["sites"] = {name: site for name, site in zip(names, sites, strict=True) if site}
    return document


def dump_json(document: dict[str, object]) -> bytes:
    """NaN is a ValueError, since other programs could not read it."""
    return encoded(json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def _animation(result: ScanResult, timeline: Timeline) -> dict[str, object]:
    onward = None
    if (part := timeline.onward) and part.timeline:
        onward = _range(part.timeline) | {"findings": [_finding(result, each) for each in part.findings]}
    return _range(timeline) | {
        "horizon": HORIZON * result.settings.clearance,
        "broken": [each.name for each in result.broken()],
        "has_a_pair": result.has_a_pair,
        "onward": onward,
        "clips": [{"name": name, "frames": span} for name, span in timeline.clips.items()],
    }


def _range(timeline: Timeline) -> dict[str, object]:
    return {
        "frames": [timeline.first, timeline.last],
        "distant": [{"a": key.a, "b": key.b, "gap_curve": curve} for key, curve in timeline.distant.items()],
        "unproven": [[*key.names, key.clip] if key.clip else key.names for key in timeline.unproven],
    }


def _finding(result: ScanResult, finding: Finding) -> dict[str, object]:
    acceptance = result.review.acceptance(finding)
    return {
        "a": finding.a,
        "b": finding.b,
        **measure_fields(Level.of(finding)),
        "push": _vector(finding.push),
        "point_a": _vector(finding.point_a),
        "point_b": _vector(finding.point_b),
        "assumed": bool(finding.assumed),
        "tolerance": float(finding.tolerance),
        "precision_limited": bool(finding.precision_limited),
        "undecided": bool(finding.undecided),
        "region": finding.region and region_fields(finding.region),
        "status": result.review.status(finding),
        "accepted": acceptance and acceptance_fields(acceptance, finding.b),
        **dict(zip(COLLECTION_FIELDS, result.collections.get(finding.key, ()), strict=False)),
        **_over_time(finding),
    }


def _group(result: ScanResult, finding: Finding) -> dict[str, object]:
    assert finding.floating
    fields = _finding(result, finding)
    kept = {name: fields[name] for name in ("gap", "point_a", "point_b", "tolerance", "status", "accepted")}
    return {"objects": list(finding.floating.objects), "nearest": finding.floating.nearest, **kept}


def _covered(result: ScanResult, rule: Rule) -> list[tuple[str, str]]:
    return sorted(names for names, rules in result.review.covering.items() if rule in rules)


def _over_time(finding: Finding) -> dict[str, object]:
    if not isinstance(finding, AnimatedFinding):
        return {}
    fields = {name: getattr(finding, name) for name in ("frames", "worst_frame", "gap_curve", "most_buried")}
    return fields | {"clip": finding.clip or None, "at_rest": finding.at_rest and finding.at_rest._asdict()}


def _vector(vector: Floats | None) -> object:
    return None if vector is None else vector.tolist()

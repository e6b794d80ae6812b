"""The JSON report, as docs/command-line.md describes it. Fields may be added, but never changed."""

import json
from functools import partial

from ..base import Floats
from ..results import COLLECTION_FIELDS, Finding, Report, animated_fields, animation_fields

FORMAT = 1


def render_json(report: Report) -> str:
    render = partial(_finding, report)
    return dump_json(
        {
            "format": FORMAT,
            "model": report.model,
            "metres_per_unit": report.metres_per_unit,
            "tolerance": report.tolerance,
            "clearance": report.clearance,
            "shape": report.shape,
            "findings": list(map(render, report.findings)),
            "skipped": [{"name": omission.name, "reason": omission.reason} for omission in report.skipped],
            "notices": list(report.notices),
            **_baseline_fields(report),
            **animation_fields(report.animation, report.clearance, render),
        }
    )


def dump_json(document: dict[str, object]) -> str:
    """NaN is a ValueError, since other programs could not read it."""
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _baseline_fields(report: Report) -> dict[str, object]:
    resolved = [{"a": a, "b": b} for a, b in report.review.resolved(report.findings, report.clearance)]
    return {} if report.review.baseline is None else {"resolved": resolved}


def _finding(report: Report, finding: Finding) -> dict[str, object]:
    acceptance = report.review.acceptance(finding)
    return {
        "a": finding.a,
        "b": finding.b,
        "verdict": finding.verdict,
        "gap": float(finding.gap),
        "intrusion": float(finding.intrusion),
        "push": _vector(finding.push),
        "point_a": _vector(finding.point_a),
        "point_b": _vector(finding.point_b),
        "assumed": bool(finding.assumed),
        "tolerance": float(finding.tolerance),
        "precision_limited": bool(finding.precision_limited),
        "undecided": bool(finding.undecided),
        "status": report.review.status(finding),
        "accepted": acceptance and acceptance.fields(),
        **dict(zip(COLLECTION_FIELDS, report.collections_of(finding), strict=False)),
        **animated_fields(finding),
    }


def _vector(vector: Floats | None) -> object:
    return None if vector is None else vector.tolist()

"""The JSON report, as docs/command-line.md describes it. Fields may be added, but never changed."""

import json

from ..arrays import Floats
from ..clash.records import Finding
from .animation import animated_fields, animation_fields
from .report import Report

FORMAT = 1


def render_json(report: Report) -> str:
    return dump_json(
        {
            "format": FORMAT,
            "model": report.model,
            "metres_per_unit": report.metres_per_unit,
            "tolerance": report.tolerance,
            "clearance": report.clearance,
            "shape": report.shape,
            "findings": [_finding(finding) for finding in report.findings],
            "skipped": [{"name": omission.name, "reason": omission.reason} for omission in report.skipped],
            "notices": list(report.notices),
            **animation_fields(report.animation, report.clearance, _finding),
        }
    )


def dump_json(document: dict[str, object]) -> str:
    """NaN is a ValueError, since other programs could not read it."""
    return json.dumps(document, indent=1, ensure_ascii=False, allow_nan=False) + "\n"


def _finding(finding: Finding) -> dict[str, object]:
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
        **animated_fields(finding),
    }


def _vector(vector: Floats | None) -> object:
    return None if vector is None else vector.tolist()

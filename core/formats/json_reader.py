"""Reading a JSON report back, to merge it or to use it as a baseline."""

import json
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..base import checked_array, checked_length, checked_vector
from ..results import (
    VERDICTS,
    Acceptance,
    AnimatedFinding,
    Animation,
    Finding,
    Level,
    Report,
    Review,
    Timeline,
    names_of,
)
from .json_format import FORMAT


class _Skipped(NamedTuple):
    name: str
    reason: str


def read_report(path: Path) -> Report:
    """Every failure is a ValueError that names the file and the cause."""
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']!r}, and this version reads format {FORMAT}")
        return _report(document)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except UnicodeError as error:
        raise ValueError(f"cannot read {path}: it is not a JSON report in UTF-8 ({error})") from error
    except KeyError as error:
        raise ValueError(
            f"cannot read {path}: it is not a JSON report (the field {error} is missing)"
        ) from error
    except (AttributeError, TypeError, IndexError, json.JSONDecodeError) as error:
        raise ValueError(f"cannot read {path}: it is not a JSON report ({error})") from error
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def read_animated_report(path: Path) -> Report:
    report = read_report(path)
    if not report.animation:
        raise ValueError(f"cannot read {path}: it is not of a range of frames; make it with --frames")
    return report


def read_acceptance(fields: Any) -> Acceptance:
    return Acceptance(_level(fields), str(fields["note"]))


def _report(document: Any) -> Report:
    listed, animation = list(document["findings"]), None
    if fields := document.get("animation"):
        timeline, onward = _timeline(fields, listed), fields["onward"]
        findings: list[Finding] = list(timeline.findings)
        following = onward and _timeline(onward, onward["findings"])
        animation = Animation.of(timeline, fields["broken"], bool(fields["has_a_pair"]), following)
        listed += onward["findings"] if onward else []
    else:
        findings = [Finding(**_still_fields(each)) for each in listed]
    accepted = {
        names_of(each["a"], each["b"]): read_acceptance(each["accepted"])
        for each in listed
        if each.get("accepted")
    }
    tolerance = document["tolerance"]
    return Report(
        model=str(document["model"]),
        metres_per_unit=checked_length(document["metres_per_unit"], "metres_per_unit"),
        tolerance=None if tolerance is None else checked_length(tolerance, "tolerance"),
        clearance=checked_length(document["clearance"], "clearance"),
        findings=findings,
        skipped=[_Skipped(str(each["name"]), str(each["reason"])) for each in document["skipped"]],
        shape=str(document.get("shape", "mesh")),
        notices=list(map(str, document.get("notices", ()))),
        animation=animation,
        review=Review(accepted),
    )


def _timeline(fields: Any, findings: Any) -> Timeline:
    first, last = map(int, fields["frames"])
    distant = {names_of(each["a"], each["b"]): _number_pairs(each, "gap_curve") for each in fields["distant"]}
    unproven = [names_of(*names) for names in fields["unproven"]]
    return Timeline(first, last, list(map(_animated_finding, findings)), distant, unproven)


def _level(fields: Any) -> Level:
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    lengths = (checked_length(fields[name], name) for name in ("gap", "intrusion"))
    return Level(fields["verdict"], *lengths)


def _still_fields(fields: Any) -> dict[str, Any]:
    return {
        "a": str(fields["a"]),
        "b": str(fields["b"]),
        **_level(fields)._asdict(),
        "push": None if fields["push"] is None else checked_vector(fields["push"], "push"),
        "point_a": checked_vector(fields["point_a"], "point_a"),
        "point_b": checked_vector(fields["point_b"], "point_b"),
        "assumed": bool(fields.get("assumed")),
        "tolerance": checked_length(fields.get("tolerance", 0.0), "tolerance"),
        "precision_limited": bool(fields.get("precision_limited")),
        "undecided": bool(fields.get("undecided")),
    }


def _animated_finding(fields: Any) -> AnimatedFinding:
    return AnimatedFinding(
        **_still_fields(fields),
        frames=_number_pairs(fields, "frames"),
        worst_frame=float(fields["worst_frame"]),
        gap_curve=_number_pairs(fields, "gap_curve"),
    )


def _number_pairs(fields: Any, name: str) -> tuple[tuple[float, float], ...]:
    return tuple((one, other) for one, other in np.atleast_1d(checked_array(fields[name], name)).tolist())

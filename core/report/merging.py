"""Reading the reports of ranges of frames, and joining them."""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..checks import checked_array, checked_length, checked_vector
from ..clash.verdicts import VERDICTS
from ..motion.joining import join_timelines
from ..motion.records import HORIZON, AnimatedFinding, Timeline, names_of
from .animation import Animation
from .json_format import FORMAT
from .report import Omission, Report

# The usual ways to animate a thing out of existence. They are reported only if they hold throughout.
PASSING_REASONS = ("has no faces", "has zero scale")
_SETTINGS = ("model", "metres_per_unit", "tolerance", "clearance", "shape")


class _Skipped(NamedTuple):
    name: str
    reason: str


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
    )


def _lasting(lists: list[Sequence[Omission]]) -> list[Omission]:
    always = set.intersection(*({each.name for each in listed} for listed in lists))
    every = sorted(
        (each for listed in lists for each in listed), key=lambda each: each.reason not in PASSING_REASONS
    )
    kept = {each.name: each for each in every if each.name in always or each.reason not in PASSING_REASONS}
    return [kept[name] for name in sorted(kept)]


def read_animated_report(path: Path) -> Report:
    try:
        document = json.loads(path.read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(f"it has format {document['format']}, and this version reads format {FORMAT}")
        if "animation" not in document:
            raise ValueError("it is not of a range of frames; make it with --frames")
        return _report(document)
    except OSError as error:
        raise ValueError(f"cannot read {path}: {error.strerror}") from error
    except (KeyError, TypeError, IndexError, json.JSONDecodeError, UnicodeError) as error:
        raise ValueError(f"cannot read {path}: it is not a JSON report ({error})") from error
    except ValueError as error:
        raise ValueError(f"cannot read {path}: {error}") from error


def _report(document: Any) -> Report:
    fields = document["animation"]
    timeline, onward = _timeline(fields, document["findings"]), fields["onward"]
    return Report(
        model=str(document["model"]),
        metres_per_unit=checked_length(document["metres_per_unit"], "metres_per_unit"),
        tolerance=None
        if document["tolerance"] is None
        else checked_length(document["tolerance"], "tolerance"),
        clearance=checked_length(document["clearance"], "clearance"),
        findings=timeline.findings,
        skipped=[_Skipped(str(each["name"]), str(each["reason"])) for each in document["skipped"]],
        shape=str(document["shape"]),
        notices=list(map(str, document["notices"])),
        animation=Animation.of(
            timeline,
            fields["broken"],
            bool(fields["has_a_pair"]),
            onward and _timeline(onward, onward["findings"]),
        ),
    )


def _timeline(fields: Any, findings: Any) -> Timeline:
    first, last = map(int, fields["frames"])
    distant = {names_of(each["a"], each["b"]): _number_pairs(each, "gap_curve") for each in fields["distant"]}
    unproven = [names_of(*names) for names in fields["unproven"]]
    return Timeline(first, last, list(map(_finding, findings)), distant, unproven)


def _finding(fields: Any) -> AnimatedFinding:
    if fields["verdict"] not in VERDICTS:
        raise ValueError(f"{fields['verdict']!r} is not a verdict")
    return AnimatedFinding(
        a=str(fields["a"]),
        b=str(fields["b"]),
        verdict=fields["verdict"],
        gap=checked_length(fields["gap"], "gap"),
        intrusion=checked_length(fields["intrusion"], "intrusion"),
        push=None,
        point_a=checked_vector(fields["point_a"], "point_a"),
        point_b=checked_vector(fields["point_b"], "point_b"),
        assumed=bool(fields["assumed"]),
        tolerance=checked_length(fields["tolerance"], "tolerance"),
        precision_limited=bool(fields["precision_limited"]),
        frames=_number_pairs(fields, "frames"),
        worst_frame=float(fields["worst_frame"]),
        gap_curve=_number_pairs(fields, "gap_curve"),
    )


def _number_pairs(fields: Any, name: str) -> tuple[tuple[float, float], ...]:
    return tuple((one, other) for one, other in np.atleast_1d(checked_array(fields[name], name)).tolist())

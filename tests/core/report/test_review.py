"""What counts as worse, baselines, and grouping."""

import json
from dataclasses import replace

import numpy as np
import pytest

from elbowroom.core import Finding
from elbowroom.core.base import finish
from elbowroom.core.formats import FORMATS, read_report, write_report
from elbowroom.core.results import (
    Acceptance,
    Baseline,
    FindingKey,
    Level,
    Review,
    ScanResult,
    ScanSettings,
    against_baseline,
    group_by_object,
)

PAIR = FindingKey("A", "B")


def found(verdict="penetrating", length=0.1, a="B", b="A"):
    gap, intrusion = (length, 0.0) if verdict in ("near", "touching") else (0.0, length)
    finding = Finding(a, b, verdict, gap, intrusion, None, np.zeros(3), np.zeros(3), tolerance=0.001)
    return replace(finding, buried=0.5) if finding.is_clash else finding


def render_json(result):
    return finish(FORMATS[".json"].write(result)).decode()


def report_of(*findings, **fields):
    return ScanResult(ScanSettings("집.glb", 1.0, 0.001, 0.0), findings, **fields)


@pytest.mark.parametrize(
    ("before", "after", "is_worse"),
    [
        (("penetrating", 0.1), ("penetrating", 0.109), False),
        (("penetrating", 0.1), ("penetrating", 0.111), True),
        (("penetrating", 0.002), ("penetrating", 0.0029), False),  # By 45%, but within the tolerance.
        (("penetrating", 0.002), ("penetrating", 0.0031), True),
        (("penetrating", 0.1), ("contained", 0.05), False),
        (("penetrating", 0.1), ("touching", 0.0), False),
        (("touching", 0.0), ("penetrating", 0.0), True),  # Two surfaces cross with no depth.
        (("near", 0.1), ("near", 0.091), False),
        (("near", 0.1), ("near", 0.089), True),
        (("near", 0.1), ("touching", 0.0), True),
        (("touching", 0.0009), ("touching", 0.0), False),
    ],
)
def test_worse_is_by_over_a_tenth_and_over_the_tolerance(before, after, is_worse):
    level, now = Level.of(found(*before)), found(*after)
    assert Review({PAIR: Acceptance(level, "")}).status(now) == ("worse" if is_worse else "accepted")
    assert Review(baseline={PAIR: level}).status(now) == ("worse" if is_worse else "known")


def test_an_empty_baseline_makes_everything_new():
    assert (Review().status(found()), Review(baseline={}).status(found())) == ("open", "new")


def test_only_what_would_fail_can_be_resolved():
    levels = {"AB": found(), "CD": found("touching", 0), "EF": found("near", 0.3)}
    review = Review(baseline={FindingKey(*names): Level.of(each) for names, each in levels.items()})
    assert review.resolved([found("touching", 0)], 0.0) == [PAIR]
    assert review.resolved([found("touching", 0)], 0.2) == [FindingKey("C", "D")]


def test_a_provisional_baseline_can_only_tell_that_a_pair_is_just_as_it_was():
    before, now = replace(found(length=0.1), provisional=True, buried=None), found(length=0.3)
    for first_proof, unsure in (before, []), (replace(before, point_a=np.ones(3)), [PAIR]):
        result = against_baseline(report_of(now), Baseline.of(report_of(before), [now], {}), [first_proof])
        assert (result.review.status(now), result.unsure()) == ("known", unsure)


def test_a_pipe_through_40_studs_is_one_group():
    studs = [found(a=f"Stud {n}", b="Pipe") if n % 2 else found(a="Pipe", b=f"Stud {n}") for n in range(40)]
    other = found(a="Stud 1", b="Nail")
    assert group_by_object([*studs, other]) == {"Pipe": studs, "Stud 1": [other]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_reads_the_same_after_a_windows_editor(tmp_path, encoding):
    finding = replace(found(a="벽", b="Café"), push=np.ones(3))
    text = render_json(
        report_of(finding, review=Review({("Café", "벽"): Acceptance(Level.of(finding), "좋다")}))
    )
    (tmp_path / "old.json").write_text(text, encoding=encoding, newline="\r\n")
    assert render_json(read_report(tmp_path / "old.json")) == text


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda document: [], "not a JSON report"),
        (lambda document: document | {"format": 2}, "has format 2"),
        (lambda document: document | {"findings": [3]}, "not a JSON report"),
        (
            lambda document: document | {"findings": [document["findings"][0] | {"intrusion": 1e999}]},
            "finite",
        ),
    ],
)
def test_a_damaged_report_is_refused(tmp_path, change, cause):
    (tmp_path / "old.json").write_text(json.dumps(change(json.loads(render_json(report_of(found()))))))
    with pytest.raises(ValueError, match=f"old.json: .*{cause}"):
        read_report(tmp_path / "old.json")


def test_a_failure_while_drawing_leaves_the_old_page(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    with pytest.raises(ZeroDivisionError):
        finish(write_report(report_of(found()), page, lambda findings: 1 / 0))
    assert list(tmp_path.iterdir()) == [page] and page.read_text() == "old"

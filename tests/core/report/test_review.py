"""What counts as worse, baselines, and grouping."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from elbowroom.core import Finding
from elbowroom.core.base import finish
from elbowroom.core.formats import FORMATS, read_animated_report, read_report, result_of, write_report
from elbowroom.core.results import (
    Acceptance,
    AnimatedFinding,
    Baseline,
    FindingKey,
    Level,
    Region,
    Review,
    Rule,
    ScanResult,
    ScanSettings,
    Site,
    Timeline,
    against_baseline,
    group_by_object,
    merge_results,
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


def animated_report(first, last):
    """It has every kind of field: a region, an acceptance, a rule, collections and a site."""
    curve, point = ((first, -0.1), (last, -0.1)), np.zeros(3)
    over_time = {"frames": ((first, last),), "worst_frame": first, "gap_curve": curve, "buried": 0.5}
    pair = AnimatedFinding("A", "B", "penetrating", 0.0, 0.1, None, point, point, **over_time)
    region = Region(1, np.arange(2), np.ones((1, 2, 3)), np.ones((2, 3)), 9, np.arange(2))
    rule = Rule("A", "B", max_intrusion=0.2)
    return report_of(
        replace(pair, b="A", region=region),
        pair,
        timeline=Timeline(first, last, {}),
        review=Review({PAIR: Acceptance(Level.of(pair), "")}, rules=(rule,), covering={PAIR.names: (rule,)}),
        collections={PAIR: ("Walls", "Pipes")},
        sites={"A": Site(np.eye(4), np.ones((3, 6)))},
    )


def damaged_copies(value):
    """One for each field, list and number within it, and each thing that could be there instead."""
    yield from (None, [], "0.1", 0, -1, math.inf, math.nan, 10**400)
    if isinstance(value, dict):
        yield from (value | {name: copy} for name in value for copy in damaged_copies(value[name]))
    elif isinstance(value, list):
        for place, item in enumerate(value):
            yield from ([*value[:place], copy, *value[place + 1 :]] for copy in damaged_copies(item))


def test_whatever_is_damaged_a_report_is_refused_by_name_or_can_be_used(tmp_path):
    whole, path = animated_report(1, 5), tmp_path / "old.json"
    for document in damaged_copies(json.loads(render_json(whole))):
        path.write_text(json.dumps(document))
        try:
            result = read_animated_report(path)
        except ValueError as error:
            assert "old.json" in str(error)
            continue
        against_baseline(whole, Baseline.of(result, whole.findings, whole.sites)).tally()
        for write, _ in FORMATS.values():
            finish(write(merge_results([result])))


def test_merged_reports_still_say_which_collection_each_object_is_from():
    parts = [result_of(json.loads(render_json(animated_report(*span)))) for span in ((1, 5), (5, 9))]
    (pair,) = (each for each in json.loads(render_json(merge_results(parts)))["findings"] if each["b"] == "B")
    assert (pair["collection_a"], pair["collection_b"], pair["frames"]) == ("Walls", "Pipes", [[1, 9]])


def test_the_page_is_not_green_where_the_baseline_cannot_tell_whether_a_pair_is_worse():
    before, now = replace(found(), provisional=True, buried=None, point_a=np.ones(3)), found(length=0.3)
    result = against_baseline(report_of(now), Baseline.of(report_of(before), [now], {}), [now])
    page = finish(FORMATS[".html"].write(result)).decode()
    assert 'id="outcome" class="partial"' in page and "cannot tell whether they are worse: A and B." in page


def test_a_failure_while_drawing_leaves_the_old_page(tmp_path):
    page = tmp_path / "page.html"
    page.write_text("old")
    with pytest.raises(ZeroDivisionError):
        finish(write_report(report_of(found()), page, lambda findings: 1 / 0))
    assert list(tmp_path.iterdir()) == [page] and page.read_text() == "old"

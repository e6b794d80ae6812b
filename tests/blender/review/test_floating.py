"""Floating groups as rows, in reports and on the command line."""

import csv
import json
from functools import partial

import bpy
import pytest

from elbowroom.blender_addon.features.live.follower import follower_of
from elbowroom.blender_addon.findings import store
from support.bcf_topics import read_topics
from support.clash_scenes import collection_of, cube, report, scan, select
from support.command_line import run_command, save
from support.move_scenes import floor, where
from support.reopening import changed_rows, reopen, rows

ops = bpy.ops.elbowroom
YARD = [(["Lamp"], "Floor", 2.0), (["Tray", "Cup <&>"], "Floor", 0.25)]


@pytest.fixture
def check(capfd, tmp_path):
    return partial(run_command, capfd, tmp_path / "report.json", "check")


@pytest.fixture(autouse=True)
def yard():
    floor()
    cube("Crate", (-5, 0, 1)), cube("Box", (-5, 0, 2.5), size=1), cube("Lamp", (5, 0, 2.5), size=1)
    cube("Tray", (0, 0, 1.25)), cube("Cup <&>", (0, 0, 2.5), size=0.5)


def groups(document):
    return [(each["objects"], each["nearest"], round(each["gap"], 5)) for each in document["floating"]]


def test_they_fail_the_check_and_are_in_every_report(check, tmp_path):
    model, paths = save(tmp_path / "yard.blend"), [tmp_path / f"r.{end}" for end in ("csv", "html", "bcf")]
    plain = check(model)
    assert plain.status == 0 and "floating" not in plain.report
    outcome = check(model, "--floating", *(f"--report={path}" for path in paths))
    assert outcome.status == 1 and groups(outcome.report) == YARD and "Tray and 1 more" in outcome.out
    assert outcome.report["findings"] == plain.report["findings"]
    table = csv.DictReader(paths[0].read_text(encoding="utf-8-sig").splitlines())
    assert [(row["a"], row["objects"]) for row in table if row["verdict"] == "floating"] == [
        ("Floor", "Lamp"),
        ("Floor", "Tray; Cup <&>"),
    ]
    assert all(text in paths[1].read_text() for text in ("2 floating", "Tray, Cup &lt;&amp;&gt;"))
    lamp, tray = read_topics(paths[2])
    assert lamp.title == "Floating: Lamp" and lamp.png and set(tray.selection) == {"Floor", "Tray", "Cup <&>"}
    check(model, "--floating", "--frames", "1-2").assert_refused("still model")


def test_they_are_rows_that_are_saved_and_follow_names(tmp_path):
    assert groups(scan(floating=True)) == YARD and rows() == ["Lamp+Lamp", "Tray+Tray"]
    save(tmp_path / "yard.blend")
    reopen()
    bpy.data.objects["Cup <&>"].name = "Mug"
    assert changed_rows() == [] and groups(report())[1][0] == ["Tray", "Mug"]
    bpy.data.objects["Mug"].location.z += 1
    bpy.context.view_layer.update()
    assert changed_rows() == ["Tray+Tray"]
    ops.rescan()
    assert len(rows()) == 3


def test_an_accepted_group_passes_until_it_rises_and_no_rule_allows_one(check, tmp_path):
    ops.add_rule(a="*", b="*")
    assert len(scan(floating=True, clearance=0.3)["floating"]) == len(rows()) == 2
    ops.accept_finding(a="Lamp", note="It hovers")
    ops.accept_finding(a="Floor", b="Cup <&>")
    cube("Post", (6.5, 0, 1), size=2).scale.x = 0.2
    assert check(save(tmp_path / "a.blend"), "--floating").status == 0
    bpy.data.objects["Lamp"].location.z += 5
    outcome = check(save(tmp_path / "b.blend"), "--floating")
    assert outcome.status == 1 and [each["status"] for each in outcome.report["floating"]] == [
        "worse",
        "accepted",
    ]


def test_a_baseline_knows_a_group_and_not_its_namesake(check, tmp_path):
    bpy.data.objects["Lamp"].name = "Lamp.001"
    cube("Lamp.002", (5, 5, 0.5), size=1)
    baseline = tmp_path / "baseline.json"
    baseline.write_text(json.dumps(check(save(tmp_path / "a.blend"), "--floating").report))
    assert check(tmp_path / "a.blend", "--floating", "--baseline", baseline).status == 0
    assert check(tmp_path / "a.blend", "--baseline", baseline).report["resolved"] == []
    bpy.data.objects["Lamp.001"].location.z, bpy.data.objects["Lamp.002"].location.z = 0.5, 1.5
    outcome = check(save(tmp_path / "b.blend"), "--floating", "--baseline", baseline)
    assert outcome.status == 1 and "Resolved: Lamp.001 (floating)" in outcome.out


def test_what_is_ignored_or_out_of_scope_still_holds_things_up(check, tmp_path):
    objects = bpy.data.objects
    select(objects["Box"], objects["Lamp"])
    assert groups(scan(floating=True, scope="SELECTED")) == YARD[:1]
    collection_of("Props", objects["Box"], objects["Tray"])
    for name in "Floor", "Crate", "Lamp":
        ops.ignore_objects(object=name)
    ops.ignore_collections(collection_a="Props", collection_b="Props")
    assert groups(scan(floating=True)) == YARD[1:]
    ops.rescan()
    assert store.still().status.has_earlier and not store.still().status.new
    model = save(tmp_path / "a.blend")
    assert groups(check(model, "--floating").report) == YARD[1:]
    assert groups(check(model, "--floating", "--collection", "Props").report) == YARD[1:]


def test_drop_takes_the_chosen_group_down_as_one():
    cube("Handle", (1.25, 0, 2), size=0.5)
    scan(floating=True)
    ops.show_finding(index=1)
    assert {obj.name for obj in bpy.context.selected_objects} == {"Tray", "Cup <&>", "Handle"}
    ops.drop_floating()
    assert where(*bpy.context.selected_objects)[:, 2] == pytest.approx([1, 2.25, 1.75], abs=0.002)
    assert rows() == ["Lamp+Lamp"] and len(store.still().status.resolved) == 1


def test_live_follows_a_group_that_lands_and_one_that_loses_its_footing():
    ops.live(floating=True)
    bpy.data.objects["Lamp"].location.z = 0.5
    bpy.data.objects["Crate"].location.y = 5
    follower_of(bpy.context).catch_up()
    assert [(names, gap) for names, _, gap in groups(report())] == [
        (["Box"], 2.0),
        (["Tray", "Cup <&>"], 0.25),
    ]

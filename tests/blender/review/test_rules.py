"""Rules: what they cover and allow, in the sidebar, on the command line and in moves."""

import json
import math
from functools import partial

import bpy
import pytest

from elbowroom.blender_addon import cli
from elbowroom.blender_addon.findings import store
from elbowroom.blender_addon.scene.stored_review import read_review
from elbowroom.core.results import Rule
from support.clash_scenes import collection_of, cube, instance, scan, select
from support.command_line import run_command, save
from support.move_scenes import adopt, empty, floor, move, slab, where
from support.reopening import reopen, rows
from support.reviewing import having, statuses

ops = bpy.ops.elbowroom


@pytest.fixture
def check(capfd, tmp_path):
    return partial(run_command, capfd, tmp_path / "report.json", "check")


def sunk(name, x, depth):
    """A unit cube, of which (1 + 4 depth) / 6 is buried in the floor."""
    return cube(name, (x, 0, 0.5 - depth), size=1)


@pytest.fixture
def garden():
    """Buried by 23%, 50% and 23%."""
    floor()
    return sunk("Plant.001", 0, 0.1), sunk("Plant.002", 2, 0.5), sunk("Rock", 4, 0.1)


def rules():
    return read_review(bpy.context.scene).rules


@pytest.mark.parametrize(
    ("arguments", "words", "allowed"),
    [
        ({"a": "Plant*", "b": "Floor"}, [], ["Plant.001", "Plant.002"]),
        ({"a": "Floor", "b": "Plant*", "max_buried": 0.4}, ["40%"], ["Plant.001"]),
        ({"a": "*", "b": "*", "max_intrusion": 0.1}, ["100mm"], ["Plant.001", "Rock"]),
        ({"a": "*", "b": "*", "max_intrusion": 0.0}, ["0"], []),
        ({"a": "*", "b": "*", "max_intrusion": 0.6, "max_buried": 0.2}, ["0.6", "20%"], []),
        ({"a": "Plant*", "b": "Rock"}, [], []),
    ],
)
def test_what_exceeds_a_rule_still_fails(garden, check, tmp_path, arguments, words, allowed):
    model, wanted = save(tmp_path / "plain.blend"), [f"Floor+{name}" for name in allowed]
    ops.add_rule(**arguments)
    assert having("allowed", scan()) == wanted and len(rows()) == 3 - len(allowed)
    stored = check(save(tmp_path / "ruled.blend"))
    given = check(model, "--no-push", "--allow", arguments["a"], arguments["b"], *words)
    for outcome in stored, given:
        assert outcome.status == 1 and having("allowed", outcome.report) == wanted
        assert outcome.report["rules"][0]["allowed"] == len(allowed)
        assert f": {len(allowed)} allowed" in outcome.out


def test_sides_are_names_collections_empties_or_materials_and_cover_what_comes_later(garden, tmp_path):
    ops.add_rule(a="collection:Green*", b="Floor")
    ops.add_rule(a="material:Stone", b="Floor")
    ops.add_rule(a="Fern", b="Floor")
    ops.add_rule(a="Greenery", b="Floor")
    save(tmp_path / "garden.blend")
    reopen()
    objects = bpy.data.objects
    collection_of("Greenery", objects["Plant.001"])
    adopt(empty("Green Things"), objects["Plant.002"])
    objects["Rock"].data.materials.append(bpy.data.materials.new("Stone"))
    instance(collection_of("Kit", sunk("Fern", 6, 0.1), in_scene=False), "Bed")
    sunk("Crate", 8, 0.1)
    document = scan()
    assert rows() == ["Crate+Floor"] and [each["allowed"] for each in document["rules"]] == [2, 1, 1, 0]
    assert document["notices"] == ["A rule's Greenery matches nothing. Try collection:Greenery."]


def test_rules_are_edited_and_removed_and_bad_ones_change_nothing(garden):
    scan()
    for _ in range(2):
        ops.add_rule(a="Plant*", b="Floor", max_buried=0.4)
    assert list(store.still().status.rule_counts.values()) == [(1, 1)]
    for call in (
        partial(ops.add_rule, a="Plant*"),
        partial(ops.add_rule, a="*", b="*", max_buried=40),
        partial(ops.remove_rule, index=1),
    ):
        with pytest.raises(RuntimeError):
            call()
    ops.edit_rule(index=0, max_buried=0.6)
    assert rules() == (Rule("Plant*", "Floor", None, 0.6),) and rows() == ["Floor+Rock"]
    ops.remove_rule(index=0)
    assert len(rows()) == 3 and "elbowroom_review" not in bpy.context.scene


def test_a_row_makes_a_rule_and_a_worse_row_widens_it(garden):
    scan()
    for name, share, left in ("Plant.001", 0.25, 2), ("Plant.002", 0.55, 1):
        ops.show_finding(index=rows().index(f"Floor+{name}"))
        ops.allow_like_finding()
        assert rules() == (Rule("Plant*", "Floor", None, share),) and len(rows()) == left


def test_no_limit_hides_a_duplicate_or_goes_by_the_larger_objects_share(garden):
    ops.add_rule(a="*", b="*", max_buried=0.4)
    select(bpy.data.objects["Floor"])
    assert statuses(scan(scope="SELECTED_VS_REST"))["Floor+Plant.002"] == "open"
    ops.add_rule(a="*", b="*", max_intrusion=5)
    cube("Copy", (0, 0, 9)), cube("Copy", (0, 0, 9))
    assert having("open", scan()) == ["Copy+Copy.001"]


def test_a_baseline_does_not_excuse_what_creeps_past_a_rule(garden, check, tmp_path):
    allow, baseline = ("--allow", "Rock", "Floor", "0.102"), tmp_path / "baseline.json"
    baseline.write_text(json.dumps(check(save(tmp_path / "a.blend"), *allow).report))
    bpy.data.objects["Rock"].location.z -= 0.005
    outcome = check(save(tmp_path / "b.blend"), *allow, "--baseline", baseline)
    assert outcome.status == 1 and having("new", outcome.report) == ["Floor+Rock"]


def test_an_animation_and_its_merged_parts_are_judged_at_their_worst(garden, check, tmp_path):
    for frame, z in (2, 0.4), (4, 0.0):
        garden[2].location.z = z
        garden[2].keyframe_insert("location", frame=frame)
    model, parts = save(tmp_path / "shot.blend"), [tmp_path / "1.json", tmp_path / "2.json"]
    allow = "--allow", "Plant*", "Floor", "--allow", "Rock", "Floor", "0.2"
    for part, frames, status in zip(parts, ("1-2", "3-4"), (0, 1), strict=True):
        assert check(model, "--frames", frames, *allow, "--report", part).status == status
    assert cli.main(["merge", *map(str, parts), "--report", str(tmp_path / "all.json")]) == 1
    assert having("open", json.loads((tmp_path / "all.json").read_text())) == ["Floor+Rock"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_options_are_read_from_a_file(garden, check, tmp_path, encoding):
    garden[2].name = "바위 #1"
    text = "# Plants\r\n--allow Plant* Floor 60%\r\n\r\n--allow '바위 #1' Floor\r\n"
    (tmp_path / "rules.txt").write_text(text, encoding=encoding)
    assert check(save(tmp_path / "a.blend"), f"@{tmp_path}/rules.txt").status == 0


def test_bad_rules_and_missing_files_are_refused(garden, check, tmp_path):
    garden[2].name = "@home"
    model = save(tmp_path / "a.blend")
    check(model, "--allow", "Plant*").assert_refused("two names")
    check(model, "--allow", "a", "b", "140%").assert_refused("from 0 to 1")
    check(model, "--allow", "a", "b", "nan%").assert_refused("from 0 to 1")
    check(model, "--allow", "a", "b", "deep").assert_refused("not a length")
    check(model, "@missing.txt").assert_refused("cannot read the options")
    assert len(check(model, "--exclude", "@home").report["findings"]) == 2


@pytest.mark.parametrize("operator", ["separate", "drop", "settle"])
def test_moves_leave_what_is_allowed_and_fix_what_is_not(garden, operator):
    ops.add_rule(a="Plant*", b="Floor", max_buried=0.4)
    move(operator, *garden)
    assert where(*garden)[:, 2] == pytest.approx([0.4, 0.5, 0.5], abs=0.005)


def test_what_may_overlap_the_ground_still_lands_on_it(garden):
    ops.add_rule(a="Plant*", b="Floor")
    move("drop", plant := sunk("Plant.003", 6, -2))
    assert where(plant)[2] == pytest.approx(0.5, abs=0.005)


def test_only_a_rule_with_no_limit_lets_a_turn_pass():
    door, angles = slab("Door", (0, 0, 0), (1, 0.02, 1)), []
    cube("Grass", (0, 0.8, 0), size=0.1)
    for limit in {"max_intrusion": 0.001}, {}:
        ops.add_rule(a="Door", b="Grass", **limit)
        door.rotation_euler.z = 0
        move("turn_to_contact", door, axis="Z", angle=2.0)
        angles.append(door.rotation_euler.z)
    assert angles[0] < math.pi / 2 and angles[1] == pytest.approx(2.0)

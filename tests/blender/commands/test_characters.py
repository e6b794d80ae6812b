"""`--self`, `--clip` and `--against-rest`."""

import csv

import bpy
import pytest

from support.animations import animate
from support.characters import arm, character
from support.clash_scenes import cube
from support.command_line import run_command, save
from support.meshes import pinned
from support.move_scenes import mesh_object
from support.shared import shared_file


def rows(outcome):
    return [
        (each["clip"], *sorted((each["a"], each["b"])), each["status"]) for each in outcome.report["findings"]
    ]


def findings(outcome):
    """A curve is stored to nine digits, so its length is a little off once it has been read back."""
    return [
        each | {"curve_length": round(each["curve_length"] or 0, 5)} for each in outcome.report["findings"]
    ]


def test_a_lone_mesh_is_offered_a_self_check_and_every_report_has_it(check, tmp_path):
    mesh_object("Slab", pinned(0.2, 0.1))
    model = save(tmp_path / "slab.stl")
    for options in (), ("--frames", "1-2"):
        check(model, *options).assert_refused("--self to find where a mesh passes through itself")
    check(model, "--self", "--shape", "hull").assert_refused("--self needs --shape mesh")
    outcome = check(model, "--self", "--report", tmp_path / "r.csv", "--report", tmp_path / "r.html")
    assert outcome.status == 1 and "itself (region 2)" in outcome.out
    with (tmp_path / "r.csv").open(encoding="utf-8-sig") as file:
        assert [(row["a"], row["b"], row["region"]) for row in csv.DictReader(file)] == [
            ("slab", "slab", n) for n in "12"
        ]
    assert (tmp_path / "r.html").read_text(encoding="utf-8").count("<img") == 2


def test_a_baseline_knows_each_region(check, tmp_path):
    def run(*depths, options=("--self", "--baseline", tmp_path / "old.json")):
        bpy.ops.wm.read_homefile(use_empty=True)
        mesh_object("Slab", pinned(*depths)), cube("Crate", (20, 0, 0))
        outcome = check(save(tmp_path / "slab.glb"), *options)
        return (
            outcome.status,
            [each["status"] for each in outcome.report["findings"]],
            outcome.report.get("resolved"),
        )

    assert run(-0.1, options=["--self"]) == (0, [], None)
    run(0.2, 0.1, options=("--self", "--report", tmp_path / "old.json"))
    assert run(0.05, 0.1) == (0, ["known", "known"], [])
    assert run(-0.1, 0.15, 0.1) == (1, ["worse", "new"], [{"a": "Slab", "b": "Slab"}])
    assert run(0.2, 0.1, options=("--baseline", tmp_path / "old.json")) == (0, [], [])


@pytest.mark.parametrize("suffix", ["blend", "glb", "fbx"])
def test_the_clips_of_each_kind_of_file(check, tmp_path, suffix):
    character()
    model = save(tmp_path / f"model.{suffix}")
    outcome = check(
        model, "--clip", "Reach", "--clip", "I*", "--against-rest", "--report", tmp_path / "r.html"
    )
    found = [(clip.rpartition("|")[2], *rest) for clip, *rest in rows(outcome)]
    assert sorted(set(found)) == [
        ("Idle", "Arm", "Socket", "known"),
        ("Reach", "Arm", "Socket", "known"),
        ("Reach", "Arm", "Wall", "new"),
    ]
    assert outcome.status == 1 and "not played" not in outcome.out
    assert "Reach" in (tmp_path / "r.html").read_text(encoding="utf-8").partition("<figcaption>")[2][:200]
    assert check(model, "--clip", "Idle", "--against-rest").status == 0
    check(model, "--clip", "Run").assert_refused("no clip is named 'Run'")


def test_a_gltf_clip_leaves_what_it_does_not_move_as_the_file_stores_it(check, tmp_path):
    cube("Wall", (5, 0, 0))
    for name, action, start in ("Door", "A", (5, 0.5, 0.5)), ("Lid", "B", (-5, 0, 0)):
        obj = animate(cube(name), "location", {0: start, 2: (start[0], 9, 0)})
        obj.animation_data.action.name = action
    bpy.context.scene.frame_set(2)
    model = save(tmp_path / "model.glb", export_current_frame=True)
    assert rows(check(model, "--clip", "*", "--against-rest")) == [("A", "Door", "Wall", "new")]


def test_jobs_and_merge_give_the_report_of_one_run_and_a_baseline_goes_by_clip(check, blend, capfd, tmp_path):
    character()
    options, paths = (save(blend), "--self", "--against-rest"), [tmp_path / f"{n}.json" for n in range(2)]
    whole = check(*options, "--clip", "*")
    assert "in 3 clips: 2 new, 3 known" in whole.out
    assert findings(check(*options, "--clip", "*", "--jobs", "2")) == findings(whole)
    check(*options, "--clip", "Fold", "--report", paths[0])
    later = check(*options, "--clip", "Reach", "--clip", "Idle", "--baseline", paths[0], "--report", paths[1])
    assert later.status == 1 and later.report["resolved"] == []
    merged = run_command(capfd, tmp_path / "all.json", "merge", *paths, "--baseline", paths[0])
    assert rows(merged) == [(*row[:3], "known" if row[0] == "Fold" else row[3]) for row in rows(whole)]
    check(blend, "--against-rest").assert_refused("needs --frames or --clip")


def test_a_fold_is_one_region_however_the_frames_are_split(check, blend, capfd, tmp_path):
    animate(arm().pose.bones["Lower"], "rotation_euler", {1: (0, 0, 0), 3: (2.8, 0, 0), 5: (0, 0, 0)})
    paths = [tmp_path / f"{n}.json" for n in range(2)]
    whole = findings(check(save(blend), "--self", "--frames", "1-5"))
    for frames, path in zip(("1-2", "3-5"), paths, strict=True):
        check(blend, "--self", "--frames", frames, "--report", path)
    merged = findings(run_command(capfd, tmp_path / "all.json", "merge", *paths))
    assert len(whole) == 1 and merged == whole


@pytest.mark.geometry
def test_the_knights_cape_is_listed_before_the_limbs_in_their_sockets(check):
    found = check(
        shared_file("models/anim_knight.glb"), "--clip", "1H_Melee_Attack_Chop", "--frames", "13-15"
    )
    first = [{each["a"], each["b"]} for each in found.report["findings"][:10]]
    assert {"Knight_Cape", "Knight_LegLeft"} in first and {"Knight_Cape", "Round_Shield"} in first
    assert first.index({"Knight_Body", "Knight_ArmRight"}) > first.index({"Knight_Cape", "Round_Shield"})

"""The command line: the stored review, --baseline, --collection and --exclude."""

import json
from functools import partial

import bpy
import pytest

from elbowroom.blender_addon import cli
from support.animations import scan_animation, shot_through_wall
from support.clash_scenes import collection_of, cube, instance, link, scan
from support.command_line import run_command, save
from support.reviewing import accept, having, statuses


@pytest.fixture
def check(capfd, tmp_path):
    """Saves the scene, and checks it. The model is then the open file."""

    def check(*arguments):
        model = save(tmp_path / "model.blend")
        return run_command(capfd, tmp_path / "report.json", "check", model, "--tolerance", "1mm", *arguments)

    return check


@pytest.fixture
def old(tmp_path):
    return tmp_path / "old.json"


def move(name, x):
    bpy.data.objects[name].location.x = x


def test_what_is_accepted_or_ignored_passes(row, check):
    collection_of("Pipes", row[1]), collection_of("Walls", row[2])
    scan()
    accept("A", "B", note="weld")
    bpy.ops.elbowroom.ignore_objects(object="D")
    row[0].name, row[3].scale = "벽", (0, 0, 0)
    assert having("open", check().report) == ["B+C"]
    bpy.ops.elbowroom.ignore_collections(collection_a="Pipes", collection_b="Walls")
    outcome = check()
    assert outcome.status == 0 and statuses(outcome.report) == {"B+벽": "accepted"}
    assert "1 accepted" in outcome.out and "Ignored objects: D." in outcome.out
    move("벽", 0.05)
    outcome = check()
    assert outcome.status == 1 and statuses(outcome.report) == {"B+벽": "worse"}


def test_an_accepted_instance_passes(check):
    instance(collection_of("Kit", cube("Chair"), in_scene=False), "Room"), cube("Wall", (1.5, 0, 0))
    scan()
    accept("Room > Chair", "Wall")
    bpy.data.objects["Chair"].name = "Stool"
    assert check().status == 0


def test_a_newer_review_excuses_nothing(row, scene, check):
    scene["elbowroom_review"] = {"format": 7}
    outcome = check()
    assert outcome.status == 1 and "format 7, from a newer Elbow Room" in outcome.out


def test_a_baseline_fails_only_what_is_new_or_worse(row, check, old):
    assert check("--report", old).status == 1
    outcome = check("--baseline", old)
    assert outcome.status == 0 and len(having("known", outcome.report)) == 3
    move("A", -1)
    outcome = check("--baseline", old)
    assert outcome.status == 0 and outcome.report["resolved"] == [{"a": "A", "b": "B"}]
    move("D", 5.3), cube("E", (7, 0, 0))
    outcome = check("--baseline", old, "--report", old)
    assert outcome.status == 1 and statuses(outcome.report) == {"B+C": "known", "C+D": "worse", "D+E": "new"}
    assert outcome.out.endswith("1 new, 1 worse, 1 known, 1 resolved\n")
    assert check("--baseline", old).status == 0


def test_rough_and_refined_depths_are_never_compared(check, old):
    bpy.ops.mesh.primitive_torus_add(rotation=(0.4, 0.3, 0))
    bpy.ops.mesh.primitive_cone_add(vertices=5, location=(0.5, 0.3, 0.2), rotation=(1, 0.2, 0))
    (rough,) = check("--no-push", "--report", old).report["findings"]
    outcome = check("--baseline", old)
    assert outcome.status == 0 and outcome.report["findings"][0]["intrusion"] > 1.1 * rough["intrusion"]

    outcome.report["findings"][0]["intrusion"] *= 0.8
    old.write_text(json.dumps(outcome.report))
    assert having("worse", check("--baseline", old, "--no-push").report) == ["Cone+Torus"]


def test_what_was_not_checked_is_not_resolved(row, check, old):
    check("--report", old)
    assert check("--baseline", old, "--exclude", "A").report["resolved"] == []
    bpy.data.objects["A"].scale = 0, 0, 0
    outcome = check("--baseline", old)
    outcome.assert_refused("A has zero scale")
    assert outcome.report["resolved"] == []


def test_a_baseline_that_cannot_be_trusted_is_refused(row, check, old):
    check("--baseline", old).assert_refused("cannot read")
    check("--report", old)
    check("--baseline", old, "--shape", "hull").assert_refused("--shape mesh")
    check("--baseline", old, "--unit", "mm").assert_refused("in the baseline a unit is 1 m")
    old.write_bytes(old.read_bytes()[:200])
    check("--baseline", old).assert_refused("not a JSON report")


@pytest.mark.parametrize(
    ("arguments", "pairs"),
    [
        ("--collection Outer", ["A+B", "B+C"]),
        ("--collection Inner --collection Last", ["B+C", "C+D[1]"]),
        ("--collection Outer --exclude A", ["B+C"]),
        ("--exclude Inner", []),
        ("--exclude D[1]", ["A+B", "B+C"]),
        ("--exclude D* --exclude UCX_*", ["A+B", "B+C"]),
        ("--exclude Group", ["B+C", "C+D[1]"]),
    ],
)
def test_choosing_what_takes_part(row, check, arguments, pairs):
    collection_of("Outer", row[0]).children.link(collection_of("Inner", row[1], row[2], in_scene=False))
    collection_of("Last", row[3])
    row[3].name, row[0].parent = "D[1]", link(bpy.data.objects.new("Group", None))
    outcome = check(*arguments.split())
    assert sorted(statuses(outcome.report)) == pairs and outcome.status == bool(pairs)


def test_a_choice_that_is_a_slip_is_refused(row, check):
    collection_of("One", row[0])
    check("--collection", "Two").assert_refused("no collection is named 'Two' (the model has: One)")
    check("--exclude", "Q").assert_refused("no object or collection is named 'Q'")
    check("--collection", "One").assert_refused("besides what is left out")


def test_an_excluded_rigid_body_is_not_called_hidden(row, check):
    for obj in row:
        bpy.context.view_layer.objects.active = obj
        bpy.ops.rigidbody.object_add()
    document = check("--shape", "physics", "--exclude", "A").report
    assert sorted(statuses(document)) == ["B+C", "C+D"] and document["skipped"] == []


def test_frames_and_merge_honour_the_review(check, capfd, tmp_path, old):
    ball = shot_through_wall(2, 3)  # Between the two ranges below.
    collection_of("Shots", ball), collection_of("Posts", cube("Post", (3, 0, 0), 0.2))
    cube("Pane", (-3, 0, 0), 0.2)
    scan_animation(1, 4)
    accept("Ball", "Wall", note="target")
    bpy.ops.elbowroom.ignore_collections(collection_a="Shots", collection_b="Posts")
    whole = check("--frames", "1-4", "--report", old)
    assert statuses(whole.report) == {"Ball+Wall": "accepted", "Ball+Pane": "open"}
    assert check("--frames", "1-4", "--exclude", "Pane").status == 0
    parts = [tmp_path / "1-2.json", tmp_path / "3-4.json"]
    for part in parts:
        check("--frames", part.stem, "--report", part)
    merge = partial(run_command, capfd, tmp_path / "merged.json", "merge", *parts)
    assert merge().report == whole.report and merge("--baseline", old).status == 0
    page = tmp_path / "jobs.html"
    arguments = ["--frames=1-4", "--jobs=2", "--tolerance=1mm", f"--baseline={old}", f"--report={page}"]
    assert cli.main(["check", str(tmp_path / "model.blend"), *arguments, f"--report={old}"]) == 0
    assert statuses(json.loads(old.read_bytes())) == {"Ball+Wall": "accepted", "Ball+Pane": "known"}
    assert page.read_text(encoding="utf-8").count("<img") == 2

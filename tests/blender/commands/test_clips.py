"""Shots exported as glTF, FBX and Alembic play as they did in Blender."""

import bpy
import pytest

from support.animations import animate
from support.clash_scenes import cube
from support.command_line import run_command, save

ONE_TAKE = {"bake_anim_use_all_actions": False, "bake_anim_use_nla_strips": False}


def spells(outcome):
    return {frozenset((each["a"], each["b"])): each["frames"] for each in outcome.report["findings"]}


def shot():
    """A car passes through a wall and a lorry. Neither is the first thing that moves."""
    cube("Wall")
    animate(cube("Bird"), "location", {1: (1, 0, 9), 4: (3, 0, 9)})
    animate(cube("Car"), "location", {1: (0, -6, 0.5), 12: (0, 16, 0.5)})
    animate(cube("Lorry"), "location", {1: (5, 10, 0), 7: (5, 10, 0), 11: (-7, 10, 0)})
    bpy.context.scene.frame_end = 12
    bpy.context.scene.frame_set(1)


@pytest.mark.parametrize(
    ("suffix", "options"),
    [("glb", {}), ("fbx", {}), ("fbx", ONE_TAKE), ("abc", {})],
)
@pytest.mark.parametrize("is_renamed", [False, True])
def test_a_shot_plays_whole(check, blend, suffix, options, is_renamed):
    shot()
    for number, action in enumerate(list(bpy.data.actions) * is_renamed):
        action.name = f"Move {9 - number}"
    model = save(blend.with_suffix(f".{suffix}"), **options)
    expected = spells(check(save(blend), "--frames", "1-12"))
    assert len(expected) == 2
    outcome = check(model, "--frames", "1-12")
    late = options == ONE_TAKE  # Time 0 of an FBX is frame 1.
    assert spells(outcome) == {
        pair: [pytest.approx([start + late, end + late], abs=0.05)]
        for pair, [(start, end)] in expected.items()
    }
    assert "not played" not in outcome.out and outcome.report["skipped"] == []
    assert check(model).status == 0


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_shape_keys_play_with_the_rest(check, tmp_path, suffix):
    animate(cube("Bird"), "location", {1: (0, 0, 9), 4: (3, 0, 9)})
    cube("Wall", (3, 0.5, 0.5))
    balloon = cube("Balloon")
    balloon.shape_key_add()
    key = balloon.shape_key_add()
    for point in key.data:
        point.co *= 3
    animate(key, "value", {1: 0, 4: 1})
    bpy.context.scene.frame_end = 4
    bpy.context.scene.frame_set(1)
    options = ONE_TAKE if suffix == "fbx" else {}
    outcome = check(save(tmp_path / f"model.{suffix}", **options), "--frames", "1-4")
    assert list(spells(outcome)) == [{"Wall", "Balloon"}]


def test_clips_that_were_not_played_are_named(check, tmp_path):
    cube("Wall", (5, 0, 0))
    fist = cube("Fist")
    for name, x in ("Swing", 9), ("Idle", 0.1):
        animate(fist, "location", {1: (0, 0, 0), 4: (x, 0, 0)})
        action, fist.animation_data.action = fist.animation_data.action, None
        action.name = name
        fist.animation_data.nla_tracks.new().strips.new(name, 1, action)
    played, others = check(save(tmp_path / "model.glb"), "--frames", "1-4").report["notices"][:2]
    assert played.startswith("Clips played") and others.startswith("Clips not played")
    assert {played.split()[-1], others.split()[-1]} == {"Idle.", "Swing."}


def test_an_fbx_plays_the_right_actions_or_is_not_clear(check, tmp_path):
    for name, action, x in ("Left", "Turn", 0), ("Right", "Tilt", 9):
        obj = cube(name, (x, 0, 0))
        animate(obj, "rotation_euler", {1: (0, 0, 0), 4: (x / 9, 0, 1)})
        obj.animation_data.action.name = action
    bpy.context.scene.frame_set(1)
    outcome = check(save(tmp_path / "model.fbx"), "--frames", "1-4")
    if bpy.app.version[:2] == (4, 5):  # Its exporter does not let an action move another object.
        assert outcome.status == 0 and ": Left|Turn, Right|Tilt." in outcome.out
    else:
        outcome.assert_refused("may have any of the actions Tilt, Turn")


@pytest.mark.parametrize("suffix", ["glb", "abc"])
def test_the_frame_rate_is_named_and_can_be_set(check, capfd, scene, tmp_path, suffix):
    scene.render.fps, scene.frame_end = 30, 40
    cube("Wall")
    animate(cube("Car"), "location", {1: (0, 5, 0), 36: (0, 5, 0), 40: (0, -5, 0)})
    model = save(tmp_path / f"model.{suffix}")
    assert "assumed 24 fps" in check(model, "--frames", "36-40", "--report", tmp_path / "24.json").out
    outcome = check(model, "--frames", "36-40", "--fps", "30")
    assert outcome.status == 1 and "at 30 fps" in outcome.out
    parts = tmp_path / "24.json", tmp_path / "report.json"
    run_command(capfd, tmp_path / "all.json", "merge", *parts).assert_refused("differ in --fps")
    check(tmp_path / "model.fbx", "--frames", "1-2", "--fps", "30").assert_refused("--fps is for")


@pytest.mark.parametrize("suffix", ["glb", "fbx"])
def test_what_hangs_on_a_bone_of_a_scaled_rig_stays_in_place(check, blend, suffix):
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    hip = rig.data.edit_bones[0]
    hip.tail.z = 0.01
    for name, tail in ("Neck", (0.01, 0, 0.02)), ("Head", (0.01, 0.01, 0.03)):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail, bone.parent, hip = hip.tail, tail, hip, bone
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.scale = 100, 100, 100
    hat = cube("Hat", size=0.01)
    hat.parent, hat.parent_type, hat.parent_bone = rig, "BONE", "Neck"
    cube("Pin", (1, 0, 2), size=0.2)
    model = save(blend.with_suffix(f".{suffix}"))
    expected, found = (check(each).report["findings"] for each in (save(blend), model))
    assert [each["verdict"] for each in found] == ["contained"]
    assert found[0]["intrusion"] == pytest.approx(expected[0]["intrusion"], abs=0.005)

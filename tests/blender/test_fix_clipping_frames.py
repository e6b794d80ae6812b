"""Fix Clipping over frames, judged by Scan Animation and by Blender's own trees between the frames."""

import json
from itertools import islice

import bpy
import numpy as np
import pytest

import elbowroom
from elbowroom.blender_addon.edit.clipping_frames import ShotOptions, fix_clipping_over
from elbowroom.blender_addon.findings.animated_scan import scan_scene
from elbowroom.blender_addon.scene.animation.curves import curves_of
from elbowroom.core.base import finish
from elbowroom.core.deform import SelfContact
from support import meshes
from support.arms import sleeve_on_an_arm
from support.garments import shifted
from support.sculpting import activate, add_key, import_model, key_of, mesh_object, offsets, shown, state
from support.shots import clipping_moments, go_to, played, self_crossings, tree

FADE = 4


def fix(first, last, **options):
    assert bpy.ops.elbowroom.fix_clipping(frame_start=first, frame_end=last, **options) == {"FINISHED"}


def job(garment, others, first, last):
    return fix_clipping_over(
        garment, others, ShotOptions(first, last, 0.002, 0.0, FADE, "Fix Clipping"), scan_scene
    )


def eighths(first, last):
    return np.arange(8 * first, 8 * last + 1) / 8


def lengths(moves):
    """The longest in each frame."""
    return np.linalg.norm(moves, axis=2).max(axis=1)


def keyed(obj, path, values):
    for frame, value in values.items():
        setattr(obj, path, value)
        obj.keyframe_insert(path, frame=frame)
    return obj


def sheet_and_ball(heights, cloth=None):
    """The top of the ball is at these heights, by frame."""
    ball = mesh_object(*shifted(meshes.ball(0.2, 8), (0.01, 0.02, -0.2)), "Ball")
    keyed(ball, "location", {frame: (0, 0, height) for frame, height in heights.items()})
    go_to(1)
    return activate(mesh_object(*(cloth or meshes.grid(1.0, 8)), "Sheet"), ball), ball


BUMP = {1: -0.1, 9: -0.1, 10: 0.04, 11: -0.1}


def animation_state(obj):
    owner = obj.data.shape_keys
    animation = owner and owner.animation_data
    curves = [(c.data_path, [p.co[:] for p in c.keyframe_points]) for c in curves_of(animation)]
    actions = [(action.name, len(getattr(action, "slots", ()))) for action in bpy.data.actions]
    return state(obj), bool(animation), curves, actions, bpy.context.scene.frame_current_final


@pytest.fixture
def scanned(tmp_path):
    def findings(first, last):
        bpy.ops.elbowroom.scan_animation(frame_start=first, frame_end=last, scope="SELECTED")
        bpy.ops.elbowroom.export_report(filepath=str(tmp_path / "report.json"))
        report = json.loads((tmp_path / "report.json").read_text())
        assert not report["animation"]["unproven"]
        return report["findings"]

    return findings


def test_a_sleeve_on_a_bending_arm(scanned):
    sleeve, arm = sleeve_on_an_arm(((1, 0), (8, 0), (13, 70), (18, 0)), segments=10, rows=7)
    frames = np.arange(1, 26)
    before, clipping = played(sleeve, frames), clipping_moments(sleeve, [arm], eighths(1, 25))
    fix(1, 25)
    moves = played(sleeve, frames) - before
    assert scanned(1, 25) == [] and not clipping_moments(sleeve, [arm], eighths(1, 25))
    far = (frames < clipping[0] - FADE - 1) | (frames > clipping[-1] + FADE + 1)
    assert far.sum() > 6 and not moves[far].any()
    assert lengths(np.diff(moves, axis=0)).max() < 0.4 * lengths(moves).max()
    assert len(sleeve.data.shape_keys.key_blocks) - 1 < clipping[-1] - clipping[0]


@pytest.mark.geometry
def test_the_knights_cape_clears_a_leg_and_a_shield_that_it_meets_only_between_frames(scanned):
    import_model("anim_knight.glb")
    cape, leg, shield = (bpy.data.objects[name] for name in ("Knight_Cape", "Knight_LegLeft", "Round_Shield"))
    activate(cape, leg, shield)
    before = played(cape, range(27))
    assert clipping_moments(cape, [shield], [14, 14.5, 15]) == [14.5]
    fix(0, 26)
    moves = played(cape, range(27)) - before
    assert not [each for each in scanned(0, 26) if "Knight_Cape" in (each["a"], each["b"])]
    assert not any(go_to(moment) or self_crossings(cape) for moment in eighths(0, 26))
    assert not moves[:3].any() and not moves[20:].any()
    assert lengths(np.diff(moves, axis=0)).max() < 0.4 * lengths(moves).max() < 0.06


@pytest.mark.parametrize("fade", [1, 6])
def test_a_brief_clash_gets_one_key_that_fades_evenly_and_keeps_the_gap(fade):
    sheet, ball = sheet_and_ball({9: -0.3, 10: 0.04, 11: -0.3})
    before = played(sheet, range(1, 21))
    fix(1, 20, fade=fade, gap=0.005)
    moves = lengths(played(sheet, range(1, 21)) - before)
    assert moves / moves.max() == pytest.approx(
        np.maximum(1 - abs(np.arange(1, 21) - 10) / fade, 0), abs=1e-5
    )
    assert sheet.data.shape_keys.key_blocks.keys() == ["Basis", "Fix Clipping 10"]
    go_to(10)
    assert 0.0049 < min(tree(sheet).find_nearest(point)[3] for point in shown(ball).tolist()) < 0.01


def test_a_clash_that_lies_between_two_frames():
    sheet, ball = sheet_and_ball({10: -0.1, 10.5: 0.04, 11: -0.1})
    assert clipping_moments(sheet, [ball], [10, 10.5, 11]) == [10.5]
    fix(1, 20)
    assert not clipping_moments(sheet, [ball], eighths(9, 12))


def test_each_place_is_lifted_only_while_the_ball_is_under_it():
    sheet, ball = sheet_and_ball({}, meshes.grid(3.0, 12))
    keyed(ball, "location", {1: (-1, 0, 0.03), 2: (-1, 0, -0.1), 6: (1, 0, -0.1), 7: (1, 0, 0.03)})
    before = played(sheet, [1, 7])
    fix(1, 7)
    assert not clipping_moments(sheet, [ball], eighths(1, 7))
    start, end = played(sheet, [1, 7]) - before
    assert not start[before[0, :, 0] > 0].any() and not end[before[0, :, 0] < 0].any()


def test_a_lining_is_not_pushed_through_its_coat():
    coat = shifted(meshes.grid(1.0, 3), (0, 0, 0.004))
    sheet, ball = sheet_and_ball(BUMP, meshes.joined(meshes.grid(1.0, 12), coat))
    fix(1, 20)
    assert not clipping_moments(sheet, [ball], eighths(5, 15))
    assert not any(go_to(moment) or self_crossings(sheet) for moment in eighths(5, 15))


def test_where_layers_cannot_be_parted_the_fix_is_taken_back_and_the_rest_is_kept(monkeypatch):
    monkeypatch.setattr(SelfContact, "parted", lambda self, safe, wanted: (yield from ()) or wanted)
    lined = meshes.joined(meshes.grid(1.0, 8), shifted(meshes.grid(1.0, 1), (0, 0, 0.004)))
    sheet, ball = sheet_and_ball({}, meshes.joined(lined, shifted(meshes.grid(1.0, 4), (9, 0, 0))))
    keyed(ball, "location", {1: (0, 0, 0.04), 2: (0, 0, -0.5), 9: (9, 0, -0.5), 10: (9, 0, 0.04)})
    told = finish(job(sheet, [ball], 1, 10))
    assert not any(go_to(moment) or self_crossings(sheet) for moment in eighths(1, 10))
    assert (
        clipping_moments(sheet, [ball], [1, 10]) == [1]
        and "still clips Ball in frames 1" in told.warnings[-1]
    )


def test_a_fix_stays_on_where_the_animation_ends_in_clipping_and_else_fades_past_the_range():
    sheet, ball = sheet_and_ball({1: -0.1, 6: 0.04})
    fix(1, 6)
    assert not clipping_moments(sheet, [ball], [6, 50])
    sheet.shape_key_clear()
    keyed(ball, "location", {30: (0, 0, 0.04), 40: (0, 0, -0.1)})
    flat = shown(sheet)
    fix(1, 8)
    assert (lengths(played(sheet, [8, 9, 12, 50]) - flat) > 0).tolist() == [True, True, False, False]


def test_the_users_keys_their_animation_and_what_is_not_keyed_are_kept():
    sheet, ball = sheet_and_ball(BUMP)
    keyed(add_key(sheet, "Sag", (0, 0, -0.01)), "value", {1: 0, 20: 1})
    add_key(sheet, "Fix Clipping 10", (0.01, 0, 0), 0.5)
    sheet.active_shape_key_index = 1
    go_to(3.5)
    ball.location.x, key_of(sheet, "Sag").value = 0.125, 0.75
    (mesh, blocks, *rest), _, curves, actions, frame = animation_state(sheet)
    fix(1, 20)
    (new_mesh, new_blocks, *new_rest), _, new_curves, new_actions, new_frame = animation_state(sheet)
    assert (mesh, rest, actions, frame) == (new_mesh, new_rest, new_actions, new_frame)
    assert new_blocks[:3] == blocks and new_curves[:1] == curves and ball.location.x == 0.125
    assert not clipping_moments(sheet, [ball], eighths(8, 12))


def test_clear_frames_and_a_second_run_change_nothing():
    sheet, ball = sheet_and_ball(BUMP)
    for first, last in (1, 8), (1, 20):
        before = animation_state(sheet)
        assert "clear already" in finish(job(sheet, [ball], first, last)).summary
        assert animation_state(sheet) == before
        fix(1, 20)


@pytest.mark.parametrize("has_keys", [False, True])
def test_stopping_at_any_point_leaves_nothing_behind(has_keys):
    sheet, ball = sheet_and_ball(BUMP)
    keyed(sheet, "location", {1: (0, 0, 0), 20: (0.01, 0, 0)})
    if has_keys:
        add_key(sheet, "Sag", (0, 0, -0.01), 0.5)
    go_to(2)
    before, stages = animation_state(sheet), []
    for progress in (whole := job(sheet, [ball], 10, 10)):
        stages.append(progress.stage)
        if stages.count("Checking the garment against itself"):
            whole.close()
    for stop in {stages.index(stage) + 1 for stage in stages} | {len(stages) - 1}:
        list(islice(running := job(sheet, [ball], 10, 10), stop))
        running.close()
        assert animation_state(sheet) == before
    assert "Making shape keys" in stages


def test_what_cannot_be_cleared_is_named_with_its_frames():
    sheet, _ = sheet_and_ball({}, meshes.grid(0.1, 2))
    block = keyed(mesh_object(*meshes.ball(1.0, 6), "Block"), "location", {2: (0, 0, -9), 3: (0, 0, 0)})
    told = finish(job(sheet, [block], 3, 4))
    assert told.warnings[-1] == "Sheet still clips Block in frames 3 to 4"


def test_a_garment_that_is_scaled_to_nothing_beside_the_clipping():
    sheet, ball = sheet_and_ball(BUMP)
    keyed(sheet, "scale", {11: (1, 1, 1), 12: (0, 0, 0)})
    go_to(1)
    fix(1, 20)
    assert not clipping_moments(sheet, [ball], eighths(8, 11))


def test_the_playback_range_and_time_stretching(scene):
    sheet, ball = sheet_and_ball(BUMP)
    scene.frame_end, scene.render.frame_map_new = 30, 200
    assert clipping_moments(sheet, [ball], [10, 20]) == [20]
    assert bpy.ops.elbowroom.fix_clipping_over_frames() == {"FINISHED"}
    assert not clipping_moments(sheet, [ball], eighths(17, 23))


def test_refusals_change_nothing():
    sheet, _ = sheet_and_ball(BUMP)
    keyed(add_key(sheet, "Sag", (0, 0, -0.01)), "value", {1: 0, 20: 1})
    animation = sheet.data.shape_keys.animation_data

    def refused(message, first=1, last=20):
        go_to(1)
        before = animation_state(sheet)
        with pytest.raises(RuntimeError, match=message):
            fix(first, last)
        assert animation_state(sheet) == before

    refused("ends at frame 1", 5, 1)
    animation.nla_tracks.new().strips.new("Earlier", 1, animation.action.copy())
    animation.nla_tracks[0].is_solo = True
    refused("do not play as keyed")
    sheet.show_only_shape_key = True
    refused("pinned")


def test_it_plays_without_the_add_on_and_after_a_gltf_export(tmp_path):
    sheet, _ = sheet_and_ball({frame - 1: height for frame, height in BUMP.items()})
    keyed(sheet, "location", {0: (0, 0, 0), 20: (0.05, 0, 0)})
    fix(0, 20)
    heights = played(sheet, eighths(0, 20))[..., 2].max(axis=1)
    elbowroom.unregister()
    try:
        mode = {} if bpy.app.version >= (4, 4) else {"export_animation_mode": "ACTIVE_ACTIONS"}
        bpy.ops.export_scene.gltf(
            filepath=str(activate(sheet) and tmp_path / "a.glb"), use_selection=True, **mode
        )
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        bpy.ops.import_scene.gltf(filepath=str(tmp_path / "a.glb"))
        again = played(bpy.data.objects["Sheet"], eighths(0, 20))
    finally:
        elbowroom.register()
    assert heights.max() > 0.04 and again[..., 2].max(axis=1) == pytest.approx(heights, abs=1e-5)
    assert again[-1, :, 0].max() == pytest.approx(0.55, abs=1e-5)  # In the same clip.


def test_each_clip_keeps_its_own_fix():
    sheet, ball = sheet_and_ball({1: -0.1})
    dips = {"Duck": 10, "Bow": 20}
    for name, frame in dips.items():
        sheet.animation_data_create().action = bpy.data.actions.new(name)
        keyed(
            sheet,
            "location",
            {1: (0, 0, 0), frame - 1: (0, 0, 0), frame: (0, 0, -0.14), frame + 1: (0, 0, 0)},
        )
        go_to(10)
        fix(1, 25)
        assert not clipping_moments(sheet, [ball], eighths(frame - 1, frame + 1))
    assert np.ptp(played(sheet, [10])[..., 2]) == 0 and offsets(sheet, "Fix Clipping 10").any()
    (track,) = sheet.data.shape_keys.animation_data.nla_tracks
    assert track.mute and track.name == "Duck"
    assert [curve.data_path for curve in curves_of(track.strips[0])] == [
        'key_blocks["Fix Clipping 10"].value'
    ]


def test_a_second_garment_and_a_fix_made_anew_take_over_no_old_keyframes():
    sheet, ball = sheet_and_ball({1: -0.1})
    rig = keyed(
        mesh_object(*meshes.grid(0.1), "Rig"), "location", {9: (0, 0, 0), 10: (0, 0, -0.3), 11: (0, 0, 0)}
    )
    other = mesh_object(*shifted(meshes.grid(1.0, 8), (0, 0, 0.16)), "Other")
    sheet.parent = other.parent = rig
    sheet.location.z = 0.17
    for garment, fade in (sheet, 2), (other, 2), (sheet, 5):
        activate(garment, ball).shape_key_clear()
        fix(9, 11, fade=fade)
    for garment, fade in (sheet, 5), (other, 2):
        (curve,) = curves_of(garment.data.shape_keys.animation_data)
        assert [point.co[:] for point in curve.keyframe_points] == [(10 - fade, 0), (10, 1), (10 + fade, 0)]

"""Scanning each clip, showing one, and setting an animation against the rest pose."""

import bpy
import pytest

from elbowroom.blender_addon.findings import session, store
from elbowroom.blender_addon.scene.animation import shown_clip
from elbowroom.blender_addon.scene.animation.clips import list_clips
from elbowroom.blender_addon.scene.request import Request, Scope
from support.animations import animate, curves_of
from support.characters import character, pose_of
from support.clash_scenes import cube, link, report
from support.reopening import reopen

operators = bpy.ops.elbowroom


def scan(**arguments):
    assert operators.scan_animation(**{"clips": "*"} | arguments) == {"FINISHED"}
    return report()


def rows(document):
    return {(each["clip"], "+".join(sorted((each["a"], each["b"])))): each for each in document["findings"]}


@pytest.fixture
def rig(scene):
    """The user is at work on an action that nothing else holds, with a bone turned and not yet keyed."""
    rig = character()
    animate(rig.pose.bones["Lower"], "rotation_euler", {1: (0, 0, 0), 2: (0, 0, 0.1)})
    rig.animation_data.action.name, rig.animation_data.action_influence = "Own", 0.9
    scene.frame_set(40)
    rig.pose.bones["Lower"].rotation_euler.z = 0.3
    rig.pose.bones["Upper"].rotation_euler.x = -1.2  # Into the wall, were it left so.
    return rig


def test_each_clip_is_scanned_over_its_own_frames_and_the_pose_comes_back(rig):
    own = pose_of(rig)
    document = scan()
    assert pose_of(rig) == own and not store.animated().is_outdated
    spans = {each["name"]: each["frames"] for each in document["animation"]["clips"]}
    assert spans == {"Fold": [11, 15], "Idle": [1, 2], "Own": [1, 2], "Reach": [1, 3]}
    found = rows(document)
    assert list(found)[0] == ("Reach", "Arm+Wall") and found["Reach", "Arm+Wall"]["worst_frame"] == 3
    assert set(list(found)[1:]) == {(clip, "Arm+Socket") for clip in spans}
    assert found["Fold", "Arm+Socket"]["frames"] == [[11, 15]]
    assert {clip for clip, _ in rows(scan(clips="?dle"))} == {"Idle"}
    with pytest.raises(RuntimeError, match="no clip is named 'Run'.*Fold, Idle, Own, Reach"):
        scan(clips="Run")


def test_a_canceled_scan_puts_everything_back(rig):
    own, job = pose_of(rig), session.scan_animation(Request(Scope("VISIBLE"), clips="*"), 1, 2)
    while "Idle" not in next(job).stage:
        pass
    assert rig.animation_data.action.name == "Idle"
    job.close()
    assert pose_of(rig) == own


def test_a_click_shows_the_clip_until_the_user_goes_back(rig, scene):
    own = pose_of(rig)
    scan()
    current = store.animated()
    for way_back in operators.leave_clip, operators.clear_animation:
        for index in 1, 0:
            operators.show_moment(index=index)
            finding = current.findings[current.chosen]
            assert (rig.animation_data.action.name, scene.frame_float) == (finding.clip, finding.worst_frame)
            assert current.is_in_view(current.chosen) and not current.is_outdated
            assert [pair[2] for pair in current.rows if current.is_in_view(pair)] == [finding.clip]
        assert rig.pose.bones["Upper"].rotation_euler.x == 0
        operators.add_clash_markers()
        assert [marker.frame for marker in scene.timeline_markers] == [1, 3]
        way_back()
        assert pose_of(rig) == own and shown_clip.PROPERTY not in scene


def test_a_file_that_is_saved_while_a_clip_shows_has_the_users_own_action(rig, tmp_path):
    before = scan(against_rest=True)["findings"]
    operators.show_moment(index=0)
    shown = pose_of(rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "arm.blend"))
    assert pose_of(rig) == shown and shown_clip.shown_clip(bpy.context.scene) == "Reach"
    reopen()
    rig = bpy.data.objects["Rig"]
    assert pose_of(rig)[:3] == ("Own", True, pytest.approx(0.9)) and not operators.leave_clip.poll()
    assert report()["findings"] == before and not store.animated().is_outdated
    operators.show_moment(index=0)
    assert pose_of(rig) == shown
    operators.rescan()
    assert rows(report()).keys() == rows({"findings": before}).keys() and pose_of(rig)[0] == "Own"


def test_an_edit_changes_the_rows_of_its_clip_and_a_new_shape_those_of_all(rig):
    def changed():
        current.settle()
        return {pair[2] for pair in current.rows if current.is_stale(pair)}

    scan()
    current = store.animated()
    operators.show_moment(index=0)
    curves_of(rig)[0].keyframe_points[-1].co.y = 0
    assert changed() == {"Reach"}
    bpy.data.actions["Idle"].name = "Wait"
    assert changed() == {"Reach", "Idle"}
    bpy.data.objects["Arm"].data.vertices[0].co.z -= 0.01
    assert changed() == {"Reach", "Idle", "Fold", "Own"}


def test_an_acceptance_holds_for_its_own_clip_and_that_of_a_still_scan_for_all(rig):
    def accepted():
        return {key for key, each in rows(report()).items() if each["status"] == "accepted"}

    scan()
    operators.show_moment(index=[pair[2] for pair in store.animated().rows].index("Fold"))
    operators.accept_finding(animated=True)
    assert accepted() == {("Fold", "Arm+Socket")}
    operators.scan(), operators.accept_finding(a="Arm", b="Socket")
    scan()
    assert accepted() == {(clip, "Arm+Socket") for clip in ("Fold", "Idle", "Own", "Reach")}


def test_what_the_rest_pose_has_is_known_unless_it_gets_worse(rig):
    animate(rig.pose.bones["Upper"], "location", {1: (0, 0, 0), 2: (0, -0.1, 0)})
    own = pose_of(rig)
    found = rows(scan(against_rest=True, self_check=True))
    assert pose_of(rig) == own
    assert {key: each["status"] for key, each in found.items()} == {
        ("Reach", "Arm+Wall"): "new",
        ("Fold", "Arm+Arm"): "new",
        ("Own", "Arm+Socket"): "worse",
        **{(clip, "Arm+Socket"): "known" for clip in ("Fold", "Idle", "Reach")},
    }
    assert found["Own", "Arm+Socket"]["at_rest"]["intrusion"] == pytest.approx(0.1, rel=0.01)
    assert len(store.animated().rows) == 3
    bpy.context.window_manager.elbowroom_animation.show_known = True
    assert len(store.animated().rows) == 6
    (own_frames,) = scan(clips="", frame_start=1, frame_end=2, against_rest=True)["findings"][-1:]
    assert own_frames["clip"] is None and pose_of(rig) == own


def test_an_action_that_fits_no_one_object_is_not_passed_over():
    for name in "Door", "Lid":
        obj = animate(cube(name, (0, 3 * len(name), 0)), "location", {1: (0, 3 * len(name), 0)})
    stray = animate(cube("Gone"), "location", {1: (0, 0, 0), 2: (1, 0, 0)})
    stray.animation_data.action.name = "Slide"
    bpy.data.objects.remove(stray)
    bpy.ops.object.camera_add()
    animate(bpy.context.object, "location", {1: (0, 0, 0), 2: (1, 0, 0)})
    document = scan()
    assert [each["name"] for each in document["animation"]["clips"]] == ["DoorAction", "LidAction"]
    assert document["animation"]["broken"] == ["Slide"]
    obj.animation_data.nla_tracks.new().strips.new("Slide", 1, bpy.data.actions["Slide"])
    assert {clip.name: clip.blocks for clip in list_clips()}["Slide"] == {obj}


def test_tracks_of_one_name_are_one_clip_and_keyed_shape_keys_are_off_at_rest():
    cube("Wall", (3, 0, 0))
    balloon = animate(cube("Balloon"), "location", {1: (0, 0, 0), 2: (0.7, 0, 0)})
    balloon.shape_key_add()
    key = balloon.shape_key_add()
    for point in key.data:
        point.co *= 1.5
    animate(key, "value", {1: 1, 2: 1})
    for data in balloon.animation_data, key.id_data.animation_data:
        track = data.nla_tracks.new()
        track.name = "Swell"
        strip = track.strips.new("", 1, data.action)
        if hasattr(data, "action_slot"):
            strip.action_slot = data.action_slot
        data.action = None
    (found,) = scan(against_rest=True)["findings"]
    assert (found["clip"], found["status"], key.value) == ("Swell", "new", 1)
    assert found["intrusion"] == pytest.approx(0.2, rel=0.02)


def test_the_clips_of_a_linked_rig(tmp_path):
    character()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "library.blend"))
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(tmp_path / "library.blend"), link=True) as (there, here):
        here.objects = there.objects
    rig = [link(obj) for obj in here.objects if obj.pose][0]
    for obj in (obj for obj in here.objects if obj != rig):
        link(obj)
    own = pose_of(rig)
    found = rows(scan(against_rest=True))
    assert [each["status"] for each in found.values()] == ["new", "known", "known"] and pose_of(rig) == own

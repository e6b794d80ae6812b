"""What a user does before and after Scan Animation, and Line of Sight."""

import bpy
import pytest

from elbowroom.blender_addon.features.animation import sight
from elbowroom.blender_addon.findings import store
from elbowroom.blender_addon.findings.animated_scan import scan_scene
from elbowroom.blender_addon.scene.animation.animated_scene import Source
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core.base import finish
from support.animations import intervals, scan_animation, shot_through_wall, wall
from support.clash_scenes import add, cube, our_handlers, report, scan, select

ops = bpy.ops.elbowroom


def now():
    return bpy.context.scene.frame_current + bpy.context.scene.frame_subframe


@pytest.fixture
def shot(scene):
    ball = shot_through_wall()
    scene.frame_set(1, subframe=0.25)
    return ball


def test_the_frame_is_restored(shot):
    scan_animation(1, 5)
    assert now() == 1.25 and shot.matrix_world.translation.x == -2.5


def test_the_frame_is_restored_on_cancel_and_on_error(shot):
    job = scan_scene(Source(lambda owners: read_bodies(owners=owners)), 2, 9, None, 0.0)
    while now() < 3:
        next(job)
    job.close()
    assert now() == 1.25 and not our_handlers()
    with pytest.raises(RuntimeError, match="before it starts"):
        ops.scan_animation(frame_start=5, frame_end=3)
    assert now() == 1.25 and not our_handlers()


def test_still_objects_are_read_once(shot):
    asked = []

    def read(owners):
        asked.append(owners)
        return read_bodies(owners=owners)

    assert finish(scan_scene(Source(read), 1, 9, None, 0.0))[0].findings
    assert asked == [None]


def test_the_range_is_the_scenes_unless_given(shot, scene):
    scene.frame_start, scene.frame_end = 1, 7
    ops.scan_animation()
    assert report()["animation"]["frames"] == [1, 7]
    assert scan_animation(2, 2)["findings"] == []


def test_scope(shot):
    cube("A", (0, 9, 0)), cube("B", (1, 9, 0))
    assert len(intervals(scan_animation())) == 2
    select(bpy.data.objects["Wall"])
    (found,) = scan_animation(scope="SELECTED_VS_REST")["findings"]
    assert (found["a"], found["b"]) == ("Ball", "Wall")


def test_nothing_to_compare_is_not_reported_as_clear():
    assert "Nothing to compare" in scan_animation()["notices"][0]


def test_the_report_is_of_the_latest_scan(shot):
    assert "animation" in scan_animation()
    assert "animation" not in scan()
    assert "animation" in scan_animation()
    ops.clear_animation()
    assert "animation" not in report()


def test_a_row_goes_to_the_worst_moment(shot):
    scan_animation()
    bpy.context.window_manager.elbowroom_animation.active = 0
    assert now() == 1.5 and {obj.name for obj in bpy.context.selected_objects} == {"Ball", "Wall"}
    bpy.context.view_layer.update()
    assert not store.animated().is_outdated
    bpy.data.objects.remove(shot)
    assert ops.show_moment(index=0) == {"FINISHED"}


def test_an_edit_dates_the_scan(shot):
    scan_animation()
    bpy.data.objects["Wall"].location.z = 9
    bpy.context.view_layer.update()
    assert "changed" in report()["notices"][0]


def test_markers_are_replaced_and_removed_but_never_the_users(scene, tmp_path):
    shot_through_wall(1, 9)
    scene.timeline_markers.new("Ball, Wall", frame=2)
    scan_animation(1, 9)
    ops.add_clash_markers(), ops.add_clash_markers()
    assert [(each.name, each.frame) for each in scene.timeline_markers] == [
        ("Ball, Wall", 2),
        ("Ball, Wall", 5),
    ]
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "marked.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "marked.blend"))
    assert len(store.animated().rows) == 1
    ops.remove_clash_markers()
    assert [each.frame for each in bpy.context.scene.timeline_markers] == [2]


def test_what_is_out_of_date_is_in_the_one_message_that_the_status_bar_shows(tmp_path, capfd):
    shot_through_wall(1, 9)
    scan_animation(1, 9)
    bpy.data.objects["Wall"].location.y += 0.1
    bpy.context.view_layer.update()
    capfd.readouterr()
    ops.add_clash_markers()
    ops.export_report(filepath=str(tmp_path / "shot.json"))
    assert capfd.readouterr().out.splitlines() == [
        "Warning: Added 0 markers. Left out 1 row that changed since the scan",
        "Warning: Saved shot.json. The scene has changed since this scan.",
    ]


def test_line_of_sight():
    obstacle, target = wall(), cube("Target", (4, 0, 0))
    bpy.ops.object.transform_apply()  # Its origin is now in the wall.
    assert not ops.line_of_sight.poll()
    select(target, add(bpy.ops.object.camera_add, "Eye", (-3, 0, 0)))
    ops.line_of_sight()
    (blocker,) = sight.shown_in(bpy.context).blockers
    assert (blocker.name, blocker.distance) == ("Wall", pytest.approx(2.995))
    obstacle.location.y = 2.3
    for radius, words in (0.2, "Eye to Target is clear"), (0.4, "blocked by Wall"):
        ops.line_of_sight(radius=radius)
        assert words in sight.shown_in(bpy.context).sentence(bpy.context.scene)
    ops.clear_line_of_sight()
    assert not our_handlers()

"""An animated row changes with its objects and with whatever moves them, but not with the frame."""

import bpy
import pytest

from elbowroom.blender_addon.findings import overlay, store
from support.animations import animate, ball, block, curves_of, scan_animation
from support.clash_scenes import cube, link, report, scan, scatter, select
from support.reopening import changed_rows, reopen, rows

ops = bpy.ops.elbowroom
SHOTS = ["Keyed", "Carried", "Driven", "Led", "Morphed", "Rigged", "Stripped", "Noded"]


def obj(name):
    return bpy.data.objects[name]


def fly(owner, y=0):
    return animate(owner, "location", {1: (-2, y, 0), 3: (2, y, 0)})


def empty(name):
    return link(bpy.data.objects.new(name, None))


@pytest.fixture(autouse=True)
def shots(empty_file, tmp_path):
    """Blocks that each go through a wall, and each for another reason. Two crates overlap and stand still."""
    block("Wall", (0, 8, 0), (0.1, 30, 4))
    cube("Box", (9, 0, 0)), cube("Crate", (10.5, 0, 0))
    for number, name in enumerate(SHOTS):
        cube(name, (0, 2 * number, 0), size=0.5)
    fly(obj("Keyed"))
    obj("Carried").parent = fly(empty("Carrier"))
    obj("Driven").driver_add("location", 0).driver.expression = "2 * frame - 4"
    obj("Led").constraints.new("COPY_LOCATION").target = fly(empty("Leader"), y=6)
    morphed = obj("Morphed")
    morphed.location.x = -2
    _, key = morphed.shape_key_add(), morphed.shape_key_add()
    for point in key.data:
        point.co.x += 4
    animate(key, "value", {1: 0, 3: 1})
    bpy.ops.object.armature_add()
    fly(bpy.context.object.pose.bones[0])
    obj("Rigged").modifiers.new("Rig", "ARMATURE").object = bpy.context.object
    obj("Rigged").vertex_groups.new(name="Bone").add(range(8), 1, "REPLACE")
    animation = fly(obj("Stripped"), y=12).animation_data
    animation.nla_tracks.new().strips.new("Shot", 1, animation.action)
    animation.action = None
    tree = scatter(fly(obj("Noded"), y=14)).modifiers[0].node_group
    tree.links.new(tree.nodes["Cube"].outputs["Mesh"], tree.nodes["Group Output"].inputs[0])
    bpy.context.scene.frame_set(1)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
    scan_animation(1, 3)


def last_key(name):
    return curves_of(obj(name))[0].keyframe_points[-1]


def nodes():
    return obj("Noded").modifiers[0].node_group.nodes


CHANGES = [
    ("Keyed", lambda: last_key("Keyed").co, "y", 3),
    ("Keyed", lambda: curves_of(obj("Keyed"))[0].keyframe_points[0], "interpolation", "CONSTANT"),
    ("Keyed", lambda: obj("Keyed").scale, "z", 2),
    ("Keyed", lambda: obj("Keyed").data.vertices[3].co, "z", 2),
    ("Keyed", lambda: obj("Keyed"), "hide_viewport", True),
    ("Carried", lambda: last_key("Carrier").co, "x", 4),
    ("Driven", lambda: obj("Driven").animation_data.drivers[0].driver, "expression", "frame - 3"),
    ("Led", lambda: last_key("Leader").co, "y", -1),
    ("Led", lambda: obj("Led").constraints[0], "influence", 0.5),
    ("Morphed", lambda: obj("Morphed").data.shape_keys.key_blocks[1].data[0].co, "z", 3),
    ("Rigged", lambda: last_key("Armature").co, "y", 3),
    ("Rigged", lambda: obj("Rigged").data.vertices[5].groups[0], "weight", 0),
    ("Stripped", lambda: obj("Stripped").animation_data.nla_tracks[0].strips[0], "use_reverse", True),
    ("Noded", lambda: nodes()["Cube"].inputs["Vertices X"], "default_value", 3),
    ("Box", lambda: obj("Box").location, "z", 1),
]


@pytest.mark.parametrize("is_reopened", [False, True])
def test_a_change_marks_its_own_row_until_it_is_taken_back(is_reopened):
    for name, owner, attribute, value in CHANGES:
        before = getattr(owner(), attribute)
        setattr(owner(), attribute, value)
        if is_reopened:
            reopen()
        assert changed_rows() == [f"{name}+{'Crate' if name == 'Box' else 'Wall'}"], attribute
        assert store.animated().is_outdated
        setattr(owner(), attribute, before)
        assert changed_rows() == [] and not store.animated().is_outdated, attribute


def test_another_frame_a_new_name_and_a_tidied_node_are_no_change():
    before = report()
    assert len(before["findings"]) == len(SHOTS) + 1
    bpy.context.scene.frame_set(2, subframe=0.5)
    obj("Carrier").name, nodes()["Cube"].location = "Crane", (300, 0)
    select(obj("Keyed"))
    bpy.ops.object.mode_set(mode="EDIT")
    assert report() == before
    bpy.ops.object.mode_set(mode="OBJECT")
    reopen()
    assert report() == before
    obj("Keyed").name = "Arrow"
    reopen()
    assert changed_rows() == [] and "Arrow+Wall" in rows()


def test_what_has_come_to_move_or_was_never_seen_outdates_the_scan():
    animate(obj("Box"), "location", {9: (9, 0, 9), 1: (9, 0, 0)})
    reopen()
    assert changed_rows() == ["Box+Crate"]
    ops.rescan()
    assert not store.animated().is_outdated
    animate(ball("Late"), "hide_viewport", {2: False, 1: True}, "CONSTANT")
    reopen()
    assert changed_rows() == [] and store.animated().is_outdated


def test_both_scans_come_back_and_a_row_goes_to_its_moment():
    scan()
    shown = bpy.context.window_manager.elbowroom_animation
    shown.kind, shown.search = "ANIMATED", "Keyed"
    reopen()
    shown = bpy.context.window_manager.elbowroom_animation
    assert (shown.kind, rows(), len(store.still().rows)) == ("ANIMATED", ["Keyed+Wall"], 1)
    shown.active = 0
    assert bpy.context.scene.frame_current_final == pytest.approx(2, abs=0.2)
    for _ in range(2):
        assert changed_rows() == []
        (label,) = (text for item in overlay.compose(bpy.context) for text in getattr(item, "texts", ()))
        assert label.startswith("intrusion 0.")
        reopen()
    ops.clear_animation()
    reopen()
    assert store.still() and not store.animated()


def test_a_changed_row_gets_no_marker():
    bpy.context.window_manager.elbowroom_animation.search = "Keyed"
    last_key("Keyed").co.y = -1
    ops.add_clash_markers()
    assert not bpy.context.scene.timeline_markers


def test_a_falling_body_changes_with_the_floor(scene):
    bpy.data.batch_remove(list(bpy.data.objects))
    block("Floor", (0, 0, -1), (9, 9, 1))
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    block("Shelf", (0, 0, 1), (3, 3, 0.1)), cube("Stone", (0, 0, 1.35), size=0.5)
    bpy.ops.rigidbody.object_add()
    scan_animation(1, 6)
    for frame in range(1, 5):
        scene.frame_set(frame)
    reopen()
    assert (rows(), changed_rows()) == (["Shelf+Stone"], [])
    obj("Floor").location.z = 0.55
    assert changed_rows() == ["Shelf+Stone"]

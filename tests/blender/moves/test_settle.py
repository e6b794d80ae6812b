"""Settle on Blender's objects: channels, locks, parents, instancers, the review, and Bullet's opinion."""

import bpy
import numpy as np
import pytest
from mathutils import Euler

from support.bounds_scenes import world_points
from support.clash_scenes import collection_of, cube, instance, scan, select
from support.closeness import near
from support.move_scenes import adopt, clashing, empty, floor, move, props_in_a_crate, slab, where
from support.reviewing import statuses

TILT = (0.4, 0.3, 2.0)


def tilted(name="Box", location=(0, 0, 4)):
    box = cube(name, location)
    box.rotation_euler = TILT
    return box


def lies_flat(obj, level=0.0):
    bpy.context.view_layer.update()
    return np.sort(world_points(obj)[:, 2])[:4] == pytest.approx([level] * 4, abs=4e-4)


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("parent_scale", [None, (2, 2, 2), (-1, 1, 1)])
def test_any_rotation_mode_under_any_even_parent(mode, parent_scale):
    floor()
    box = tilted()
    box.rotation_mode, box.scale, box.delta_rotation_euler = mode, (1, -0.8, 0.7), (0.1, 0, 0.5)
    box.delta_rotation_quaternion = Euler((0.1, 0, 0.5)).to_quaternion()
    if parent_scale:
        parent = empty("Parent", (1, 2, 0))
        box.parent, parent.scale, parent.rotation_euler = parent, parent_scale, (0.2, 0, 1)
    move("settle", box)
    assert lies_flat(box) and box.rotation_mode == mode and box.scale[:] == near(1, -0.8, 0.7)
    assert not (bpy.context.scene.rigidbody_world or bpy.data.actions)


@pytest.mark.parametrize("mode", ["XYZ", "YZX"])
@pytest.mark.parametrize("locks", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (1, 0, 1), (0, 1, 1), (1, 1, 1)])
def test_locks_hold_exactly_and_it_still_lands(mode, locks):
    floor()
    box = tilted(location=(1, 2, 4))
    box.rotation_mode, box.lock_rotation, box.lock_location = (
        mode,
        list(map(bool, locks)),
        (True, True, False),
    )
    box.rotation_euler = TILT
    before = np.array(box.rotation_euler)
    move("settle", box)
    assert not (np.array(box.rotation_euler) - before)[np.array(locks, bool)].any()
    assert box.location[:2] == (1, 2) and world_points(box)[:, 2].min() == pytest.approx(0, abs=4e-4)
    assert all(locks) or box.rotation_euler[:] != tuple(before)


def test_children_ride_along_unless_they_are_selected():
    floor()
    parent, rider, own = tilted("Parent"), cube("Rider", (0, 0, 4), size=0.5), tilted("Own", (5, 0, 6))
    adopt(parent, rider), adopt(parent, own)
    move("settle", parent, own)
    assert lies_flat(parent) and lies_flat(own) and where(rider) == near(*where(parent))
    assert abs(where(own)[0] - 5) < 1


def test_an_instancer_is_one_thing():
    floor()
    ends = collection_of("Ends", cube("A", (-2, 0, 0)), cube("B", (2, 0, 0)))
    bpy.context.scene.collection.children.unlink(ends)
    pair = instance(ends, "Pair", (0, 0, 5))
    pair.rotation_euler = (0.3, 0.5, 0)
    move("settle", pair)
    assert where(pair)[2] == pytest.approx(1, abs=4e-4) and abs(pair.matrix_world[2][2]) == pytest.approx(1)


def test_an_uneven_parent_lets_it_fall_but_not_turn(told):
    floor()
    box = tilted()
    box.parent = empty("Parent")
    box.parent.scale = (1, 2, 1)
    move("settle", box)
    assert box.rotation_euler[:] == near(*TILT) and world_points(box)[:, 2].min() == pytest.approx(
        0, abs=5e-4
    )
    assert "Not turned: Box has an unevenly scaled parent" in told()


def test_the_review_is_honoured(told):
    floor()
    post, ghost = slab("Post", (0, 0, 0.5), (0.1, 0.1, 1)), slab("Ghost", (5, 0, 2), (2, 2, 0.1))
    door, handle = cube("Door", (5, 0, 5)), cube("Handle", (6, 0, 5), size=0.5)
    post.rotation_euler.x = 0.5
    scan()
    bpy.ops.elbowroom.accept_finding(all_listed=True)
    bpy.ops.elbowroom.ignore_objects(object=ghost.name)
    move("settle", post, door, handle)
    assert "Settled 2 objects. Not moved: Post is held by an accepted pair with Floor" in told()
    assert post.rotation_euler.x == 0.5 and where(door, handle)[:, 2] == near(1, 1)
    assert statuses(scan())["Door+Handle"] == "accepted"


def test_what_falls_off_the_world_is_put_back_and_named(told):
    floor(2)
    off, beside = cube("Off", (2.3, 0, 3)), cube("Beside", (9, 0, 3))
    move("settle", off, beside)
    assert "Settled 0 objects. Nothing to land on: Beside. Fell off the world, and put back: Off" in told()
    assert off.location[:] == near(2.3, 0, 3) and not any(off.rotation_euler)


@pytest.mark.parametrize("auto", [False, True])
def test_animated_channels_are_keyed_or_named(auto, told):
    floor()
    box = tilted()
    box.keyframe_insert("location"), box.keyframe_insert("rotation_euler")
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = auto
    move("settle", box)
    assert told().count("or the move is lost") == (0 if auto else 2)
    bpy.context.scene.frame_set(1)
    assert lies_flat(box) == auto


@pytest.mark.geometry
def test_a_heap_of_boxes_stays_put_when_bullet_takes_over():
    """Three of them just fit between the walls, so they jam as they make room for each other."""
    walls, boxes = props_in_a_crate(["cube"], 14, width=6, seed=1)
    move("settle", *boxes)
    assert not clashing(scan()) & {box.name for box in boxes}
    before = [world_points(box) for box in boxes]
    for objects, kind in (walls, "PASSIVE"), (boxes, "ACTIVE"):
        select(*objects)
        bpy.ops.rigidbody.objects_add(type=kind)
        for obj in objects:
            obj.rigid_body.collision_shape, obj.rigid_body.use_margin = "BOX", True
            obj.rigid_body.collision_margin = 0.001
    for frame in range(1, 61):
        bpy.context.scene.frame_set(frame)
    moved = [
        np.linalg.norm(world_points(box) - start, axis=1).max()
        for box, start in zip(boxes, before, strict=True)
    ]
    assert max(moved) < 0.03 * 2 * 3**0.5


@pytest.mark.geometry
def test_thirty_concave_props_come_to_rest_in_a_crate():
    _, props = props_in_a_crate(["monkey", "torus", "cone"], 30)
    move("settle", *props)
    document, names = scan(), {each.name for each in props}
    assert not clashing(document) & names
    assert names <= {each[side] for each in document["findings"] for side in "ab"}
    before = [world_points(each) for each in props]
    assert np.abs(np.vstack(before)[:, :2]).max() < 3.501
    move("settle", *props)
    for prop, start in zip(props, before, strict=True):
        assert np.linalg.norm(world_points(prop) - start, axis=1).max() < 0.01 * prop.dimensions.length

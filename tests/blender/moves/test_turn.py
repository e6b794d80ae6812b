"""Turn to Contact and Range of Motion on Blender's objects and bones."""

from math import asin, atan2, pi, radians

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from elbowroom.blender_addon.features.moves import range_display
from support import meshes
from support.clash_scenes import our_handlers, scan, select, verdicts
from support.move_scenes import adopt, empty, mesh_object, move
from support.shared import shared_file
from support.turn_scenes import DOOR, WALL, door_angle, door_scene, elbow, stop_at

HIGH, LOW = stop_at(0.6), -pi - stop_at(0.6)


def turn(obj, **arguments):
    move("turn_to_contact", obj, **arguments)


def range_of(*objects, **arguments):
    if objects:
        select(*objects)
    assert bpy.ops.elbowroom.range_of_motion(**arguments) == {"FINISHED"}
    free = range_display.shown_in(bpy.context).swing.free
    return free.low, free.high


def near(*values):
    return pytest.approx(values if len(values) > 1 else values[0], abs=2e-5)


def test_a_door_turns_to_the_wall_either_way(told):
    door = door_scene()
    turn(door)
    assert tuple(door.rotation_euler) == near(0, 0, HIGH)
    assert "to where it meets Wall" in told()
    assert verdicts(scan())["Door", "Wall"] == "touching"
    before = door.rotation_euler.z
    turn(door)
    assert door.rotation_euler.z == before
    turn(door, angle=-2 * pi)
    assert door.rotation_euler.z == near(LOW)
    turn(door, angle=1)
    assert door.rotation_euler.z == near(LOW + 1)
    turn(door, clearance=0.1)
    assert door.rotation_euler.z == near(stop_at(0.5))


def test_with_nothing_in_the_way_it_stays_and_says_so(told):
    door = door_scene()
    bpy.data.objects["Wall"].hide_set(True)
    turn(door)
    assert not any(door.rotation_euler) and "Nothing is in the way" in told()
    assert range_of(door, add_limit=True) == (-np.inf, np.inf) and not door.constraints


@pytest.mark.parametrize("mode", ["XYZ", "ZXY", "QUATERNION", "AXIS_ANGLE"])
@pytest.mark.parametrize("mirror", [1, -1])
def test_it_is_its_own_axis_under_any_parent(mode, mirror):
    parent, tilt = empty("Parent", (3, 2, 1)), meshes.pose((1, 0, 0), (25, -40, 70))
    parent.rotation_euler, parent.scale = (1, 2, 3), (2 * mirror, 2, 2)
    door, wall = mesh_object("Door", DOOR), mesh_object("Wall", WALL)
    door.rotation_mode = mode
    for obj in door, wall:
        obj.parent, obj.matrix_basis = parent, Matrix(tilt.tolist())
    door.scale.z = 0.5
    for angle, end in (2 * pi, HIGH), (-2 * pi, LOW):
        turn(door, axis="Z", angle=angle)
        assert np.array(door.matrix_basis) == pytest.approx(
            tilt @ meshes.pose(degrees=(0, 0, np.degrees(end)), scale=(1, 1, 0.5)), abs=2e-5
        )


def test_children_and_whatever_else_follows_it_turn_too(told):
    door = door_scene()
    handle = mesh_object("Handle", meshes.box((0.1, 0.2, 0.1), (0.95, 0.1, 1)))
    expected = asin(0.6 / np.hypot(1, 0.2)) - atan2(0.2, 1)
    follower = handle.constraints.new("CHILD_OF")
    follower.target = door
    assert range_of(door)[1] == near(expected)
    handle.constraints.remove(follower)
    hinge = empty("Hinge")
    adopt(door, handle), adopt(hinge, door)
    turn(hinge)
    assert door_angle() == near(expected) and "Handle meets Wall" in told()


def lock(door):
    door.lock_rotation[2] = True


def lock_a_quaternion(door):
    door.rotation_mode, door.lock_rotation[2] = "QUATERNION", True


def drive(door):
    door.driver_add("rotation_euler", 2).driver.expression = "0"


def constrain(door):
    door.constraints.new("COPY_ROTATION").target = bpy.data.objects["Wall"]


def stretch(door):
    door.parent = empty("Parent")
    door.parent.scale.x = 0.5


@pytest.mark.parametrize(
    ("hold", "reason"),
    [
        (lock, "is locked"),
        (lock_a_quaternion, "is locked"),
        (drive, "driver"),
        (constrain, "constraint"),
        (stretch, "uneven"),
    ],
)
def test_what_cannot_turn_stays_and_is_named(hold, reason, told):
    door = door_scene()
    hold(door)
    turn(door, axis="Z")
    assert door_angle() == 0 and not any(door.rotation_euler) and reason in told()


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION", "AXIS_ANGLE"])
def test_other_locks_do_not_hold_it_and_choose_the_axis(mode):
    door = door_scene()
    door.data.transform(Matrix.Rotation(-pi / 2, 4, "X"))
    door.delta_rotation_euler.x = pi / 2
    if mode != "XYZ":
        door.delta_rotation_euler.x, door.parent = 0, empty("Parent")
        door.parent.rotation_euler.x = pi / 2
    door.rotation_mode, door.lock_rotation, door.lock_location = mode, (True, False, True), (True,) * 3
    turn(door)
    assert door_angle() == near(HIGH)


def test_the_review_is_honoured():
    door = door_scene()
    door.location.z = -0.01
    scan()
    bpy.ops.elbowroom.show_finding(index=0)
    bpy.ops.elbowroom.accept_finding()
    turn(door)
    assert door_angle() == near(HIGH)
    assert [each["status"] for each in scan()["findings"] if each["verdict"] != "touching"] == ["accepted"]
    select(bpy.data.objects["Wall"])
    bpy.ops.elbowroom.ignore_objects()
    turn(door, angle=1)
    assert door_angle() == near(HIGH + 1)


@pytest.mark.parametrize("mode", ["XYZ", "QUATERNION"])
def test_auto_keying_keys_the_turn_and_an_unkeyed_one_is_named(scene, mode, told):
    door = door_scene()
    door.rotation_mode = mode
    door.keyframe_insert("rotation_euler" if mode == "XYZ" else "rotation_quaternion", frame=1)
    scene.frame_set(5)
    turn(door, angle=0.1)
    assert door_angle() == near(0.1) and "Insert a rotation key" in told()
    scene.tool_settings.use_keyframe_insert_auto = True
    turn(door)
    assert "Insert" not in told()
    for frame, angle in (1, 0), (5, HIGH):
        scene.frame_set(frame)
        assert door_angle() == near(angle)


def test_nothing_with_a_shape_is_an_error():
    door_scene()
    with pytest.raises(RuntimeError, match="Nothing that turns rigidly with Lone has a shape"):
        turn(empty("Lone"))


def test_a_range_changes_nothing_and_goes_when_the_scene_changes(told):
    door = door_scene()
    door.rotation_euler.z, door.lock_rotation = 0.25, (True,) * 3
    assert range_of(door) == near(LOW - 0.25, HIGH - 0.25) and door.rotation_euler.z == 0.25
    assert "At -230.04° it meets Wall. At 21.39° it meets Wall" in told()
    select(bpy.data.objects["Wall"])
    bpy.context.view_layer.update()
    assert range_display.shown_in(bpy.context)
    bpy.data.objects["Wall"].location.y = 1
    bpy.context.view_layer.update()
    assert not range_display.shown_in(bpy.context)
    range_of(door)
    bpy.ops.elbowroom.clear_range()
    assert not our_handlers()


@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, 0, 170), (90, 0, 0), (0, 90, 0), (20, 30, -50)])
@pytest.mark.parametrize("has_parent", [False, True])
@pytest.mark.parametrize("axis", "XZ")
def test_the_limit_holds_the_door_within_its_range(degrees, has_parent, axis):
    lay = meshes.pose(degrees=(0, 90, 0)) if axis == "X" else np.eye(4)
    door, wall = (
        mesh_object(name, meshes.moved(mesh, lay)) for name, mesh in (("Door", DOOR), ("Wall", WALL))
    )
    parent = empty("Parent") if has_parent else None
    for obj in door, wall:
        obj.parent, obj.rotation_euler = parent, np.radians(degrees)
    if parent:
        parent.rotation_euler = 1, 2, 3
    for _ in range(2):
        assert range_of(door, axis=axis, add_limit=True) == near(LOW, HIGH)
    assert [each.type for each in door.constraints] == ["LIMIT_ROTATION"]
    for angle, shown in (0, 0), (-2, -2), (LOW + 0.01, LOW + 0.01), (HIGH + 0.3, HIGH), (LOW - 0.3, LOW):
        door.matrix_basis = wall.matrix_basis @ Matrix.Rotation(angle, 4, axis)
        bpy.context.view_layer.update()
        assert np.allclose(door.matrix_world, wall.matrix_world @ Matrix.Rotation(shown, 4, axis), atol=1e-4)


def test_a_turn_stops_at_a_limit(told):
    door = door_scene()
    limit = door.constraints.new("LIMIT_ROTATION")
    limit.use_limit_z, limit.min_z, limit.max_z = True, 0, 0.4
    turn(door)
    assert door.rotation_euler.z == near(0.4) and "its constraint allows" in told()
    assert range_of(door) == near(LOW - 0.4, HIGH - 0.4), "the range is that of the shapes"


def rig():
    """A bone that stands on the door's axis, with a child, in Pose Mode."""
    bpy.ops.object.armature_add()
    armature = bpy.context.object
    bpy.ops.object.mode_set(mode="EDIT")
    child = armature.data.edit_bones.new("Child")
    child.head, child.tail, child.parent = (0, 0, 1), (1, 0, 1), armature.data.edit_bones["Bone"]
    bpy.ops.object.mode_set(mode="POSE")
    armature.data.bones.active = armature.data.bones["Bone"]
    return armature


def test_a_bone_turns_what_hangs_on_its_children():
    door = door_scene()
    armature = rig()
    door.parent, door.parent_type, door.parent_bone = armature, "BONE", "Child"
    bpy.context.view_layer.update()
    door.matrix_world = Matrix()
    assert range_of(axis="Y", add_limit=True) == near(LOW, HIGH)
    bone = armature.pose.bones["Bone"]
    assert tuple(bone.rotation_quaternion) == (1, 0, 0, 0)
    bone.rotation_quaternion = Matrix.Rotation(1.0, 3, "Y").to_quaternion()
    assert door_angle() == near(HIGH)


def test_a_skinned_mesh_is_split_into_what_turns_and_what_stays(told):
    robot = mesh_object("Robot", meshes.joined(DOOR, WALL, meshes.box(0.1, (0, 0, 5))))
    robot.modifiers.new("Armature", "ARMATURE").object = rig()
    group = robot.vertex_groups.new(name="Child")
    group.add(list(range(8)), 1.0, "REPLACE")
    assert range_of(axis="Y") == near(LOW, HIGH) and "Not checked" not in told()
    group.add([16], 1.0, "REPLACE")
    assert range_of(axis="Y") == near(LOW, HIGH)
    assert "bends or moves in another way: Robot" in told()


@pytest.mark.geometry
def test_scans_agree_with_the_range_of_a_real_elbow():
    joint = elbow(shared_file("models/asm_so101_arm.glb"))
    for end in range_of(joint, axis="Y"):
        assert radians(80) < abs(end) < radians(100)
        for degrees, clashes in (-0.01, False), (0.1, True):
            joint.rotation_euler.y = end + np.sign(end) * radians(degrees)
            select(*joint.children)
            found = set(verdicts(scan(scope="SELECTED_VS_REST", tolerance=6.5e-6)).values())
            assert ("penetrating" in found) == clashes

"""Scan Animation on the kinds of motion that Blender has."""

import math

import bpy
import numpy as np
import pytest

from support.animations import (
    animate,
    ball,
    block,
    intervals,
    random_scene,
    scan_animation,
    shot_through_wall,
    wall,
)
from support.clash_scenes import add, collection_of, cube, instance, our_handlers, scatter, select
from support.sampling import clash_at, missed, sampled
from support.shared import shared_file

THROUGH = [[1.4945, 1.5055]]


def assert_frames(document, expected):
    (frames,) = intervals(document).values()
    np.testing.assert_allclose(frames, expected, atol=0.002, rtol=0)


def blade_and_post(degrees):
    block("Post", (0, 1.5, 0), (0.02, 0.02, 1))
    blade = block("Blade", (0, 0, 0), (4, 0.02, 0.02))
    animate(blade, "rotation_euler", {1: (0, 0, 0), 2: (0, 0, math.radians(degrees))})


def test_a_ball_through_a_wall():
    shot_through_wall()
    document = scan_animation()
    assert_frames(document, THROUGH)
    (found,) = document["findings"]
    assert (found["a"], found["b"], found["verdict"]) == ("Wall", "Ball", "penetrating")
    assert found["worst_frame"] == 1.5 and found["intrusion"] == pytest.approx(0.048, abs=0.004)


@pytest.mark.parametrize("degrees", [180, 360, 1440])
def test_a_blade_past_a_post(degrees):
    blade_and_post(degrees)
    middles = 1 + np.arange(90, degrees, 180)[:, None] / degrees
    assert_frames(scan_animation(), middles + np.array([-0.73, 0.73]) / degrees)


def test_a_blade_that_is_on_the_post_at_every_whole_frame_is_clear_between():
    blade_and_post(180)
    bpy.data.objects["Post"].location = (1.5, 0, 0)
    assert_frames(scan_animation(), [[1, 1.004], [1.996, 2]])


@pytest.mark.parametrize("driven", ["mesh", "parent", "nothing"])
def test_what_a_script_does_after_each_change_of_frame(driven):
    wall()
    shot, holder = ball(location=(-5, 0, 0)), add(bpy.ops.object.empty_add, "Holder")
    shot.parent = holder
    points = np.array([vertex.co for vertex in shot.data.vertices])
    if driven == "nothing":
        animate(holder, "location", {1: (0, 0, 0), 2: (10, 0, 0)})

    def drive(scene, _depsgraph):
        shift = 10 * (scene.frame_float - 1), 0, 0
        if driven == "parent":
            holder.location = shift
        elif driven == "mesh":
            shot.data.vertices.foreach_set("co", (points + shift).ravel())
            shot.data.update()

    bpy.app.handlers.frame_change_post.append(drive)
    try:
        document = scan_animation()
    finally:
        bpy.app.handlers.frame_change_post.remove(drive)
    assert_frames(document, THROUGH)
    assert not document["notices"]
    bpy.ops.elbowroom.clear_animation()
    assert not our_handlers()


def test_a_box_that_slides_along_the_floor():
    block("Floor", (0, 0, -0.5), (40, 40, 1))
    animate(cube("Box"), "location", {1: (-9, 0, 1), 6: (9, 3, 1)}, "BEZIER")
    document = scan_animation(1, 6)
    assert [(each["verdict"], each["frames"]) for each in document["findings"]] == [("touching", [])]
    assert document["animation"]["unproven"] == []


@pytest.mark.parametrize("first", [-7, 4000])
def test_far_and_negative_frames(first):
    shot_through_wall(first, first + 1)
    assert_frames(scan_animation(first - 1, first + 2), np.array(THROUGH) + first - 1)


def test_easing():
    shot_through_wall(1, 4, "QUAD")  # x = 10 s² - 5
    assert_frames(scan_animation(1, 4), 1 + 3 * np.sqrt([[0.4946, 0.5054]]))


def test_a_jump_passes_through_nothing():
    shot_through_wall(interpolation="CONSTANT")
    assert scan_animation(1, 3)["findings"] == []


def carrier():
    return animate(add(bpy.ops.object.empty_add, "Carrier"), "location", {1: (-5, 0, 0), 2: (5, 0, 0)})


def by_parent(obj):
    obj.parent = carrier()


def by_constraint(obj):
    obj.constraints.new("COPY_LOCATION").target = carrier()


def by_driver(obj):
    obj.driver_add("location", 0).driver.expression = "frame * 10 - 15"


def by_shape_key(obj):
    obj.location.x = -5
    obj.shape_key_add()
    key = obj.shape_key_add()
    for point in key.data:
        point.co.x += 10
    animate(key, "value", {1: 0, 2: 1})


def by_armature(obj):
    rig = add(bpy.ops.object.armature_add, "Rig")
    obj.vertex_groups.new(name="Bone").add(range(len(obj.data.vertices)), 1, "REPLACE")
    obj.modifiers.new("Skin", "ARMATURE").object = rig
    animate(rig.pose.bones[0], "location", {1: (-5, 0, 0), 2: (5, 0, 0)})


def within_a_collection_instance(obj):
    by_driver(obj)
    instance(collection_of("Inner", obj, in_scene=False), "Copy")


def by_its_instancer(obj):
    by_driver(instance(collection_of("Inner", obj, in_scene=False), "Copy"))


def by_geometry_nodes(obj):
    collection_of("Inner", obj, in_scene=False)
    points = cube("Points")
    points.data = bpy.data.meshes.new("One")
    points.data.vertices.add(1)
    by_driver(scatter(points, obj))


@pytest.mark.parametrize(
    "move",
    [
        by_parent,
        by_constraint,
        by_driver,
        by_shape_key,
        by_armature,
        within_a_collection_instance,
        by_its_instancer,
        by_geometry_nodes,
    ],
)
def test_whatever_moves_the_ball(move):
    wall()
    move(ball())
    assert_frames(scan_animation(), THROUGH)


@pytest.mark.parametrize("move", [by_driver, by_shape_key])
def test_hulls(move):
    wall()
    move(ball())
    assert_frames(scan_animation(shape="HULL"), THROUGH)


@pytest.mark.parametrize("shown", [False, True])
def test_an_object_counts_only_while_it_is_shown(shown):
    cube("Still")
    animate(cube("Blink", (1, 0, 0)), "hide_viewport", {1: not shown, 3: shown, 5: not shown}, "CONSTANT")
    assert_frames(scan_animation(1, 7), [[1, 3], [5, 7]] if shown else [[3, 5]])


def test_scaling_up_from_nothing_is_not_broken():
    cube("Still")
    animate(cube("Grows", (3, 0, 0)), "scale", {2: (0, 0, 0), 6: (4, 4, 4)})
    document = scan_animation(1, 6)
    assert_frames(document, [[4.001, 6]])
    assert document["skipped"] == []


def test_a_mesh_that_gains_faces():
    cube("Target", (6, 0.5, 0.5))
    array = cube("Row").modifiers.new("Array", "ARRAY")
    animate(array, "count", {1: 1, 3: 4}, "CONSTANT")
    assert_frames(scan_animation(1, 5), [[3, 5]])


def test_a_simulation_that_is_not_baked():
    falling = cube("Falling", (0, 0, 3), size=1)
    bpy.ops.rigidbody.object_add()
    block("Sheet", (0, 0, 0), (4, 4, 0.01))
    ((start, end),) = intervals(scan_animation(12, 30))["Falling", "Sheet"]
    assert (start, end) == pytest.approx(1 + 24 * np.sqrt(2 * np.array([2.5, 3.5]) / 9.81), abs=0.3)
    assert falling.matrix_world.translation.z == 3


def test_collision_margins():
    for obj in shot_through_wall(), bpy.data.objects["Wall"]:
        select(obj)
        bpy.ops.rigidbody.object_add()
        settings = obj.rigid_body
        settings.kinematic, settings.collision_shape, settings.collision_margin = True, "MESH", 0.1
        settings.use_margin = True
    assert_frames(scan_animation(shape="PHYSICS"), [[1.4745, 1.5255]])


def test_a_near_miss_between_frames():
    block("Post", (0, 0.75, 0), (0.5, 0.5, 4))
    animate(cube("Arm", size=0.5), "location", {1: (-20, 0, 0), 2: (13, 0, 0)})
    animate(bpy.data.objects["Arm"], "rotation_euler", {1: (0, 0, math.pi / 4)})
    (found,) = scan_animation(clearance=0.3)["findings"]
    assert (found["verdict"], found["frames"]) == ("near", [])
    assert found["gap"] == pytest.approx(0.5 - 0.25 * 2**0.5, abs=0.002)
    assert found["worst_frame"] == pytest.approx(1 + 20 / 33, abs=0.008)
    assert (found["gap_curve"][0], found["gap_curve"][-1]) == ([1, 0.6], [2, 0.6])
    assert scan_animation(clearance=0.14)["findings"] == []


def test_the_worst_moment_is_the_deepest_and_still_pairs_clash_throughout():
    block("Floor", (0, 0, -2), (9, 9, 4))
    cube("Sunk", (3, 3, 0.4), size=1)
    animate(cube("Press"), "location", {1: (0, 0, 2), 5: (0, 0, 0.7), 9: (0, 0, 2)}, "BEZIER")
    press, sunk = scan_animation(1, 9)["findings"]
    assert press["worst_frame"] == 5 and press["intrusion"] == pytest.approx(0.3, rel=0.02)
    assert sunk["frames"] == [[1, 9]] and sunk["intrusion"] == pytest.approx(0.1, rel=0.02)


@pytest.mark.parametrize("seed", range(3))
def test_random_motions_against_sampling(seed):
    random_scene(seed)
    document = scan_animation(1, 4)
    not_found, clashes = missed(document, np.linspace(1, 4, 151))
    assert clashes and not not_found
    for names, frames in intervals(document).items():
        for start, end in frames:
            assert end - start < 0.004 or (clash_at(start + 0.002, names) and clash_at(end - 0.002, names))


def test_the_smallest_gaps_against_sampling():
    random_scene(1)
    found = {
        tuple(sorted((each["a"], each["b"]))): each
        for each in scan_animation(1, 4, clearance=0.5)["findings"]
    }
    near = [(names, each.gap) for _, names, each in sampled(np.linspace(1, 4, 61), clearance=0.49)]
    assert len({names for names, _ in near}) > 3
    assert all(found[names]["gap"] <= gap + 0.002 for names, gap in near)


def test_the_knight_against_sampling():
    bpy.ops.import_scene.gltf(filepath=str(shared_file("models/anim_knight.glb")))
    not_found, clashes = missed(scan_animation(13, 14), np.linspace(13, 14, 51))
    assert clashes > 500 and not not_found

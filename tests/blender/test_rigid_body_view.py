"""The rigid-body view, held to what Blender's simulation does."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.clash_scenes import add, cube, scan, verdicts

START = 6.0


def rigid(obj, shape, kind="ACTIVE", margin=None):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add(type=kind)
    obj.rigid_body.collision_shape = shape
    obj.rigid_body.angular_damping = 1.0
    if margin is not None:
        obj.rigid_body.use_margin, obj.rigid_body.collision_margin = True, margin
    return obj


def box_floor():
    floor = cube("Floor", (0, 0, -1))
    floor.data.transform(Matrix.Diagonal((8, 8, 1, 1)))
    return rigid(floor, "BOX", "PASSIVE")


def assert_gap_is_the_fall(faller):
    """Lowered to where a scan finds a gap of 0.2, it must fall just that far in the simulation."""
    faller.location.z -= (
        min(finding["gap"] for finding in scan(shape="PHYSICS", clearance=9)["findings"]) - 0.2
    )
    scene = bpy.context.scene
    scene.rigidbody_world.substeps_per_frame = 30
    bpy.context.view_layer.update()
    start = faller.matrix_world.copy()
    for frame in range(1, 41):
        scene.frame_set(frame)
    tilt = faller.matrix_world.to_3x3().normalized() @ start.to_3x3().normalized().transposed()
    assert abs(tilt[2][2]) > 0.999, "it toppled, so its height says nothing"
    assert start.translation.z - faller.matrix_world.translation.z == pytest.approx(0.2, abs=0.005)


def lopsided(scale=(1, 1, 1), turn=(0, 0, 0)):
    """A 1.6 x 1.2 x 2.4 box whose origin is 0.3 below its centre."""
    obj = cube("Faller", (0, 0, START))
    obj.data.transform(Matrix.Translation((0, 0, 0.3)) @ Matrix.Diagonal((0.8, 0.6, 1.2, 1)))
    obj.scale, obj.rotation_euler = scale, turn
    return obj


@pytest.mark.parametrize("scale", [(1, 1, 1), (2, 1.5, 0.7), (1, 1.4, 2)], ids=str)
@pytest.mark.parametrize("shape", ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL"])
def test_upright_shapes(shape, scale):
    box_floor()
    assert_gap_is_the_fall(rigid(lopsided(scale), shape))


@pytest.mark.parametrize("turn", [(math.pi / 2, 0, 0), (0, math.pi / 2, 0)], ids=["y up", "x up"])
@pytest.mark.parametrize("shape", ["BOX", "CAPSULE", "CYLINDER", "CONVEX_HULL"])
def test_stretched_shapes_on_their_sides(shape, turn):
    box_floor()
    assert_gap_is_the_fall(rigid(lopsided((0.8, 1.5, 2), turn), shape))


def test_a_stretched_cone_takes_the_mean_of_its_two_scales():
    floor = rigid(cube("Wall", (5, 0, 0)), "BOX", "PASSIVE")
    cone = rigid(cube("Cone"), "CONE")
    cone.scale = (1, 3, 1)
    (finding,) = scan(shape="PHYSICS", clearance=5)["findings"]
    assert finding["gap"] == pytest.approx(4 - 2 - 0.04, abs=0.002)
    bpy.context.scene.use_gravity = False
    for offset, is_hit in (0.02, False), (-0.1, True):
        bpy.context.scene.frame_set(1)
        floor.location.x = 5 - finding["gap"] + offset
        for frame in range(1, 10):
            bpy.context.scene.frame_set(frame)
        assert (cone.matrix_world.translation.length > 0.001) == is_hit


@pytest.mark.parametrize("shape", ["BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL"])
def test_a_margin_is_inside_some_shapes_and_outside_others(shape):
    box_floor()
    assert_gap_is_the_fall(rigid(lopsided((2, 2, 0.8)), shape, margin=0.15))


@pytest.mark.parametrize("margin", [None, 0.15])
def test_a_mesh_has_its_margin_outside(margin):
    """As a pedestal, because a falling mesh jitters too much to measure."""
    pedestal = rigid(lopsided((3, 4, 0.5)), "MESH", "PASSIVE", margin)
    pedestal.location.z = 0
    assert_gap_is_the_fall(rigid(cube("Box", (0, 0, START)), "BOX"))


@pytest.mark.parametrize("faller", ["SPHERE", "CAPSULE", "CONE"])
@pytest.mark.parametrize("shape", ["MESH", "CONVEX_HULL", "BOX"])
def test_a_plane_as_the_floor(shape, faller):
    rigid(add(bpy.ops.mesh.primitive_plane_add, "Floor", size=20), shape, "PASSIVE")
    assert_gap_is_the_fall(rigid(lopsided(), faller))


def test_a_hull_too_thin_to_hold_its_margin():
    box_floor()
    wafer = cube("Faller", (0, 0, 0.5))
    wafer.data.transform(Matrix.Diagonal((1, 1, 0.02, 1)))
    wafer.scale.z = 5
    assert_gap_is_the_fall(rigid(wafer, "CONVEX_HULL"))


def test_a_mirror_turns_the_shape_instead():
    box_floor()
    assert_gap_is_the_fall(rigid(lopsided((-1, 1, 1)), "CONVEX_HULL"))


@pytest.mark.parametrize(
    ("shape", "source", "modifier"),
    [
        *(
            ("CONVEX_HULL", source, kind)
            for source in ("BASE", "DEFORM", "FINAL")
            for kind in ("ARRAY", "DISPLACE")
        ),
        ("BOX", "DEFORM", "ARRAY"),
    ],
)
def test_modifiers_count_as_the_source_says(shape, source, modifier):
    box_floor()
    faller = rigid(cube("Faller", (0, 0, START)), shape)
    faller.rigid_body.mesh_source = source
    added = faller.modifiers.new("Modifier", modifier)
    if modifier == "ARRAY":
        added.relative_offset_displace = (0, 0, -0.3)
    assert_gap_is_the_fall(faller)


@pytest.mark.parametrize("shape", ["BOX", "SPHERE", "CONVEX_HULL"])
@pytest.mark.parametrize(("parent_scale", "child_scale"), [(1, 1), (1.5, 1), (1, 0.5)])
def test_a_compound_stands_on_its_children(shape, parent_scale, child_scale):
    box_floor()
    table = rigid(cube("Table", (0, 0, START), size=6), "COMPOUND")
    for x, y in (1, 1), (1, -1), (-1, 1), (-1, -1):
        leg = rigid(cube("Leg", (x, y, -1), size=1), shape)
        leg.parent, leg.scale = table, (child_scale,) * 3
    table.scale = (parent_scale,) * 3
    assert_gap_is_the_fall(table)


def test_a_compound_does_not_clash_with_itself_and_keeps_hidden_children():
    table = rigid(cube("Table"), "COMPOUND")
    for name, x in ("Top", 3), ("Leg", 3.5):
        child = rigid(cube(name, (x, 0, 0)), "BOX")
        child.parent = table
    child.hide_set(True)
    rigid(cube("In the parent"), "BOX")
    rigid(cube("Crate", (5.2, 0, 0)), "BOX")
    assert verdicts(scan(shape="PHYSICS")) == {("Crate", "Table > Leg"): "penetrating"}


def test_only_rigid_bodies_that_can_collide_take_part():
    first, second = rigid(cube("A"), "BOX"), rigid(cube("B", (1.5, 0, 0)), "BOX")
    cube("Scenery", (0, 1.5, 0))
    clash = {("A", "B"): "penetrating"}
    assert verdicts(scan(shape="PHYSICS")) == clash

    second.rigid_body.collision_collections = [index == 3 for index in range(20)]
    assert verdicts(scan(shape="PHYSICS")) == {}
    first.rigid_body.collision_collections[3] = True
    assert verdicts(scan(shape="PHYSICS")) == clash

    joint = add(bpy.ops.object.empty_add, "Joint")
    bpy.ops.rigidbody.constraint_add()
    joint.rigid_body_constraint.object1, joint.rigid_body_constraint.object2 = first, second
    joint.rigid_body_constraint.disable_collisions = True
    assert verdicts(scan(shape="PHYSICS")) == {}
    joint.rigid_body_constraint.disable_collisions = False
    first.rigid_body.type = "PASSIVE"
    assert verdicts(scan(shape="PHYSICS")) == clash
    second.rigid_body.type = "PASSIVE"
    assert verdicts(scan(shape="PHYSICS")) == {}


def test_a_hidden_rigid_body_is_named():
    rigid(cube("A"), "BOX")
    rigid(cube("Ghost", (1, 0, 0)), "BOX").hide_set(True)
    assert scan(shape="PHYSICS")["skipped"] == [{"name": "Ghost", "reason": "is hidden, but still collides"}]


def test_hulls_explode_where_meshes_are_apart():
    rigid(add(bpy.ops.mesh.primitive_torus_add, "Ring", major_radius=3, minor_radius=0.5), "CONVEX_HULL")
    rigid(cube("Cube", (0, 0, 0.2)), "CONVEX_HULL")
    assert verdicts(scan()) == {}
    assert verdicts(scan(shape="PHYSICS")) == {("Cube", "Ring"): "penetrating"}


@pytest.mark.parametrize("height", [0.01, 0.0, -0.05])
def test_a_box_in_the_margin_of_a_mesh_floor_is_pushed_clear_of_it(height):
    rigid(add(bpy.ops.mesh.primitive_plane_add, "Floor", size=20), "MESH", "PASSIVE")
    box = rigid(cube("Box", (0, 0, 1 + height)), "BOX")
    (finding,) = scan(shape="PHYSICS")["findings"]
    assert (finding["b"], finding["verdict"]) == ("Box", "penetrating")
    assert finding["intrusion"] == pytest.approx(0.04 - height, abs=0.002)
    assert finding["push"] == pytest.approx([0, 0, 0.04 - height], abs=0.002)
    box.location = np.add(box.location, finding["push"])
    assert verdicts(scan(shape="PHYSICS")) == {("Box", "Floor"): "touching"}


def test_default_rigid_cubes_that_are_flush_only_touch():
    rigid(cube("A"), "CONVEX_HULL")
    other = rigid(cube("B", (2, 0, 0)), "CONVEX_HULL")
    assert verdicts(scan(shape="PHYSICS")) == {("A", "B"): "touching"}
    other.location.x = 2.01
    assert verdicts(scan(shape="PHYSICS")) == {}
    other.location.x = 1.7
    (finding,) = scan(shape="PHYSICS")["findings"]
    assert np.abs(finding["push"]) == pytest.approx([0.3, 0, 0], abs=0.002)


def test_a_mesh_collider_has_no_inside():
    rigid(cube("Tank", size=8), "MESH", "PASSIVE")
    ball = rigid(cube("Ball"), "SPHERE")
    assert verdicts(scan(shape="PHYSICS")) == {}
    assert_gap_is_the_fall(ball)

"""Use for Rigid Body, in Blender's own solver."""

import bpy
import numpy as np
import pytest

from support.bounds_scenes import add_bounds, ell, vessel, world_points
from support.clash_scenes import add, cube, scan, select

OPS = bpy.ops.elbowroom


def ball_at(location, radius):
    ball = add(bpy.ops.mesh.primitive_ico_sphere_add, "Ball", location, radius=radius)
    bpy.ops.rigidbody.object_add()
    ball.rigid_body.collision_shape, ball.rigid_body.mass = "SPHERE", 0.1
    return ball


def play(frames):
    for frame in range(1, frames + 1):
        bpy.context.scene.frame_set(frame)


def test_a_mug_holds_a_ball():
    mug = vessel("Mug", [(0, 0), (0.04, 0), (0.04, 0.1), (0.035, 0.1), (0.035, 0.01), (0, 0.01)])
    add_bounds(mug, kind="HULLS")
    OPS.use_colliders()
    mug.rigid_body.type = "PASSIVE"
    ball = ball_at((0.005, 0, 0.13), 0.015)
    play(30)
    assert ball.matrix_world.translation.z == pytest.approx(0.025, abs=0.004)


def test_a_ball_stays_in_a_bowl_that_falls_and_slides():
    bowl = vessel("Bowl", [(0, 0), (0.6, 0), (1, 0.8), (0.9, 0.8), (0.55, 0.1), (0, 0.1)])
    bowl.location.z, bowl.scale = 0.5, (1.5, 1, 1)
    add_bounds(bowl, kind="AABB")  # It would be a lid.
    add_bounds(bowl, kind="HULLS")
    OPS.use_colliders()
    floor = cube("Floor", (0, 0, -20), size=40)
    bpy.ops.rigidbody.object_add(type="PASSIVE")
    floor.rigid_body.friction, bpy.context.scene.gravity.x = 0, 1
    ball = ball_at((0, 0, 1.5), 0.15)
    play(60)
    assert bowl.matrix_world.translation.x > 2
    inside = bowl.matrix_world.inverted() @ ball.matrix_world.translation
    assert inside.xy.length < 0.55 and inside.z == pytest.approx(0.25, abs=0.04)


def test_a_scan_sees_the_compound_and_its_replacement():
    source = ell("Ell")
    probe = cube("Probe", (1.4, 1.4, 0.5), size=0.4)  # In the notch.
    bpy.ops.rigidbody.object_add()
    add_bounds(source, kind="HULLS", max_hulls=1)
    OPS.use_colliders()
    assert len(scan(scope="VISIBLE", shape="PHYSICS")["findings"]) == 1
    assert len(add_bounds(source, kind="HULLS")) == len(source.children) == 2
    assert not scan(scope="VISIBLE", shape="PHYSICS")["findings"]
    probe.location.x = 1.1
    assert scan(scope="VISIBLE", shape="PHYSICS")["findings"]


def test_a_box_under_a_scaled_object_has_its_true_size():
    crate = cube("Crate")
    crate.scale = (3, 2, 0.5)
    (box,) = add_bounds(crate, kind="OBB")
    before = world_points(box)
    OPS.use_colliders()
    crate.rigid_body.type = "PASSIVE"
    assert world_points(box) == pytest.approx(before, abs=1e-5)
    ball = ball_at((2.5, 1.5, 1.5), 0.2)
    play(30)
    assert np.array(ball.matrix_world.translation) == pytest.approx([2.5, 1.5, 0.7], abs=0.02)


def test_refusals_name_the_cause():
    crate = cube("Crate")
    select(crate)
    with pytest.raises(RuntimeError, match="Crate has no colliders"):
        OPS.use_colliders()
    crate.scale.x = -1
    add_bounds(crate)
    with pytest.raises(RuntimeError, match="Crate is mirrored"):
        OPS.use_colliders()
    assert not bpy.context.scene.rigidbody_world

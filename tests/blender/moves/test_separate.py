"""Separate, judged by a scan of the scene that it leaves."""

import math

import bpy
import numpy as np
import pytest

from elbowroom.blender_addon.edit import separating
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.core import scan as core_scan
from elbowroom.core.base import finish
from support import meshes
from support.clash_scenes import (
    collection_of,
    cube,
    instance,
    link,
    our_handlers,
    room_with_doorway,
    scan,
    select,
    verdicts,
)
from support.closeness import near
from support.heaps import heap
from support.move_scenes import adopt, clashing, empty, floor, mesh_object, slab, where


def separate(*objects, **arguments):
    select(*objects)
    assert bpy.ops.elbowroom.separate(**arguments) == {"FINISHED"}


def certain_clashes():
    """Without the pushes that the operator would find."""
    findings = core_scan(finish(read_bodies()).bodies)
    return {name for each in findings if each.is_clash and not each.assumed for name in (each.a, each.b)}


@pytest.fixture
def pair():
    """B is 0.3 into A along X."""
    return cube("A"), cube("B", (1.7, 0.5, 0.8))


def test_the_selected_one_moves_the_shortest_way_and_the_other_stays(pair, told):
    separate(pair[1])
    assert "Moved 1 object" in told()
    assert where(pair[1]) == near(2, 0.5, 0.8) and not where(pair[0]).any()
    assert verdicts(scan()) == {("A", "B"): "touching"}


def test_two_selected_travel_no_more_than_the_overlap_between_them(pair):
    before = where(*pair)
    separate(*pair)
    assert not our_handlers()
    assert np.linalg.norm(where(*pair) - before, axis=1).sum() == pytest.approx(0.3, abs=0.01)
    assert not clashing(scan())


def test_an_object_that_is_clear_is_not_touched(pair):
    clear = cube("Clear", (10.1, 0.3, 0.7))
    before = clear.location.copy()
    separate(pair[1], clear)
    assert clear.location == before


@pytest.mark.parametrize(
    ("along", "end"),
    [("Y", (1.7, 2, 0.8)), ("Z", (1.7, 0.5, 2)), ("YZ", (1.7, 0.5, 2)), ("XY", (2, 0.5, 0.8))],
)
def test_an_axis_or_a_plane(pair, along, end):
    separate(pair[1], along=along)
    assert where(pair[1]) == near(*end)


def test_a_gap(pair):
    separate(pair[1], gap=0.25)
    assert scan(clearance=1)["findings"][0]["gap"] == pytest.approx(0.25, abs=2e-3)


def test_a_duplicate_and_a_contained_object_come_out():
    cube("A")
    separate(cube("Copy"), cube("Inner", size=0.5))
    assert not clashing(scan())


def test_locks_hold_exactly(pair):
    pair[1].lock_location = (True, False, True)
    before = pair[1].location.copy()
    separate(pair[1])
    assert (pair[1].location.x, pair[1].location.z) == (before.x, before.z)
    assert where(pair[1]) == near(1.7, 2, 0.8)


def test_locks_are_in_the_space_of_a_turned_and_stretched_parent(pair):
    parent = empty("Parent")
    parent.rotation_euler, parent.scale = (0, 0, math.pi / 2), (-2, 3, 0.5)
    bpy.context.view_layer.update()
    world = pair[1].matrix_world.copy()
    pair[1].parent, pair[1].matrix_world = parent, world
    pair[1].lock_location = (False, True, True)  # The parent's X is the world's Y.
    separate(pair[1])
    assert where(pair[1]) == near(1.7, 2, 0.8)


def test_a_lock_against_the_asked_axis_is_named(pair, told):
    pair[1].lock_location[2] = True
    separate(pair[1], along="Z")
    assert "Could not clear: B. Not moved: B is locked in that direction" in told()
    assert where(pair[1]) == near(1.7, 0.5, 0.8)


def lock(obj):
    obj.lock_location = (True, True, True)


def drive(obj):
    obj.driver_add("location", 1).driver.expression = "0.5"


def constrain(obj):
    obj.constraints.new("COPY_LOCATION").target = empty("Target", obj.location)


@pytest.mark.parametrize(
    ("hold", "reason"),
    [(lock, "is locked"), (drive, "has a driven location"), (constrain, "has a constraint")],
)
def test_a_held_object_is_named_unless_the_other_can_give_way(pair, told, hold, reason):
    hold(pair[1])
    separate(pair[1])
    assert f"Could not clear: B. Not moved: B {reason}" in told()
    separate(*pair)
    assert "Could not" not in told()
    assert where(pair[1]) == near(1.7, 0.5, 0.8) and where(pair[0]) == near(-0.3, 0, 0)


def test_a_constraint_that_leaves_the_location_alone_does_not_hold(pair):
    pair[1].constraints.new("COPY_SCALE").target = pair[0]
    separate(pair[1])
    assert where(pair[1]) == near(2, 0.5, 0.8)


def test_a_linked_object_stays_and_is_named(pair, tmp_path, told):
    bpy.context.view_layer.update()
    bpy.data.libraries.write(str(tmp_path / "props.blend"), {pair[1]})
    bpy.data.objects.remove(pair[1])
    with bpy.data.libraries.load(str(tmp_path / "props.blend"), link=True) as (_, wanted):
        wanted.objects = ["B"]
    linked = link(wanted.objects[0])
    separate(linked)
    assert "B is linked from another file" in told()
    assert where(linked) == near(1.7, 0.5, 0.8)


def test_an_unselected_child_rides_along_and_is_cleared_too(pair, told):
    handle = cube("Handle", (0.9, 0.5, 0.5), size=1)  # It reaches into B, and deeper than B into A.
    adopt(pair[1], handle)
    local = handle.location.copy()
    separate(pair[1])
    assert "Could not" not in told()
    assert handle.location == local and where(pair[1]) == near(2.3, 0.5, 0.8)


def test_a_selected_child_gets_only_its_own_shift(pair):
    cube("C", (0, 10, 0))
    between, child, clear = empty("Between"), cube("Child", (0, 10, 1.9)), cube("Clear", (0, -10, 0))
    adopt(pair[1], between), adopt(between, child), adopt(child, clear)
    separate(pair[1], child, clear)
    assert where(pair[1]) == near(2, 0.5, 0.8)
    assert where(child) == near(0, 10, 2) and where(clear) == near(0, -10, 0)


def test_a_locked_child_rides_with_its_selected_parent(pair):
    child = cube("Child", (0, 10, 0))
    adopt(pair[1], child)
    child.lock_location[0] = True
    separate(pair[1], child)
    assert child.location[:] == (0, 10, 0) and where(child) == near(0.3, 10, 0)


def test_an_empty_moves_what_is_under_it_but_not_what_is_selected_itself(pair):
    root = empty("Root")
    adopt(root, pair[1])
    separate(root)
    assert where(root) == near(0.3, 0, 0)
    root.location, pair[1].lock_location[0] = (0, 0, 0), True
    separate(root, pair[1])
    assert not where(root).any() and where(pair[1]) == near(1.7, 0.5, 2)


def test_a_child_of_a_posed_bone(pair):
    bpy.ops.object.armature_add(location=(5, 5, 5), rotation=(0.3, 0.2, 1))
    rig = bpy.context.object
    rig.pose.bones[0].rotation_quaternion, rig.pose.bones[0].scale = (0.8, 0.6, 0, 0), (2, 2, 2)
    world = pair[1].matrix_world.copy()
    pair[1].parent, pair[1].parent_type, pair[1].parent_bone = rig, "BONE", "Bone"
    bpy.context.view_layer.update()
    pair[1].matrix_world = world
    separate(pair[1])
    assert where(pair[1]) == near(2, 0.5, 0.8)


def test_a_collection_instance_is_one_thing(told):
    cube("A")
    kit = collection_of("Kit", cube("Left"), cube("Right", (1, 0, 0)), in_scene=False)
    placed = instance(kit, "Placed", (1.6, 0, 0))
    separate(placed)
    assert "Could not" not in told()
    assert where(placed) == near(2, 0, 0)


def test_hidden_objects_and_cutters_neither_block_nor_move(pair):
    cube("Hidden", (3, 0.5, 0.8)).hide_set(True)
    cutter = cube("Cutter", (-1, -1, -1), size=1)
    cutter.display_type = "WIRE"
    pair[0].modifiers.new("Cut", "BOOLEAN").object = cutter
    separate(pair[1], cutter)
    assert where(pair[1]) == near(2, 0.5, 0.8) and where(cutter) == near(-1, -1, -1)


def test_a_chair_is_never_moved_out_of_a_room_with_a_door(told):
    room_with_doorway("Room")
    chair = cube("Chair", (0.5, 0, 0), size=1)
    separate(chair)
    assert where(chair) == near(0.5, 0, 0)
    assert "mesh with holes: Chair" in told()


def test_a_shape_that_answers_the_move_is_named(told):
    floor()
    blanket = mesh_object("Blanket", meshes.box(1), (0, 0, 0.3))
    hook = blanket.modifiers.new("Pinned", "HOOK")
    hook.object = empty("Pin", (0, 0, 0.3))
    hook.vertex_indices_set([vertex.index for vertex in blanket.data.vertices if vertex.co.z < 0])
    separate(blanket)
    assert "Could not clear: Blanket" in told()
    assert where(blanket) == near(0, 0, 0.5)  # It is not chased any further.


def test_collision_shapes_with_margins_can_be_separated():
    balls = [mesh_object(name, meshes.ball(), (x, 1.5 * x / 1.6, 0)) for name, x in (("A", 0), ("B", 1.6))]
    for ball in balls:
        select(ball)
        bpy.ops.rigidbody.object_add()
        ball.rigid_body.collision_shape = "BOX"
    separate(balls[1])
    assert where(balls[1]) == near(1.6, 1.5, 0)
    separate(balls[1], shape="PHYSICS")
    assert where(balls[1]) == near(2, 1.5, 0)


@pytest.mark.parametrize("gap", [0, 0.3])
def test_rigid_bodies_are_kept_twice_the_largest_margin_apart_and_the_gap_besides(pair, gap):
    for obj in (*pair, slab("Floor", (0, 0, -1.7), (9, 9, 0.5))):
        select(obj)
        bpy.ops.rigidbody.object_add()
        obj.rigid_body.collision_shape, obj.rigid_body.collision_margin = "MESH", 0.1
    pair[1].location.z = 0
    separate(pair[1], shape="PHYSICS", gap=gap)
    assert where(pair[1]) == near(2.2 + gap, 0.5, 0)


def test_an_object_in_mid_simulation_stays_and_is_named(pair, told):
    select(pair[1])
    bpy.ops.rigidbody.object_add()
    bpy.context.scene.frame_set(2)
    before = pair[1].location.copy()
    separate(pair[1])
    assert pair[1].location == before and "B is being simulated" in told()


def test_far_from_the_origin_the_rounded_result_is_clear():
    cube("A", (1e5, 1e5, 0))
    separate(mesh_object("B", meshes.torus(), (1e5 + 1.3, 1e5 + 0.2, 0.1)))
    assert not certain_clashes()


def test_it_is_one_undo_step(pair):
    select(*pair)
    bpy.ops.ed.undo_push()
    bpy.ops.elbowroom.separate("EXEC_DEFAULT", True)
    assert not certain_clashes()
    bpy.ops.ed.undo()
    assert where(bpy.data.objects["B"]) == near(1.7, 0.5, 0.8) and not where(bpy.data.objects["A"]).any()


def test_a_cancel_at_any_step_leaves_the_scene_as_it_was(pair):
    before, was_moved, steps = where(*pair), False, 0
    while True:
        job = separating.separate(pair, Request(Scope("VISIBLE")), np.eye(3))
        steps += 1 + steps // 12
        if len(list(zip(range(steps), job, strict=False))) < steps:
            break
        was_moved |= (where(*pair) != before).any()
        job.close()
        assert (where(*pair) == before).all()
    assert was_moved


def test_an_error_after_the_move_puts_it_back(pair, monkeypatch):
    monkeypatch.setattr(separating, "findings_of", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="Separate failed"):
        separate(pair[1])
    assert where(pair[1]) == near(1.7, 0.5, 0.8)


def test_selections_that_cannot_be_separated_say_why(pair):
    with pytest.raises(RuntimeError, match="Select the objects"):
        separate()
    with pytest.raises(RuntimeError, match="Nothing that is selected has a shape"):
        separate(empty("Empty"))
    pair[1].scale.z = 0
    with pytest.raises(RuntimeError, match="B has zero scale"):
        separate(pair[1])


def test_a_heap_of_concave_props(told):
    """benchmarks/heaps.py has the heaps of hundreds."""
    floor()
    props = heap(25)
    before = where(*props)
    assert len(certain_clashes()) > 18
    separate(*props)
    assert not certain_clashes() and "Could not" not in told()
    assert np.linalg.norm(where(*props) - before, axis=1).mean() < 0.2

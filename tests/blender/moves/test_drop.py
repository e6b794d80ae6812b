"""Drop. Every landing is judged by a scan at the automatic tolerance."""

import bpy
import numpy as np
import pytest

from support import meshes
from support.clash_scenes import collection_of, cube, instance, report, room_with_doorway, select, verdicts
from support.closeness import near
from support.heaps import concave_props
from support.move_scenes import adopt, clashing, empty, floor, mesh_object, slab, where


def drop(*objects, **arguments):
    select(*objects)
    assert bpy.ops.elbowroom.drop(**arguments) == {"FINISHED"}
    bpy.ops.elbowroom.scan()
    return verdicts(report())


def test_a_cube_lands_on_the_floor(told):
    floor()
    box = cube("Box", (1, 2, 7))
    assert drop(box) == {("Box", "Floor"): "touching"}
    assert where(box) == near(1, 2, 1) and "Dropped 1 object\n" in told()


def test_fruit_lands_inside_the_bowl():
    mesh_object("Bowl", meshes.bowl())
    fruit = mesh_object("Fruit", meshes.ball(0.2), (0, 0, 3))
    assert drop(fruit) == {("Bowl", "Fruit"): "touching"}
    assert where(fruit)[2] == pytest.approx(-0.75, abs=0.01)


@pytest.mark.parametrize("shelf", [meshes.grid(2), meshes.box((2, 2, 1e-4))], ids=["sheet", "thin solid"])
def test_it_never_jumps_through_a_thin_shelf(shelf):
    floor()
    mesh_object("Shelf", shelf, (0, 0, 1))
    bead = cube("Bead", (0.3, 0.1, 200), size=0.02)
    assert drop(bead) == {("Bead", "Shelf"): "touching"}
    assert where(bead) == near(0.3, 0.1, 1.01)


def test_things_stack_lowest_first():
    floor()
    boxes = [cube(name, (0.1 * z, 0, z)) for name, z in (("A", 9), ("B", 2), ("C", 5))]
    assert drop(*boxes) == dict.fromkeys([("B", "Floor"), ("B", "C"), ("A", "C")], "touching")
    assert where(*boxes)[:, 2] == near(5, 1, 3)


def test_concave_props_all_end_touching_on_rough_ground():
    mesh_object("Ground", meshes.grid(8, 16, lambda x, y: 0.3 * np.sin(2 * x) * np.cos(y)))
    random, props = np.random.default_rng(1), []
    for index, shape in enumerate(concave_props() * 3):
        props.append(mesh_object(f"Prop {index}", shape, (*random.uniform(-1, 1, 2), 2 + 1.6 * index)))
        props[-1].rotation_euler = random.uniform(0, 6, 3)
    found = drop(*props)
    assert set(found.values()) == {"touching"}
    assert {name for pair in found for name in pair} == {"Ground", *(prop.name for prop in props)}


@pytest.mark.parametrize("offset", [0.25, -0.1])
def test_an_offset_floats_or_sinks(offset, told):
    floor()
    box = cube("Box", (0, 0, 4))
    drop(box, offset=offset)
    assert where(box) == near(0, 0, 1 + offset) and "Dropped 1 object\n" in told()


def test_another_direction():
    slab("Wall", (5, 0, 0), (0.5, 9, 9))
    box = cube("Box")
    assert drop(box, direction=(2, 0, 1)) == {("Box", "Wall"): "touching"}
    assert where(box) == near(3.5, 0, 1.75)
    with pytest.raises(RuntimeError, match="Direction must not be zero"):
        drop(box, direction=(0, 0, 0))


def test_with_nothing_below_it_stays_and_the_user_is_told(told):
    floor(2)
    off, on = cube("Off", (9, 0, 4)), cube("On", (0, 0, 4))
    assert drop(off, on) == {("Floor", "On"): "touching"}
    assert off.location[:] == (9, 0, 4) and "Dropped 1 object. Nothing to land on: Off" in told()


def test_one_that_rests_stays_and_one_that_is_sunk_comes_up():
    floor()
    resting, sunk = cube("Resting", (0, 0, 1)), cube("Sunk", (4, 0, 0.7))
    assert set(drop(resting, sunk).values()) == {"touching"}
    assert where(resting) == near(0, 0, 1) and where(sunk) == near(4, 0, 1)


def test_a_locked_object_is_named_and_is_landed_on(told):
    floor()
    shelf, box = cube("Shelf", (0, 0, 4)), cube("Box", (0, 0, 9))
    shelf.lock_location[2] = True
    assert drop(shelf, box) == {("Box", "Shelf"): "touching"}
    assert where(shelf, box)[:, 2] == near(4, 6) and "Shelf is locked in that direction" in told()


def test_children_and_instances():
    floor()
    table, leg, vase = cube("Table", (0, 0, 6)), cube("Leg", (0, 0, 4.6), size=1), cube("Vase", (5, 0, 3))
    root = empty("Root")
    root.rotation_euler, root.scale = (1, 2, 3), (0.01, 0.02, 0.03)
    adopt(root, table), adopt(table, leg), adopt(table, vase)
    kit = instance(
        collection_of("Kit", cube("Low"), cube("High", (0, 0, 3)), in_scene=False), "Placed", (-5, 0, 8)
    )
    found = drop(table, vase, kit)
    assert [found["Floor", name] for name in ("Leg", "Vase", "Placed > Low")] == ["touching"] * 3
    assert where(table, leg, vase, kit)[:, 2] == near(1.9, 0.5, 1, 1)


def test_a_chair_lands_on_the_floor_of_a_room_with_a_door():
    room_with_doorway("Room")
    chair = cube("Chair", (0.5, 0, 0), size=1)
    drop(chair)
    assert where(chair) == near(0.5, 0, -2.5) and not clashing(report())


def test_far_from_the_origin_it_still_ends_touching():
    slab("Floor", (1e5, 0, 1e4), (9, 9, 1))
    ring = mesh_object("Ring", meshes.torus(), (1e5, 0, 1e4 + 7.3))
    ring.rotation_euler = (0.4, 0.2, 0)
    assert drop(ring) == {("Floor", "Ring"): "touching"}


@pytest.mark.parametrize("offset", [0, 0.1, -0.1])
def test_only_what_moves_is_counted(offset, told):
    floor()
    ring, box = mesh_object("Ring", meshes.torus(), (0.3, 0.1, 3.3)), cube("Box", (5, 0, 4))
    ring.rotation_euler = (0.4, 0.2, 0)
    drop(ring, offset=offset)
    before = where(ring)
    drop(ring, box, offset=offset)
    assert "Dropped 2" not in told()
    drop(ring, box, offset=offset)
    assert "Dropped 0 objects\n" in told() and (where(ring) == before).all()


def test_a_floor_that_is_selected_too_is_not_dropped_on_what_is_sunk_in_it():
    ground, box = mesh_object("Ground", meshes.grid(9)), cube("Box", (0, 0, 0.8))
    drop(ground, box)
    assert where(ground, box)[:, 2] == near(0, 1)

"""Slide from a script. The window tests drive it with the mouse."""

import bpy
import pytest

from support import meshes
from support.clash_scenes import cube, our_handlers, scan, select, verdicts
from support.closeness import near
from support.move_scenes import adopt, empty, floor, mesh_object, slab, where


def slide(*objects, offset):
    select(*objects)
    assert bpy.ops.elbowroom.slide(offset=offset) == {"FINISHED"}


@pytest.fixture
def box():
    """It rests on the floor, 2 from a thin wall."""
    floor(50), slab("Wall", (3.001, 0, 5), (0.001, 50, 5))
    return cube("Box", (0, 0, 1))


def test_it_stops_at_a_thin_wall_and_glides_along_it(box):
    slide(box, offset=(1000, 7, -30))
    assert not our_handlers()
    assert where(box) == near(2, 7, 1)
    assert set(verdicts(scan()).values()) == {"touching"}


def test_a_selection_goes_as_one_and_a_child_is_not_moved_twice(box):
    behind, child, lamp = cube("Behind", (-4, 0, 1)), cube("Child", (-4, 0, 5)), empty("Lamp")
    adopt(behind, child)
    slide(box, behind, child, lamp, offset=(9, 0, 0))
    assert where(box, behind, child, lamp)[:, 0] == near(2, -2, -2, 2)


def test_one_lock_holds_the_whole_selection(box):
    other = cube("Other", (-4, 0, 1))
    other.lock_location[1] = True
    slide(box, other, offset=(1, 5, 0))
    assert where(box) == near(1, 0, 1)


def test_a_held_object_is_named_and_is_in_the_way(box, told):
    post = cube("Post", (-4, 0, 1))
    post.lock_location = (True, True, True)
    slide(box, post, offset=(-9, 0, 0))
    assert where(box) == near(-2, 0, 1) and "Post is locked" in told()
    with pytest.raises(RuntimeError, match="Post is locked, so it cannot slide"):
        slide(post, offset=(1, 0, 0))


def test_it_can_leave_a_clash(box):
    box.location.z = 0.5
    slide(box, offset=(0, 0, 3))
    assert where(box) == near(0, 0, 3.5)


def test_a_script_must_give_an_offset(box):
    select(box)
    with pytest.raises(RuntimeError, match="give an offset"):
        bpy.ops.elbowroom.slide()


def test_a_slide_that_gets_nowhere_says_so(box, told):
    slide(box, offset=(0, 0, -1))
    assert "Slid 0 objects" in told()


@pytest.mark.parametrize("kind", ["solid", "room"])
def test_one_that_is_sunk_goes_no_deeper_and_the_walls_of_that_mesh_stop_it(kind):
    level = meshes.joined(meshes.box((20, 20, 1), (0, 0, -0.5)), meshes.box((1, 20, 5), (5.5, 0, 2.5)))
    mesh_object("Level", level if kind == "solid" else meshes.inside_out(meshes.box(10, (0, 0, 5))))
    box = cube("Box", (0, 0, 0.9))
    slide(box, offset=(30, 1, -30))
    assert where(box) == near(4, 1, 0.9)


def test_a_copy_leaves_its_original_in_any_direction(box):
    for offset in (-3, 0, 0), (0, 3, 0), (0, -3, 0):
        copy = cube("Copy", (0, 0, 1))
        slide(copy, offset=offset)
        assert where(copy) - (0, 0, 1) == near(*offset)


def test_it_says_why_an_object_has_no_shape(box):
    box.scale.z = 0
    with pytest.raises(RuntimeError, match="has a shape to check. Box has zero scale"):
        slide(box, offset=(1, 0, 0))

"""Slide and Apply Push with a clash that a rule allows, which they treat like an accepted one."""

import bpy
import numpy as np
import pytest

from support import meshes
from support.clash_scenes import cube, scan
from support.closeness import near
from support.move_scenes import adopt, mesh_object, move, slab, where
from support.reviewing import statuses

ops = bpy.ops.elbowroom


@pytest.fixture(params=["solid", "sheet"])
def ground(request):
    if request.param == "solid":
        return slab("Ground", (0, 0, -1), (5, 5, 1))
    return mesh_object("Ground", meshes.grid(10, 4))


@pytest.fixture(params=[{}, {"max_intrusion": 0.6}, {"max_buried": 0.4}], ids=["always", "depth", "share"])
def post(ground, request):
    """0.2 wide, and allowed where it is: 0.5 deep in the ground."""
    post = slab("Post", (0, 0, 0.5), (0.1, 0.1, 1))
    ops.add_rule(a="Post", b="Ground", **request.param)
    assert is_allowed()
    return post


def is_allowed():
    return statuses(scan())["Ground+Post"] == "allowed"


@pytest.mark.parametrize("height", [-3, 3])
def test_slide_takes_it_along_the_ground_as_deep_as_it_was(post, height):
    move("slide", post, offset=(2, 1, height))
    assert where(post) == near(2, 1, 0.5) and is_allowed()
    move("slide", post, offset=(9, 0, height))
    assert 4.8 < post.location.x < 5.1 and post.location.z == 0.5


def test_slide_says_what_holds_it_and_still_stops_at_other_things(post, told):
    cube("Crate", (2, 0, 1))
    move("slide", post, offset=(0, 0, 1))
    assert "Post is held by an allowed pair with Ground" in told()
    move("slide", post, offset=(9, 0, 0))
    assert where(post) == near(0.9, 0, 0.5)


def test_slide_makes_no_new_clash_though_a_rule_would_allow_it(post):
    post.location.z = 3
    move("slide", post, offset=(0, 0, -9))
    assert where(post) == near(0, 0, 1)


def test_slide_takes_it_out_of_a_clash_that_exceeds_its_rule(ground):
    post = slab("Post", (0, 0, 0.5), (0.1, 0.1, 1))
    ops.add_rule(a="Post", b="Ground", max_buried=0.1)
    move("slide", post, offset=(0, 0, 2))
    assert where(post) == near(0, 0, 2.5)


def test_apply_push_keeps_it_as_deep(post, told):
    slab("Beam", (0, 0, 1.95), (0.3, 3, 0.5))  # The listed push is 0.05 down.
    scan()
    ops.apply_push()
    assert np.abs(where(post)) == near(0.4, 0, 0.5) and is_allowed()
    assert "Warning" not in told()


def test_apply_push_refuses_where_it_would_have_to_sink(post):
    slab("Roof", (0, 0, 1.95), (9, 9, 0.5))
    scan()
    with pytest.raises(RuntimeError, match="held by an allowed pair with Ground"):
        ops.apply_push()
    assert post.location[:] == (0, 0, 0.5)


def test_apply_push_refuses_the_allowed_pair_itself(post):
    bpy.context.window_manager.elbowroom_list.show_allowed = True
    with pytest.raises(RuntimeError, match="allowed as they are. Change the rule first"):
        ops.apply_push()
    assert post.location[:] == (0, 0, 0.5)


def test_apply_push_fixes_a_clash_that_exceeds_its_rule(ground):
    post = slab("Post", (0, 0, 0.5), (0.1, 0.1, 1))
    ops.add_rule(a="Post", b="Ground", max_buried=0.1)
    scan()
    ops.apply_push()
    assert where(post) == near(0, 0, 1)


def test_apply_push_takes_along_a_child_that_it_may_overlap(told):
    _, crate = cube("Wall", size=4), cube("Crate", (2.3, 0, 0), size=1)
    adopt(crate, handle := cube("Handle", (2.8, 0, 0), size=0.2))
    ops.add_rule(a="Handle", b="Crate")
    scan()
    ops.apply_push()
    assert where(crate, handle)[:, 0] == near(2.5, 3) and "Warning" not in told()


def box_in_a_level(*parts):
    """The box is 2 wide, and allowed 0.1 deep in a floor that is one mesh with these other boxes."""
    floor = meshes.box((20, 20, 1), (0, 0, -0.5))
    mesh_object("Level", meshes.joined(floor, *(meshes.box(*part) for part in parts)))
    ops.add_rule(a="Box", b="Level", max_intrusion=0.2)
    return cube("Box", (0, 0, 0.9))


@pytest.mark.parametrize("distance", [4.5, 8, 1000])
def test_slide_does_not_jump_a_thin_wall_of_the_mesh_that_it_is_allowed_in(distance):
    box = box_in_a_level(((0.01, 20, 5), (5.005, 0, 2.5)))
    move("slide", box, offset=(distance, 0, 0))
    assert where(box) == pytest.approx((4, 0, 0.9), abs=0.01)


def test_slide_does_not_jump_a_hole_in_it():
    box = box_in_a_level(((20, 20, 1), (25, 0, -0.5)))
    move("slide", box, offset=(20, 0, 0))
    assert where(box) == pytest.approx((11, 0, 0.9), abs=0.11)


def test_a_push_does_not_send_it_through_such_a_wall():
    box = box_in_a_level(((0.01, 20, 1), (1.5, 0, 0.5)))
    slab("Roof", (-3, 0, 2.8), (6, 9, 1))  # The nearest way out from under it is 4 along X.
    scan()
    with pytest.raises(RuntimeError, match="held by an allowed pair with Level"):
        ops.apply_push()
    assert where(box) == near(0, 0, 0.9)

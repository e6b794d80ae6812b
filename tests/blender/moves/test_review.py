"""Moves leave accepted pairs as they are, and pass through what is ignored."""

import bpy
import numpy as np
import pytest

from support import meshes
from support.clash_scenes import collection_of, cube, instance, scan, select
from support.closeness import near
from support.move_scenes import clashing, floor, mesh_object, move, slab, where
from support.reviewing import statuses

ops = bpy.ops.elbowroom


def plant(name):
    """A post, 0.2 wide, that is accepted 0.5 deep in the ground."""
    post = slab(name, (0, 0, 0.5), (0.1, 0.1, 1))
    scan()
    ops.accept_finding(a=name, b="Ground")
    return post


@pytest.fixture(params=["solid", "sheet"])
def post(request):
    if request.param == "solid":
        slab("Ground", (0, 0, -1), (5, 5, 1))
    else:
        mesh_object("Ground", meshes.grid(10, 4))
    slab("Bedrock", (0, 0, -9), (20, 20, 1))
    return plant("Post")


def is_still_accepted():
    return statuses(scan())["Ground+Post"] == "accepted"


@pytest.mark.parametrize("gap", [0, 0.05])
def test_what_is_free_gives_way_to_a_planted_post(post, told, gap):
    crate = cube("Crate", (0.55, 0, 0.5), size=1)
    move("separate", post, crate, gap=gap)
    assert post.location[:] == (0, 0, 0.5) and where(crate) == near(0.6 + gap, 0, 0.5)
    assert "Moved 1 object\n" in told()


@pytest.mark.parametrize("gap", [0, 0.05])
def test_a_post_that_must_give_way_stays_as_deep(post, told, gap):
    cube("Crate", (0.55, 0, 0.5), size=1)
    move("separate", post, gap=gap)
    assert "Moved 1 object\n" in told()
    assert where(post) == near(-0.05 - gap, 0, 0.5) and is_still_accepted()


def test_a_post_is_not_driven_deeper_to_clear_a_roof(post, told):
    slab("Roof", (0, 0, 1.95), (9, 9, 0.5))
    move("separate", post)
    assert post.location[:] == (0, 0, 0.5)
    assert "Could not clear: Post. Not moved: Post is held by an accepted pair with Ground" in told()


def test_drop_leaves_it_planted_and_lands_things_on_it(post, told):
    cap = cube("Cap", (0, 0, 4), size=0.4)
    move("drop", post, cap)
    assert post.location[:] == (0, 0, 0.5) and where(cap) == near(0, 0, 1.7)
    assert "Dropped 1 object. Not moved: Post is held by an accepted pair with Ground" in told()


def test_slide_takes_it_along_the_ground_and_no_further(post):
    move("slide", post, offset=(2, 1, -3))
    assert where(post) == near(2, 1, 0.5)
    move("slide", post, offset=(9, 0, 3))
    assert 4.8 < post.location.x < 5.1 and post.location.z == 0.5


def test_apply_push_keeps_it_as_deep(post):
    slab("Beam", (0, 0, 1.95), (0.3, 3, 0.5))  # The listed push is 0.05 down.
    scan()
    ops.apply_push(index=0)
    assert np.abs(where(post)) == near(0.4, 0, 0.5) and is_still_accepted()


def test_apply_push_refuses_where_it_would_have_to_sink(post):
    slab("Roof", (0, 0, 1.95), (9, 9, 0.5))
    scan()
    with pytest.raises(RuntimeError, match="held by an accepted pair with Ground"):
        ops.apply_push(index=0)
    assert post.location[:] == (0, 0, 0.5)


def test_a_pair_that_has_got_worse_is_an_ordinary_clash():
    slab("Ground", (0, 0, -1), (5, 5, 1))
    post = plant("Post")
    post.location.z = 0.2
    move("separate", post)
    assert where(post) == near(0, 0, 1)


def test_a_post_that_was_lifted_out_lands_on_the_ground(post):
    post.location.z = 4
    move("drop", post)
    assert where(post) == near(0, 0, 1)


def test_a_pair_that_was_accepted_by_its_loose_parts():
    mesh_object("Ground", meshes.joined(meshes.box((9, 9, 2), (0, 0, -1)), meshes.box(1, (20, 0, 0))))
    post = slab("Post", (0, 0, 0.5), (0.1, 0.1, 1))
    scan(parts=True)
    ops.accept_finding(all_listed=True)
    move("separate", post)
    assert post.location[:] == (0, 0, 0.5)


@pytest.mark.parametrize(("name", "shift"), [("drop", (0, 0, -3)), ("separate", (-0.1, 0, 0))])
def test_two_that_are_accepted_and_selected_go_as_one(name, shift, told):
    floor()
    door, handle = cube("Door", (0, 0, 4)), cube("Handle", (1, 0, 4), size=0.5)
    scan()
    ops.accept_finding(a="Door", b="Handle")
    if name == "separate":
        slab("Wall", (2.15, 0, 5), (1, 9, 4))
    before = where(door, handle)
    move(name, door, handle)
    assert where(door, handle) == pytest.approx(before + shift, abs=1e-3) and "2 objects\n" in told()


def test_an_accepted_gap_is_not_widened_and_an_accepted_contact_is_not_opened(told):
    floor()
    a, b, c = cube("A", (0, 0, 1)), cube("B", (2.05, 0, 1)), cube("C", (-2, 0, 1))
    scan(clearance=0.2)
    ops.accept_finding(all_listed=True)
    move("separate", a, b, c, gap=0.2)
    assert "Moved 0 objects\n" in told()


def ignore_the_object(trigger, prop):
    ops.ignore_objects(object=trigger.name)


def ignore_the_collections(trigger, prop):
    collection_of("Triggers", trigger), collection_of("Props", prop)
    ops.ignore_collections(collection_a="Props", collection_b="Triggers")


def ignore_what_is_instanced(trigger, prop):
    ops.ignore_objects(object=trigger.name)
    collection = collection_of("Kit", trigger)
    instance(collection, "Placed", (0, 0, 0.2))


@pytest.mark.parametrize("ignore", [ignore_the_object, ignore_the_collections, ignore_what_is_instanced])
def test_what_is_ignored_is_no_obstacle(ignore, told):
    floor()
    prop = cube("Prop", (0, 0, 2.9), size=0.4)
    ignore(slab("Trigger", (0, 0, 2), (2, 2, 1)), prop)
    move("separate", prop)
    assert "Moved 0 objects\n" in told()
    move("drop", prop)
    assert where(prop) == near(0, 0, 0.2) and "Dropped 1 object\n" in told()
    move("slide", prop, offset=(0, 0, 5))
    assert where(prop) == near(0, 0, 5.2)


def test_ignored_collections_are_still_in_the_way_of_others():
    floor()
    other = cube("Other", (0, 0, 6), size=0.4)
    ignore_the_collections(slab("Trigger", (0, 0, 2), (2, 2, 1)), cube("Prop", (9, 0, 1)))
    move("drop", other)
    assert where(other) == near(0, 0, 3.2) and not clashing(scan())


def test_an_ignored_object_that_is_dropped_is_named(told):
    floor()
    trigger = cube("Trigger", (0, 0, 3))
    select(trigger)
    ops.ignore_objects()
    move("drop", trigger)
    assert trigger.location.z == 3 and "Trigger is ignored" in told()


@pytest.mark.parametrize("slid", ["Post", "Ground"])
def test_only_a_move_tool_carries_an_acceptance_to_another_place(post, slid):
    move("slide", bpy.data.objects[slid], offset=(2, 1, 0))
    assert is_still_accepted()
    post.location.y -= 2
    assert statuses(scan())["Ground+Post"] == "worse"

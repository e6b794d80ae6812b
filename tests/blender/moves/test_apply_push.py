"""The button that applies one row's push."""

import bpy
import pytest

from support.clash_scenes import (
    collection_of,
    cube,
    instance,
    report,
    room_with_doorway,
    scan,
    select,
    verdicts,
)
from support.closeness import near
from support.faults import failing_in
from support.move_scenes import adopt, where


@pytest.fixture
def pair():
    return cube("A"), cube("B", (1.7, 0.5, 0.8))


def test_it_moves_b_by_the_listed_push_and_the_list_follows(pair):
    cube("C", (0, 9, 0)), cube("D", (0, 9, 1.9))
    push = scan()["findings"][0]["push"]
    start = where(pair[1])
    assert bpy.ops.elbowroom.apply_push(index=0) == {"FINISHED"}
    assert where(pair[1]) == pytest.approx(start + push, abs=1e-6)
    assert verdicts(report()) == {("A", "B"): "touching", ("C", "D"): "penetrating"}


@pytest.mark.parametrize("live", [False, True])
def test_it_takes_the_chosen_row(pair, live):
    cube("C", (0, 9, 0)), cube("D", (0, 9, 1.9))
    scan()
    bpy.ops.elbowroom.live(enable=live)
    bpy.ops.elbowroom.show_finding(index=1)
    bpy.ops.elbowroom.apply_push()
    assert verdicts(report()) == {("A", "B"): "penetrating", ("C", "D"): "touching"}


def test_under_live_it_uses_the_push_for_where_things_are_now(pair):
    bpy.ops.elbowroom.live()
    pair[1].location = (0.5, 1.8, 0.8)
    bpy.ops.elbowroom.apply_push()
    assert where(pair[1]) == near(0.5, 2, 0.8)


def test_a_lock_turns_the_push(pair):
    pair[1].lock_location[0] = True
    scan()
    bpy.ops.elbowroom.apply_push()
    assert where(pair[1]) == near(1.7, 0.5, 2)


def test_a_child_that_it_clashes_with_stays(pair):
    adopt(pair[1], pair[0])
    scan()
    bpy.ops.elbowroom.apply_push()
    assert where(pair[0]) == near(0, 0, 0) and where(pair[1]) == near(2, 0.5, 0.8)


def refused(reason, **arguments):
    before = where(*bpy.context.scene.objects)
    with pytest.raises(RuntimeError, match=reason):
        bpy.ops.elbowroom.apply_push(**arguments)
    assert (where(*bpy.context.scene.objects) == before).all()


def test_refusals(pair):
    refused("Scan this scene first")
    scan()
    refused("The list has 1 row", index=1)
    pair[1].lock_location = (True, True, True)
    refused("B is locked")
    pair[0].location.z = 0.1
    refused("changed since the scan")
    pair[0].location.x = -0.5
    scan(clearance=1)
    refused("do not clash")


def test_it_never_acts_on_an_assumed_containment():
    room_with_doorway("Room"), cube("Chair", size=1)
    scan()
    refused("mesh with holes")


def test_two_pieces_of_one_instance_cannot_be_parted(pair):
    instance(collection_of("Kit", *pair, in_scene=False), "Placed")
    scan()
    refused("both part of Placed")


@pytest.mark.parametrize("how", ["all visible", "selected", "live"])
def test_a_new_clash_is_named_even_outside_the_scan(pair, told, how):
    cube("Wall", (3.9, 0.5, 0.8)), cube("Lid", (1.7, 0.5, 2.7))  # B is in the lid already.
    select(*pair)
    scan(scope="SELECTED" if how == "selected" else "VISIBLE")
    bpy.ops.elbowroom.live(enable=how == "live")
    bpy.ops.elbowroom.apply_push()
    assert "Warning: Moved B by 0.3 m. Now clashes with: Wall\n" in told()


def test_a_new_clash_of_a_child_is_named(pair, told):
    adopt(pair[1], cube("Child", (0, 9, 0)))
    cube("Wall", (2.1, 9, 0))
    select(*pair)
    scan(scope="SELECTED")
    bpy.ops.elbowroom.apply_push()
    assert "Now clashes with: Wall\n" in told()


def test_a_child_that_is_pushed_into_the_other_of_the_pair_names_that(pair, told):
    adopt(pair[1], pair[0])
    adopt(pair[1], cube("Child", (-2.1, 0, 0)))
    select(*pair)
    scan(scope="SELECTED")
    bpy.ops.elbowroom.apply_push()
    assert "Now clashes with: A\n" in told()


@pytest.mark.parametrize("excuse", ["ignored", "allowed", "touching"])
def test_what_a_scan_would_not_list_as_a_clash_is_not_named(pair, told, excuse):
    select(cube("Wall", (4 if excuse == "touching" else 3.9, 0.5, 0.8)))
    if excuse == "ignored":
        bpy.ops.elbowroom.ignore_objects()
    elif excuse == "allowed":
        bpy.ops.elbowroom.add_rule(a="B", b="Wall", max_intrusion=0.2)
    scan()
    bpy.ops.elbowroom.apply_push()
    assert "Info: Moved B by 0.3 m\n" in told()


def test_an_error_while_it_looks_for_new_clashes_takes_the_push_back(pair):
    scan()
    with failing_in("elbowroom.blender_addon.edit.moves", 0):
        refused("on purpose")

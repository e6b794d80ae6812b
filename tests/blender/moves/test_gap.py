"""Separate with a gap spreads the selection, and leaves it standing on what it stood on."""

from itertools import combinations

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support import meshes
from support.clash_scenes import cube, scan
from support.closeness import near
from support.move_scenes import clashing, floor, mesh_object, move, slab, where

GAP, RADIUS = 0.02, 0.04
TOP = meshes.box((1.6, 0.9, 0.04), (0, 0, -0.02))
TABLES = {
    "solid": [TOP],
    "with legs": [meshes.joined(TOP, *(meshes.box((0.1, 0.8, 0.7), (x, 0, -0.39)) for x in (-0.7, 0.7)))],
    "sheet": [meshes.grid(1.6, 4)],
    "sheet facing down": [meshes.inside_out(meshes.grid(1.6))],
    "planks": [meshes.box((0.15, 0.9, 0.04), (0.15 * k, 0, -0.02)) for k in range(-4, 5)],
    "room": [meshes.inside_out(meshes.box((3, 3, 2), (0, 0, 1)))],
}


def mugs(count=6, z=0.05, x=0.0):
    shape = meshes.rod(RADIUS, 0.1, 12)
    places = ((x + 0.06 * (k % 3 - 1), 0.055 * (k // 3) + 0.003 * k, z) for k in range(count))
    return [mesh_object(f"Mug {k}", shape, place) for k, place in enumerate(places)]


def least_gap(names=("Mug", "Mug")):
    found = scan(clearance=0.1)["findings"]
    return min(each["gap"] for each in found if sorted(each[k].split()[0] for k in "ab") == sorted(names))


@pytest.mark.parametrize("along", ["XYZ", "XY"])
@pytest.mark.parametrize("table", TABLES)
def test_mugs_spread_over_their_table(table, along, told):
    for index, part in enumerate(TABLES[table]):
        mesh_object(f"Table {index}", part)
    things = mugs()
    move("separate", *things, gap=GAP, along=along)
    assert "Could not" not in told()
    assert where(*things)[:, 2] == pytest.approx(0.05, abs=1e-5) and np.abs(where(*things)).max() < 0.2
    assert least_gap() == pytest.approx(GAP, abs=1e-4)


@pytest.mark.parametrize(("start", "end"), [(0.04, 0.05), (0.055, 0.055)], ids=["sunk", "hovering"])
def test_a_sunk_one_comes_up_and_a_hovering_one_stays_level(start, end, told):
    mesh_object("Table", TOP)
    things = mugs(3, start)
    move("separate", *things, gap=GAP)
    assert where(*things)[:, 2] == pytest.approx(end, abs=1e-4) and "Could not" not in told()


def test_sunk_ones_that_may_not_rise_stay_on_the_table_and_are_named(told):
    mesh_object("Table", TOP)
    things = mugs(3, 0.045)
    move("separate", *things, gap=GAP, along="XY")
    assert np.abs(where(*things)).max() < 0.2 and "Could not clear: Mug 0" in told()
    assert least_gap() == pytest.approx(GAP, abs=1e-4)


@pytest.mark.parametrize("table", ["solid", "sheet"])
def test_on_a_slope(table, told):
    turn = Matrix.Rotation(0.35, 4, (1, 2, 0))
    things = [mesh_object("Table", TABLES[table][0]), *mugs()]
    for obj in things:
        obj.matrix_world = turn @ Matrix.Translation(obj.location)
    move("separate", *things[1:], gap=GAP)
    assert "Could not" not in told() and least_gap() == pytest.approx(GAP, abs=1e-4)
    assert where(*things[1:]) @ np.array(turn)[:3, 2] == pytest.approx(0.05, abs=2e-5)


def test_on_rough_ground_each_ends_touching_it(told):
    mesh_object("Ground", meshes.grid(2, 30, lambda x, y: 0.02 * np.sin(9 * x) * np.cos(7 * y)))
    things = mugs(z=0.3)
    for obj in things:
        obj.hide_set(True)
    for obj in things:  # One at a time, so that they do not stack.
        obj.hide_set(False)
        move("drop", obj)
        obj.hide_set(True)
    for obj in things:
        obj.hide_set(False)
    move("separate", *things, gap=GAP)
    assert "Could not" not in told() and least_gap() > GAP - 1e-4 and np.abs(where(*things)).max() < 0.25
    assert [each["verdict"] for each in scan()["findings"]] == ["touching"] * len(things)


@pytest.mark.parametrize("joined", [False, True], ids=["two meshes", "one mesh"])
@pytest.mark.parametrize("x", [0.0, 0.02], ids=["flush", "in the wall"])
def test_the_gap_is_kept_from_a_wall(joined, x, told):
    parts = TOP, meshes.box((0.2, 0.9, 1), (0.2, 0, 0.5))
    for index, part in enumerate([meshes.joined(*parts)] if joined else parts):
        mesh_object(f"Part {index}", part)
    things = mugs(3, x=x)
    move("separate", *things, gap=GAP)
    assert "Could not" not in told() and where(*things)[:, 2] == pytest.approx(0.05, abs=1e-5)
    assert where(*things)[:, 0].max() == pytest.approx(0.1 - GAP - RADIUS, abs=1e-4)


def test_one_at_the_edge_is_not_pushed_off():
    mesh_object("Table", TOP)
    outer, inner = cube("Outer", (0.79, 0, 0.05), size=0.1), cube("Inner", (0.71, 0, 0.05), size=0.1)
    move("separate", outer, inner, gap=0.05)
    assert where(outer) == near(0.79, 0, 0.05) and where(inner) == near(0.64, 0, 0.05)


def test_with_no_room_for_the_gap_the_clash_is_ended_and_they_are_named(told):
    floor(), slab("Stool", (0, 0, 0.5), (0.12, 0.06, 0.5))
    boxes = [cube(f"Box {k}", (x, 0, 1.05), size=0.1) for k, x in enumerate((-0.04, 0.04))]
    move("separate", *boxes, gap=0.5)
    assert where(*boxes)[:, 2] == near(1.05, 1.05) and np.abs(where(*boxes)[:, 0]).max() < 0.12
    assert "Could not clear: Box 0, Box 1" in told() and not clashing(scan())


def test_stacks_move_whole(told):
    floor()
    boxes = [cube(f"Box {x} {z}", (x, 0, z)) for x in (-0.9, 0.9) for z in (1, 3, 5)]
    before = where(*boxes)
    move("separate", *boxes, gap=0.2)
    assert where(*boxes) == pytest.approx(before + np.outer(np.sign(before[:, 0]), (0.2, 0, 0)), abs=1e-3)
    assert "Moved 6 objects\n" in told()


def test_mugs_spread_on_a_tray_that_is_selected_too(told):
    mesh_object("Table", TOP), slab("Wall", (0.4, 0, 0.5), (0.1, 0.4, 0.5))
    tray, things = slab("Tray", (0, 0, 0.005), (0.3, 0.3, 0.005)), mugs(z=0.06)
    move("separate", tray, *things, gap=GAP)
    assert "Could not" not in told() and where(tray) == near(-GAP, 0, 0.005)
    assert where(*things)[:, 2] == pytest.approx(0.06, abs=1e-5) and least_gap() > GAP - 1e-4


def test_open_cups_that_overlap_do_not_climb_into_each_other():
    mesh_object("Table", TOP)
    cup = meshes.lathe([(0, 0), (0.04, 0), (0.04, 0.1), (0.035, 0.1), (0.035, 0.005), (0, 0.005)], 12)
    cups = [mesh_object(f"Mug {k}", cup, (0.03 * k, 0.002 * k, 0)) for k in range(3)]
    move("separate", *cups, gap=GAP)
    assert where(*cups)[:, 2] == pytest.approx(0, abs=1e-5)
    assert all(np.linalg.norm(a - b) > 0.095 for a, b in combinations(where(*cups), 2))


def test_books_spread_along_a_tight_shelf_of_one_mesh(told):
    boards = (meshes.box((1, 0.3, 0.02), (0, 0, z)) for z in (-0.01, 0.22))
    mesh_object("Shelves", meshes.joined(*boards))
    books = [slab(f"Book {k}", (0.03 * (k - 1), 0, 0.1), (0.02, 0.08, 0.1)) for k in range(3)]
    move("separate", *books, gap=GAP)
    assert where(*books) == pytest.approx(np.array([(x, 0, 0.1) for x in (-0.06, 0, 0.06)]), abs=1e-3)


def test_a_second_run_moves_nothing(told):
    mesh_object("Table", TOP)
    move("separate", *mugs(), gap=GAP)
    told()
    bpy.ops.elbowroom.separate(gap=GAP)
    assert "Moved 0 objects\n" in told()


def test_a_plank_stays_on_both_its_trestles(told):
    floor()
    things = [*(cube(f"Trestle {x}", (x, 0, 1)) for x in (-3, 3)), slab("Plank", (0, 0, 2.1), (4, 0.5, 0.1))]
    move("separate", *things, gap=0.2)
    assert "Moved 0 objects\n" in told()


def test_with_no_gap_sunk_ones_that_may_not_rise_stay_on_the_table_too(told):
    mesh_object("Table", TOP)
    things = mugs(3, 0.049)
    move("separate", *things, along="XY")
    assert np.abs(where(*things)).max() < 0.1 and "Could not clear: Mug 0" in told()
    assert all(
        "Table" in (each["a"], each["b"]) for each in scan()["findings"] if each["verdict"] != "touching"
    )


@pytest.mark.parametrize("gap", [0, 0.1])
def test_one_that_is_sunk_in_its_like_is_moved_aside(gap):
    cube("Lower")
    upper = cube("Upper", (0.5, 0, 1.9))
    move("separate", upper, along="X", gap=gap)
    assert where(upper) == near(2 + gap, 0, 1.9)


def test_along_z_a_stack_is_opened():
    floor()
    boxes = [cube(f"Box {z}", (0, 0, z)) for z in (1, 3, 5)]
    move("separate", *boxes, along="Z", gap=0.1)
    assert where(*boxes)[:, 2] == near(1, 3.1, 5.2)


def test_ones_that_stand_through_a_cloth_come_up_on_it(told):
    mesh_object("Table", TOP), slab("Cloth", (0, 0, 0.002), (0.5, 0.4, 0.002))
    things = mugs(3)
    move("separate", *things, gap=GAP)
    assert where(*things)[:, 2] == pytest.approx(0.054, abs=1e-4) and np.abs(where(*things)).max() < 0.2
    assert "Could not" not in told()


def test_a_clash_is_ended_even_where_the_footing_cannot_be_kept(told):
    slab("Stool", (0, 0, -0.5), (0.06, 0.06, 0.5))
    boxes = [cube(f"Box {k}", (x, 0, 0.05), size=0.1) for k, x in enumerate((-0.03, 0.03))]
    boxes.append(cube("Box 2", (0, 0.01, 0.05), size=0.1))
    move("separate", *boxes, gap=GAP)
    assert not clashing(scan()) and "Could not clear" in told()

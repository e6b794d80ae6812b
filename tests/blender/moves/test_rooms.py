"""Nothing is moved through a ceiling, or out of a room."""

import bpy
import pytest

from elbowroom.blender_addon.scene.objects import HOLLOW_MARK
from support import meshes
from support.clash_scenes import cube, scan
from support.closeness import near
from support.move_scenes import floor, mesh_object, move, slab, where

ROOM = meshes.box((4, 4, 3), (0, 0, 1.5))
HALL = meshes.box((30, 30, 4), (0, 0, 2))


def prop(z, x=0):
    return cube("Prop", (x, 0, z), size=0.4)


@pytest.mark.parametrize("wind", [meshes.inside_out, lambda mesh: mesh], ids=["inward", "outward"])
@pytest.mark.parametrize(
    ("room", "z"),
    [(ROOM, 1), (ROOM, 2.75), (ROOM, 0.2), (ROOM, 0.15), (ROOM, -0.05), (HALL, 2.5), (HALL, 0.1)],
)
def test_a_prop_lands_on_the_floor_of_a_closed_room(wind, room, z, told):
    mesh_object("Room", wind(room))
    thing = prop(z)
    move("drop", thing)
    message = told()
    assert where(thing) == near(0, 0, 0.2) and "Taken for a room" in message and "clash" not in message


@pytest.mark.parametrize("z", [2.85, 2.95])
def test_one_that_pokes_into_the_ceiling_comes_down(z):
    mesh_object("Room", meshes.inside_out(ROOM))
    thing = prop(z)
    move("drop", thing)
    assert where(thing) == near(0, 0, 0.2)


@pytest.mark.parametrize("wind", [meshes.inside_out, lambda mesh: mesh], ids=["inward", "outward"])
def test_a_wardrobe_in_a_small_room_and_a_box_on_its_roof(wind):
    room = mesh_object("Room", wind(ROOM))
    wardrobe, box = slab("Wardrobe", (0, 0, 1.1), (1, 0.4, 1.2)), prop(5)
    move("drop", wardrobe, box, room)
    assert where(wardrobe, box, room)[:, 2] == near(1.2, 3.2, 0)


@pytest.mark.parametrize("z", [0.1, -0.1, -0.3])
def test_one_that_is_buried_in_the_ground_still_comes_up(z, told):
    slab("Ground", (0, 0, -1), (5, 5, 1))
    thing = prop(z)
    move("drop", thing)
    assert where(thing) == near(0, 0, 0.2) and "Dropped 1 object\n" in told()


def test_one_that_is_sunk_in_a_crate_comes_up():
    floor(), cube("Crate", (0, 0, 1))
    thing = prop(1.9)
    move("drop", thing)
    assert where(thing) == near(0, 0, 2.2)


def shelves(kind, underside):
    """A floor at 0, and a shelf over it."""
    solids = meshes.box((9, 9, 0.2), (0, 0, -0.1)), meshes.box((3, 3, 0.02), (0, 0, underside + 0.01))
    sheets = meshes.grid(9), meshes.moved(meshes.grid(3), meshes.pose((0, 0, underside)))
    parts = solids if "solid" in kind else sheets
    for index, part in enumerate([meshes.joined(*parts)] if "one" in kind else parts):
        mesh_object(f"Part {index}", part)


@pytest.mark.parametrize("kind", ["solids", "one solid", "sheets", "one sheet"])
@pytest.mark.parametrize(
    ("underside", "z"), [(0.4, 0.1), (0.401, 0.15), (0.41, 0.05), (0.45, 0.02), (0.5, 0.19)]
)
def test_one_that_is_sunk_under_a_shelf_stays_under_it(kind, underside, z):
    shelves(kind, underside)
    thing = prop(z)
    move("drop", thing)
    assert where(thing) == near(0, 0, 0.2)


@pytest.mark.parametrize("kind", ["solids", "one solid", "sheets", "one sheet"])
@pytest.mark.parametrize("z", [0.82, 0.89])
def test_one_that_pokes_into_a_shelf_falls_from_it(kind, z):
    shelves(kind, 1)
    thing = prop(z)
    move("drop", thing)
    assert where(thing) == near(0, 0, 0.2)


@pytest.mark.parametrize("kind", ["solids", "one solid", "sheets", "one sheet"])
@pytest.mark.parametrize("z", [0.1, 0.2])
def test_one_that_does_not_fit_stays_and_is_named(kind, z, told):
    shelves(kind, 0.35)
    thing = prop(z)
    move("drop", thing)
    assert (
        where(thing) == near(0, 0, z) and "Dropped 0 objects. No room to get out of a clash: Prop" in told()
    )


def test_copies_at_one_spot_pile_up():
    floor()
    boxes = [cube(f"Box {k}", (0, 0, 3)) for k in range(3)]
    move("drop", *boxes)
    assert sorted(where(*boxes)[:, 2]) == near(1, 3, 5)


@pytest.mark.parametrize("mirror", [1, -1])
@pytest.mark.parametrize(
    ("start", "end"), [((0, 1), (0, 1)), ((1.9, 1), (1.8, 1)), ((0, 0.1), (0, 0.2)), ((0, -0.05), (0, 0.2))]
)
def test_separate_keeps_a_prop_in_a_room_that_faces_inward(start, end, mirror, told):
    mesh_object("Room", meshes.inside_out(ROOM)).scale.x = mirror
    thing = prop(start[1], start[0])
    move("separate", thing)
    assert where(thing) == near(end[0], 0, end[1]) and "Could not" not in told()


def test_slide_and_apply_push_keep_it_there_too():
    mesh_object("Room", meshes.inside_out(ROOM))
    thing = prop(1)
    move("slide", thing, offset=(9, 0, -9))
    assert where(thing) == near(1.8, 0, 0.2)
    scan()
    with pytest.raises(RuntimeError, match="like a room round Prop"):
        bpy.ops.elbowroom.apply_push()
    thing.location = (1.9, 0, 1)
    scan()
    bpy.ops.elbowroom.apply_push()
    assert where(thing) == near(1.8, 0, 1)


@pytest.mark.parametrize("name", ["separate", "drop"])
def test_nothing_is_taken_out_of_a_crate_with_no_bottom(name):
    floor()
    points, faces = meshes.box(2, (0, 0, 1))
    mesh_object("Crate", (points, faces[points[faces][..., 2].max(axis=1) > 0]))
    thing = prop(0.2)
    move(name, thing)
    assert where(thing) == near(0, 0, 0.2)


def test_a_prop_that_is_accepted_in_its_room_is_not_fixed_to_it():
    mesh_object("Room", meshes.inside_out(ROOM))
    thing = prop(1)
    scan()
    bpy.ops.elbowroom.accept_finding(a="Room", b="Prop")
    move("drop", thing)
    assert where(thing) == near(0, 0, 0.2)


@pytest.mark.parametrize("gap", [0, 0.05])
@pytest.mark.parametrize("kind", ["inward", "hollow", "slabs"])
def test_props_lost_in_a_corner_cabinet_come_out_into_the_room(kind, gap, told):
    """The shortest way out is through a wall or the floor."""
    if kind == "slabs":
        slab("Floor", (0, 0, -0.01), (3, 3, 0.01))
        slab("East", (2.01, 0, 1.5), (0.01, 3, 1.5)), slab("North", (0, 2.01, 1.5), (3, 0.01, 1.5))
    else:
        mesh_object("Room", meshes.inside_out(ROOM))[HOLLOW_MARK] = kind == "hollow"
    slab("Cabinet", (1.4, 1.4, 1.2), (0.6, 0.6, 1.2))
    places = (1.85, 1.5, 0.15), (1.7, 1.7, 0.3), (1.5, 1.9, 1.2)
    things = [cube(f"Prop {k}", place, size=0.4) for k, place in enumerate(places)]
    move("separate", *things, gap=gap)
    ends = where(*things)
    assert "Could not" not in told() and ends[:, :2].max() < 1.801 and ends[:, 2].min() > 0.199

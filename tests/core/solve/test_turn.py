"""`free_turn` against trigonometry, and against scans of the poses that it calls free."""

from dataclasses import replace
from math import acos, asin, atan2, hypot, inf, pi

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.world import turn_about
from support import meshes
from support.meshes import body, box, joined, moved, pose, rod, sleeve

ORIGIN, Z = np.zeros(3), np.array([0.0, 0.0, 1.0])
HALF = 0.02  # Of the door's thickness.
DOOR = box((0.9, 2 * HALF, 2), (0.55, 0, 1))  # From x = 0.1 to 1.
WALL = box((4, 0.2, 3), (0, 0.7, 1))  # Its face is at y = 0.6.
AT_THE_WALL = asin(0.6 / hypot(1, HALF)) - atan2(HALF, 1)
FLOOR = box((6, 6, 1), (0, 0, -0.5))
ARM = box((0.8, 2 * HALF, 0.1), (0.6, 0, 0.4))  # The door's outline, above a bearing.
EXACT = 1e-6


def turn(moving, fixed, **options):
    """Each side is a mesh, or a list of meshes."""
    sides = [
        [body(f"{name}{k}", mesh) for k, mesh in enumerate(side if isinstance(side, list) else [side])]
        for name, side in (("moving", moving), ("fixed", fixed))
    ]
    return core.free_turn(*sides, ORIGIN, Z, **options)


def ends(found):
    return found.low, found.high


def about_z(mesh, angle):
    return moved(mesh, turn_about(ORIGIN, Z, angle))


def wall_ends(angle=AT_THE_WALL, within=EXACT):
    return pytest.approx((-pi - angle, angle), abs=within)


def test_a_door_stops_at_a_wall_each_way_and_names_it():
    found = turn(DOOR, [FLOOR, WALL])
    assert ends(found) == wall_ends()
    assert (found.high_stop.moving, found.high_stop.fixed, found.low_stop.fixed) == (
        "moving0",
        "fixed1",
        "fixed1",
    )
    assert found.high_stop.point[:2] == pytest.approx((np.sqrt(1 + HALF**2 - 0.36), 0.6), abs=1e-3)


@pytest.mark.parametrize("length", [1e-200, 1e200])
def test_the_axis_may_have_any_length(length):
    found = core.free_turn([body("Door", DOOR)], [body("Wall", WALL)], ORIGIN, length * Z)
    assert ends(found) == wall_ends()


@pytest.mark.parametrize("seed", range(4))
def test_the_angles_hold_wherever_the_scene_stands(seed):
    random = np.random.default_rng(seed)
    mirror = -1 if seed % 2 else 1
    matrix = meshes.random_pose(random, 20) @ pose(scale=10.0 ** (seed - 1) * np.array([mirror, 1, 1]))
    door, wall, floor = (body(str(k), mesh, matrix) for k, mesh in enumerate((DOOR, WALL, FLOOR)))
    assert ends(core.free_turn([door], [wall, floor], matrix[:3, 3], mirror * matrix[:3, 2])) == wall_ends()


@pytest.mark.parametrize("width", [1e-2, 1e-5])
def test_a_wire_is_not_jumped(width):
    wire = moved(rod(width, 5, 4), pose((0, 0.7, 1)))  # A square, with a corner towards the door.
    reach = hypot(0.7, width)
    angle = pi / 2 - atan2(width, 0.7) - asin(HALF / reach)
    assert ends(turn(DOOR, wire)) == pytest.approx((-pi - angle, angle), abs=EXACT)


def test_a_slanted_wire_meets_the_edge_of_a_blade():
    blade = np.array([(0.1, 0, 1), (1, 0, 1), (0.1, -0.01, 1)]), [(0, 1, 2)]
    wire = body("Wire", rod(1e-6, 3, 3), pose((0.3, 0.4, 1), (30, 20, 0)))
    assert core.free_turn([body("Blade", blade)], [wire], ORIGIN, Z).high == pytest.approx(
        atan2(4, 3), abs=1e-5
    )


@pytest.mark.parametrize("tolerance", [None, 0.01])
def test_a_blade_does_not_pass_between_the_faces_of_a_post(tolerance):
    post = meshes.subdivided(box((0.2, 0.2, 2), (0, 0.7, 0)))  # It has a loop of edges at the blade's height.
    sheet, foil = moved(meshes.grid(0.2), pose((0.7, 0, 0))), box((0.2, 0.2, 0.004), (0.7, 0, 0))
    for blade in sheet, foil:
        assert turn(blade, post, tolerance=tolerance).high == pytest.approx(
            pi / 2 - 2 * atan2(0.1, 0.6), abs=0.01
        )
        assert turn(post, blade, tolerance=tolerance).low == pytest.approx(
            2 * atan2(0.1, 0.6) - pi / 2, abs=0.01
        )


def test_nothing_in_the_way_is_infinite():
    for fixed in [], [FLOOR], [box(0.5, (3, 0, 1))], [sleeve(1.1, 1.2, 5)]:
        found = turn(DOOR, fixed)
        assert ends(found) == (-inf, inf) and found.low_stop is None and found.high_stop is None


def test_convex_shapes_and_margins():
    ball = core.Body("Ball", core.Sphere(0.1), pose((1, 0, 0)))
    post = core.Body("Post", core.Cylinder(0.2, 1), pose((0, 1, 0)))
    for margin in 0, 0.05:
        found = core.free_turn([ball], [replace(post, margin=margin)], ORIGIN, Z)
        assert found.high == pytest.approx(pi / 2 - 2 * asin((0.3 + margin) / 2), abs=3e-5)


@pytest.mark.parametrize("sunk", [0, 5e-5, 1.5e-4, 0.01])
@pytest.mark.parametrize("floor", [FLOOR, meshes.grid(6, 9), box((3, 3, 1), (0, 1.8, -0.5))])
def test_a_door_slides_on_the_floor_that_it_is_on(floor, sunk):
    floor = moved(floor, pose((0, 0, sunk)))
    if floor[0][:, 1].min() > 0 and sunk > 1e-3:  # It does not start on this one, which is then a step.
        assert turn(DOOR, floor).high == pytest.approx(asin(0.3 / hypot(1, HALF)) - atan2(HALF, 1), abs=1e-4)
    else:
        assert ends(turn(DOOR, floor)) == (-inf, inf)
        assert ends(turn(DOOR, joined(floor, WALL))) == wall_ends()


@pytest.mark.parametrize("sunk", [0, 1e-4, 1e-3, 0.015])
def test_a_door_that_is_against_a_stop_can_only_leave(sunk):
    stop = box((0.1, 0.1, 0.5), (0.8, HALF + 0.05 - sunk, 1))
    found = turn(DOOR, stop)
    assert found.high == 0
    behind = atan2(HALF + 0.1 - sunk, 0.75) + asin(HALF / hypot(0.75, HALF + 0.1 - sunk))
    assert found.low == pytest.approx(behind - 2 * pi, abs=EXACT), "once clear, it stops at contact"


@pytest.mark.parametrize("segments", [12, 32])
@pytest.mark.parametrize("shaft", [0.0999, 0.1, 0.1002, 0.11])
def test_a_shaft_turns_in_its_bore_until_its_arm_hits(shaft, segments):
    moving, bore = rod(shaft, 1, segments), sleeve(0.1, 0.15, 0.4, segments)
    assert ends(turn(moving, bore)) == (-inf, inf)
    assert ends(turn(joined(moving, ARM), joined(bore, WALL))) == wall_ends()


def test_a_wire_in_the_mesh_of_a_deep_joint_still_stops_it():
    wire = moved(rod(1e-4, 5, 4), pose((0, 0.7, 1)))
    found = turn(joined(rod(0.1, 1), ARM), joined(box((0.3, 0.3, 0.4)), wire))
    assert found.high == pytest.approx(pi / 2 - atan2(1e-4, 0.7) - asin(HALF / 0.7), abs=EXACT)


def test_a_ball_turns_in_its_socket_about_any_axis():
    ball, socket = body("Ball", meshes.ball(0.95, 32)), body("Socket", meshes.bowl(1.0, 0.05, 32))
    for axis in Z, (1, 0, 0):
        assert ends(core.free_turn([ball], [socket], ORIGIN, axis)) == (-inf, inf)


@pytest.mark.parametrize("size", [0.1, 0.101])
@pytest.mark.parametrize("sides", [4, 6])
def test_a_key_does_not_turn_in_its_hole(sides, size):
    assert ends(turn(rod(size, 1, sides), sleeve(0.1, 0.2, 0.4, sides))) == pytest.approx((0, 0), abs=2e-3)


def test_a_plank_whose_end_touches_a_wall_is_not_a_shaft():
    assert ends(turn(box((2, 0.1, 0.1)), box(1, (1.5, 0, 0)))) == (0, 0)


@pytest.mark.parametrize(("off_centre", "lead"), [(0.005, 1.0), (0.05, acos(0.3))])
def test_a_cam_turns_away_and_round_to_its_follower(off_centre, lead):
    """A slight one rubs until it is as deep as it began. A steep one is stopped where it lands."""
    cam = about_z(moved(rod(0.1, 0.2, 256), pose((off_centre, 0, 0))), 1.0)
    follower = box(1, (0.5 + 0.1 + off_centre * 0.3, 0, 0))
    found = turn(cam, follower)
    assert ends(found) == pytest.approx((0, 2 * pi - 1.0 - lead), abs=0.02)


def test_a_door_turns_in_a_square_post_round_its_hinge():
    door = box((1, 2 * HALF, 2), (0.5, 0, 1))
    assert ends(turn(door, joined(box((0.1, 0.1, 3), (0, 0, 1)), WALL))) == wall_ends()


def test_a_block_that_is_sunk_in_another_gets_no_deeper():
    """The deepest point is not a corner of the overlap, and the faces that it passes are large."""
    for seed in 1, 24, 61:
        random = np.random.default_rng(seed)
        blocks = [
            body(name, box(random.uniform(0.6, 1.2, 3)), meshes.random_pose(random, 0.4)) for name in "ab"
        ]
        found = core.free_turn(blocks[:1], blocks[1:], ORIGIN, Z)

        def depth_at(angle, blocks=blocks):
            posed = replace(blocks[0], matrix=turn_about(ORIGIN, Z, angle) @ blocks[0].matrix)
            return max((each.intrusion for each in core.scan([posed, blocks[1]], push=True)), default=0)

        angles = np.linspace(*np.clip(ends(found), -2 * pi, 2 * pi), 5)
        assert 0 < max(map(depth_at, angles)) <= depth_at(0) / 0.8


def test_a_shallow_overlap_gets_no_deeper_though_the_joint_is_deeper():
    stop = box((0.1, 0.1, 0.5), (0.8, HALF + 0.05 - 0.001, 0.4))
    found = turn(joined(rod(0.1, 1), ARM), joined(box((0.3, 0.3, 0.4)), stop))
    assert found.high == 0 and found.low < -6


def test_surfaces_stop_each_other_and_slide_on_a_floor():
    def sheet(*corners):
        return np.array(corners, dtype=float), np.array([(0, 1, 2), (0, 2, 3)])

    door = sheet((0, 0, 0), (1, 0, 0), (1, 0, 2), (0, 0, 2))
    wall = sheet((-2, 0.6, -1), (2, 0.6, -1), (2, 0.6, 3), (-2, 0.6, 3))
    jamb = sheet((0, 0, 0), (-0.1, 0, 0), (-0.1, 0, 2), (0, 0, 2))
    for floor in meshes.grid(6, 4), meshes.inside_out(meshes.grid(6, 4)), FLOOR:
        assert ends(turn(door, [floor, wall])) == wall_ends(asin(0.6))
    assert ends(turn(door, jamb)) == pytest.approx((-pi, pi), abs=1e-3)


def test_a_closed_room_is_in_the_way_of_what_is_in_it():
    room = meshes.inside_out(box((8, 8, 4), (0, 0.6 - 4, 1)))
    assert ends(turn(DOOR, room)) == wall_ends()


SHORT = asin(0.55 / hypot(1, HALF)) - atan2(HALF, 1)  # With a clearance of 0.05.


@pytest.mark.parametrize("lift", [0, 0.01, 0.05, -0.01])
def test_a_clearance_is_kept_but_not_from_the_floor_under_the_door(lift):
    door = moved(DOOR, pose((0, 0, lift)))
    for fixed in [FLOOR, WALL], joined(meshes.subdivided(FLOOR, 3), WALL):
        assert ends(turn(door, fixed, clearance=0.05)) == wall_ends(SHORT, 1e-5)


@pytest.mark.parametrize("lift", [0, 0.01])
def test_a_clearance_is_not_kept_from_the_next_tile_of_the_floor(lift):
    tiles = [box((2, 2, 1), (x, y, -0.5 - lift)) for x in (-1.2, 0.8) for y in (-1.8, 0.2)]
    assert ends(turn(DOOR, [*tiles, WALL], clearance=0.05)) == wall_ends(SHORT, 1e-5)
    handle, bench = box(0.1, (1.2, 0, 1)), box((0.2, 0.2, 0.94), (0, 1.2, 0.47))
    assert turn([DOOR, handle], [*tiles, bench], clearance=0.05).high_stop.moving == "moving1"


@pytest.mark.parametrize("shaft", [0.1, 0.098])
def test_a_clearance_does_not_jam_a_bearing(shaft):
    found = turn(joined(rod(shaft, 1), ARM), joined(sleeve(0.1, 0.15, 0.4), WALL), clearance=0.05)
    assert ends(found) == wall_ends(SHORT, 1e-5)


@pytest.mark.parametrize("angle", [SHORT, SHORT + 0.02])
def test_what_is_within_the_clearance_gets_no_nearer(angle):
    for fixed in WALL, joined(FLOOR, WALL):
        found = turn(about_z(DOOR, angle), fixed, clearance=0.05)
        assert found.high == 0 and found.low == pytest.approx(-pi - SHORT - angle, abs=1e-5)


@pytest.mark.parametrize("clearance", [0, 0.1])
@pytest.mark.parametrize("seed", range(6))
def test_scans_agree_on_concave_bodies(seed, clearance):
    random = np.random.default_rng(seed)
    shapes = meshes.torus(0.6, 0.15, 16), meshes.bowl(0.7, 0.1, 12), box((1.5, 0.1, 0.2))
    places = (pose((1.5, 0, 0)), pose((-1.5, 0.3, 0.1)))
    moving, fixed = (
        body(str(k), shapes[random.integers(3)], place @ meshes.random_pose(random, 0.1))
        for k, place in enumerate(places)
    )
    found = core.free_turn([moving], [fixed], ORIGIN, Z, clearance)

    def finding_at(angle):
        posed = replace(moving, matrix=turn_about(ORIGIN, Z, angle) @ moving.matrix)
        return core.scan([posed, fixed], clearance=10)[0]

    for end in ends(found):
        at_the_end = finding_at(end)
        assert not at_the_end.is_clash and at_the_end.gap == pytest.approx(
            clearance, abs=at_the_end.tolerance
        )
        assert all(finding_at(end * share).gap > clearance for share in (0.6, 0.8, 0.9, 0.97, 0.999))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"moving": []}, "nothing to move"),
        ({"moving": body("Door", DOOR)}, "list of bodies"),
        ({"fixed": [None]}, "must each be a Body"),
        ({"axis": (0, 0, 0)}, "axis must not be zero"),
        ({"origin": (0, np.nan, 0)}, "origin must be finite"),
        ({"clearance": -1}, "clearance"),
        ({"tolerance": -1}, "tolerance"),
    ],
)
def test_bad_input_is_named(changes, message):
    arguments = {"moving": [body("Door", DOOR)], "fixed": [], "origin": ORIGIN, "axis": Z} | changes
    with pytest.raises(ValueError, match=message):
        core.free_turn(**arguments)

"""First contact against closed forms, and against dense sampling."""

import numpy as np
import pytest

from elbowroom import core
from support.meshes import ball, body, box, grid, joined, moved, pose, random_pose, rod, sleeve, torus

TOLERANCE = 0.001
WALLS = {"box": core.Box((0.005, 2, 2)), "mesh": body("", box((0.01, 4, 4))).shape}


def contact(a, motion_a, b, motion_b=None):
    return core.first_contact(a, motion_a, b, motion_b, TOLERANCE)


@pytest.mark.parametrize("wall", WALLS)
@pytest.mark.parametrize("shape", [core.Sphere(0.05), core.Box((0.05,) * 3), body("", ball(0.05)).shape])
def test_a_small_fast_body_does_not_pass_a_thin_wall(shape, wall):
    found = contact(core.Body("b", shape, pose((-50, 0, 0))), pose((63, 0, 0)), core.Body("w", WALLS[wall]))
    assert found.time * 113 == pytest.approx(50 - 0.055 + TOLERANCE, abs=TOLERANCE)
    assert found.point[0] == pytest.approx(-0.005, abs=2 * TOLERANCE)


def test_both_may_move():
    one, other = (core.Body("same name", core.Box((0.5,) * 3), pose((x, 0, 0))) for x in (-5, 4))
    assert contact(one, pose((9, 0, 0)), other, pose((-7, 0, 0))).time == pytest.approx(8 / 25, abs=1e-4)
    assert contact(one, pose((90, 0, 0)), other, pose((99, 0, 0))) is None


@pytest.mark.parametrize(
    ("motion", "degrees"),
    [
        (pose(degrees=(0, 0, 170)), 170),
        ([pose(degrees=(0, 0, 120 * step)) for step in (1, 2, 3, 4)], 480),
        (lambda time: pose(degrees=(0, 0, 32 * 360 * time)), 32 * 360),  # Every even sample looks the same.
    ],
)
def test_a_blade_meets_a_post(motion, degrees):
    blade, post = body("blade", box((4, 0.02, 0.02))), body("post", box((0.02, 0.02, 1), (0, 1.5, 0)))
    touch = 90 - np.degrees(np.arctan2(0.01, 1.49) + np.arcsin(0.01 / 1.49))
    assert contact(blade, motion, post).time * degrees == pytest.approx(touch, abs=0.1)


@pytest.mark.parametrize("floor", [grid(40, 7), box((40, 40, 1), (0, 0, -0.5))])
@pytest.mark.parametrize("sunk", [0.0, 0.4 * TOLERANCE])
def test_sliding_and_spinning_on_a_tilted_floor_is_no_contact(floor, sunk):
    tilt, asked = pose((3, 2, 1), (20, 30, 40)), []

    def slide(time):
        asked.append(time)
        return tilt @ pose((-9 + 18 * time, 0, 0.5 - sunk), (0, 0, 200 * time))

    assert contact(body("crate", box(1)), slide, body("floor", floor, tilt)) is None
    assert len(asked) < 200


def test_sliding_into_a_thin_wall_that_is_part_of_the_floor():
    room = body("room", joined(grid(400), box((0.01, 1, 1), (7.3, 0, 0.5))))
    found = contact(body("puck", box(0.05), pose((-150, 0, 0.025))), pose((150, 0, 0.025)), room)
    assert 300 * found.time - 150 == pytest.approx(7.27, abs=3 * TOLERANCE)


def test_a_needle_thinner_than_the_tolerance_does_not_slip_between_triangles():
    needle = body("needle", box((0.2, 0.0004, 0.0004)), pose((-5, 0, 0)))
    assert contact(needle, pose((7.7, 0, 0)), body("wall", box((0.05, 4, 4)))) is not None


def test_what_only_looks_like_a_clash():
    assert contact(body("b", ball(0.5), pose((0, 0, -9))), pose((0, 0, 9)), body("ring", torus())) is None
    shaft, bore = body("shaft", rod(1, 3)), body("bore", sleeve(1.02, 2, 1))
    assert contact(shaft, pose(degrees=(0, 0, 170)), bore) is None


@pytest.mark.parametrize("knot", range(3))
def test_a_touch_at_a_knot_that_the_other_motion_does_not_share(knot):
    poses = [pose((-1 + 2 * TOLERANCE if each == knot else -50, 0, 0)) for each in range(3)]
    sway = [pose((0, each % 2, 0)) for each in range(7)]
    found = contact(body("a", box(1), pose((-50, 0, 0))), poses, body("wall", box((1, 9, 9))), sway)
    assert found.time == pytest.approx((knot + 1) / 3, abs=1e-5)


def test_contact_that_cannot_be_proven_is_not_called_clear():
    roller, wall = body("roller", rod(0.1, 1, 24)), body("wall", box((1, 9, 9), (0.5999, 0, 0)))
    with pytest.raises(ValueError, match="proven clear"):
        contact(roller, lambda time: pose(degrees=(0, 0, 1e6 * time)), wall)


def test_a_clash_at_the_start_and_growth():
    big, small = body("big", box(2)), body("small", box(0.5))
    assert contact(big, None, small).time == 0
    beside = body("beside", box(1), pose((3, 0, 0)))
    assert contact(big, pose(scale=4), beside).time == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize("seed", range(4))
def test_nothing_that_sampling_finds_comes_earlier(seed):
    random = np.random.default_rng(seed)
    ring, start = body("ring", moved(torus(1, 0.1, 12), random_pose(random, 0.2))), random_pose(random, 0.3)
    spin = random.uniform(-500, 500, 3)

    def path(time):
        return pose((8 * time - 4, 0, 0), spin * time) @ start

    def clashes(time):
        return any(each.is_clash for each in core.scan([ring, body("stick", stick, path(time))], TOLERANCE))

    stick = box((2.5, 0.05, 0.05))
    found = contact(body("stick", stick, path(0)), path, ring)
    assert clashes(found.time)
    assert not any(map(clashes, np.linspace(0, found.time - 1e-4, 40)))


@pytest.mark.parametrize(
    ("motion", "cause"),
    [
        (np.eye(3), "shape"),
        (np.full((4, 4), np.nan), "finite"),
        (np.zeros((0, 4, 4)), "at least one"),
        (np.diag([-1.0, 1, 1, 1]), "mirrors"),
        (np.diag([0.0, 1, 1, 1]), "zero scale"),
    ],
)
def test_bad_motions_are_refused(motion, cause):
    with pytest.raises(ValueError, match=cause):
        contact(body("a", box()), motion, body("b", box()))

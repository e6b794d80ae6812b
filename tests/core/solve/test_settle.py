"""Settle, against closed forms and against a scan of where it leaves things."""

from dataclasses import replace

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.solve import Joints, settle_movers
from support.internals import lower_limit
from support.meshes import ball, body, bowl, box, grid, joined, pose, rod, split, torus

SLAB = body("Floor", box((40, 40, 1), (0, 0, -0.5)))
SHEET = body("Floor", grid(40, 6))


def settle(still, moving, **options):
    mover = np.array([-1] * len(still) + list(range(len(moving))))
    result = finish(settle_movers([*still, *moving], mover, **options))
    assert not result.is_restless.any()
    return [
        replace(b, matrix=motion @ b.matrix) for b, motion in zip(moving, result.motions, strict=True)
    ], result


def points(one):
    return one.shape.vertices @ one.matrix[:3, :3].T + one.matrix[:3, 3]


def assert_at_rest(still, settled):
    findings = core.scan([*still, *settled])
    assert not [each.key for each in findings if each.is_clash]
    assert {name for each in findings for name in each.key} >= {each.name for each in settled}
    for before, after in zip(settled, settle(still, settled)[0], strict=True):
        size = np.linalg.norm(np.ptp(points(before), axis=0))
        assert np.linalg.norm(points(after) - points(before), axis=1).max() < 0.01 * size


@pytest.mark.parametrize("floor", [SLAB, SHEET], ids=["slab", "sheet"])
@pytest.mark.parametrize(("height", "degrees"), [(300, (20, 30, 10)), (1, (45, 0, 0)), (0, (35, 5, 80))])
def test_a_tilted_box_ends_flat_on_a_face(floor, height, degrees):
    (cube,), _ = settle([floor], [body("Box", split(box(1)), pose((0, 0, height), degrees, (1, -1, 1)))])
    heights = np.sort(np.unique(points(cube), axis=0)[:, 2])
    assert heights == pytest.approx([0] * 4 + [1] * 4, abs=1.7e-4)


def test_a_ball_ends_at_the_bottom_of_a_bowl():
    """A true ball in a true bowl would have its centre 0.95 - 0.2 under the rim."""
    (found,), _ = settle([body("Bowl", bowl())], [body("Ball", ball(0.2), pose((0.5, 0.2, 0.5)))])
    assert found.matrix[:2, 3] == pytest.approx([0, 0], abs=0.01)
    assert found.matrix[2, 3] == pytest.approx(-0.75, abs=0.003)


@pytest.mark.parametrize(("centre", "tips"), [(-0.02, False), (0.02, True)])
def test_a_plank_tips_if_its_centre_is_past_the_ledge(centre, tips):
    still = [SLAB, body("Ledge", box((4, 4, 0.5), (-2, 0, 0.25)))]
    (plank,), _ = settle(still, [body("Plank", box((3, 0.5, 0.05)), pose((centre, 0, 0.7)))])
    assert points(plank)[:, 2].min() == pytest.approx(0 if tips else 0.5, abs=3e-4)
    assert_at_rest(still, [plank])


@pytest.mark.parametrize(("degrees", "stays"), [(30, True), (40, False)])
def test_a_slope_holds_a_box_up_to_35_degrees(degrees, stays):
    ramp = body("Ramp", box((6, 6, 0.2), (0, 0, -0.1)), pose((0, 0, 3), (0, degrees, 0)))
    start = body("Box", box((1, 1, 0.3), (0, 0, 0.15)), ramp.matrix)
    (end,), _ = settle([SLAB, ramp], [start])
    assert np.array_equal(end.matrix, start.matrix) if stays else points(end)[:, 2].min() < 1e-3


def crate(width):
    walls = [box((0.1, width, 9), (x * width / 2, 0, 4.5)) for x in (-1, 1)]
    walls += [box((width, 0.1, 9), (0, y * width / 2, 4.5)) for y in (-1, 1)]
    return body("Crate", joined(box((width, width, 0.1), (0, 0, -0.05)), *walls))


HEAPS = {
    "concave": [torus(0.6, 0.2, 12), bowl(0.7, 0.1, 8), joined(box((1.5, 0.3, 0.3)), box((0.3, 1.2, 0.3)))],
    "thin": [box((1.5, 1, 0.005))],
    "sheets": [grid(1.5, 1)],
    "of all sizes": [box(0.1), box(1.5), rod(0.2, 1.5, 8)],
}


@pytest.mark.parametrize("kind", HEAPS)
def test_an_overlapping_heap_comes_to_rest_in_its_crate(kind):
    random, shapes, still = np.random.default_rng(1), HEAPS[kind], [crate(4)]
    heap = [
        body(
            f"Prop {k}",
            shapes[k % len(shapes)],
            pose(random.uniform(-0.7, 0.7, 3) + (0, 0, 2), random.uniform(0, 360, 3)),
        )
        for k in range(9)
    ]
    assert sum(each.is_clash for each in core.scan(heap)) > 3
    settled, _ = settle(still, heap)
    assert max(np.abs(points(each)[:, :2]).max() for each in settled) < 2
    assert_at_rest(still, settled)


def test_copies_in_one_place_spread_without_flying_apart():
    settled, _ = settle([SHEET], [body(f"Box {k}", box(1)) for k in range(6)])
    assert max(np.abs(points(each)).max() for each in settled) < 3
    assert_at_rest([SHEET], settled)


def test_a_ring_stays_on_its_peg():
    still = [SLAB, body("Peg", rod(0.05, 6, 8))]
    (ring,), _ = settle(still, [body("Ring", torus(segments=12), pose((0.4, 0, 2), (30, 0, 0)))])
    assert np.hypot(*ring.matrix[:2, 3]) < 0.7 and points(ring)[:, 2].max() < 0.51


def test_what_falls_off_is_put_back_and_what_has_nothing_below_stays():
    places = {"Off": 1.05, "On": 0, "Beside": 5}
    moving = [body(name, box(0.3), pose((x, 0, 0.5))) for name, x in places.items()]
    settled, result = settle([body("Table", box((2, 2, 0.1)))], moving)
    assert result.has_fallen.tolist() == [True, False, False]
    assert result.is_unsupported.tolist() == [False, False, True]
    assert [each.matrix[2, 3] for each in settled] == pytest.approx([0.5, 0.2, 0.5], abs=1e-4)


def test_what_lands_where_a_fallen_one_is_put_back_makes_room_or_is_not_called_at_rest(monkeypatch):
    table = body("Table", box((2, 2, 0.1)))
    moving = [
        body("Off", box(0.3), pose((1.13, 0, 0.25))),
        body("Plank", box((1.8, 1, 0.3)), pose((0.15, 0, 30))),
    ]
    settled, result = settle([table], moving)
    assert result.has_fallen.tolist() == [True, False]
    assert not [each.key for each in core.scan([table, *settled]) if each.is_clash]
    lower_limit(monkeypatch, "solve.settling.settle._ROUNDS", 1)
    assert finish(settle_movers([table, *moving], np.array([-1, 0, 1]))).is_restless.tolist() == [False, True]


def test_a_floor_that_is_free_to_move_holds_the_rest():
    (floor, cube), _ = settle([], [SLAB, body("Box", box(1), pose((0, 0, 0.3), (10, 0, 0)))])
    assert np.array_equal(floor.matrix, SLAB.matrix) and cube.matrix[2, 3] == pytest.approx(0.5, abs=2e-4)


@pytest.mark.parametrize("height", [2, -0.05])
def test_joints_hold(height):
    """It may only rise or sink, and turn about X, through one end."""
    joints = Joints(
        np.array([[0.0, -1, height]]),
        np.diag([0.0, 0, 1])[None],
        np.diag([1.0, 0, 0])[None],
        np.zeros((1, 3)),
    )
    start = body("Bar", box((0.2, 2, 0.2), (0, 1, 0)), pose((0, -1, height), (30, 0, 0)))
    (bar,), _ = settle([SLAB], [start], joints=joints)
    assert bar.matrix[:3] == pytest.approx(pose((0, -1, 0.1))[:3], abs=2e-4)
    assert bar.matrix[:2, 3] == pytest.approx([0, -1], abs=1e-12)

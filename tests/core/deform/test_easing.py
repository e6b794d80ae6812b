"""Easing cloth out of obstacles, judged by brute force and by closed forms."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.deform import ease_out
from support import garments, meshes
from support.garments import gap_between, shifted, strain, thickened, trunk, tube

GAP = 0.002
SHIRT = shifted(tube(0.16, 0.5, 16, 8), (0.025, 0, 0))


def eased(cloth, *obstacles, gap=GAP, falloff=0.0):
    bodies = [meshes.body(str(number), each) for number, each in enumerate(obstacles)]
    return cloth[0] + finish(ease_out(garments.as_displayed(cloth), bodies, gap, falloff)), cloth[1]


def cleared(cloth, *obstacles, gap=GAP):
    """The result, which keeps the gap and little more."""
    result = eased(cloth, *obstacles, gap=gap)
    assert gap * (1 - 1e-6) <= gap_between(result, meshes.joined(*obstacles)) < 2 * gap
    return result


def radii(mesh):
    return np.hypot(*mesh[0].T[:2])


def test_the_move_is_short_smooth_and_local():
    result = cleared(SHIRT, trunk())
    moves = result[0] - SHIRT[0]
    assert radii(result).min() > 0.15
    assert np.linalg.norm(moves, axis=1).max() < 1.3 * (0.015 + GAP)
    assert strain(SHIRT, moves) < 0.3
    assert not moves[SHIRT[0][:, 0] > 0.08].any()


@pytest.mark.parametrize("scale", [1e-3, 1e3])
def test_size_and_place_do_not_matter(scale):
    matrix = meshes.pose(np.array([30, -20, 10]) * scale, (20, 50, 70), scale)
    cleared(meshes.moved(SHIRT, matrix), meshes.moved(trunk(), matrix), gap=GAP * scale)


def test_a_coarse_face_clears_a_bump_that_touches_none_of_its_edges():
    cloth = meshes.grid(1.0, 1)
    result = cleared(cloth, shifted(meshes.ball(0.1, 16), (0.25, -0.2, -0.06)))
    assert 0.04 < result[0][:, 2].max() < 0.1


def test_cloth_is_lifted_off_a_spike_by_its_shorter_end():
    result = cleared(meshes.grid(1.0, 4), shifted(meshes.rod(0.005, 0.3, 8), (0.07, 0.1, -0.08)))
    assert result[0][:, 2].max() > 0.07 and result[0][:, 2].min() >= 0


def test_a_sleeve_past_the_middle_of_an_arm_comes_back_round_it():
    sleeve = shifted(tube(0.05, 0.3, 16, 6), (0.054, 0, 0))
    rings = cleared(sleeve, trunk(0.04, 0.6, 16))[0].reshape(6, 16, 3)
    around = rings[..., 0] + 1j * rings[..., 1]
    assert np.angle(np.roll(around, -1, axis=1) / around).sum(axis=1) == pytest.approx(2 * np.pi)


def test_cloth_in_an_arm_goes_back_between_it_and_the_torso():
    arm = shifted(trunk(0.05, 0.9, 16), (0.21, 0, 0))
    result = cleared(tube(0.185, 0.5, 32, 6), meshes.joined(trunk(), arm))
    assert radii(result).min() > 0.15 and result[0][::32, 0].max() < 0.16


def test_cloth_wholly_inside_a_solid_comes_out():
    assert radii(cleared(tube(0.13, 0.5, 16, 6), trunk())).min() > 0.15


def test_overlapping_obstacles_are_cleared_together():
    ball = shifted(meshes.ball(0.05, 12), (-0.13, 0, 0))
    result = cleared(SHIRT, trunk(), ball)
    assert garments.share_inside(result, ball) == garments.share_inside(result, trunk()) == 0


@pytest.mark.parametrize(
    "body",
    [
        tube(0.15, 0.7),
        meshes.inside_out(tube(0.15, 0.7)),
        meshes.split(meshes.some_flipped(tube(0.15, 0.7))),
        meshes.without(trunk(), [120, 121, 150]),
        thickened(tube(0.147, 0.7), 0.003),
    ],
    ids=["open", "inside out", "soup", "holes", "thin solid"],
)
def test_untidy_obstacles_end_up_under_the_shirt(body):
    assert radii(cleared(SHIRT, body)).min() > 0.15


@pytest.mark.parametrize(
    "jacket", [tube(0.175, 0.7), thickened(tube(0.175, 0.7), 0.003)], ids=["open", "thick"]
)
def test_a_shirt_goes_back_under_a_jacket(jacket):
    result = cleared(SHIRT, trunk(), jacket)
    assert radii(result).min() > 0.15 and radii(result).max() < 0.175


def test_cloth_that_hangs_below_a_surface_without_passing_through_it_stays():
    sunk, below = shifted(meshes.ball(0.2, 12), (0, 0, 0.17)), shifted(meshes.grid(0.1, 2), (0.6, 0, -0.05))
    cloth = meshes.joined(sunk, below)
    points = cleared(cloth, meshes.grid(3.0))[0]
    assert points[: len(sunk[0]), 2].min() > 0 and (points[len(sunk[0]) :] == below[0]).all()


def test_a_thick_garment_keeps_its_thickness():
    points = cleared(thickened(SHIRT, 0.004), trunk())[0]
    outer, inner = (np.hypot(*layer.T[:2]) for layer in np.split(points, 2))
    assert (outer - inner).min() > 0.003 and (outer - inner).max() < 0.005


def test_mixed_winding_and_split_faces_change_nothing():
    soup = meshes.split(meshes.some_flipped(SHIRT))
    assert len(meshes.welded(cleared(soup, trunk()))[0]) == len(SHIRT[0])


def test_a_gap_of_zero_ends_in_touching():
    result = eased(SHIRT, trunk(), gap=0.0)
    assert 0 < gap_between(result, trunk()) < 3e-4


def test_what_cannot_be_cleared_is_not_dragged_about_and_the_rest_is_cleared():
    """A closed bag cannot get off a long pole, but it can get out of the ball beside it."""
    bag, pole = meshes.welded(meshes.ball(0.3, 24)), meshes.rod(0.04, 6.0, 8)
    ball = shifted(meshes.ball(0.1, 12), (0.38, 0, 0))
    result = eased(bag, pole, ball)
    assert gap_between(result, ball) >= GAP
    assert np.linalg.norm(result[0] - bag[0], axis=1).max() < 0.12


@pytest.mark.parametrize("seed", range(6))
def test_random_pushes_leave_no_clash(seed):
    random = np.random.default_rng(seed)
    body = meshes.joined(trunk(), shifted(meshes.ball(0.07, 12), (0.11, 0, random.uniform(-0.2, 0.2))))
    push = meshes.pose(random.uniform(-0.04, 0.04, 3), random.uniform(-8, 8, 3))
    result = cleared(
        meshes.moved(tube(0.16, 0.5, random.integers(6, 24), random.integers(3, 10)), push), body
    )
    assert core.scan([meshes.body("Shirt", result), meshes.body("Body", body)], clearance=0.999 * GAP) == []


@pytest.mark.parametrize(("gap", "message"), [(-1, "zero or more"), (np.nan, "finite"), (2.0, "right unit")])
def test_a_senseless_gap_is_refused(gap, message):
    with pytest.raises(ValueError, match=message):
        eased(SHIRT, trunk(), gap=gap)

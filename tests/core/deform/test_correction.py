"""A correction through time, and keeping a garment from crossing itself."""

from dataclasses import replace

import numpy as np
import pytest

from elbowroom.core.base import finish
from elbowroom.core.deform import (
    Correction,
    SelfContact,
    ease_further,
    ease_out,
    faults_in,
    in_small_steps,
    worst_first,
)
from support import garments, meshes
from support.garments import gap_between, shifted

UP = np.array([[0, 0, 1.0], [0, 0, 0]])


def as_keyed(correction, moment, error=1e-6):
    return sum(
        np.interp(moment, list(weights), list(weights.values())) * offsets
        for _, offsets, weights in finish(correction.correctives(error))
    )


@pytest.mark.parametrize("seed", range(5))
def test_whatever_is_added_is_there_at_its_moment_never_pops_and_is_keyed_exactly(seed):
    random, correction, longest = np.random.default_rng(seed), Correction(5, 4), 0.0
    for moment in random.integers(40, 120, 12) / 4:
        added, frames = random.normal(size=(5, 3)) * random.random(), np.arange(-10, 50)
        wanted, before = correction.at(moment) + added, np.array([correction.at(at) for at in frames])
        start, end = correction.add(moment, added)
        after = np.array([correction.at(at) for at in frames])
        longest = max(longest, np.linalg.norm(after, axis=2).max())
        assert correction.at(moment) == pytest.approx(wanted, abs=1e-5)
        assert np.linalg.norm(np.diff(after, axis=0), axis=2).max() <= 1.002 * longest / 4
        outside = (frames <= start) | (frames >= end)
        assert after[outside] == pytest.approx(before[outside], abs=1e-6)
    assert not correction.at(0).any() and not correction.at(40).any()
    for moment in random.uniform(0, 40, 10):
        assert as_keyed(correction, moment) == pytest.approx(correction.at(moment), abs=1e-5)


def test_a_shape_that_stays_or_comes_back_smaller_is_one_key():
    correction = Correction(2, 4)
    for frame, share in (10, 1), (14, 1), (18, 1), (40, 0.5):
        correction.add(frame, share * UP)
    (only,) = finish(correction.correctives(1e-6))
    assert only.weights == {6: 0, 10: 1, 18: 1, 22: 0, 36: 0, 40: 0.5, 44: 0}


def test_what_is_left_after_taking_some_back_still_fades():
    correction = Correction(2, 4)
    for frame in 10, 14, 18, 22, 26:
        correction.add(frame, np.array([[0, 0, 9.0 * (frame == 18)], [0, 0, 1]]))
    correction.take_back({frame: np.array([1.0, frame == 18]) for frame in range(15, 22)})
    left = np.array([correction.at(frame)[:, 2] for frame in range(12, 25)])
    assert not left[:, 0].any() and left[:, 1] == pytest.approx(np.minimum(abs(np.arange(-6, 7)) / 4, 1))


def test_no_key_lies_beyond_the_limits():
    correction = Correction(2, 4, 0, 10)
    correction.add(1, UP)
    correction.add(10, UP)
    assert finish(correction.correctives(1e-6))[0].weights == {0: 0.75, 1: 1, 5: 0, 6: 0, 10: 1}


def test_faults_are_frames_that_lack_the_gap_and_dips_between_them_and_come_in_either_order():
    curve = [(0, 4), (1.5, 0.5), (2, 4), (2.5, 1.5), (3, 4), (4, 0), (6, -3), (9, 0), (10, 4)]
    faults = faults_in(curve, range(11), 2, "Arm")
    assert worst_first(faults, 2) == [6, 8, 4, 1, 7, 5, 9, 1.5]
    assert in_small_steps(faults[-1:], range(1, 11)) == [1, 1.25, 1.5, 1.75, 2, 2.25, 2.5, 2.75, 3]


def layers(cloth, count):
    return garments.part(cloth, np.arange(len(cloth[0])) < count), garments.part(
        cloth, np.arange(len(cloth[0])) >= count
    )


LINING = meshes.grid(1.0, 12)
LINED = meshes.joined(LINING, shifted(meshes.grid(1.0, 3), (0, 0, 0.004)))
BALL = shifted(meshes.ball(0.2, 8), (0.01, 0.02, -0.16))


def test_a_fine_lining_takes_its_coarse_coat_along():
    moves = finish(ease_out(garments.as_displayed(LINED), [meshes.body("Ball", BALL)], 0.002))
    lining, coat = layers((LINED[0] + moves, LINED[1]), len(LINING[0]))
    assert gap_between(lining, coat) > 1e-4 and gap_between(lining, BALL) >= 0.002 * (1 - 1e-6)


def test_layers_that_earlier_moments_have_crossed_are_parted():
    earlier = np.zeros_like(LINED[0])
    earlier[len(LINING[0]) // 2, 2] = 0.05
    crossed = LINED[0] + earlier, LINED[1]
    assert gap_between(*layers(crossed, len(LINING[0]))) < 1e-12
    eased = finish(ease_further(garments.as_displayed(crossed), earlier, [], 0.002))
    assert gap_between(*layers((crossed[0] + eased.offsets, LINED[1]), len(LINING[0]))) > 1e-4


def test_split_seams_and_crossings_that_the_garment_came_with_do_not_count():
    sheet = meshes.grid(1.0, 6)
    crossed = meshes.split(
        meshes.joined(sheet, meshes.moved(sheet, meshes.pose((0.03, 0.02, 0), (50, 0, 0))))
    )
    moves = 0.03 * np.sin(5 * crossed[0][:, [1, 2, 0]])
    assert not finish(SelfContact(garments.as_displayed(crossed)).crossing(moves.T)).size


def test_a_quad_is_tested_along_both_of_its_diagonals():
    quad = np.array([(0, 0, 0), (1, 0, 0), (1, 1, 0), (0, 1, 0.0)]), np.array([(0, 1, 2), (0, 2, 3)])
    garment = garments.as_displayed(meshes.joined(quad, shifted(meshes.grid(0.2, 1), (0.5, 0.5, 0.2))))
    moves = np.zeros((3, 8))
    moves[2, [1, 3]] = 0.21  # A ridge along the other diagonal would reach the patch.
    assert not finish(SelfContact(garment).crossing(moves)).size
    assert finish(SelfContact(replace(garment, quads=np.array([[0, 1, 2, 3]]))).crossing(moves)).size

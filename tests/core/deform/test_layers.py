"""Layers of clothes end in the order that most of their area was in."""

import numpy as np
import pytest

from elbowroom.core.base import finish
from elbowroom.core.deform import ease_out
from support import garments, meshes
from support.garments import shifted, thickened, trunk, tube, tube_with_a_roll


def eased(cloth, *obstacles):
    bodies = [meshes.body(str(number), each) for number, each in enumerate(obstacles)]
    return cloth[0] + finish(ease_out(garments.as_displayed(cloth), bodies, 0.002))


def radii(points):
    return np.hypot(*points.T[:2])


@pytest.mark.parametrize("with_body", [False, True])
@pytest.mark.parametrize("wound", [tuple, meshes.inside_out], ids=["outward", "inward"])
@pytest.mark.parametrize("thick", ["neither", "shirt", "jacket", "shirt and jacket"])
def test_a_deep_roll_does_not_swap_a_shirt_and_a_jacket(thick, wound, with_body):
    layers = {"shirt": tube_with_a_roll(0.157, 0.6), "jacket": tube(0.165, 0.5, 20, 15)}
    shirt, jacket = (
        wound(thickened(each, 0.002) if name in thick else each) for name, each in layers.items()
    )
    body = [trunk(segments=20)] * with_body
    outer, inner = eased(jacket, shirt, *body), eased(shirt, jacket, *body)
    assert radii(outer).min() > 0.157 and radii(outer[abs(jacket[0][:, 2]) < 0.01]).min() > 0.192
    assert radii(inner).max() < 0.165


def test_the_middle_layer_of_three_stays_between():
    vest = eased(
        shifted(tube(0.17, 0.4, 20), (0.016, 0, 0)), trunk(), tube(0.158, 0.6, 20), tube(0.182, 0.6, 20)
    )
    assert radii(vest).min() > 0.158 and radii(vest).max() < 0.182


def test_sleeves_beside_a_vest_have_no_vote():
    torso = tube_with_a_roll(0.157, 0.6)
    sleeves = [shifted(tube(0.06, 0.4), (x, 0, 0)) for x in (-0.3, 0.3)]
    points = eased(meshes.joined(torso, *sleeves), tube(0.165, 0.5, 20, 15))
    assert radii(points[: len(torso[0])]).max() < 0.165 < radii(points[len(torso[0]) :]).min()


def test_a_cushion_whose_underside_is_sunk_comes_up():
    cushion = shifted(meshes.subdivided(meshes.box((0.6, 0.6, 0.04)), 2), (0, 0, 0.008))
    assert eased(cushion, meshes.inside_out(meshes.grid(3.0)))[:, 2].min() > 0

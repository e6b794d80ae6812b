"""A world and its pairs take any rigid motion, and a body's margin counts in every query."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.query import narrow_phase
from elbowroom.core.world import Motion, Pairs, World, turn_about
from support.meshes import body, box, pose, pushed, torus

Z = np.array([0.0, 0.0, 1.0])
DOOR, WALL = body("door", box((1, 0.002, 2), (0.5, 0, 0))), body("wall", box((0.2, 4, 3), (-0.6, 0, 0)))


def test_a_moved_world_is_the_world_of_the_moved_bodies():
    bodies = [body("ring", torus(), pose((1, 2, 3), (10, 20, 30), np.array([1, 2, -3]))), WALL]
    turn = turn_about(np.array([4.0, 0, 1]), Z, 1.1)
    moved = finish(World.of(bodies)).moved(np.array([0]), turn[None])
    fresh = finish(World.of([core.Body("ring", bodies[0].shape, turn @ bodies[0].matrix), WALL]))
    for name in "centre", "half", "diagonal", "chords", "rounding":
        assert getattr(moved, name) == pytest.approx(getattr(fresh, name))


def test_one_pair_is_judged_at_many_angles_at_once():
    angles = np.radians([90, 100, 110])
    pairs = Pairs.of(finish(World.of([WALL, DOOR])), np.repeat([[0], [1]], 3, axis=1), 1e-5)
    found = finish(narrow_phase(pairs.moved(np.array([turn_about(0 * Z, Z, a) for a in angles])), 1.0))
    assert found.gap == pytest.approx(0.5 + np.cos(angles) - 0.001 * np.sin(angles))


def test_a_body_can_be_paired_with_itself():
    pairs = Pairs.of(finish(World.of([DOOR])), np.zeros((2, 1), int), None)
    assert finish(narrow_phase(pairs.moved(pose((0, 0.1, 0))[None]), 1.0)).gap == pytest.approx([0.098])


def test_a_door_that_turns_about_its_hinge_meets_the_wall():
    contact = core.first_contact(DOOR, Motion.about(DOOR.matrix, 0 * Z, Z, np.pi), WALL, None, 1e-5)
    assert contact.time * np.pi == pytest.approx(np.arccos(-0.5) - 0.001, abs=1e-4)


@pytest.mark.parametrize(
    "shape", [core.Box((1, 1, 1)), core.Mesh(*torus(1, 1, 16))], ids=["convex", "concave"]
)
@pytest.mark.parametrize("height", [2.03, 2.0, 1.9])
def test_margins_grow_both_bodies_for_verdicts_and_pushes(shape, height):
    low = core.Body("low", core.Box((9, 9, 1)), margin=0.04)
    high = core.Body("high", shape, pose((0, 0, height)), margin=0.01)
    (found,) = core.scan([low, high], 1e-4, push=True)
    assert (found.verdict, found.intrusion) == ("penetrating", pytest.approx(2.05 - height, abs=1e-4))
    assert found.push == pytest.approx([0, 0, 2.05 - height], abs=1e-4)
    assert [each.verdict for each in core.scan([low, pushed(high, found.push)], 1e-4)] == ["touching"]

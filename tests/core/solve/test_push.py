"""How short pushes are, free or held to an axis or a plane."""

import json

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish, unit
from elbowroom.core.solve import guess_pockets, nearest_feasible
from elbowroom.core.world import Pairs, World
from support import meshes
from support.meshes import body, box, pose, pushed
from support.shared import shared_file

CORNER = body("corner", meshes.joined(box((8, 8, 1), (0, 0, -0.5)), box((1, 8, 8), (-4.5, 0, 3))))
TURN = pose(degrees=(20, 35, -50))


def test_a_push_leaves_an_inside_corner_diagonally():
    assert core.push_out(CORNER, body("b", box(2, (-3.2, 0, 0.9)))) == pytest.approx([0.2, 0, 0.1], abs=1e-6)


def test_a_ring_is_freed_without_being_unlinked():
    ring = meshes.torus(1, 0.2, 64)
    push = core.push_out(body("a", ring), body("b", ring, pose((1.7, 0, 0), (90, 0, 0))))
    assert push == pytest.approx([-0.1, 0, 0], abs=0.005)


@pytest.mark.parametrize("shape", [core.Mesh(*box()), core.Box((1, 1, 1))], ids=["mesh", "box"])
@pytest.mark.parametrize(
    ("limits", "expected"),
    [
        ({}, (0, 0, 0.1)),
        ({"gap": 0.25}, (0, 0, 0.35)),
        ({"axis": (-2, 0, 0)}, (1.5, 0, 0)),
        ({"axis": (0, 1, 1)}, (0, 0.1, 0.1)),
        ({"plane": (0, 0, 1)}, (1.5, 0, 0)),
        ({"plane": (0, 1, -1), "gap": 0.1}, (0, 0.2, 0.2)),
    ],
)
def test_axis_plane_and_gap(shape, limits, expected):
    turned = {name: value if name == "gap" else TURN[:3, :3] @ value for name, value in limits.items()}
    push = core.push_out(
        core.Body("a", shape, TURN), core.Body("b", shape, TURN @ pose((0.5, 0.2, 1.9))), **turned
    )
    assert push == pytest.approx(TURN[:3, :3] @ expected, abs=1e-4)


def test_a_gap_opens_a_pair_that_only_touches():
    resting = body("corner", box(2, (-3, 0, 1.05)))
    assert core.push_out(CORNER, resting) == pytest.approx([0, 0, 0], abs=0)
    assert core.push_out(CORNER, resting, gap=0.2) == pytest.approx([0.2, 0, 0.15], abs=1e-4)


def test_the_second_body_moves_even_if_it_is_the_larger():
    assert core.push_out(body("a", box(1, (0, 0, 2.3))), body("b", box(4))) == pytest.approx([0, 0, -0.2])


def block_with(cavity):
    return meshes.joined(box(4), meshes.inside_out(cavity))


@pytest.mark.parametrize(("room", "gap"), [(0.0, 0.0), (0.01, 0.0), (0.021, 0.02), (0.05, 0.02)])
@pytest.mark.parametrize("seed", range(6))
def test_a_box_goes_back_into_its_snug_socket(seed, room, gap):
    random = np.random.default_rng(seed)
    offset, placement = random.uniform(-0.2, 0.2, 3), meshes.random_pose(random, 3)
    block = body("block", block_with(box(1 + 2 * room)), placement)
    push = core.push_out(block, body("b", box(1), placement @ pose(offset)), gap=gap)
    expected = np.clip(offset, gap - room, room - gap) - offset
    assert placement[:3, :3].T @ push == pytest.approx(expected, abs=2e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_pocket_is_guessed_where_no_seed_direction_leads_to_it(seed):
    """The cavity leaves the ball 0.15 of play: a thousandth of the volume that is searched."""
    random = np.random.default_rng(seed)
    centre = 0.9 * unit(random.normal(size=3))
    cavity = meshes.moved(meshes.ball(0.65, 32), pose(centre))
    world = finish(World.of([body("block", block_with(cavity)), body("ball", meshes.ball(0.5, 32))]))
    pairs, _ = finish(Pairs.of(world, np.array([[0], [1]]), 1e-4).as_meshes())
    guesses = finish(guess_pockets(pairs.placed, pairs.bodies, np.array([1.5])))[..., 0]
    assert np.linalg.norm(guesses.T - centre, axis=1).min() < 0.14


@pytest.mark.parametrize("seed", range(4))
def test_a_ball_goes_into_a_cavity_that_no_axis_leads_to(seed):
    """The cavity leaves the ball 0.15 of play: a thousandth of the volume that is searched."""
    centre = 0.9 * unit(np.random.default_rng(seed).normal(size=3))
    cavity = meshes.moved(meshes.ball(0.65, 32), pose(centre))
    push = core.push_out(body("block", block_with(cavity)), body("ball", meshes.ball(0.5, 32)))
    assert np.linalg.norm(push) == pytest.approx(0.75, abs=0.01)
    assert np.linalg.norm(push - centre) == pytest.approx(0.15, abs=0.01)


@pytest.mark.parametrize("gap", [0.0, 0.01])
@pytest.mark.parametrize("seed", range(6))
def test_a_round_pin_is_centred_in_its_bore(seed, gap):
    random = np.random.default_rng(seed)
    offset, placement = 0.1 * unit(np.append(random.normal(size=2), 0)), meshes.random_pose(random, 3)
    block = body("block", block_with(meshes.rod(0.502 + gap, 3.5, 48)), placement)
    push = core.push_out(block, body("pin", meshes.rod(0.5, 3, 48), placement @ pose(offset)), gap=gap)
    assert np.linalg.norm(push) == pytest.approx(0.098, rel=0.01)


def test_the_nearest_point_of_half_spaces_meets_the_optimality_conditions():
    from scipy.optimize import nnls

    random = np.random.default_rng(0)
    normals = random.normal(size=(3, 10, 200))
    normals /= np.linalg.norm(normals, axis=0)
    levels = (normals * random.normal(size=(3, 1, 200))).sum(axis=0) - random.uniform(0, 1, (10, 200))
    points = nearest_feasible(normals, levels, np.full(200, 1e-12))
    for walls, level, point in zip(normals.T, levels.T, points.T, strict=True):
        room = walls @ point - level
        assert room.min() > -1e-9
        assert nnls(np.vstack([walls[room < 1e-9], np.zeros(3)]).T, point)[1] < 1e-8


def test_pushes_of_real_parts_are_near_the_best_known():
    parts = np.load(shared_file("cases/parts.npz"))
    shapes = {
        name[:-9]: core.Mesh(parts[name], parts[f"{name[:-9]}_triangles"]) for name in parts if "vert" in name
    }
    ratios = []
    for case in json.loads(shared_file("cases/push.json").read_text()):
        a, b = (
            core.Body("a", shapes[case["a"]], np.eye(4)),
            core.Body("b", shapes[case["b"]], case["matrix_b"]),
        )
        push = core.push_out(a, b)
        assert meshes.verdict(a, pushed(b, push), None) == "touching"
        ratios.append(np.linalg.norm(push) / case["best_known"])
    assert len(ratios) == 20 and max(ratios) <= 1.01

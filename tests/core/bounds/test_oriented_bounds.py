"""The smallest box: its volume, and the steadiness of its axes."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial.transform import Rotation

from elbowroom import core
from support.clouds import CUBE, SOLID, TETRAHEDRON, lathe, on_sphere, smallest_box_on_a_face, turn
from support.shared import shared_file


@pytest.mark.parametrize("seed", range(10))
def test_known_boxes_in_any_orientation(seed):
    axes = turn(np.random.default_rng(seed))
    box = core.oriented_bounds(CUBE * (0.5, 2, 1) @ axes.T + (1, 2, 3))
    assert 2 * box.extents == pytest.approx([4, 2, 1], abs=1e-12)
    assert box.center == pytest.approx([1, 2, 3])
    assert np.abs(axes.T @ box.axes) == pytest.approx(np.eye(3)[:, [1, 2, 0]], abs=1e-12)
    assert smallest_box_on_a_face(TETRAHEDRON) == pytest.approx(2)
    assert core.oriented_bounds(TETRAHEDRON @ axes.T).volume == pytest.approx(1, abs=1e-7)


def test_a_point_a_line_and_a_plane_have_zero_extents():
    assert core.oriented_bounds([(1, 2, 3)]).extents.tolist() == [0, 0, 0]
    assert core.oriented_bounds(CUBE * (0, 2, 0)).extents.tolist() == [2, 0, 0]
    assert core.oriented_bounds(CUBE * (1, 2, 0)).extents == pytest.approx([2, 1, 0], abs=0, rel=1e-15)
    turned = CUBE * (1, 2, 0) @ turn(np.random.default_rng(0)).T
    assert core.oriented_bounds(turned.astype(np.float32)).extents == pytest.approx([2, 1, 0], abs=1e-6)


@pytest.mark.parametrize("kind", SOLID)
def test_never_larger_than_a_box_on_any_face(kind):
    random = np.random.default_rng(1)
    for count in 4, 5, 7, 12, 30, 100:
        points = SOLID[kind](random, count) @ turn(random).T
        assert core.oriented_bounds(points).volume <= smallest_box_on_a_face(points) * 1.00002


@pytest.mark.parametrize("count", [4, 6, 10, 25])
def test_a_general_optimizer_finds_nothing_smaller(count):
    random = np.random.default_rng(count)
    points = random.normal(size=(count, 3))

    def volume(vector):
        return np.ptp(points @ Rotation.from_rotvec(vector).as_matrix(), axis=0).prod()

    starts = sorted(random.normal(size=(1000, 3)), key=volume)[:5]
    best = min(minimize(volume, start, method="Nelder-Mead").fun for start in starts)
    assert core.oriented_bounds(points).volume <= best * 1.00002


SHAPES = {
    "cube": CUBE,
    "square beam": CUBE * (1, 1, 3),
    "tetrahedron": TETRAHEDRON,
    "octahedron": np.r_[np.eye(3), -np.eye(3)],
    "cylinder": lathe(32, (1, -1), (1, 1)),
    "cone": lathe(15, (1, -1), (0, 1)),
    "prism": lathe(3, (1, -1), (1, 1)),
    "globe": lathe(16, *((np.sin(angle), np.cos(angle)) for angle in np.linspace(0, np.pi, 9))),
    "square": CUBE * (1, 1, 0),
    "disc": lathe(32, (1, 0)),
    "rock": np.random.default_rng(2).normal(size=(40, 3)),
}


@pytest.mark.parametrize("precision", [np.float64, np.float32])
@pytest.mark.parametrize("name", SHAPES)
def test_axes_turn_with_the_points(name, precision):
    random = np.random.default_rng(3)
    at_rest = core.oriented_bounds(SHAPES[name])
    assert np.linalg.det(at_rest.axes) == pytest.approx(1)
    assert (np.diff(at_rest.extents) < 1e-6).all()
    for _ in range(6):
        rotation = turn(random)
        moved = SHAPES[name] @ rotation.T * random.uniform(0.5, 2) + random.normal(size=3) * 3
        assert core.oriented_bounds(moved.astype(precision)).axes == pytest.approx(
            rotation @ at_rest.axes, abs=1e-3
        )


def test_dense_clouds():
    random = np.random.default_rng(4)
    axes = turn(random)
    assert core.oriented_bounds(on_sphere(random, 40_000) * (3, 2, 1) @ axes.T).extents == pytest.approx(
        [3, 2, 1], rel=2e-3
    )
    filled = random.uniform(-1, 1, (60_000, 3)) * (3, 2, 1)
    assert core.oriented_bounds(filled @ axes.T).volume <= core.AABB.from_points(filled).volume * 1.0001


def test_a_barrel_with_hundreds_of_slightly_uneven_sides():
    random = np.random.default_rng(6)
    barrel = lathe(400, (1, 0), (1, 3)) * random.uniform(1 - 1e-6, 1, (800, 1))
    assert core.oriented_bounds(barrel @ turn(random).T).extents == pytest.approx([1.5, 1, 1], rel=1e-4)


# The volumes of trimesh.bounds.oriented_bounds, which benchmarks/bounds.py measures afresh.
PARTS = {
    "wingnut": 0.24347,
    "base": 0.50909,
    "boot": 0.23479,
    "head": 0.49976,
    "ring": 0.14683,
    "cup": 0.79658,
}


@pytest.mark.parametrize("name", PARTS)
def test_real_parts(name):
    points = np.load(shared_file("cases/parts.npz"))[f"{name}_vertices"] @ turn(np.random.default_rng(5)).T
    box = core.oriented_bounds(points)
    assert box.contains(points).all() and box.volume <= PARTS[name] * 1.00001

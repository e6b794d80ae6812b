"""Finding a mesh's plane of symmetry, on meshes that are made symmetric and then moved."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.deform import symmetry_plane
from support import meshes

FLIP = (-1, 1, 1)


def bust(count, seed=0):
    """Points on a lumpy shape that is symmetric across X = 0, and across no other plane."""
    points = np.random.default_rng(seed).normal(size=(count, 3))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    x, y, z = points.T
    return (
        points
        * (0.7, 0.9, 1.2)
        * (1 + 0.25 * np.cos(5 * x) * np.sin(3 * y + 1) + 0.2 * np.sin(4 * z + y))[:, None]
    )


def error(points, pose):
    """How far the plane that is found strays from the true one, within the mesh."""
    moved = points @ pose[:3, :3].T + pose[:3, 3]
    return np.abs(symmetry_plane(moved.astype(np.float32)).heights(moved) - points[:, 0]).max()


@pytest.mark.parametrize("count", [150, 20_000])
@pytest.mark.parametrize("degrees", [(0, 0, 0), (40, 8, -10), (0, -25, 20)])
def test_exact_symmetry_is_found_exactly_whatever_hangs_on_one_side(count, degrees):
    half = bust(count)
    pouch = 0.1 * bust(count // 5, 1) + (0.5, 0.5, 0)
    assert error(np.vstack([half, half * FLIP, pouch]), meshes.pose((0.4, -2, 1), degrees)) < 1e-5


def test_a_scan_has_no_partners_and_its_plane_is_found_to_half_a_percent():
    assert error(bust(9000), meshes.pose((0.05, 0, 0), (0, 2, -3))) < 0.005 * 4


def test_x_0_is_kept_exactly_where_nothing_is_clearly_better():
    half, random = bust(300), np.random.default_rng(0)
    whole = np.vstack([half, half * FLIP])
    turn = np.radians(36) * np.arange(10)
    prism = np.column_stack([np.cos(turn + 0.2), np.sin(turn + 0.2), 0 * turn])
    shapes = [whole, whole + random.normal(0, 0.004, whole.shape), prism, random.normal(size=(200, 3)) + 1]
    for points in *shapes, np.ones((3, 3)), np.full((2, 3), np.nan), np.vstack([whole, [np.nan, np.inf, 0]]):
        plane = symmetry_plane(points)
        assert plane.normal.tolist() == [1, 0, 0] and plane.offset == 0


def test_one_of_a_pair_has_its_own_plane_unless_the_other_is_beside_it():
    shoe = np.vstack([bust(200), bust(200) * FLIP]) + (2, 0, 0)
    assert symmetry_plane(shoe).offset == pytest.approx(2)
    assert symmetry_plane(shoe, [shoe * FLIP]).offset == 0


@pytest.mark.parametrize("x", [0, 0.25])
def test_a_mirrored_grab_is_symmetric_about_a_plane_that_is_off_centre_and_turned(x):
    sheet, pose = (
        meshes.grid(2.0, 16, lambda x, y: 0.3 * x * x + 0.2 * y**3),
        meshes.pose((3, 1, 0), (0, 10, 15)),
    )
    deformer = core.Deformer(core.Mesh(*meshes.moved(sheet, pose)), meshes.pose((1, 2, 3), (30, 0, 50), 2.0))
    vertex = int(np.linalg.norm(sheet[0][:, :2] - (x, 0.25), axis=1).argmin())
    deformer.move(vertex, deformer.world_vertices[vertex] + (0.1, 0.2, 0.3), 1.1, mirror=True)
    moves = (deformer.vertices - deformer.original) @ pose[:3, :3]
    partner = np.linalg.norm(sheet[0][:, None] - sheet[0] * FLIP, axis=2).argmin(axis=1)
    assert np.abs(moves).max() > 0.1 and moves[partner] * FLIP == pytest.approx(moves, abs=1e-6)

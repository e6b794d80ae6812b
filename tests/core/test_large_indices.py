"""Sizes at which a product of two indices passes 2**31. On Windows, NumPy 1's default integer ends there."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from elbowroom import core
from support import meshes
from support.meshes import body, box, pose

pytestmark = pytest.mark.windows


def on_a_ball(count):
    points = np.random.default_rng(0).normal(size=(count, 3))
    return points / np.linalg.norm(points, axis=1, keepdims=True)


def test_the_gap_to_a_hull_of_50_000_points():
    points, turns = on_a_ball(50_000), [meshes.random_pose(np.random.default_rng(k), 0) for k in range(20)]
    found = core.separation(core.Box((9, 9, 1)), pose((0, 0, -3)), core.Hull(points), np.array(turns))
    assert found.distance == pytest.approx([2 + (points @ turn[2, :3]).min() for turn in turns], abs=1e-8)


@pytest.mark.skipif(np.dtype(int).itemsize == 8, reason="slow, and cannot overflow here")
def test_a_cap_of_thousands_on_a_large_hull():
    points = on_a_ball(20_000)
    capped = core.bounding_hull(points, max_vertices=19_999)
    planes = ConvexHull(capped.vertices).equations
    assert len(capped.vertices) <= 19_999 and capped.volume < 1.001 * ConvexHull(points).volume
    assert (points[::40] @ planes[:, :3].T + planes[:, 3]).max() < 1e-8


def test_the_deepest_of_49_000_vertices_is_found():
    vertices, triangles = meshes.grid(2, 220, lambda x, y: 0 * x - 0.01)
    vertices[-1000, 2] = -0.015
    vertices[0, :2] = -1.9  # So that the largest face, which is always probed, is far from the spike.
    (found,) = core.scan(
        [body("slab", box((4, 4, 2), (0, 0, -1))), body("sheet", (vertices, triangles))], push=True
    )
    assert found.intrusion == pytest.approx(0.015)

import numpy as np
import pytest

from elbowroom.core.base import group_any
from elbowroom.core.deform import Faces

COUNT = 60_000  # Enough corners for several pieces.
STRIP = np.arange(COUNT - 2)[:, None] + np.arange(3)


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize("vertices", [[], [0], [COUNT - 1], [21_845], [21_847], [5, 50_000], range(COUNT)])
def test_the_faces_that_touch_marked_vertices(vertices, shuffled):
    triangles = np.random.default_rng(0).permutation(STRIP) if shuffled else STRIP
    marked = group_any(np.array(vertices, dtype=int), COUNT)
    expected = np.flatnonzero(marked[triangles].any(axis=1))
    assert np.array_equal(Faces.of_triangles(triangles).touching(marked), expected)

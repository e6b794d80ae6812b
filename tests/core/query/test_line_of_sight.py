import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.query import find_blockers
from support.meshes import body, box, grid, pose, torus

TURN = pose((5, -2, 1), (25, 40, 65))


def blockers(bodies, radius=0.0, start=(-5, 0, 0), end=(5, 0, 0)):
    """With the whole scene turned, and the points turned back."""
    turned = [core.Body(each.name, each.shape, TURN @ each.matrix) for each in bodies]
    ends = (TURN[:3, :3] @ point + TURN[:3, 3] for point in (start, end))
    found = finish(find_blockers(turned, *ends, radius))
    return [(each.name, each.distance, *(each.point - TURN[:3, 3]) @ TURN[:3, :3]) for each in found]


def test_a_ray_meets_the_nearest_first_even_between_two_triangles():
    far, near, beyond = (
        body(name, box(1, (x, 0, 0))) for name, x in (("far", 2), ("near", -1), ("beyond", 7))
    )
    first, second = blockers([far, near, beyond])
    assert first == pytest.approx(("near", 3.5, -1.5, 0, 0), abs=1e-9) and second[0] == "far"


def test_a_ball_is_stopped_by_an_edge_that_a_ray_passes():
    post = body("post", box((1, 1, 4), (0, 0.8, 0)))
    assert blockers([post]) == blockers([post], 0.29) == []
    assert blockers([post], 0.5) == [pytest.approx(("post", 4.1, -0.5, 0.3, 0), abs=1e-6)]


def test_a_ring_lets_through_what_fits():
    ring = body("ring", torus(1, 0.25), pose(degrees=(0, 90, 0)))
    assert [len(blockers([ring], radius)) for radius in (0, 0.7, 0.8)] == [0, 0, 1]


def test_running_along_a_floor_is_clear():
    floor = body("floor", grid(20, 5))
    assert blockers([floor]) == blockers([floor], 0.5, (-5, 0, 0.5), (5, 0, 0.5)) == []
    assert blockers([]) == []


def test_a_path_needs_two_ends():
    with pytest.raises(ValueError, match="same place"):
        finish(find_blockers([], np.ones(3), np.ones(3)))

import numpy as np
import pytest

from elbowroom import core
from support.convex_oracle import distance_outside, reach
from support.convex_scenes import random_shape


def test_support_points_are_on_the_shape_and_farthest():
    random = np.random.default_rng(0)
    directions = np.concatenate([random.normal(size=(20, 3)), np.eye(3), -np.eye(3), np.zeros((1, 3))])
    for _ in range(40):
        body = random_shape(random), np.eye(4)
        points = body[0].support(directions.T).T
        assert (points * directions).sum(axis=1) == pytest.approx(reach(body, directions))
        assert max(distance_outside(body, point) for point in points) < 1e-12


def test_shapes_are_immutable_and_copy_their_input():
    points = np.eye(3)
    hull = core.Hull(points)
    points[:] = 0
    assert hull.points.tolist() == np.eye(3).tolist()
    with pytest.raises(ValueError, match="read-only"):
        hull.points[0] = 1
    with pytest.raises(AttributeError):
        core.Cone(1, 1).radius = 2


@pytest.mark.parametrize(
    ("kind", "arguments", "cause"),
    [
        (core.Sphere, [-1], "radius"),
        (core.Box, [(1, 2)], "half_extents"),
        (core.Ellipsoid, [(1, -2, 3)], "radii"),
        (core.Capsule, [1, np.nan], "half_height"),
        (core.Cylinder, ["wide", 1], "radius"),
        (core.Hull, [[]], "empty"),
    ],
)
def test_bad_sizes_are_refused(kind, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        kind(*arguments)

"""Every bound holds every point; and how tight spheres, capsules and capped hulls are."""

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.spatial import ConvexHull

from elbowroom import core
from support import clouds
from support.clouds import CUBE, distance_to_segment, farthest_outside, lathe, on_sphere, turn

KINDS = clouds.SOLID | clouds.AWKWARD
FITS = [core.AABB.from_points, core.oriented_bounds, core.bounding_sphere, core.bounding_capsule]


def assert_all_hold(points, cap):
    assert core.AABB.from_points(points).contains(points).all()
    box = core.oriented_bounds(points)
    assert box.contains(points).all() and np.linalg.det(box.axes) == pytest.approx(1)
    sphere, capsule = core.bounding_sphere(points), core.bounding_capsule(points)
    assert np.linalg.norm(points - sphere.center, axis=1).max() <= sphere.radius
    assert (
        distance_to_segment(points, capsule.center, capsule.axis, capsule.half_height).max() <= capsule.radius
    )
    assert capsule.volume <= sphere.volume
    # The hull treats points within 1e-10 of the size as coplanar.
    slack = clouds.rounding(points) + 1e-9 * sphere.radius
    assert farthest_outside(core.bounding_hull(points).vertices, points) <= slack
    capped = core.bounding_hull(points, cap)
    assert len(capped.vertices) <= cap and farthest_outside(capped.vertices, points) <= slack


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.windows
def test_every_bound_holds_every_point(kind):
    for points, cap in zip(clouds.variants(KINDS[kind], 0), (4, 8, 5, 12, 7, 6, 9), strict=True):
        assert_all_hold(points, cap)


def test_every_bound_holds_a_dense_cloud():
    random = np.random.default_rng(1)
    assert_all_hold(random.normal(size=(35_000, 3)) * (3, 2, 1), 16)


@pytest.mark.parametrize("fit", [*FITS, core.bounding_hull])
def test_a_point_has_no_volume_and_bad_points_are_refused(fit):
    assert fit([(1, 2, 3)]).volume == 0
    for points, cause in ([], "empty"), ([(0, 0, np.nan)], "finite"), ([(1, 2)], "shape"), ("a", "numbers"):
        with pytest.raises(ValueError, match=cause):
            fit(points)


@pytest.mark.parametrize("kind", ["normal", "round", "lattice", "flat", "disc", "collinear"])
def test_the_sphere_is_the_smallest(kind):
    random = np.random.default_rng(2)
    for count in 4, 5, 7, 9:
        points = KINDS[kind](random, count) @ turn(random).T
        assert core.bounding_sphere(points).radius == pytest.approx(clouds.smallest_radius(points), rel=1e-9)


@pytest.mark.parametrize(("radius", "half_height"), [(1, 0.3), (0.5, 2), (0.01, 5)])
def test_the_capsule_of_a_capsule_is_itself(radius, half_height):
    random = np.random.default_rng(3)
    ball, axes = on_sphere(random, 3000), turn(random)
    capsule = core.bounding_capsule((ball * radius + np.sign(ball) * (0, 0, half_height)) @ axes.T + 7)
    assert (capsule.radius, capsule.half_height) == pytest.approx((radius, half_height), rel=0.01)
    assert abs(capsule.axis @ axes[:, 2]) == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_a_general_optimizer_finds_no_much_smaller_capsule(seed):
    random = np.random.default_rng(seed)
    points = random.normal(size=(30, 3)) * (2, 1, 0.7)

    def volume(numbers):
        length = np.linalg.norm(numbers[3:])
        radius = distance_to_segment(points, numbers[:3], numbers[3:] / length, length).max()
        return np.pi * radius**2 * (2 * length + 4 / 3 * radius)

    best = min(minimize(volume, start, method="Nelder-Mead").fun for start in random.normal(size=(8, 6)))
    assert core.bounding_capsule(points).volume <= best * 1.01


@pytest.mark.parametrize(
    ("cap", "growth"), [(8, 1.95), (32, 1.2), (129, 1.05), (399, 1.001), (400, 1 + 1e-9)]
)
def test_a_capped_hull_is_closed_and_stays_tight(cap, growth):
    points = on_sphere(np.random.default_rng(4), 400) * (3, 2, 1)
    hull = core.bounding_hull(points, cap)
    assert len(hull.vertices) <= cap and len(hull.triangles) == 2 * len(hull.vertices) - 4
    assert hull.volume == pytest.approx(ConvexHull(hull.vertices).volume)
    assert hull.volume <= growth * ConvexHull(points).volume
    assert farthest_outside(hull.vertices, points) < 1e-9


def test_a_capped_hull_keeps_flat_things_flat():
    barrel = core.bounding_hull(lathe(128, (1, 0), (1, 2)), 32)
    assert (barrel.vertices[:, 2].min(), barrel.vertices[:, 2].max()) == pytest.approx((0, 2), abs=1e-6)
    disc = core.bounding_hull(lathe(128, (1, 0)), 16)
    assert len(disc.vertices) == 16 and disc.volume == 0 and np.abs(disc.vertices[:, 2]).max() < 1e-12
    assert np.linalg.norm(disc.vertices, axis=1).max() < 1.1


@pytest.mark.parametrize("cap", [3, 0, -1, 8.5, "8"])
def test_an_impossible_cap_is_refused(cap):
    with pytest.raises(ValueError, match="max_vertices"):
        core.bounding_hull(CUBE, cap)

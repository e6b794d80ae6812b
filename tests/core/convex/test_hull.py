import numpy as np
import pytest
from scipy.spatial import ConvexHull
from scipy.spatial.transform import Rotation

from elbowroom.core.base import finish
from elbowroom.core.convex import REACH, convex_hull, convex_hull_job, convex_hulls_job, is_above
from support.convex_oracle import is_closed_like_a_ball, signed_volume
from support.internals import lower_limit

RANDOM = np.random.default_rng(1)
TURN = Rotation.from_rotvec([0.3, -1.1, 0.7]).as_matrix()
GRID = np.stack(np.meshgrid(*[np.arange(9.0)] * 3), axis=-1).reshape(-1, 3)
ANGLES = np.linspace(0, 2 * np.pi, 300, endpoint=False)
CIRCLE = np.stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES], axis=1)
CLOUD = RANDOM.normal(size=(1500, 3))
BALL = CLOUD / np.linalg.norm(CLOUD, axis=1, keepdims=True)

SOLIDS = {
    "tetrahedron": CLOUD[:4],
    "cloud": CLOUD,
    "cospherical": BALL,
    "repeated": np.tile(BALL[:50], (20, 1)),
    "nearly repeated": np.tile(BALL[:50], (20, 1)) + 1e-10 * CLOUD[:1000],
    "grid": GRID,
    "turned grid": GRID @ TURN,
    "float32 grid": (GRID @ TURN).astype(np.float32).astype(float),
    "cylinder": np.concatenate([CIRCLE, CIRCLE + (0, 0, 1), CIRCLE / 2]) @ TURN,
    "cone": np.concatenate([CIRCLE, [(0, 0, 0.01)]]),
    "far off": BALL + 1e7,
    "tiny": BALL * 1e-30,
    "huge": BALL * 1e30,
    "wafer": BALL * (1, 1, 1e-7) @ TURN,
    "needle": BALL * (1, 1e-6, 1e-6) @ TURN,
}


@pytest.mark.parametrize("name", SOLIDS)
def test_agrees_with_qhull(name):
    points = SOLIDS[name]
    vertices, triangles = convex_hull(points)
    centre, size = points.mean(axis=0), np.ptp(points, axis=0).max()
    points, vertices = (points - centre) / size, (vertices - centre) / size
    assert is_closed_like_a_ball(vertices, triangles)
    assert signed_volume(vertices, triangles) == pytest.approx(ConvexHull(points).volume, rel=1e-7, abs=0)
    assert (points @ BALL.T).max(axis=0) == pytest.approx((vertices @ BALL.T).max(axis=0), abs=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_a_grid_keeps_only_its_corners(seed):
    points = np.random.default_rng(seed).permutation(GRID) @ Rotation.random(random_state=seed).as_matrix()
    vertices, triangles = convex_hull(points)
    assert (len(vertices), len(triangles)) == (8, 12)


@pytest.mark.parametrize("offset", [0, 1e6])
def test_a_flat_cloud_gives_one_side_of_its_polygon(offset):
    vertices, triangles = convex_hull(GRID * (1, 1, 0) @ TURN + offset)
    a, b, c = vertices[triangles].swapaxes(0, 1)
    assert abs((np.cross(b - a, c - a) @ TURN[2]).sum()) / 2 == pytest.approx(64)
    assert offset or len(triangles) == 2


def test_a_line_or_a_point_gives_its_ends():
    vertices, triangles = convex_hull(np.array([2, 0, 1, 5, 3])[:, None] * TURN[0])
    assert vertices == pytest.approx(np.array([0 * TURN[0], 5 * TURN[0]])) and triangles.shape == (0, 3)
    vertices, triangles = convex_hull([(1, 2, 3)] * 5)
    assert vertices.tolist() == [[1, 2, 3]] and triangles.shape == (0, 3)


def test_many_clouds_at_once_agree_with_qhull():
    clouds = [RANDOM.integers(0, 4, (count, 3)) @ TURN for count in range(12, 70)]
    hulls = finish(convex_hulls_job([GRID[:1], CIRCLE, *clouds]))
    assert [len(triangles) for _, triangles in hulls[:2]] == [0, 298]
    for cloud, (vertices, triangles) in zip(clouds, hulls[2:], strict=True):
        assert signed_volume(vertices, triangles) == pytest.approx(ConvexHull(cloud).volume)


def test_many_points_go_in_each_round():
    fractions = [progress.fraction for progress in convex_hull_job(BALL)]
    assert 5 < len(fractions) < 80
    assert fractions == sorted(fractions) and fractions[0] == 0 and 0.9 < fractions[-1] <= 1


@pytest.mark.parametrize("name", SOLIDS)
def test_slicing_the_work_finer_gives_the_same_hull(name, monkeypatch):
    whole = signed_volume(*convex_hull(SOLIDS[name]))
    for limit in "hull._CHUNK", "quickhull._CHUNK", "quickhull._MOST_EYES":
        lower_limit(monkeypatch, f"convex.{limit}", 32)
    vertices, triangles = convex_hull(SOLIDS[name])
    assert is_closed_like_a_ball(vertices, triangles)
    assert signed_volume(vertices, triangles) == pytest.approx(whole)


def test_a_large_hull_pauses_while_it_starts_and_while_it_finishes(monkeypatch):
    lower_limit(monkeypatch, "convex.hull._CHUNK", 100)
    fractions = [progress.fraction for progress in convex_hull_job(BALL)]
    assert fractions.count(0) > 4 and fractions.count(1) > 2 * len(BALL) / 100


def test_orientation_is_exact_next_to_the_plane():
    a, b, c = RANDOM.integers(-int(REACH) // 3, int(REACH) // 3, (3, 3, 300))
    points = b + c - a + RANDOM.integers(-1, 2, (3, 300)) * (np.arange(300) % 2)
    u, v, w = ((p - a).astype(object) for p in (b, c, points))
    exact = sum((u[i - 2] * v[i - 1] - u[i - 1] * v[i - 2]) * w[i] for i in range(3))
    assert is_above(*(p.astype(float) for p in (a, b, c, points))).tolist() == (exact > 0).tolist()


@pytest.mark.parametrize(
    ("points", "cause"), [([], "empty"), ([(0, 0, np.nan)], "finite"), ([1, 2], "shape")]
)
def test_bad_points_are_refused(points, cause):
    with pytest.raises(ValueError, match=cause):
        convex_hull(points)

import json

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.transforms import compose
from support import convex_scenes as scenes
from support.convex_oracle import distance_outside, gap_along, pair_size, signed_distance
from support.internals import lower_limit
from support.shared import shared_file

HERE = np.eye(4)
CUBE = core.Box((1, 1, 1))


def assert_consistent(pairs, found):
    """The normal achieves the distance, and the points are on their shapes, that far apart along it."""
    assert found.converged.all()
    assert np.linalg.norm(found.normal, axis=1) == pytest.approx(1)
    for (a, b), distance, normal, point_a, point_b in zip(
        pairs, found.distance, found.normal, found.point_a, found.point_b, strict=True
    ):
        limit = 2e-7 * pair_size(a, b) + 1e-13
        assert gap_along(a, b, normal)[0] == pytest.approx(distance, abs=limit)
        assert point_b - point_a == pytest.approx(distance * normal, abs=limit)
        assert max(distance_outside(a, point_a), distance_outside(b, point_b)) < limit


def sizes_of(pairs):
    return np.array([pair_size(*pair) + 1e-7 for pair in pairs])


def carried(pairs, matrix):
    return [[(shape, matrix @ pose) for shape, pose in pair] for pair in pairs]


@pytest.mark.parametrize("scale", [1, 1e-4, -1e4])
def test_cases_that_broke_other_libraries(scale):
    def body(shape):
        return getattr(core, shape.pop("type").title()), np.array(shape.pop("matrix")), shape

    cases = json.loads(shared_file("cases/convex.json").read_text())
    pairs = [[(kind(**sizes), pose) for kind, pose, sizes in map(body, (c["a"], c["b"]))] for c in cases]
    if scale != 1:
        pairs = carried([pair[::-1] for pair in pairs], compose((scale, 0, 0), (1, 2, 3, 4), scale))
    found = scenes.separate_all(pairs)
    assert_consistent(pairs, found)
    for case, distance in zip(cases, found.distance / abs(scale), strict=True):
        assert distance == pytest.approx(case["signed_distance"], abs=1e-7 * case["size"]), case["id"]


@pytest.mark.parametrize("kind", scenes.KINDS)
def test_seeded_pairs_agree_with_the_oracle_however_they_are_placed(kind):
    random = np.random.default_rng(7)
    pairs = [kind(random) for _ in range(30)]
    pairs += scenes.grazing(pairs, random)
    found, limits = scenes.separate_all(pairs), 2e-7 * sizes_of(pairs)
    assert_consistent(pairs, found)
    expected = [signed_distance(*pair, starts=3) for pair in pairs[::5]]
    assert (found.distance[::5] > expected - limits[::5]).all()

    scale = -(10 ** random.uniform(-4, 4))
    placed = carried([pair[::-1] for pair in pairs], compose(scale=scale) @ scenes.random_matrix(random, 100))
    assert (np.abs(scenes.separate_all(placed).distance / -scale - found.distance) < limits).all()


def test_almost_coincident_cones_find_the_best_of_two_rings_of_normals():
    random = np.random.default_rng(3)
    cone, turns = core.Cone(1, 1.1), np.column_stack([np.ones(40), random.normal(size=(40, 3)) * 1e-4])
    poses = compose(random.normal(size=(40, 3)) * 1e-4, turns)
    angles = np.linspace(0, 2 * np.pi, 2000)
    ring = np.column_stack([2.2 * np.cos(angles), 2.2 * np.sin(angles), np.ones(2000)]) / np.hypot(2.2, 1)
    for pose, distance in zip(poses, core.separation(cone, HERE, cone, poses).distance, strict=True):
        side_normals = np.concatenate([ring, -ring @ pose[:3, :3].T])
        assert distance == pytest.approx(gap_along((cone, HERE), (cone, pose), side_normals).max(), abs=1e-8)


@pytest.mark.parametrize(
    ("a", "b", "x", "distance"),
    [
        (core.Sphere(1), core.Sphere(2), 5, 2),
        (CUBE, CUBE, 1.75, -0.25),
        (CUBE, core.Capsule(0.5, 3), 0.5, -1),
        (core.Ellipsoid((3, 1, 1)), core.Cylinder(1, 1), 4.5, 0.5),
        (core.Hull([(0, 0, 0)]), CUBE, 1, 0),
    ],
)
def test_closed_forms(a, b, x, distance):
    found = core.separation(a, HERE, b, compose((x, 0, 0)))
    assert found.converged and found.distance == pytest.approx(distance, abs=1e-9)
    assert isinstance(found.distance, float) and found.point_a.shape == (3,)
    assert found.normal == pytest.approx((1, 0, 0), abs=1e-4)


def test_one_matrix_is_shared_by_a_batch_of_any_length():
    x = np.linspace(0.5, 4, 5000)
    poses = compose(x[:, None] * (1, 0, 0))
    assert core.separation(CUBE, HERE, CUBE, poses).distance == pytest.approx(x - 2, abs=1e-14)
    assert core.separation(CUBE, poses[:1], CUBE, HERE).normal.tolist() == [[-1, 0, 0]]
    assert core.separation(CUBE, poses[:0], CUBE, HERE).point_b.shape == (0, 3)


def test_a_matrix_may_flatten_a_shape():
    disc, dot = compose(scale=(1, 1, 0)), compose((4, 0, 4), scale=0)
    assert core.separation(core.Sphere(1), disc, CUBE, dot).distance == pytest.approx(5)
    assert core.separation(CUBE, dot, core.Cone(1, 1), dot).distance == 0


def test_digits_are_kept_far_from_the_origin():
    corners = np.array(list(np.ndindex(2, 2, 2))) + 1e9
    found = core.separation(core.Hull(corners), HERE, core.Hull(corners + (0, 1 - 2**-20, 0)), HERE)
    assert found.distance == -(2**-20)


def test_large_and_small_hulls_in_one_batch():
    random = np.random.default_rng(0)
    clouds = [random.normal(size=(count, 3)) for count in (5, 20, 100, 700, 1500, 3000)]
    hulls = [core.Hull(cloud / np.linalg.norm(cloud, axis=1, keepdims=True)) for cloud in clouds]
    pairs = [[(shape, scenes.random_matrix(random, 0.7)) for shape in (a, b)] for a in hulls for b in hulls]
    assert_consistent(pairs, scenes.separate_all(pairs))


def test_epa_gives_the_same_depths_when_memory_makes_it_split_the_batch(monkeypatch):
    pairs = [scenes.rigid(np.random.default_rng(seed)) for seed in range(12)]
    whole = scenes.separate_all(pairs).distance
    lower_limit(monkeypatch, "convex.epa._MOST_FACES", 100)
    assert scenes.separate_all(pairs).distance == pytest.approx(whole, abs=1e-9)


def test_out_of_iterations_it_says_so_and_never_hides_an_overlap(monkeypatch):
    random = np.random.default_rng(0)
    a, b = (core.Hull(random.normal(size=(60, 3))) for _ in "ab")
    poses = np.array([scenes.random_matrix(random, 3) for _ in range(60)])
    truth = core.separation(a, HERE, b, poses).distance
    lower_limit(monkeypatch, "convex.gjk.MAX_ITERATIONS", 2)
    lower_limit(monkeypatch, "convex.epa.MAX_VERTICES", 5)
    found = core.separation(a, HERE, b, poses)
    assert not found.converged[truth < 0].any() and not found.converged[truth > 0].all()
    assert (found.distance <= truth + 1e-9).all() and np.isfinite(found.point_a).all()
    assert found.distance[found.converged] == pytest.approx(truth[found.converged])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((np.eye(3), HERE, CUBE, HERE), "a must be a convex shape"),
        ((CUBE, np.eye(3), CUBE, HERE), "matrix_a must have shape"),
        ((CUBE, HERE, CUBE, HERE * np.nan), "matrix_b must be finite"),
        ((CUBE, [HERE] * 2, CUBE, [HERE] * 3), "2 poses but matrix_b has 3"),
    ],
)
def test_bad_input_is_refused_with_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        core.separation(*arguments)

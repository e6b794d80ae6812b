import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from elbowroom import core
from elbowroom.core.transforms import compose
from support.meshes import split
from support.sheets import globe, lips, sheet, smooth_falloff

SKEWED = compose((3, -2, 1), (0.8, 0.1, 0.5, -0.3), (-1, 5, 0.7), (0.3, 0, 0.2))
UP = np.array([0, 0, 1.0])


def deformer_of(arrays, matrix=None):
    return core.Deformer(core.Mesh(*arrays), matrix)


def pull(deformer, near, by, *arguments, **options):
    """The grabbed vertex, and every vertex's move in world space."""
    before = deformer.world_vertices
    vertex = deformer.nearest_vertex(near)
    deformer.move(vertex, before[vertex] + by, *arguments, **options)
    return vertex, deformer.world_vertices - before


def test_nearest_vertex_is_measured_in_world_space():
    deformer = deformer_of(sheet(90, jitter=0.4), SKEWED)
    world = deformer.world_vertices
    for point in np.random.default_rng(1).normal(size=(60, 3)) * np.repeat([1, 5, 1e4], 20)[:, None]:
        assert deformer.nearest_vertex(point) == np.linalg.norm(world - point, axis=1).argmin()


def test_a_ray_picks_the_side_that_it_hits():
    vertices, triangles = globe()
    deformer = deformer_of((vertices, triangles))
    behind = np.linalg.norm(vertices - (0.3, 0.9, 0.2), axis=1).argmin()
    origin = np.array([0.1, -5, 0.05])
    assert vertices[deformer.nearest_to_ray(origin, vertices[behind] - origin)][1] < -0.9
    assert deformer.nearest_to_ray(origin, vertices[behind] - origin, through=True) == behind
    assert_allclose(vertices[deformer.nearest_to_ray((0, -5, 2), (0, 1, 0))], UP, atol=1e-12)
    assert_allclose(vertices[deformer.nearest_to_ray((0, -5, 0), (0, -1, 0))], (0, -1, 0), atol=1e-12)


@pytest.mark.parametrize("scale", [1e-4, 1, 1e4])
@pytest.mark.parametrize("radius", [0, 0.5])
@pytest.mark.parametrize("connected", [False, True])
def test_every_copy_moves_as_one(scale, radius, connected):
    vertices, triangles = globe()
    noise = np.random.default_rng(2).uniform(-5e-7, 5e-7, vertices.shape)
    deformer = deformer_of(((vertices + noise) * scale, triangles))
    _, moves = pull(deformer, UP * scale, UP * scale, radius * scale, "ROOT", connected=connected)
    assert_allclose(moves[:33] / scale, np.tile(UP, (33, 1)), atol=1e-12)
    rings = moves.reshape(17, 33, 3) / scale
    assert_allclose(rings[:, 0], rings[:, -1], atol=1e-12)
    assert moves[33:].any() == bool(radius)


def test_copies_that_straddle_the_rim_stay_together():
    vertices, triangles = split(sheet(4))
    vertices = vertices + np.random.default_rng(3).uniform(-5e-7, 5e-7, vertices.shape)
    _, moves = pull(deformer_of((vertices, triangles)), (0, 0, 0), UP, 0.5, "CONSTANT")
    for place in np.unique(vertices.round(3), axis=0):
        assert np.ptp(moves[np.linalg.norm(vertices - place, axis=1) < 1e-3, 2]) < 1e-12


def test_radius_and_move_are_in_world_space():
    deformer = deformer_of(sheet(40), SKEWED)
    before = deformer.world_vertices
    vertex, moves = pull(deformer, (3, -2, 1), (0.1, 0.2, 0.3), 0.9)
    weights = smooth_falloff(np.linalg.norm(before - before[vertex], axis=1), 0.9)
    assert (weights > 0).sum() > 50
    assert_allclose(moves, np.outer(weights, (0.1, 0.2, 0.3)), atol=1e-12)


@pytest.mark.parametrize("matrix", [None, SKEWED], ids=["plain", "skewed"])
@pytest.mark.parametrize("jitter", [0, 0.24])
@pytest.mark.parametrize("is_split", [False, True])
def test_connected_distance_on_a_flat_sheet_is_the_straight_line(matrix, jitter, is_split):
    arrays = sheet(50, jitter)
    deformer = deformer_of(split(arrays) if is_split else arrays, matrix)
    before = deformer.world_vertices
    vertex, moves = pull(deformer, before.mean(axis=0), UP, 0.8, "LINEAR", connected=True)
    straight = np.linalg.norm(before - before[vertex], axis=1)
    assert_allclose((1 - moves[:, 2]) * 0.8, np.minimum(straight, 0.8), rtol=2e-4, atol=1e-9)


@pytest.mark.parametrize("seed", range(12))
def test_connected_distance_over_slivers_longer_than_the_radius(seed):
    rng = np.random.default_rng(seed)
    matrix = np.diag([1, 20, 1, 1]) @ compose(rotation=(1, 0, 0, rng.uniform(-1, 1)))
    deformer, radius = deformer_of(sheet(30, 0.24 * (seed % 2), seed), matrix), rng.uniform(0.2, 0.8)
    before = deformer.world_vertices
    vertex, moves = pull(deformer, (0, 0, 0), UP, radius, "LINEAR", connected=True)
    straight = np.linalg.norm(before - before[vertex], axis=1)
    assert_allclose((1 - moves[:, 2]) * radius, np.minimum(straight, radius), rtol=2e-4, atol=1e-9)


def test_connected_distance_on_a_sphere_is_the_arc_across_its_seam():
    vertices, triangles = globe(64, 32)
    vertex, moves = pull(deformer_of((vertices, triangles)), (0.9, 0.2, 0.3), UP, 4, "LINEAR", connected=True)
    arcs = np.arccos(np.clip(vertices @ vertices[vertex], -1, 1))
    distances = (1 - moves[:, 2]) * 4
    assert_allclose(distances[arcs < 2], arcs[arcs < 2], rtol=0.01, atol=1e-7)
    assert_allclose(distances, arcs, rtol=0.03, atol=1e-7)  # Fronts meet at the far pole.


def test_connected_leaves_the_other_lip():
    arrays = lips()
    half = len(arrays[0]) // 2
    assert pull(deformer_of(arrays), (0.5, 0, 0), -UP, 0.5)[1][half:].any()
    moves = pull(deformer_of(arrays), (0.5, 0, 0), -UP, 0.5, connected=True)[1]
    assert moves[:half].any(axis=1).sum() > 50 and not moves[half:].any()


@pytest.mark.parametrize("falloff", ["SMOOTH", "ROOT", "CONSTANT"])
@pytest.mark.parametrize("x", [0, 0.1, 0.3, -0.7])
@pytest.mark.parametrize("connected", [False, True])
def test_a_mirrored_grab_is_symmetric_and_reaches_its_target(falloff, x, connected):
    deformer = deformer_of(sheet(20), SKEWED)
    linear, move = SKEWED[:3, :3], np.array([0.02, 0.05, 0.3])
    near = linear @ (x, 0, 0) + SKEWED[:3, 3]
    vertex, _ = pull(deformer, near, linear @ move, 0.57, falloff, mirror=True, connected=connected)
    moves = deformer.vertices - deformer.original
    assert_allclose(moves[vertex], move * (x != 0, 1, 1), atol=1e-9)
    rows = moves.reshape(21, 21, 3)
    assert_allclose(rows, rows[::-1] * (-1, 1, 1), atol=2e-3 if connected else 1e-9)
    assert np.abs(rows[10, :, 0]).max() < 1e-12
    assert moves[:, 2].max() < 0.3 * 1.05


@pytest.mark.parametrize("x", [0, 0.7])
def test_mirror_adds_nothing_on_the_centre_line_or_far_from_it(x):
    plain, mirrored = (pull(deformer_of(sheet()), (x, 0, 0), UP, 0.5, mirror=on)[1] for on in (False, True))
    right = sheet()[0][:, 0] >= 0
    assert_allclose(mirrored[right], plain[right], atol=1e-12)


def test_normals_follow_the_shape_and_ignore_seams():
    vertices, triangles = globe(48, 24)
    deformer = deformer_of((vertices, triangles))
    assert_allclose(deformer.normals, vertices, atol=0.02)
    deformer = deformer_of(split(sheet(10)))
    pull(deformer, (-1, 0, 0), UP, 100, "LINEAR")
    on_axis = (deformer.original[:, 1] == 0) & (np.abs(deformer.original[:, 0]) < 0.5)
    assert_allclose(deformer.normals[on_axis] - (0.01, 0, 1), 0, atol=1e-3)


def test_blend_and_reset_go_back_to_the_original():
    deformer = deformer_of(sheet())
    _, moves = pull(deformer, (0, 0, 0), UP, 0.5)
    held = deformer.vertices
    deformer.blend(0.25)
    assert_allclose(deformer.vertices, deformer.original + 0.75 * moves)
    assert held[:, 2].max() == 1
    deformer.reset()
    assert_array_equal(deformer.vertices, sheet()[0])
    assert_allclose(deformer.normals - UP, 0, atol=1e-12)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda d: d.move(-1, UP), "vertex"),
        (lambda d: d.move(0.5, UP), "vertex"),
        (lambda d: d.move(0, (0, np.nan, 0)), "target"),
        (lambda d: d.move(0, UP, -1), "radius"),
        (lambda d: d.move(0, UP, 1, "WAVY"), "falloff"),
        (lambda d: d.blend(2), "amount"),
        (lambda d: d.nearest_to_ray(UP, (0, 0, 0)), "direction"),
        (lambda d: d.move(0, UP, falloff=["SMOOTH"]), "falloff"),
        (lambda d: core.Springs(d.vertices), "must be a Deformer"),
        (lambda d: deformer_of(sheet(), np.diag([1, 0, 1, 1])), "zero scale"),
        (lambda d: core.Springs(d, stiffness=-1), "stiffness"),
        (lambda d: core.Springs(d).step(-1), "time"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(call, cause):
    deformer = deformer_of(sheet(2))
    with pytest.raises(ValueError, match=cause):
        call(deformer)
    assert_array_equal(deformer.vertices, deformer.original)

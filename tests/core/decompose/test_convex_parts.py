"""Convex parts, judged by Qhull's planes and by brute-force distances."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

from elbowroom import core
from support import meshes
from support.mesh_oracle import point_distance, winding
from support.shared import shared_file


def prism(outline):
    """The outline must be in view of its first corner."""
    n = len(outline)
    sides = [face for i in range(n) for j in [(i + 1) % n] for face in ((i, j, j + n), (i, j + n, i + n))]
    ends = [face for i in range(1, n - 1) for face in ((0, i + 1, i), (n, i + n, i + n + 1))]
    return np.array([(x, y, z) for z in (0, 1) for x, y in outline], float), np.array(sides + ends)


ELL = prism([(1, 1), (1, 2), (0, 2), (0, 0), (2, 0), (2, 1)])
UNTIDY = {
    "clean": lambda mesh: mesh,
    "unwelded, with flipped faces": lambda mesh: meshes.some_flipped(meshes.split(mesh)),
    "inside out": meshes.inside_out,
    "subdivided": lambda mesh: meshes.subdivided(mesh, 2),
    "turned, tiny and far off": lambda mesh: meshes.moved(mesh, meshes.pose((90, 5, 0), (20, 50, 70), 0.01)),
    "doubled": lambda mesh: meshes.joined(mesh, mesh),
}


def parts_of(mesh, *limits, **named):
    return core.convex_parts(core.Mesh(*mesh), *limits, **named)


def samples(vertices, triangles, count=1500):
    random, corners = np.random.default_rng(0), vertices[triangles]
    areas = np.linalg.norm(np.cross(*(corners[:, 1:] - corners[:, :1]).swapaxes(0, 1)), axis=1)
    picked = corners[random.choice(len(corners), count, p=areas / areas.sum())]
    return np.vstack([np.einsum("nk,nkd->nd", random.dirichlet([1] * 3, count), picked), vertices])


def depth_outside(points, parts):
    """How far each point is beyond a plane of every hull, as a share of the diagonal."""
    planes = [ConvexHull(hull.vertices, qhull_options="QJ").equations for hull in parts.hulls]
    return (
        np.min([(points @ each[:, :3].T + each[:, 3]).max(axis=1) for each in planes], axis=0)
        / parts.diagonal
    )


def check(mesh, parts, hulls=16, vertices=32):
    assert len(parts.hulls) <= hulls and max(len(hull.vertices) for hull in parts.hulls) <= vertices
    assert depth_outside(samples(*mesh), parts).max() < 1e-5


@pytest.mark.parametrize("untidy", UNTIDY)
@pytest.mark.parametrize(("mesh", "count", "volume"), [(meshes.box((1, 2, 3)), 1, 6), (ELL, 2, 3)])
def test_a_box_gets_one_hull_and_an_ell_two(mesh, count, volume, untidy):
    changed = UNTIDY[untidy](mesh)
    parts = parts_of(changed)
    check(changed, parts)
    assert len(parts.hulls) == count and parts.error < 1e-4
    scale = 0.01 if "tiny" in untidy else 1
    assert sum(hull.volume for hull in parts.hulls) == pytest.approx(volume * scale**3, rel=1e-3)


def test_the_error_is_the_bulge_and_decides_the_count():
    """One hull spans the notch, half an arm from both walls. The diagonal is 3."""
    for parts in parts_of(ELL, max_hulls=1), parts_of(ELL, max_error=0.25):
        assert len(parts.hulls) == 1 and parts.error == pytest.approx(0.5 / 3, rel=0.01)
        assert parts.diagonal == 3 and parts.worst_point[:2] == pytest.approx((1.5, 1.5), abs=0.02)
    assert len(parts_of(ELL, max_error=0.15).hulls) == 2


def test_overlapping_shells():
    legs = [meshes.box((0.2, 0.2, 2), (x, y, 0)) for x in (-1, 1) for y in (-0.6, 0.6)]
    table = meshes.joined(meshes.box((2.6, 1.6, 0.2), (0, 0, 1)), *legs)
    parts = parts_of(table)
    check(table, parts)
    assert len(parts.hulls) == 5 and parts.error <= 0.005


@pytest.mark.parametrize(
    ("mesh", "hulls", "vertices"),
    [(meshes.torus(), 8, 32), (meshes.bowl(segments=16), 10, 8), (meshes.ball(segments=12), 3, 4)],
)
def test_the_budget_holds_and_the_error_is_true(mesh, hulls, vertices):
    parts = parts_of(mesh, hulls, vertices)
    check(mesh, parts, hulls, vertices)
    points = np.vstack([samples(hull.vertices, hull.triangles, 40) for hull in parts.hulls])
    points = np.vstack([points, parts.worst_point])
    corners = mesh[0][mesh[1]]
    outside = points[np.abs(winding(corners, points)) < 0.5]
    bulges = np.array([point_distance(corners, point) for point in outside]) / parts.diagonal
    assert bulges[-1] == pytest.approx(parts.error) and bulges.max() <= 1.05 * parts.error


def test_an_open_cup_stays_open_and_is_the_same_every_time():
    def cup():
        return meshes.lathe([(0, 0), (1, 0), (1, 2)], 12)

    parts, again = (parts_of(cup(), 8) for _ in range(2))
    check(cup(), parts)
    assert depth_outside(np.linspace((0, 0, 0.4), (0, 0, 2), 9), parts).min() > 0.05
    assert [hull.vertices.tolist() for hull in parts.hulls] == [
        hull.vertices.tolist() for hull in again.hulls
    ]


def test_flat_meshes():
    (hull,) = parts_of(meshes.grid(2, 5)).hulls
    assert hull.is_flat and len(hull.vertices) == 4
    flat_ell = ELL[0], ELL[1][(ELL[1] < 6).all(axis=1)]
    parts = parts_of(flat_ell)
    assert len(parts.hulls) == 2 and parts.error < 1e-4


@pytest.mark.parametrize(("name", "hulls"), [("chair", 9), ("arch", 10)])
def test_boxy_models_need_few_hulls(name, hulls):
    arrays = np.load(shared_file("cases/colliders.npz"))
    mesh = arrays[f"{name}_vertices"], arrays[f"{name}_triangles"]
    parts = parts_of(mesh)
    check(mesh, parts, hulls)
    assert parts.error <= 0.005


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ((core.Box((1, 1, 1)),), "must be a Mesh"),
        ((core.Mesh(*ELL), 0), "max_hulls"),
        ((core.Mesh(*ELL), 2.5), "max_hulls"),
        ((core.Mesh(*ELL), 4, 3), "max_vertices"),
        ((core.Mesh(*ELL), 4, 8, -1), "max_error"),
        ((core.Mesh(*ELL), 4, 8, np.nan), "max_error"),
        ((core.Mesh(np.ones((3, 3)), [(0, 1, 2)]),), "single point"),
    ],
)
def test_bad_input_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        core.convex_parts(*arguments)

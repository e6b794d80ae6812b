"""Where a mesh passes through itself."""

import numpy as np
import pytest

from elbowroom import core
from support import meshes
from support.meshes import ball, body, box, grid, joined, moved, pose, rod, split
from support.self_oracle import assert_agrees
from support.tubes import bent_tube, loop


def own(mesh, matrix=None, tolerance=None):
    return core.scan([body("Thing", mesh, matrix)], tolerance, self_check=True)


def turned(mesh):
    """To an odd angle, and rounded as Blender would store it."""
    vertices, triangles = moved(mesh, pose((3, -2, 1), (17, 43, -29)))
    return vertices.astype(np.float32), triangles


@pytest.mark.windows
def test_bent_tubes_agree_with_brute_force():
    tubes = [bent_tube(seed) for seed in range(12)]
    tubes += [split(meshes.some_flipped(each)) for each in tubes[:3]]
    counts = [assert_agrees(own(each), *each) for each in tubes]
    assert np.count_nonzero(counts) >= 10 and sum(counts) > 1000


CLEAN = {
    "ball": ball(),
    "torus": meshes.torus(),
    "box": meshes.subdivided(box(), 2),
    "rod": rod(0.01, 5, 64),
    "bowl": meshes.bowl(),
    "loop": loop(0.5),
    "hills": grid(4, 20, lambda x, y: np.sin(3 * x) * np.cos(2 * y)),
    "stack": joined(box(), box(1, (0.2, 0.1, 1.5)), box(2, (2, 0, 0)), box(2, (2, 2, 2))),
    "T-junctions": meshes.without(joined(box(), meshes.subdivided(box())), np.r_[:6, 36:60]),
    "cavity": joined(box(), meshes.inside_out(box(1))),
    "nested": joined(ball(), box(0.5)),
    "touching inside another": joined(box(9), box(), box(1, (0.2, 0.1, 1.4999))),
    "card on a floor": joined(grid(4, 3), moved(grid(1), pose((0.1, 0.2, 0.49999), (90, 0, 20)))),
    "two-sided": joined(grid(4, 3), meshes.inside_out(grid(4, 3))),
    "decal": joined(box(), moved(grid(1, 2), pose((0, 0, 1)))),
}


@pytest.mark.parametrize("name", CLEAN)
def test_what_only_touches_is_no_finding(name):
    mesh = CLEAN[name]
    vertices, triangles = split(mesh)
    cracked = vertices + np.random.default_rng(0).uniform(-3e-6, 3e-6, vertices.shape), triangles
    variants = mesh, turned(mesh), split(mesh), turned(split(meshes.some_flipped(mesh))), cracked
    bodies = [body(str(n), each, pose((20 * n, 0, 0))) for n, each in enumerate(variants)]
    assert core.scan(bodies, self_check=True) == []


def dome(depth, cells):
    return grid(2, cells, lambda x, y: 4 * depth * (x * x + y * y) - depth)


DENT = [(r, r * r / 3 - 0.2) for r in np.linspace(1.8, 0, 19)]
FINGER = meshes.lathe([(0, 0), *((0.05, z) for z in np.linspace(0, 1, 41)), (0, 1)], 16)
DEPTHS = {
    "corners": (joined(box(), box(2, (1.7, 0.3, 0.2))), 0.3),
    "flush sides": (joined(box(), box(2, (1.7, 0, 0))), 0.3),
    "flush grids": (joined(*(meshes.welded(meshes.subdivided(box(2, (x, 0, 0)), 2)) for x in (0, 1.5))), 0.5),
    "lens": (joined(ball(1, 96), moved(ball(1, 96), pose((1.9, 0, 0), (10, 20, 30)))), 0.1),
    "loop": (loop(0.3, 160, 48), 0.1),
    "rod through a slab": (
        joined(meshes.subdivided(box((4, 4, 1)), 5), moved(rod(0.3, 3), pose((0.5, 0.2, 0)))),
        0.6,
    ),
    "finger": (joined(ball(1, 64), moved(FINGER, pose((0, 0, 0.6)))), 0.4),
    "long bars": (joined(box((9, 1, 1)), box((9, 1, 1), (4, 0, 0))), 1.0),
    "dent through the back": (meshes.lathe([(0, 0), (2, 0), (2, 1), *DENT], 48), 0.2),
    "shallow sheets": (joined(grid(2.1, 70), dome(0.004, 80)), 0.004),
    "sheet in a solid": (joined(box((3, 3, 1), (0, 0, -0.5)), dome(0.2, 60)), 0.2),
}


@pytest.mark.parametrize("name", DEPTHS)
def test_one_overlap_is_one_finding_with_its_depth(name):
    mesh, depth = DEPTHS[name]
    for variant, matrix, scale in (mesh, None, 1), (turned(mesh), pose((5, 0, 0), (0, 70, 0), -2), 2):
        (found,) = own(variant, matrix)
        assert (found.a, found.b, found.verdict, found.provisional) == (
            "Thing",
            "Thing",
            "penetrating",
            False,
        )
        assert 0.85 <= found.intrusion / (scale * depth) <= 1.02
        assert np.linalg.norm(found.point_a - found.point_b) == pytest.approx(found.intrusion)


def test_the_curve_is_where_the_surfaces_cross():
    mesh, matrix = DEPTHS["lens"][0], pose((1, 2, 3), (0, 0, 90))
    (found,) = own(mesh, matrix)
    radius, offsets = np.sqrt(1 - 0.95**2), found.region.curve.reshape(-1, 3) - (1, 2.95, 3)
    assert np.linalg.norm(offsets, axis=1) == pytest.approx(radius, rel=0.02)
    assert found.region.length == pytest.approx(2 * np.pi * radius, rel=0.02)
    assert found.region.box == pytest.approx(
        np.array([[0.95, -radius, -radius], [0.95, radius, radius]]), abs=0.01
    )


def test_two_pins_in_one_face_are_two_regions_deepest_first():
    pins = box(0.4, (1.0, -1.5, 2.1)), box(0.4, (1.5, -0.5, 2.0))
    found = own(joined(box(4), *pins))
    assert [each.intrusion for each in found] == pytest.approx([0.2, 0.1], rel=0.02)
    assert [each.region.number for each in found] == [1, 2] and found[0].key != found[1].key


@pytest.mark.parametrize("name", ["flush sides", "lens", "shallow sheets"])
def test_the_tolerance_decides(name):
    mesh, depth = DEPTHS[name]
    assert [len(own(mesh, tolerance=by * depth)) for by in (0.5, 2)] == [1, 0]


def test_a_small_mesh_far_out_is_checked_as_finely_as_at_the_origin():
    (found,) = own(DEPTHS["corners"][0], pose((1e5, 0, 0), scale=0.01))
    assert found.intrusion == pytest.approx(0.003, rel=0.02) and not found.precision_limited


def test_it_is_off_unless_asked_for_and_leaves_the_pairs_alone():
    knot = core.Mesh(*DEPTHS["corners"][0])
    bodies = [core.Body("Knot", knot), core.Body("Twin", knot, pose((9, 0, 0), scale=2))]
    bodies += [
        core.Body("Ball", core.Sphere(0.5), pose((-1.4, 0, 0))),
        body("Tube", bent_tube(0), pose((0, 9, 0))),
    ]
    assert [(each.a, each.b) for each in core.scan(bodies)] == [("Knot", "Ball")]
    found = core.scan(bodies, push=True, self_check=True)
    depths = {(each.a, each.b): each.intrusion for each in found if each.a != "Tube"}
    expected = {("Twin", "Twin"): 0.6, ("Knot", "Knot"): 0.3, ("Knot", "Ball"): 0.1}
    assert depths == pytest.approx(expected, rel=0.02)
    alone = core.scan(bodies[-1:], self_check=True)
    assert alone and [each.intrusion for each in found if each.a == "Tube"] == [
        each.intrusion for each in alone
    ]

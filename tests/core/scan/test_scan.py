"""The scan's contract: who is `b`, order, shapes of every kind, rescans, limits and bad input."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.query import crossing_curves
from elbowroom.core.scan import Scanner
from elbowroom.core.world import World
from support import meshes
from support.meshes import body, box, pose, pushed, random_pose

CUBE = core.Mesh(*box())


def cube(name, location=(0, 0, 0), scale=1.0):
    return core.Body(name, CUBE, pose(location, scale=scale))


def test_b_is_the_smaller_body_then_the_later_name():
    assert core.scan([cube("a", scale=0.9), cube("z", (1, 0, 0))])[0].b == "a"
    assert core.scan([cube("z"), cube("a", (1, 0, 0))])[0].b == "z"
    bodies = [cube("large", scale=3), cube("small", (3, 0, 0))]
    assert finish(Scanner().scan(bodies, movable=np.array([True, False])))[0].b == "large"


def test_findings_come_worst_first():
    offsets = {"far": 2.2, "deep": 1.5, "flush": 2.0, "close": 2.1, "shallow": 1.9, "gone": 2.4}
    bodies = [
        cube(f"{name} {k}", (k * x, 9 * row, 0))
        for row, (name, x) in enumerate(offsets.items())
        for k in (0, 1)
    ]
    found = core.scan(bodies, clearance=0.3, push=True)
    assert [f.a[:-2] for f in found] == ["deep", "shallow", "flush", "close", "far"]
    assert [f.intrusion for f in found] == pytest.approx([0.5, 0.1, 0, 0, 0])
    assert found[0].point_a - found[0].point_b == pytest.approx(found[0].push)


def test_the_default_tolerance_follows_the_smaller_body_and_ignores_stray_vertices():
    vertices, triangles = box(0.1, (0, 0, 1.05))
    (found,) = core.scan([cube("a"), body("b", (np.vstack([vertices, [90, 0, 0]]), triangles))])
    assert found.tolerance == pytest.approx(1e-4 * np.sqrt(3) * 0.1)


def test_fewer_than_two_bodies_have_no_findings():
    assert core.scan([]) == core.scan([cube("a")], push=True) == []


ROUND = [
    core.Sphere(0.5),
    core.Capsule(0.2, 0.3),
    core.Cylinder(0.3, 0.5),
    core.Cone(0.3, 0.5),
    core.Ellipsoid((0.2, 0.3, 0.5)),
]
POLYTOPES = [
    core.Box((0.2, 0.3, 0.5)),
    core.Hull([(0, 0, -0.5), (0.3, 0, 0.5), (0, 0.3, 0.5), (-0.3, -0.3, 0.5)]),
]


@pytest.mark.parametrize(
    "floor",
    [core.Box((4, 4, 1)), core.Mesh(*meshes.joined(box((8, 8, 2)), box(1, (9, 0, 0))))],
    ids=["box", "mesh"],
)
@pytest.mark.parametrize("shape", ROUND + POLYTOPES, ids=lambda shape: type(shape).__name__)
def test_convex_shapes_get_the_same_verdicts_as_meshes(shape, floor):
    def found(height):
        bodies = [core.Body("floor", floor, np.eye(4)), core.Body("shape", shape, pose((0, 0, 1.5 + height)))]
        return core.scan(bodies, 0.001, 0.2, push=True)[0]

    assert (found(0.1).verdict, found(0.1).gap) == ("near", pytest.approx(0.1, abs=2.5e-4))
    assert found(-0.0002).verdict == "touching"
    for depth in 0.0025, 0.3:
        sunk = found(-depth)
        assert (sunk.verdict, sunk.intrusion) == ("penetrating", pytest.approx(depth, rel=0.1))
        assert sunk.push == pytest.approx([0, 0, depth], abs=2.5e-4)
    assert (found(-0.997).verdict, found(-1.0).verdict) == ("penetrating", "contained")


@pytest.mark.parametrize(
    "shape", [*ROUND, *POLYTOPES, core.Box((1, 1, 0))], ids=lambda shape: type(shape).__name__
)
def test_a_copy_of_a_convex_shape_is_a_duplicate(shape):
    assert (
        meshes.verdict(core.Body("a", shape, np.eye(4)), core.Body("b", shape, pose((1e-4, 0, 0))))
        == "duplicate"
    )


def test_a_line_through_a_solid_penetrates():
    line = core.Body("line", core.Hull([(0.1, 0.2, -5), (0.1, 0.2, 9)]), np.eye(4))
    assert meshes.verdict(cube("cube"), line) == "penetrating"


@pytest.mark.parametrize(("count", "spread"), [(60, 6), (600, 20)])
def test_the_broad_phase_finds_exactly_the_boxes_that_overlap(count, spread):
    random = np.random.default_rng(0)
    bodies = [
        core.Body(str(k), CUBE, random_pose(random, spread) @ pose(scale=random.uniform(0.1, 2)))
        for k in range(count)
    ]
    world = finish(World.of([*bodies, cube("floor", scale=np.array([900, 900, 0.1]))]))
    centre, half = world.centre.T, world.reach(0.0).T
    expected = np.argwhere(np.triu((abs(centre[:, None] - centre) <= half[:, None] + half).all(axis=2), 1))
    found = finish(world.close_pairs(0.0, 0.0))
    assert len(expected) > count / 2
    assert sorted(found.T.tolist()) == expected.tolist()


def test_a_rescan_equals_a_fresh_scan_and_keeps_what_did_not_change():
    random, ring = np.random.default_rng(1), core.Mesh(*meshes.torus(segments=12))
    bodies = [core.Body(str(k), (CUBE, ring)[k % 2], random_pose(random, 4)) for k in range(30)]
    remembering = Scanner()
    before = finish(remembering.scan(bodies, clearance=0.3))
    bodies[3] = pushed(bodies[3], (0.5, 0, 0))
    bodies[4] = core.Body("4", ring, bodies[4].matrix)
    bodies[6] = core.Body("6", CUBE, bodies[6].matrix, hollow=True)
    bodies = [*bodies[:0:-1], cube("new")]
    after = finish(remembering.scan(bodies, clearance=0.3))

    def told(findings):
        return {(f.a, f.b): (f.verdict, round(f.gap, 9)) for f in findings}

    assert told(after) == told(core.scan(bodies, clearance=0.3))
    assert {id(f) for f in after if not {f.a, f.b} & {"3", "4", "6", "new"}} == {id(f) for f in after} & set(
        map(id, before)
    )
    assert told(finish(remembering.scan(bodies))) == told(core.scan(bodies))


def test_many_copies_at_one_spot_are_all_duplicates():
    findings = core.scan([cube(str(k)) for k in range(120)], push=True)
    assert len(findings) == 120 * 119 // 2
    assert {(f.verdict, round(float(np.linalg.norm(f.push)), 6)) for f in findings} == {("duplicate", 2.0)}


def crossing_segments(first, second):
    return finish(crossing_curves([(first, second)]))[0]


def test_cubes_that_overlap_with_flush_sides_have_an_outline():
    segments = crossing_segments(cube("a"), cube("b", (1.5, 0, 0)))
    assert np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum() == pytest.approx(8, rel=1e-3)
    assert segments[..., 0] == pytest.approx(1)


def test_too_many_close_pairs_are_refused():
    with pytest.raises(ValueError, match="over 2,000,000 pairs lie close together"):
        core.scan([cube(str(k)) for k in range(2001)])


def test_the_outline_is_the_curve_where_surfaces_cross():
    segments = crossing_segments(body("ground", meshes.grid(cells=7)), cube("cube", (0, 0, 0.5)))
    assert np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1).sum() == pytest.approx(8, rel=1e-3)
    assert np.abs(segments[..., 2]).max() < 1e-12
    assert crossing_segments(cube("a"), cube("b", (5, 0, 0))).shape == (0, 2, 3)


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: core.Mesh(box()[0], []), "no faces"),
        (lambda: core.Mesh(box()[0], [[0, 1, 8]]), "must index the 8 vertices"),
        (lambda: core.Mesh(box()[0], [[0, 1, 2.5]]), "integers"),
        (lambda: core.Mesh(box()[0], [[0, 1, 2, 3]]), r"shape \(m, 3\)"),
        (lambda: core.Mesh(box()[0] * np.nan, box()[1]), "NaN"),
        (lambda: cube("a", scale=np.array([1, 0, 1])), "zero scale"),
        (lambda: core.Body("a", CUBE, pose((1, 2, 3)).T), "transposed"),
        (lambda: core.Body("a", box(), np.eye(4)), "must be a Mesh or a convex shape"),
        (lambda: core.scan([cube("a"), cube("a")]), "'a' is used more than once"),
        (lambda: core.scan([CUBE]), "must each be a Body"),
        (lambda: core.scan([cube("a")], tolerance=-1), "tolerance"),
        (lambda: core.scan([cube("a")], clearance=np.nan), "clearance"),
        (lambda: core.scan([cube("a"), cube("b", (1.1e15, 0, 0))]), "b reaches beyond"),
        (lambda: core.push_out(cube("a"), cube("b"), axis=(0, 0, 0)), "axis must not be zero"),
        (lambda: core.push_out(cube("a"), cube("b"), axis=(1, 0, 0), plane=(0, 0, 1)), "not both"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()


def test_a_mesh_keeps_its_own_copy():
    vertices, triangles = box()
    mesh = core.Mesh(vertices, triangles)
    vertices *= 9
    assert mesh.vertices.max() == 1
    assert not mesh.vertices.flags.writeable


def test_an_eager_scanner_gives_the_worst_clashes_first_and_the_same_figures():
    posts = [body(f"Post {k}", box(1), pose((3 * k - 60, 0, 1.4 - k / 100))) for k in range(40)]
    scanner = Scanner()
    findings = finish(scanner.scan([body("Slab", box((200, 9, 2))), *posts]))
    (whole,), (first, rest) = (list(filter(None, scanner.refine(findings, eager=e))) for e in (False, True))
    assert [each.b for each in first] == [each.b for each in findings[:16]]
    assert [(f.b, f.intrusion, *f.push) for f in whole] == [(f.b, f.intrusion, *f.push) for f in first + rest]

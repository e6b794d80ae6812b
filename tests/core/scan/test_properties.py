"""Seeded scenes against a brute-force oracle, and against themselves in other forms."""

import numpy as np
import pytest

from elbowroom import core
from support import mesh_oracle, meshes
from support.meshes import body, box, pose, pushed, random_pose

SOLIDS = [
    box((1.5, 0.6, 0.3)),
    meshes.torus(0.6, 0.2, 10),
    meshes.welded(meshes.bowl(0.7, 0.1, 6)),
    meshes.sleeve(0.3, 0.45, 1.2, 7),
]
SHEETS = [meshes.grid(1.5, 3, lambda x, y: 0.3 * x * y), meshes.lathe([(0.5, -0.2), (0.3, 0.2)], 7)]


def scattered(seed, count, shapes, spread):
    random, bodies = np.random.default_rng(seed), []
    for index in range(count):
        stretch = pose(scale=random.uniform(0.5, 1.5, 3) * random.choice([-1, 1], 3))
        shear = random_pose(random, 0) if index % 3 == 0 else np.eye(4)
        bodies.append(
            body(f"{index:03}", shapes[index % len(shapes)], random_pose(random, spread) @ stretch @ shear)
        )
    return bodies


def summary(bodies, size=1.0):
    findings = core.scan(bodies, 1e-4 * size, 0.25 * size)
    return {frozenset((f.a, f.b)): (f.verdict, pytest.approx(f.gap / size, abs=1e-7)) for f in findings}


@pytest.mark.parametrize("seed", range(3))
def test_gaps_and_crossings_match_brute_force(seed):
    bodies = scattered(seed, 12, SOLIDS + SHEETS, 1.3)
    found = {frozenset((f.a, f.b)): f for f in core.scan(bodies, 1e-5, 0.4)}
    triangles = {each.name: mesh_oracle.world_triangles(each) for each in bodies}
    assert {f.verdict for f in found.values()} >= {"near", "penetrating"}
    for index, first in enumerate(triangles):
        for second in list(triangles)[:index]:
            gap = mesh_oracle.distance(triangles[first], triangles[second])
            finding = found.get(frozenset((first, second)))
            if gap >= 0.4:
                assert finding is None
            elif gap < 1e-9:
                assert finding.verdict == "penetrating"
            else:
                assert (finding.verdict, finding.gap) == ("near", pytest.approx(gap, abs=1e-7))
                assert np.linalg.norm(finding.point_a - finding.point_b) == pytest.approx(gap, abs=1e-7)
                assert mesh_oracle.point_distance(triangles[finding.a], finding.point_a) < 1e-7
                assert mesh_oracle.point_distance(triangles[finding.b], finding.point_b) < 1e-7


@pytest.mark.parametrize("push", [False, True])
def test_each_intrusion_is_a_real_point_at_that_depth(push):
    bodies = scattered(4, 10, SOLIDS, 0.9)
    triangles = {each.name: mesh_oracle.world_triangles(each) for each in bodies}
    clashes = [f for f in core.scan(bodies, 1e-4, push=push) if f.is_clash]
    assert len(clashes) > 10

    def holds(name, point):
        on_skin = mesh_oracle.point_distance(triangles[name], point) < 1e-8
        return on_skin or abs(mesh_oracle.winding(triangles[name], point[None])[0]) > 0.5

    for f in clashes:
        assert any(
            holds(f.a, point)
            and holds(f.b, point)
            and mesh_oracle.point_distance(triangles[host], point) == pytest.approx(f.intrusion)
            for host, point in ((f.b, f.point_a), (f.a, f.point_b))
        )


@pytest.mark.parametrize("seed", range(2))
def test_findings_do_not_depend_on_order_pose_scale_or_triangles(seed):
    bodies = scattered(seed, 24, SOLIDS + SHEETS, 1.8)
    expected = summary(bodies)
    assert len(expected) > 20
    assert summary(bodies[::-1]) == expected
    for size in 1e-4, -1.0, 1e4:
        whole = pose(scale=size) @ random_pose(np.random.default_rng(seed), 5)
        assert summary([core.Body(b.name, b.shape, whole @ b.matrix) for b in bodies], abs(size)) == expected
    for form in meshes.split, meshes.subdivided, meshes.some_flipped:
        remade = [
            body(b.name, form(meshes.moved((b.shape.vertices, b.shape.triangles), b.matrix))) for b in bodies
        ]
        assert summary(remade) == expected


def test_pushes_separate():
    bodies = {each.name: each for each in scattered(7, 14, SOLIDS + SHEETS, 1.1)}
    clashes = [f for f in core.scan(list(bodies.values()), push=True) if f.is_clash]
    assert len(clashes) > 20
    for f in clashes:
        assert meshes.verdict(bodies[f.a], pushed(bodies[f.b], f.push), None) == "touching"


def junk(random):
    """Slivers, collapsed and repeated faces, and edges that many faces share."""
    vertices = random.integers(-2, 3, (12, 3)) / 2
    vertices[:4] = vertices[4:8] + random.normal(size=(4, 3)) * 10.0 ** random.integers(-12, -3, (4, 1))
    triangles = random.integers(0, 12, (random.integers(1, 40), 3))
    return meshes.joined((vertices, np.vstack([triangles, triangles[:3]])), box(random.uniform(0, 1)))


@pytest.mark.parametrize("seed", range(3))
def test_junk_gives_finite_answers_and_pushes_that_separate(seed):
    random = np.random.default_rng(seed)
    shapes = [junk(random) for _ in range(5)] + [(np.zeros((1, 3)), [[0, 0, 0]]), (np.eye(3), [[0, 1, 1]])]
    bodies = {
        str(k): body(str(k), mesh, pose(random.integers(-1, 2, 3) / 2)) for k, mesh in enumerate(shapes)
    }
    findings = core.scan(list(bodies.values()), clearance=0.5, push=True)
    assert sum(f.is_clash for f in findings) >= 5
    for f in findings:
        assert np.isfinite([f.gap, f.intrusion, *f.point_a, *f.point_b]).all()
        if f.is_clash:
            assert meshes.verdict(bodies[f.a], pushed(bodies[f.b], f.push), f.tolerance) in (
                "touching",
                "apart",
            )


@pytest.mark.parametrize("depth", [0.45, 2.1])
def test_the_verdict_is_exact_either_side_of_the_band(depth):
    """A corner, an edge or a face of anything, sunk into a slab by a known depth."""
    random, bodies, tolerance = np.random.default_rng(5), [], 1e-3
    needle = meshes.lathe([(0, -1), (0.02, 1), (0, 1)], 3)
    for index, mesh in enumerate([*SOLIDS, *SHEETS, needle, meshes.ball(0.5, 40)] * 6):
        matrix = random_pose(random, 0) if index >= 8 else np.eye(4)
        matrix[:3, 3] = (3 * index, 0, -meshes.moved(mesh, matrix)[0][:, 2].min() - depth * tolerance)
        bodies.append(body(str(index), mesh, matrix))
    for floor in box((400, 9, 1), (100, 0, -0.5)), meshes.subdivided(box((400, 9, 1), (100, 0, -0.5)), 3):
        findings = core.scan([body("floor", floor), *bodies], tolerance)
        assert [f.verdict for f in findings] == ["penetrating" if depth > 1 else "touching"] * len(bodies)

"""Depth, volume and buried share against closed forms, and whether a pair is worse than it was."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial import ConvexHull, HalfspaceIntersection

from elbowroom import core
from elbowroom.core.results import Level
from support import meshes
from support.meshes import ball, body, box, grid, inside_out, joined, moved, pose, random_pose, rod, sleeve

ELSEWHERE = pose((3, -2, 7), (31, -47, 112))
UNTIDY = [lambda mesh: mesh, meshes.split, meshes.some_flipped, meshes.subdivided]


def measured(first, second, matrix=None, tolerance=None):
    (found,) = core.scan([body("a", first, matrix), body("b", second, matrix)], tolerance, push=True)
    assert (found.b, found.provisional) == ("b", False)
    return found


def polygon_area(radius, sides=32):
    return sides / 2 * radius**2 * np.sin(2 * np.pi / sides)


BOXES = {  # The two, then the depth, the volume and the buried share.
    "corner": (box(4), box(2, (2.5, 2.4, 2.3)), 0.5, 0.5 * 0.6 * 0.7, (0.3 + 0.35 + 0.42) / 24),
    "sunk": (box((9, 9, 2)), box(1, (1, 2, 1.4)), 0.1, 0.1, 1.4 / 6),
    "a hair deep": (box((9, 9, 2)), box((4, 3, 1), (0, 0, 1.497)), 0.003, 0.036, (12 + 0.042) / 38),
    "contained": (box(4), box((1, 2, 3)), 2, 6, 1),
    "flush sides": (box((5, 0.2, 3)), box((4, 0.2, 3), (4.45, 0, 0)), 0.05, 0.03, (0.6 + 0.32) / 26.8),
    "through": (box((4, 4, 0.02)), box((0.02, 0.02, 1)), 0.01, 8e-6, 0.0016 / 0.0808),
    "overlapping shells": (joined(box(4), box(4, (1, 0, 0))), box(1, (0, 0, 2.25)), 0.25, 0.25, 2 / 6),
    "round a cavity": (joined(box(6), inside_out(box(1))), box(2), 0.5 * 3**0.5, 7, 1),
    "copy": (box(), box(), 1, 8, 1),
}


@pytest.mark.parametrize("name", BOXES)
@pytest.mark.parametrize("matrix", [np.eye(4), ELSEWHERE], ids=["plain", "turned"])
def test_boxes(name, matrix):
    first, second, depth, volume, buried = BOXES[name]
    for form in UNTIDY:
        found = measured(form(first), form(second), matrix)
        assert 0.9 * depth <= found.intrusion <= 1.0001 * depth
        assert (found.volume, found.buried) == pytest.approx((volume, buried), rel=0.02)


@pytest.mark.parametrize("shape", [core.Sphere(1), core.Mesh(*ball(1, 160))], ids=["sphere", "mesh"])
@pytest.mark.parametrize("depth", [0.05, 0.3, 1.0])
def test_balls(shape, depth):
    way = (2 - depth) * np.array([0.6, 0, 0.8])
    (found,) = core.scan([core.Body("a", shape), core.Body("b", shape, pose(way))], push=True)
    assert found.intrusion == pytest.approx(depth, rel=0.02)
    assert found.volume == pytest.approx(np.pi * depth**2 * (6 - depth) / 12, rel=0.03)
    assert found.buried == pytest.approx(depth / 4, rel=0.03)


@pytest.mark.parametrize("sunk", [0.2, 2, 3.9])
@pytest.mark.parametrize(
    "sheet", [grid(20), grid(20, 7), meshes.some_flipped(grid(20, 30))], ids=["one", "few", "mixed"]
)
def test_a_post_in_a_sheet(sheet, sunk):
    found = measured(sheet, box((0.3, 0.3, 4), (1, 2, 2 - sunk)))
    assert (found.volume, found.buried) == (None, pytest.approx((0.09 + 1.2 * sunk) / 4.98, rel=0.02))
    assert found.intrusion == pytest.approx(min(0.15, sunk, 4 - sunk), rel=0.05)


def test_nothing_is_behind_a_sheet_beyond_its_rim():
    assert measured(grid(20), box(2, (10, 0, 0))).buried == pytest.approx(0.25, rel=0.02)


@pytest.mark.parametrize("matrix", [np.eye(4), ELSEWHERE], ids=["plain", "turned"])
@pytest.mark.parametrize("cells", [1, 5, 300])
@pytest.mark.parametrize("rim", [-0.85, 0.3, 0.9])
def test_a_rim_counts_though_it_crosses_nothing(rim, cells, matrix):
    """The box is half in the ground, and the rest of it is behind a roof from `rim` on."""
    scene = joined(grid(20, 3), moved(grid(8, cells), pose((4 + rim, 0, 5))))
    assert measured(scene, box(2), matrix).buried == pytest.approx((14 + 4 * (1 - rim)) / 24, rel=0.02)


@pytest.mark.parametrize("sunk", [0.013, 0.77, 1.9])
def test_with_no_rim_over_it_a_share_is_exact(sunk):
    found = measured(grid(20, 9), box(2, (0.9, 1.3, 1 - sunk)), ELSEWHERE)
    assert found.buried == pytest.approx((4 + 8 * sunk) / 24, abs=1e-4)


def test_a_peg_that_is_a_hair_too_fat():
    found = measured(sleeve(0.005, 0.03, 0.01), moved(rod(0.0051, 0.02), pose((0, 0, 0.007))), tolerance=1e-5)
    assert found.volume == pytest.approx(0.008 * (polygon_area(0.0051) - polygon_area(0.005)), rel=0.05)


def planes_of(points):
    return ConvexHull(points).equations


def deepest_by_linear_program(probe, target):
    """The point within the probe's planes that is furthest behind all of the target's."""
    rows = np.vstack(
        [
            np.column_stack([probe[:, :3], 0 * probe[:, 3]]),
            np.column_stack([target[:, :3], np.ones(len(target))]),
        ]
    )
    return linprog([0, 0, 0, -1], rows, -np.append(probe[:, 3], target[:, 3]), bounds=(None, None)).x


@pytest.mark.parametrize("seed", range(3))
def test_convex_meshes_against_linear_programs(seed):
    random, bodies, expected = np.random.default_rng(seed), [], {}
    while len(expected) < 25:
        place = pose((40 * len(expected), 0, 0))
        clouds = [
            random.normal(size=(random.integers(5, 60), 3)) * 10 ** random.uniform(-1.3, 0.3, 3) for _ in "ab"
        ]
        matrices = [place @ random_pose(random, 0.6) for _ in "ab"]
        a, b = (
            planes_of(moved((cloud, None), matrix)[0]) for cloud, matrix in zip(clouds, matrices, strict=True)
        )
        both = np.vstack([a, b])
        if (middle := deepest_by_linear_program(both, both)) is None or middle[3] < 0.002:
            continue
        names = [f"{len(expected)}{side}" for side in "ab"]
        bodies += [
            body(n, (c, ConvexHull(c).simplices), m) for n, c, m in zip(names, clouds, matrices, strict=True)
        ]
        depth = max(deepest_by_linear_program(a, b)[3], deepest_by_linear_program(b, a)[3])
        expected[tuple(names)] = (
            depth,
            ConvexHull(HalfspaceIntersection(both, middle[:3]).intersections).volume,
        )
    found = {each.key.names: each for each in core.scan(bodies, push=True)}
    for key, (depth, volume) in expected.items():
        assert 0.9 * depth <= found[key].intrusion <= depth * (1 + 1e-6)
        assert found[key].volume == pytest.approx(volume, rel=0.02)


def test_the_deeper_of_two_slanted_beams_in_a_sheet():
    beams = [
        moved(box((8, side, side)), pose((3 * k - 1, 3 - 2 * k, 2), (115, 109, 103)))
        for k, side in enumerate((0.1, 0.2))
    ]
    assert measured(grid(60, 10), joined(*beams)).intrusion >= 0.09


def test_a_clash_is_provisional_until_it_is_measured():
    (found,) = core.scan([body("a", box()), body("b", box(1, (1, 0, 0)))])
    assert (found.provisional, found.volume, found.buried) == (True, None, None)


def figures(bodies):
    return {
        found.key.names: np.hstack(
            [
                found.gap,
                found.intrusion,
                found.volume or 0,
                found.buried or 0,
                found.point_a,
                found.push if found.is_clash else 0,
            ]
        )
        for found in core.scan(bodies, clearance=0.1, push=True)
    }


@pytest.mark.parametrize("seed", range(2))
def test_any_subset_in_any_order_gives_each_pair_the_same_figures(seed):
    random = np.random.default_rng(seed)
    solids = [box((1.5, 0.6, 0.3)), meshes.torus(0.6, 0.2), meshes.bowl(0.7, 0.1), sleeve(0.3, 0.45, 1.2)]
    sheets = [grid(1.5, 16, lambda x, y: 0.3 * x * y), meshes.lathe([(0.5, -0.2), (0.3, 0.2)])]
    shapes = [
        *(core.Mesh(*each) for each in solids + sheets),
        core.Box((0.3, 0.2, 0.5)),
        core.Cylinder(0.3, 0.4),
    ]
    bodies = [core.Body(f"{k}", shapes[k % 8], random_pose(random, 1.2)) for k in range(14)]
    whole = figures(bodies)
    assert sum(each[1] > 0 for each in whole.values()) > 15
    for count in 14, 9, 5:
        chosen = [bodies[k] for k in random.permutation(14)[:count]]
        names, part = {each.name for each in chosen}, figures(chosen)
        assert part.keys() == {key for key in whole if names.issuperset(key)}
        for key, values in part.items():
            assert values == pytest.approx(whole[key], abs=1e-8)


def ducts(*places):
    return joined(*(box(1, (x, y, 0)) for x, y in places))


WALL, PLATE, GROUND = box((20, 1, 3)), box((2, 2, 0.02), (0, 0, -0.01)), grid(18)
CHANGES = {  # The first body, the second before and after, and whether that is worse.
    "rod driven through": (PLATE, box((0.02, 0.02, 1), (0, 0, 0.49)), box((0.02, 0.02, 1)), True),
    "post sunk further": (GROUND, box((0.3, 0.3, 4), (1, 2, 1.8)), box((0.3, 0.3, 4), (1, 2, 1.5)), True),
    "post raised": (GROUND, box((0.3, 0.3, 4), (1, 2, 1.5)), box((0.3, 0.3, 4), (1, 2, 1.8)), False),
    "wider at the same depth": (WALL, box(1, (10.2, 0.9, 0)), box(1, (10, 0.9, 0)), True),
    "a second place": (
        WALL,
        ducts((-4, 0.8), (4, 3)),
        joined(ducts((-4, 0.8)), box(0.1, (4, 0.53, 0))),
        True,
    ),
    "the mirror place": (WALL, ducts((-4, 0.8)), ducts((4, 0.8)), True),
    "one of two places": (WALL, ducts((-4, 0.8), (4, 0.8)), ducts((-4, 0.8), (4, 3)), False),
    "nudged along": (WALL, ducts((-4, 0.8)), ducts((-3.9, 0.8)), False),
    "a little deeper": (WALL, ducts((-4, 0.8)), ducts((-4, 0.79)), False),
}


@pytest.mark.parametrize("name", CHANGES)
def test_worse_means_more_or_elsewhere_wherever_the_pair_is(name):
    first, before, after, is_worse = CHANGES[name]
    level = Level.of(measured(first, before))
    applied = [(moved(mesh, ELSEWHERE)[0].astype(np.float32), mesh[1]) for mesh in (first, after)]
    for found in measured(first, after), measured(first, after, ELSEWHERE), measured(*applied):
        assert level.is_exceeded_by(found) == is_worse


def test_moving_a_whole_scene_makes_nothing_worse():
    random = np.random.default_rng(3)
    shapes = [
        box((1.5, 0.6, 0.3)),
        meshes.torus(0.6, 0.2),
        meshes.bowl(0.7, 0.1),
        grid(1.5, 6, lambda x, y: 0.3 * x * y),
    ]
    bodies = [body(f"{k}", shapes[k % 4], random_pose(random, 1.0)) for k in range(10)]
    levels = {found.key: Level.of(found) for found in core.scan(bodies, push=True)}
    again = core.scan(
        [replace(each, matrix=(ELSEWHERE @ each.matrix).astype(np.float32)) for each in bodies], push=True
    )
    assert len(again) > 12 and [found.key for found in again if levels[found.key].is_exceeded_by(found)] == []

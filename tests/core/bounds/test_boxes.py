"""Queries on boxes, and the tight box of a transformed shape."""

import numpy as np
import pytest
from scipy.optimize import linprog

from elbowroom import core
from support.clouds import CUBE, lathe, on_sphere, turn

EIGHTH_TURN = np.eye(4)
EIGHTH_TURN[:2, :2] = np.array([(1, -1), (1, 1)]) * 0.5**0.5


def affine(random, count):
    matrices = np.tile(np.eye(4), (count, 1, 1))
    matrices[:, :3] = random.normal(size=(count, 3, 4))
    return matrices


def random_boxes(random, count):
    axes = [turn(random) for _ in range(count)]
    return core.OBB(random.normal(size=(count, 3)), axes, random.random((count, 3)) ** 2 * 2)


def test_a_turned_sphere_keeps_its_tight_box():
    assert 2 * core.world_bounds(core.Sphere(1), EIGHTH_TURN).extents == pytest.approx([2, 2, 2])
    loose = core.AABB((0, 0, 0), (1, 1, 1)).transformed(EIGHTH_TURN)
    assert 2 * loose.extents == pytest.approx([8**0.5, 8**0.5, 2])


def test_a_stretched_sphere_turned():
    box = core.world_bounds(core.Sphere(1), EIGHTH_TURN @ np.diag([2, 1, 1, 1]))
    assert 2 * box.extents == pytest.approx([2 * 2.5**0.5, 2 * 2.5**0.5, 2])


BALL = on_sphere(np.random.default_rng(0), 20_000)
SAMPLED = [
    (core.Sphere(2), 2 * BALL),
    (core.Box((1, 2, 3)), CUBE * (1, 2, 3)),
    (core.Ellipsoid((1, 2, 3)), BALL * (1, 2, 3)),
    (core.Capsule(1, 2), BALL + np.sign(BALL) * (0, 0, 2)),
    (core.Cylinder(1, 2), lathe(500, (1, -2), (1, 2))),
    (core.Cone(1, 2), lathe(500, (1, -2), (0, 2))),
    (core.Hull(BALL[:50] + 1), BALL[:50] + 1),
    (core.Mesh(BALL + 1, [(0, 1, 2)]), BALL + 1),
]


@pytest.mark.parametrize(("shape", "surface"), SAMPLED, ids=lambda value: type(value).__name__)
def test_world_bounds_touch_the_shape_under_any_matrix(shape, surface):
    matrices = affine(np.random.default_rng(1), 20)
    matrices[0, :3, 1] = 0  # Squashed flat.
    boxes = core.world_bounds(shape, matrices)
    moved = surface @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
    gaps = np.array([moved.min(axis=1) - boxes.minimum, boxes.maximum - moved.max(axis=1)])
    assert gaps.min() > -1e-12 and gaps.max() < 1e-2
    assert core.world_bounds(shape, matrices[3]).extents == pytest.approx(boxes.extents[3])


def test_transformed_is_the_box_of_the_eight_corners():
    random = np.random.default_rng(2)
    boxes, matrices = core.AABB(random.normal(size=(9, 3)), random.random((9, 3))), affine(random, 9)
    corners = boxes.center[:, None] + CUBE * boxes.extents[:, None]
    assert boxes.corners == pytest.approx(corners)
    moved = corners @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
    assert boxes.transformed(matrices).minimum == pytest.approx(moved.min(axis=1))
    assert boxes.transformed(matrices).maximum == pytest.approx(moved.max(axis=1))
    one = core.AABB(boxes.center[0], boxes.extents[0])
    assert one.transformed(matrices).maximum[0] == pytest.approx(boxes.transformed(matrices[0]).maximum[0])


def test_overlap_agrees_with_linear_programming():
    random = np.random.default_rng(3)
    a, b = random_boxes(random, 200), random_boxes(random, 200)
    edges = np.concatenate([a.axes * a.extents[:, None], -b.axes * b.extents[:, None]], axis=2)
    expected = [
        linprog(np.zeros(6), A_eq=matrix, b_eq=offset, bounds=(-1, 1)).success
        for matrix, offset in zip(edges, b.center - a.center, strict=True)
    ]
    assert 30 < sum(expected) < 170
    assert a.overlaps(b).tolist() == expected == b.overlaps(a).tolist()


@pytest.mark.parametrize(("gap", "expected"), [(-1e-9, True), (0, True), (1e-9, False)])
def test_overlap_either_side_of_contact(gap, expected):
    cube = core.AABB((0, 0, 0), (1, 1, 1))
    assert cube.overlaps(core.AABB((2 + gap, 0, 0), (1, 1, 1))) == expected
    on_edge = core.OBB((0, 0, 0), EIGHTH_TURN[:3, :3], (1, 1, 1))
    crosswise = core.OBB((8**0.5 + gap, 0, 0), EIGHTH_TURN[[0, 2, 1], :3], (1, 1, 1))
    assert on_edge.overlaps(crosswise) == expected  # Only the cross product of two edges separates these.
    assert on_edge.overlaps(core.AABB((1 + 2**0.5 + gap, 0, 0), (1, 1, 1))) == expected


def test_contains_points_and_boxes():
    box = core.OBB((5, 0, 0), turn(np.random.default_rng(4)), (3, 2, 1))
    assert box.volume == pytest.approx(48)
    assert box.contains(box.corners).all() and box.contains(box) and box.contains(box.center)
    assert not box.contains(box.center + (box.corners - box.center) * 1.000001).any()
    around = core.AABB.from_points(box.corners)
    assert around.contains(box) and not box.contains(around)
    assert not core.AABB(around.center, around.extents * (1, 0.999, 1)).contains(box)


def test_merging():
    a, b = core.AABB((0, 0, 0), (1, 1, 1)), core.AABB([(4, 0, 0), (0, 0, 0)], [(1, 2, 1), (0, 0, 0)])
    assert a.merge(b).minimum.tolist() == [[-1, -2, -1], [-1, -1, -1]]
    assert a.merge(b).maximum.tolist() == [[5, 2, 1], [1, 1, 1]]
    axes = turn(np.random.default_rng(5))
    first, second = core.OBB((0, 0, 0), axes, (1, 2, 0.5)), core.OBB(6 * axes[:, 0], axes, (1, 2, 0.5))
    assert first.merge(second).extents == pytest.approx([4, 2, 0.5])
    assert first.merge(a).contains(a) and a.merge(first).contains(first)


def test_a_box_keeps_no_hold_on_its_input():
    center = np.zeros(3)
    box = core.AABB(center, (1, 1, 1))
    center += 1
    assert not box.center.any() and not box.center.flags.writeable


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: core.AABB((0, 0, 0), (1, -1, 1)), "zero or more"),
        (lambda: core.AABB((0, 0), (1, 1)), "shape"),
        (lambda: core.AABB([(0, 0, 0)], (1, 1, 1)), "one shape"),
        (lambda: core.OBB((0, 0, 0), np.ones((3, 3)), (1, 1, 1)), "right angles"),
        (lambda: core.AABB((0, 0, 0), (1, 1, 1)).overlaps((0, 0, 0)), "AABB or an OBB"),
        (lambda: core.oriented_bounds(CUBE).merge(core.AABB(CUBE, abs(CUBE))), "batches"),
        (lambda: core.AABB(CUBE, abs(CUBE)).contains(CUBE[:2]), "center has 8, points has 2"),
        (lambda: core.AABB(CUBE, abs(CUBE)).overlaps(core.AABB(CUBE[:2], abs(CUBE[:2]))), "other has 2"),
        (lambda: core.AABB(CUBE, abs(CUBE)).transformed([np.eye(4)] * 2), "matrix has 2"),
        (lambda: core.world_bounds(CUBE, np.eye(4)), "Mesh or a convex shape"),
        (lambda: core.world_bounds(core.Sphere(1), np.eye(3)), "shape"),
    ],
)
def test_bad_input_is_refused_with_its_cause(call, cause):
    with pytest.raises(ValueError, match=cause):
        call()

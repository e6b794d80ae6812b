"""Floating groups, against boxes whose gaps have a closed form."""

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.scan import find_floating


def box(name, centre, half):
    corners = np.array([[n >> axis & 1 for axis in range(3)] for n in range(8)]) * 2.0 - 1
    matrix = np.eye(4)
    matrix[:3, 3] = centre
    return core.Body(name, core.Hull(corners * half), matrix)


def floating(*bodies):
    found = finish(find_floating(bodies, core.scan(bodies, tolerance=1e-4), 1e-4))
    return {frozenset(each.floating.objects): each for each in found}


@pytest.mark.parametrize("seed", range(3))
def test_groups_gaps_and_neighbours_are_those_of_a_flood_over_all_pairs(seed):
    random = np.random.default_rng(seed)
    centres = np.vstack([(0, 0, -1), random.uniform((-4, -4, 0), (4, 4, 4), (40, 3)), (900, 0, 50)])
    halves = np.vstack([(6, 6, 1), random.uniform(0.1, 0.8, (41, 3))])
    apart = np.abs(centres[:, None] - centres) - halves[:, None] - halves
    gaps = np.linalg.norm(apart.clip(0), axis=2)
    joined = np.linalg.matrix_power(gaps <= 1e-4, 64)
    found = floating(*map(box, map(str, range(42)), centres, halves))
    assert found.keys() == {frozenset(map(str, np.flatnonzero(row))) for row in joined[~joined[0]]}
    assert max(map(len, found)) > 1
    for each in found.values():
        inside = joined[int(each.b)]
        least = gaps[inside][:, ~inside].min()
        across = gaps[inside, int(each.floating.nearest)].min(), np.linalg.norm(each.point_a - each.point_b)
        assert (each.gap, *across) == pytest.approx([least] * 3, rel=1e-5)


def test_what_is_the_ground():
    floor, table = box("Floor", (0, 0, -0.1), (2, 2, 0.1)), box("Table", (0, 0, 1), (1, 1, 1))
    tower, lost = box("Tower", (0, 0, 11), (1, 1, 10)), box("Lost", (0, 0, -3), (0.2, 0.2, 0.2))
    stool, ball = box("Stool", (3, 0, 0.3), (0.3, 0.3, 0.3)), box("Ball", (5, 0, 0.4), (0.3, 0.3, 0.3))
    assert [*map(set, floating(floor, tower))] == [{"Tower"}]
    assert [*map(set, floating(floor, table, lost))] == [{"Lost"}]
    assert [*map(set, floating(table, stool, ball))] == [{"Ball"}]
    assert floating(table) == floating() == {}

import numpy as np
import pytest
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.mesh import components, loose_parts_job, weld
from support import meshes
from support.meshes import box, inside_out, joined


def loose_parts(mesh):
    return finish(loose_parts_job(mesh))


def lowest_members(count, first, second):
    label = connected_components(coo_matrix((np.ones(len(first)), (first, second)), (count, count)), False)[1]
    return np.unique(label, return_index=True)[1][label]


@pytest.mark.parametrize("edges", [0, 200, 500, 2000])
def test_components_match_scipy(edges):
    first, second = np.random.default_rng(edges).integers(0, 1000, (2, edges))
    assert (components(1000, first, second) == lowest_members(1000, first, second)).all()


@pytest.mark.parametrize("distance", [0, 1e-3, 0.05])
def test_welding_matches_a_kd_tree(distance):
    random = np.random.default_rng(0)
    points = random.integers(0, 8, (3000, 3)) / 8 + random.normal(size=(3000, 3)) * random.choice(
        [0, 1e-3, 0.03], (3000, 1)
    )
    first, second = KDTree(points).query_pairs(distance, output_type="ndarray").T
    assert (weld(points, distance) == lowest_members(3000, first, second)).all()


@pytest.mark.parametrize("form", [lambda mesh: mesh, meshes.split, meshes.some_flipped])
def test_loose_parts_keep_their_cavities(form):
    hollow, island, overlapping, sheet = (
        joined(box(4), inside_out(box(3))),
        box(1),
        box(2, (2, 0, 0)),
        meshes.grid(9),
    )
    parts = loose_parts(core.Mesh(*form(joined(hollow, island, overlapping, sheet))))
    assert [(len(part.triangles), np.ptp(part.vertices[:, 0])) for part in parts] == [
        (24, 4),
        (12, 1),
        (12, 2),
        (2, 9),
    ]


def test_solids_that_share_only_an_edge_are_two_parts():
    assert len(loose_parts(core.Mesh(*meshes.split(joined(box(), box(2, (2, 2, 0))))))) == 2


def test_one_shell_is_its_own_part():
    mesh = core.Mesh(*meshes.ball())
    assert loose_parts(mesh) == [mesh]

import numpy as np
from numpy.testing import assert_allclose

from elbowroom.core.deform import surface_distance
from support.sheets import sheet


def test_an_irregular_mesh_is_crossed_in_about_one_pass(monkeypatch):
    vertices, triangles = sheet(120, jitter=0.3)
    source, offered, unfolded = len(vertices) // 2, [], surface_distance._unfolded

    def counted(at_hubs, *others):
        offered.append(len(at_hubs))
        return unfolded(at_hubs, *others)

    monkeypatch.setattr(surface_distance, "_unfolded", counted)
    distances = surface_distance.surface_distances(vertices, triangles, source)
    assert_allclose(distances, np.linalg.norm(vertices - vertices[source], axis=1), rtol=0.01)
    assert sum(offered) < 2 * triangles.size

import numpy as np
from numpy.testing import assert_allclose

from elbowroom import core
from support.internals import spy
from support.sheets import sheet


def test_an_irregular_mesh_is_crossed_in_about_one_pass(monkeypatch):
    vertices, triangles = sheet(120, jitter=0.3)
    source, offers = len(vertices) // 2, spy(monkeypatch, "deform.surface_distance._unfolded")
    deformer = core.Deformer(core.Mesh(vertices, triangles))
    deformer.move(source, vertices[source] + (0, 0, 1), 10, "LINEAR", connected=True)
    distances = 10 * (1 - deformer.vertices[:, 2])
    assert_allclose(distances, np.linalg.norm(vertices - vertices[source], axis=1), rtol=2e-4, atol=1e-12)
    assert 0 < sum(len(at_hubs) for at_hubs, *_ in offers) < 2 * triangles.size

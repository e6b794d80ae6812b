import numpy as np
import pytest
from scipy.spatial import ConvexHull

from elbowroom import core
from elbowroom.core.convex import tessellate
from support.convex_oracle import is_closed_like_a_ball, signed_volume

CURVED = [
    core.Sphere(2),
    core.Ellipsoid((1, 3, 0.2)),
    core.Capsule(0.5, 2),
    core.Capsule(0.5, 0),
    core.Cylinder(2, 0.1),
    core.Cone(1, 3),
]
FLAT_SIDED = [core.Box((1, 2, 3)), core.Hull(np.random.default_rng(0).normal(size=(40, 3)))]


def sag(shape, vertices):
    """How far the shape reaches beyond the faces of the vertices' hull, at most."""
    planes = ConvexHull(vertices).equations.T
    return ((shape.support(planes[:3]) * planes[:3]).sum(axis=0) + planes[3]).max()


@pytest.mark.parametrize("shape", CURVED + FLAT_SIDED, ids=repr)
@pytest.mark.parametrize("error", [10, 0.1, 0.004])
def test_is_closed_outward_convex_and_within_the_error(shape, error):
    vertices, triangles = tessellate(shape, error)
    assert is_closed_like_a_ball(vertices, triangles)
    assert signed_volume(vertices, triangles) == pytest.approx(ConvexHull(vertices).volume)
    assert -1e-12 < sag(shape, vertices) <= (error if shape in CURVED else 1e-12)
    assert vertices.max(axis=0) == pytest.approx(np.diag(shape.support(np.eye(3))))


@pytest.mark.parametrize("shape", CURVED, ids=repr)
def test_the_triangle_count_is_capped(shape):
    assert 4096 < len(tessellate(shape, 0)[1]) <= 262_144


@pytest.mark.parametrize(("shape", "error"), [(core.Sphere(1), 6e-5), (core.Cylinder(1, 1), 1e-6)], ids=repr)
def test_the_finest_mesh_is_as_close_as_the_manual_says(shape, error):
    vertices, triangles = tessellate(shape, 0)
    a, b, c = vertices[triangles].swapaxes(0, 1)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    assert ((shape.support(normals.T).T - a) * normals).sum(axis=1).max() <= error


def test_shapes_of_no_size_give_finite_vertices():
    for shape in (core.Sphere(0), core.Ellipsoid((0, 0, 0)), core.Cone(0, 0)):
        assert not tessellate(shape, 0)[0].any()

"""Moving faces along their normals while they stay joined."""

import numpy as np

from ..arrays import TINY, Floats, Ints, chunks, cross, dot, norm, unit
from ..groups import group_sums
from ..jobs import Steps
from .placed import Placed
from .tree import CHUNK
from .triangles import area_vectors, edges

MOST = 1.75  # No corner moves further than this; a cube's corner needs the square root of 3.
_SYMMETRIC = ([0, 0, 0, 1, 1, 2], [0, 1, 2, 1, 2, 2])


def corner_offsets(placed: Placed, body: Ints, face: Ints, group: Ints, wanted: Ints) -> Steps[Floats]:
    """The moves, (axis, corner, n), that take each `wanted` face of the list one unit outward.

    A vertex moves by least squares over the listed faces of its group and shell. The faces left
    out are the ones too far from the other body to matter.
    """
    forest = placed.forest
    stride = len(forest.vertices)
    keys = group.astype(np.int64) * len(forest.faces) + face
    unique, first, listed = np.unique(keys, return_index=True, return_inverse=True)
    body, face = body[first], face[first]
    keys = group[first].astype(np.int64) * len(forest.shell_face) + forest.face_shell[face]
    _, sheet = np.unique(keys, return_inverse=True)
    yield
    nodes, node = np.unique(
        (sheet * stride + placed.corner_vertices(body, face)).ravel(), return_inverse=True
    )
    terms = np.empty((9, len(unique)))
    for part in chunks(len(unique), CHUNK):
        terms[:, part] = _normal_equations(placed.triangles(body[part], face[part]))
        yield
    first_sums, second_sums, third_sums = (
        group_sums(corner, terms, len(nodes)) for corner in node.reshape(3, -1)
    )
    yield
    corners: Ints = node.reshape(3, -1).take(listed[wanted], axis=1)
    return _solve(first_sums + second_sums + third_sums).take(corners, axis=1)


def _normal_equations(triangles: Floats) -> Floats:
    normal, along = area_vectors(triangles), edges(triangles)
    # The normal of a face with no width is noise.
    width = (norm(normal) / np.maximum(dot(along, along).max(axis=0), TINY)) ** 2
    normal = unit(normal)
    weighted = normal * (width / (width + 1e-10))
    return np.vstack([weighted[_SYMMETRIC[0]] * normal[_SYMMETRIC[1]], weighted])


def _solve(sums: Floats) -> Floats:
    xx, xy, xz, yy, yz, zz = sums[:6] / np.maximum(trace := sums[0] + sums[3] + sums[5], TINY)
    damping = 1e-4
    x, y, z = np.array([[xx + damping, xy, xz], [xy, yy + damping, yz], [xz, yz, zz + damping]])
    target = sums[6:] / np.maximum(trace, TINY)
    move = np.array([dot(cross(y, z), target), dot(cross(z, x), target), dot(cross(x, y), target)])
    move /= dot(x, cross(y, z))
    clamped: Floats = move * (MOST / np.maximum(norm(move), MOST))
    return clamped

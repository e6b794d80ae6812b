"""Where a probe's faces cross the target's, once those are moved in or out by about the tolerance.

Faces that merely lie flush do not cross such a surface, however rounding has left them.
"""

from dataclasses import dataclass

import numpy as np

from ..base import (
    CORNER,
    TINY,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks,
    cross,
    dot,
    group_any,
    group_sums,
    norm,
    renumbered,
    starts_of,
    unit,
)
from ..mesh import CHUNK, area_vectors, crossings, edges
from ..world import MeshPairs, OrderedPairs, PlacedMeshes
from .face_pairs import FacePairs

_SYMMETRIC = ([0, 0, 0, 1, 1, 2], [0, 1, 2, 1, 2, 2])


@dataclass(frozen=True)
class OffsetSurface:
    """Probe faces to try against target faces, with the moves that take each target face one unit out."""

    pairs: MeshPairs
    index: Ints  # Of each item's ordered pair.
    probe_face: Ints
    target_face: Ints
    lowest: Floats  # Of the probe face, over the target face's plane.
    highest: Floats
    offsets: Floats

    @classmethod
    def of(cls, pairs: MeshPairs, near: FacePairs, offset: Bools, tried: Bools) -> Steps["OffsetSurface"]:
        """Both masks are (probe, face pairs): target faces that are part of the surface, and those to try."""
        both = OrderedPairs.joined([pairs.ordered(near.pair, k) for k in (0, 1)])
        target_face, chosen = near.faces[::-1].ravel(), np.flatnonzero(tried & offset)
        # Only the faces round the vertices of those tried decide where these go.
        faces, index = pairs.placed.mesh_set.faces, both.index
        is_moved = group_any(
            faces.take(target_face.take(chosen), axis=0), len(pairs.placed.mesh_set.vertices)
        )
        listed = np.flatnonzero(offset.ravel() & group_any(index.take(chosen), 2 * len(pairs)).take(index))
        first, second, third = is_moved.take(faces.take(target_face.take(listed), axis=0)).T
        listed = listed[first | second | third]
        around, wanted = both.keep(listed), np.searchsorted(listed, chosen)
        offsets = yield from corner_offsets(
            pairs.placed, around.target, target_face[listed], around.index, wanted
        )
        lowest, highest = near.lowest.take(chosen), near.highest.take(chosen)
        return cls(
            pairs, index[chosen], near.faces.take(chosen), target_face[chosen], lowest, highest, offsets
        )

    def ordered(self, items: Ints | slice = slice(None)) -> OrderedPairs:
        return OrderedPairs(self.pairs, self.index[items])

    def crossings(self, items: Ints, outward: float) -> tuple[Ints, Floats, Floats]:
        """Those that cross it, moved by this share of the tolerance, their segments and probe faces."""
        ordered, placed = self.ordered(items), self.pairs.placed
        probes = placed.triangles(ordered.probe, self.probe_face[items])
        targets = placed.triangles(ordered.target, self.target_face[items])
        targets += self.offsets.take(items, axis=2) * (outward * ordered.tolerance)
        crossed, segments = crossings(probes, targets)
        return items[crossed], segments, probes.take(crossed, axis=2)


def corner_offsets(placed: PlacedMeshes, body: Ints, face: Ints, group: Ints, wanted: Ints) -> Steps[Floats]:
    """The moves, (axis, corner, n), that take each `wanted` face of the list one unit outward.

    A vertex moves by least squares over the listed faces of its group and shell. The faces left
    out are the ones too far from the other body to matter.
    """
    mesh_set = placed.mesh_set
    keys = group.astype(np.int64) * len(mesh_set.faces) + face
    unique, first, listed = np.unique(keys, return_index=True, return_inverse=True)
    body, face = body[first], face[first]
    keys = group[first].astype(np.int64) * len(mesh_set.shell_face) + mesh_set.face_shell[face]
    sheet, sheets = renumbered(keys)
    yield
    vertex, size = placed.corner_vertices(body, face), np.zeros(sheets, dtype=np.int64)
    size[sheet] = placed.vertex_count(body)
    first_node = starts_of(size)[sheet] - mesh_set.vertex_starts[placed.mesh[body]]
    node, nodes = renumbered((first_node + vertex).ravel())
    terms = np.empty((9, len(unique)))
    for part in chunks(len(unique), CHUNK):
        terms[:, part] = _normal_equations(placed.triangles(body[part], face[part]))
        yield
    first_sums, second_sums, third_sums = (group_sums(corner, terms, nodes) for corner in node.reshape(3, -1))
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
    return move * (CORNER / np.maximum(norm(move), CORNER))

"""Where a probe's faces cross the target's, once those are moved in or out by about the tolerance.

Faces that merely lie flush do not cross such a skin, however rounding has left them.
"""

from dataclasses import dataclass

import numpy as np

from ..base import TINY, Bools, Floats, Ints, Steps, chunks, cross, dot, group_any, group_sums, norm, unit
from ..mesh import CHUNK, area_vectors, crossings, edges
from ..world import MeshPairs, PlacedMeshes
from .face_pairs import FacePairs


@dataclass(frozen=True)
class OffsetSurface:
    """Probe faces to try against target faces, with the moves that take each target face one unit out."""

    pairs: MeshPairs
    side: Ints
    probe_face: Ints
    target_face: Ints
    lowest: Floats  # Of the probe face, over the target face's plane.
    highest: Floats
    offsets: Floats

    @classmethod
    def of(cls, pairs: MeshPairs, near: FacePairs, hosting: Bools, tried: Bools) -> Steps["OffsetSurface"]:
        """Both masks are (probe, contacts): target faces that belong to the skin, and contacts to try."""
        side = (2 * near.pair + np.arange(2)[:, None]).ravel()
        target_face, chosen = near.faces[::-1].ravel(), np.flatnonzero(tried & hosting)
        # Only the faces round the vertices of those tried decide where these go.
        mesh_set = pairs.placed.mesh_set
        is_moved = group_any(mesh_set.faces.take(target_face.take(chosen), axis=0), len(mesh_set.vertices))
        listed = np.flatnonzero(hosting.ravel() & group_any(side.take(chosen), 2 * len(pairs)).take(side))
        first, second, third = is_moved.take(mesh_set.faces.take(target_face.take(listed), axis=0)).T
        listed = listed[first | second | third]
        sides, faces = side.take(listed), target_face.take(listed)
        offsets = yield from corner_offsets(
            pairs.placed, pairs.target(sides), faces, sides, np.searchsorted(listed, chosen)
        )
        lowest, highest = near.lowest.take(chosen), near.highest.take(chosen)
        return cls(
            pairs, side[chosen], near.faces.take(chosen), target_face[chosen], lowest, highest, offsets
        )

    def crossings(self, which: Ints, outward: float) -> tuple[Ints, Floats, Floats]:
        """Those that cross the skin moved by this share of the tolerance, their segments and probe faces."""
        side, placed = self.side[which], self.pairs.placed
        probes = placed.triangles(self.pairs.probe(side), self.probe_face[which])
        targets = placed.triangles(self.pairs.target(side), self.target_face[which])
        targets += self.offsets.take(which, axis=2) * (outward * self.pairs.tolerance[side >> 1])
        crossed, segments = crossings(probes, targets)
        return which[crossed], segments, probes.take(crossed, axis=2)


MOST = 1.75  # No corner moves further than this; a cube's corner needs the square root of 3.
_SYMMETRIC = ([0, 0, 0, 1, 1, 2], [0, 1, 2, 1, 2, 2])


def corner_offsets(placed: PlacedMeshes, body: Ints, face: Ints, group: Ints, wanted: Ints) -> Steps[Floats]:
    """The moves, (axis, corner, n), that take each `wanted` face of the list one unit outward.

    A vertex moves by least squares over the listed faces of its group and shell. The faces left
    out are the ones too far from the other body to matter.
    """
    mesh_set = placed.mesh_set
    stride = len(mesh_set.vertices)
    keys = group.astype(np.int64) * len(mesh_set.faces) + face
    unique, first, listed = np.unique(keys, return_index=True, return_inverse=True)
    body, face = body[first], face[first]
    keys = group[first].astype(np.int64) * len(mesh_set.shell_face) + mesh_set.face_shell[face]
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

"""Where two clashing bodies overlap: the curve on which they cross, and their vertices inside each other.

Those are the corners of the region that they share, so they tell every measure of it where to look.
Everything here is in an order that depends on the pair alone.
"""

from dataclasses import dataclass

import numpy as np

from ..base import (
    FLUSH,
    Batch,
    Floats,
    Ints,
    Steps,
    chunks_by_weight,
    expand_ranges,
    group_any,
    group_sums,
    norm,
    unit,
)
from ..mesh import CHUNK, area_vectors, crossings, heights
from ..world import REAL, MeshPairs, OrderedPairs
from .point import inside
from .traversal import candidate_faces

# The second body is shifted by this, in the first's axes and in tolerances, so that no edge lies in a face.
_SHIFT = np.array([0.0113, 0.0079, 0.0053])
_MOST_VERTICES = 60_000  # Looked at, of one probe.


@dataclass(frozen=True)
class Crossings(Batch):
    """Segments of the crossing curve, sorted by pair. Faces that only rest on each other have none."""

    pair: Ints
    faces: Ints  # (2, n)
    ends: Floats  # (axis, end, n)

    @property
    def length(self) -> Floats:
        return norm(self.ends[:, 1] - self.ends[:, 0])


@dataclass(frozen=True)
class InnerVertices(Batch):
    """Vertices of probes that are inside their targets, or on them, sorted by ordered pair."""

    index: Ints  # Of the ordered pair.
    vertex: Ints
    points: Floats


@dataclass(frozen=True)
class Overlap:
    pairs: MeshPairs
    crossings: Crossings
    inner: InnerVertices

    @classmethod
    def of(cls, pairs: MeshPairs, samples: int = 0) -> Steps["Overlap"]:
        """With `samples`, only about that many pairs of faces, and vertices, are looked at for each pair."""
        crossings = yield from find_crossings(pairs, samples)
        return cls(pairs, crossings, (yield from _inner_vertices(pairs, samples or _MOST_VERTICES)))

    def corners(self) -> tuple[Ints, Floats]:
        """The ends of the segments and then the inner vertices, (3, n), and the pair of each."""
        pair = np.concatenate([np.tile(self.crossings.pair, 2), self.inner_pairs.pair])
        return pair, np.hstack([self.crossings.ends.reshape(3, -1), self.inner.points])

    @property
    def inner_pairs(self) -> OrderedPairs:
        return OrderedPairs(self.pairs, self.inner.index)

    def edges(self) -> Steps[tuple[Ints, Floats]]:
        """The edges, (axis, end, n), of the faces that are crossed or reach in, and their pairs."""
        pairs, placed = self.pairs, self.pairs.placed
        stride, crossed = len(placed.mesh_set.faces), self.crossings
        keys = [
            (pairs.ordered(crossed.pair, k).index.astype(np.int64) * stride + crossed.faces[k])
            for k in (0, 1)
        ]
        probing = OrderedPairs(pairs, np.unique(self.inner.index))
        for some in map(probing.keep, chunks_by_weight(placed.face_count(probing.probe), 16 * CHUNK)):
            (face, owner), counts = placed.faces_of(some.probe), placed.vertex_count(some.probe)
            shift = placed.vertex_shifts(some.probe)
            inner = self.inner.keep(np.isin(self.inner.index, some.index))
            is_inner = group_any(
                inner.vertex + shift[np.searchsorted(some.index, inner.index)], int(counts.sum())
            )
            reaches_in = is_inner.take(placed.mesh_set.faces.take(face, axis=0).T + shift[owner]).any(axis=0)
            keys.append(some.index[owner[reaches_in]].astype(np.int64) * stride + face[reaches_in])
            yield
        index, face = np.divmod(np.unique(np.concatenate(keys)), stride)
        ordered = OrderedPairs(pairs, index)
        corners, vertex = placed.triangles(ordered.probe, face), placed.corner_vertices(ordered.probe, face)
        ends = np.stack([corners, corners[:, [1, 2, 0]]], axis=1)
        # Both faces at an edge then give it alike, and it cuts once.
        ends = np.where(vertex < vertex[[1, 2, 0]], ends, ends[:, ::-1])
        return np.tile(ordered.pair, 3), ends.reshape(3, 2, -1)


def _shifts(pairs: MeshPairs) -> Floats:
    return (pairs.placed.axes(pairs.bodies[0]) * _SHIFT[:, None]).sum(axis=1) * pairs.tolerance


def find_crossings(pairs: MeshPairs, samples: int = 0, side: int = 1) -> Steps[Crossings]:
    """All of each pair's crossing curve, or with `samples` what a beam of that width finds of it.

    Of two faces that are flush, the curve runs on one. With a `side` of -1 it runs on the other.
    """
    placed, shift = pairs.placed, side * _shifts(pairs)
    parts = [Crossings(np.zeros(0, np.intp), np.zeros((2, 0), np.intp), np.zeros((3, 2, 0)))]
    for found in candidate_faces(placed, pairs.bodies, 2 * norm(shift), beams=[samples], repeatable=True):
        found = pairs.only_present(found)
        a, b = pairs.triangles(found[0], found[1:])
        crossed, ends = crossings(a, b + shift.take(found[0], axis=1)[:, None])
        found, a, b = found[:, crossed], a[..., crossed], b[..., crossed]
        height = np.array([heights(a, b), heights(b, a)])
        # Each face must get behind the other. Either side of a surface is behind it.
        is_sheet = ~placed.bounds_inside(pairs.bodies.take(found[0], axis=1), found[1:])[::-1]
        behind = np.maximum(-height.min(axis=1), height.max(axis=1) * is_sheet)
        parts.append(
            Crossings(found[0], found[1:], ends).keep(behind.min(axis=0) > FLUSH * pairs.tolerance[found[0]])
        )
        yield
    whole = Crossings.joined(parts)
    return whole.keep(np.lexsort((whole.faces[0], whole.faces[1], whole.pair)))


def surface_fronts(pairs: MeshPairs, crossed: Crossings) -> Floats:
    """The way the first body faces where it is crossed, (3, n), if it is a surface there. Else zero."""
    crossed = crossed.keep(pairs.placed.is_of(REAL, crossed.faces[0]))
    weight = np.sqrt(crossed.length)
    total = group_sums(
        crossed.pair, surface_normals(pairs, crossed.pair, crossed.faces[0]) * weight, len(pairs)
    )
    return unit(total) * (norm(total) > 0.3 * group_sums(crossed.pair, weight, len(pairs)))


def surface_normals(pairs: MeshPairs, pair: Ints, face: Ints) -> Floats:
    """Of faces of these pairs' first bodies: to the front of a surface, and zero for a solid."""
    placed, body = pairs.placed, pairs.bodies[0, pair]
    normals = unit(area_vectors(placed.triangles(body, face))) * ~placed.bounds_inside(body, face)
    # A sheet wound both ways has no front of its own, so its upper side serves.
    has_front = placed.mesh_set.shell_has_front[placed.mesh_set.face_shell[face]]
    return normals * np.where(~has_front & (normals[2] < 0), -1, 1)


def _inner_vertices(pairs: MeshPairs, most: int) -> Steps[InnerVertices]:
    placed, both = pairs.placed, pairs.both_ways().into_solids()
    counts, first = placed.vertex_count(both.probe), placed.mesh_set.vertex_starts[placed.mesh[both.probe]]
    looked, shifts = np.minimum(counts, most), _shifts(pairs)
    parts = [InnerVertices(np.zeros(0, np.intp), np.zeros(0, np.intp), np.zeros((3, 0)))]
    for some in chunks_by_weight(looked, 4 * CHUNK):
        rank, owner = expand_ranges(np.zeros_like(looked[some]), looked[some])
        owner += some.start
        ordered, vertex = both.keep(owner), first[owner] + rank * counts[owner] // looked[owner]
        points = placed.vertices(ordered.probe, vertex)
        shift = shifts.take(ordered.pair, axis=1) * (2 * ordered.probe_is_b - 1)
        held = yield from inside(placed, ordered.target, points + shift)
        parts.append(InnerVertices(ordered.index, vertex, points).keep(held))
    return InnerVertices.joined(parts)

"""Prepared meshes standing in the world. Queries name a body by its index here."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..base import (
    Batch,
    Bools,
    Floats,
    Ints,
    chunks,
    cross,
    dot,
    expand_ranges,
    inverted,
    low_discrepancy,
    norm,
    starts_of,
    take_last,
    unit,
)
from ..mesh import ASSUMED, CAP, CHUNK, SOLID, SURFACE, MeshSet

# Sets of face kinds, a bit for each.
REAL = 1 << SURFACE | 1 << SOLID | 1 << ASSUMED
CERTAIN = 1 << SOLID | 1 << (SOLID | CAP)
GUESSED = 1 << ASSUMED | 1 << (ASSUMED | CAP)

_MOST_CACHED = 1_000_000  # Vertices.


@dataclass(frozen=True)
class PlacedMeshes(Batch):
    """Each item is a body."""

    mesh_set: MeshSet
    mesh: Ints
    to_world: Floats  # (3, 4, n), from the fitted frame.
    to_local: Floats
    scale: Floats  # (3, n): a local offset times this is no longer than it is in the world.
    mirrored: Bools
    solid: Ints  # The kinds of face that bound the body's inside.
    has_open_shells: Bools  # And is not marked as hollow.
    margins: Floats  # From `margin_table`.

    @classmethod
    def of(
        cls, mesh_set: MeshSet, mesh: Ints, matrices: Floats, hollow: Bools, margins: Floats
    ) -> "PlacedMeshes":
        matrices = matrices @ mesh_set.frame[mesh]
        linear = matrices[:, :3, :3]
        lengths = np.linalg.norm(linear, axis=1)
        directions = linear / lengths[:, None]
        overlap = directions.swapaxes(1, 2) @ directions
        sheared = np.abs(overlap - np.eye(3)).max(axis=(1, 2)) > 1e-6
        lengths *= 1 - 2e-6
        lengths[sheared] *= np.linalg.svd(directions[sheared], compute_uv=False)[:, 2:]
        kinds = mesh_set.kinds[mesh]
        has_guess = kinds & GUESSED != 0
        solid = np.where(kinds & CERTAIN, CERTAIN, 0) | np.where(has_guess, GUESSED, 0)
        # Hollow overrides the guess. Where nothing was guessed, it can only mean the closed shells.
        solid = np.where(hollow, np.where(has_guess, solid & CERTAIN, 0), solid)
        has_open = (kinds & 1 << SURFACE != 0) & ~hollow
        to_world = matrices[:, :3].transpose(1, 2, 0).copy()
        to_local, volume = inverted(to_world)
        return cls(mesh_set, mesh, to_world, to_local, lengths.T.copy(), volume < 0, solid, has_open, margins)

    def shifted(self, shifts: Floats) -> "PlacedMeshes":
        """With each body translated by its column of (3, n)."""
        to_world, to_local = self.to_world.copy(), self.to_local.copy()
        to_world[:, 3] += shifts
        to_local[:, 3] -= (to_local[:, :3] * shifts).sum(axis=1)
        return replace(self, to_world=to_world, to_local=to_local)

    def moved(self, motions: Floats) -> "PlacedMeshes":
        """With each body moved by its own of (n, 3, 4), which may turn it and scale it evenly."""
        to_world = np.einsum("nij,jkn->ikn", motions[..., :3], self.to_world)
        to_world[:, 3] += motions[..., 3].T
        scale = self.scale * norm(motions[..., 0].T)
        return replace(self, to_world=to_world, to_local=inverted(to_world)[0], scale=scale)

    def without_guesses(self) -> "PlacedMeshes":
        return replace(self, solid=self.solid & CERTAIN)

    def world(self, body: Ints, points: Floats) -> Floats:
        return _apply(take_last(self.to_world, body), points)

    def local(self, body: Ints, points: Floats) -> Floats:
        return _apply(take_last(self.to_local, body), points)

    def relative(self, here: Ints, there: Ints) -> Floats:
        """Matrices, (3, 4, n), from each frame `there` to the one `here`."""
        to_local = take_last(self.to_local, here)
        matrices: Floats = np.einsum("ijn,jkn->ikn", to_local[:, :3], take_last(self.to_world, there))
        matrices[:, 3] += to_local[:, 3]
        return matrices

    def corner_vertices(self, body: Ints, face: Ints) -> Ints:
        """Shape (corner, n), in the order that looks outward in the world."""
        vertices = self.mesh_set.faces.take(face, axis=0).T
        if self.mirrored.any():
            return np.where(self.mirrored.take(body), vertices[[0, 2, 1]], vertices)
        return vertices

    def triangles(self, body: Ints, face: Ints) -> Floats:
        """Shape (axis, corner, n), in the world."""
        return self.vertices(body, self.corner_vertices(body, face))

    def point_below(self, body: Ints, face: Ints) -> Floats:
        """One point of each face, in the world."""
        return self.vertices(body, self.mesh_set.faces.take(3 * face))

    def vertices(self, body: Ints, vertex: Ints) -> Floats:
        """Shape (axis, *vertex.shape), in the world. The last axis runs over the bodies."""
        cache = self._cache
        cache.due -= vertex.size
        if cache.due < 0 and cache.points is None:
            every, owner = self.vertices_of(np.arange(len(self)))
            cache.points = np.hstack(
                [self._placed(owner[part], every[part]) for part in chunks(len(every), CHUNK)]
            )
        if cache.points is None:
            return self._placed(body, vertex)
        return take_last(cache.points, np.add(vertex, cache.shift.take(body), order="C"))

    def _placed(self, body: Ints, vertex: Ints) -> Floats:
        return self.world(body, self.mesh_set.vertices.take(vertex.T, axis=0).T.copy())

    @cached_property
    def _cache(self) -> "_VertexCache":
        every = np.arange(len(self))
        count = int(self.vertex_count(every).sum())
        return _VertexCache(2 * count if count <= _MOST_CACHED else np.inf, self.vertex_shifts(every))

    def outermost(self, body: Ints) -> Floats:
        """Six vertices that span each body, (axis, 6, n)."""
        return self.world(body, self.mesh_set.outermost[self.mesh[body]].T)

    def half_size(self, body: Ints) -> Floats:
        return self.mesh_set.half_size.take(self.mesh.take(body).T, axis=0).T.copy()

    def boxes(self, body: Ints) -> tuple[Floats, Floats]:
        """The centre and half size, each (3, n), of a world box round each body."""
        to_world = take_last(self.to_world, body)
        return to_world[:, 3], (np.abs(to_world[:, :3]) * self.half_size(body)).sum(axis=1)

    def axes(self, body: Ints) -> Floats:
        """(coordinate, axis, n): square unit axes that follow each body's box."""
        x, y, _ = self.to_world[:, :3].take(body, axis=2).swapaxes(0, 1)
        z = unit(cross(x, y))
        return np.stack([unit(x), cross(z, unit(x)), z], axis=1)

    def anchors(self, body: Ints) -> Floats:
        """(axis, 3, n): vertices that span each body. They are the same ones if its transform is applied."""
        first, count = self.mesh_set.vertex_starts[self.mesh[body]], self.vertex_count(body)
        vertex = first + np.arange(32, dtype=np.int64)[:, None] * count // 32
        points = self.vertices(body, vertex)
        spokes, each, bias = points - points[:, :1], np.arange(len(body)), 3 + low_discrepancy(32)[:, None]
        second = (norm(spokes) * bias).argmax(axis=0)
        third = (norm(cross(spokes, spokes[:, None, second, each])) * bias).argmax(axis=0)
        return points[:, [0 * second, second, third], each]

    def diagonal(self, body: Ints) -> Floats:
        return 2 * norm(norm(self.to_world[:, :3].take(body, axis=2)) * self.half_size(body))

    def box_gap(self, body: Ints, points: Floats) -> Floats:
        """A lower bound on the distance from its body of each of (3, n) or (3, k, n) points."""
        half, scale = self.half_size(body), take_last(self.scale, body)
        if points.ndim == 3:
            half, scale = half[:, None], scale[:, None]
        return norm(np.maximum(np.abs(self.local(body, points)) - half, 0) * scale)

    def depth_limit(self, probe: Ints, target: Ints) -> Floats:
        """An upper bound on the depth of any point of each probe in its target, from their boxes."""
        to_local = take_last(self.to_local, target)[:, :3].swapaxes(0, 1)
        sides = dot(
            to_local[:, None], (take_last(self.to_world, probe)[:, :3] * self.half_size(probe))[:, :, None]
        )
        off_centre = np.abs(self.local(target, self.to_world[:, 3, probe])) - np.abs(sides).sum(axis=0)
        return ((self.half_size(target) - np.maximum(off_centre, 0)) / norm(to_local)).min(axis=0)

    def is_of(self, kinds: Ints | int, face: Ints) -> Bools:
        return (kinds >> self.mesh_set.face_kind.take(face) & 1).astype(bool)

    def bounds_inside(self, body: Ints, face: Ints) -> Bools:
        return self.is_of(self.solid.take(body), face)

    def faces_of(self, body: Ints) -> tuple[Ints, Ints]:
        """Every face of these bodies, and its body's place in the list."""
        return _members(self.mesh_set.face_starts, self.mesh[body])

    def vertices_of(self, body: Ints) -> tuple[Ints, Ints]:
        return _members(self.mesh_set.vertex_starts, self.mesh[body])

    def shells_of(self, body: Ints) -> tuple[Ints, Ints]:
        return _members(self.mesh_set.shell_starts, self.mesh[body])

    def face_shifts(self, body: Ints) -> Ints:
        """What to add to a face of each of these bodies to get its place in `faces_of` them."""
        return _shifts(self.mesh_set.face_starts, self.mesh[body])

    def vertex_shifts(self, body: Ints) -> Ints:
        return _shifts(self.mesh_set.vertex_starts, self.mesh[body])

    def shell_shifts(self, body: Ints) -> Ints:
        return _shifts(self.mesh_set.shell_starts, self.mesh[body])

    def face_count(self, body: Ints) -> Ints:
        return _counts(self.mesh_set.face_starts, self.mesh[body])

    def vertex_count(self, body: Ints) -> Ints:
        return _counts(self.mesh_set.vertex_starts, self.mesh[body])

    def shell_count(self, body: Ints) -> Ints:
        return _counts(self.mesh_set.shell_starts, self.mesh[body])


@dataclass
class _VertexCache:
    """Every body's vertices in the world. It is filled once placing them one by one has cost as much."""

    due: float  # After this many more.
    shift: Ints  # Per body, from a vertex of its mesh to its column.
    points: Floats | None = None


def _apply(affine: Floats, points: Floats) -> Floats:
    columns = affine if points.ndim == 2 else affine[:, :, None]
    moved: Floats = columns[:, 0] * points[0]
    moved += columns[:, 1] * points[1]
    moved += columns[:, 2] * points[2]
    moved += columns[:, 3]
    return moved


def _counts(starts: Ints, mesh: Ints) -> Ints:
    return starts[mesh + 1] - starts[mesh]


def _shifts(starts: Ints, mesh: Ints) -> Ints:
    return starts_of(_counts(starts, mesh)) - starts[mesh]


def _members(starts: Ints, mesh: Ints) -> tuple[Ints, Ints]:
    return expand_ranges(starts[mesh], _counts(starts, mesh))

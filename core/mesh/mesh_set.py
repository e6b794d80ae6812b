"""Meshes made ready for queries, held in one set of arrays.

Each is put in a fitted frame (`frames.py`), sorted into shells (`shells.py`) and given a BVH (`bvh.py`).
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..base import Bools, Floats, Ints, Job, Progress, Steps, reporting, starts_of
from .bvh import BVH, WIDTH, build_bvh
from .frames import in_fitted_frames, rounding_in
from .mesh import Mesh
from .packed import PackedMeshes, points_at
from .shells import find_shells

_BATCH = 100_000  # Triangles prepared at once.


@dataclass(frozen=True)
class MeshSet:
    """Each mesh is in its own fitted frame. Arrays have a row per vertex, face, shell or mesh."""

    tree: BVH
    vertices: Floats
    faces: Ints
    face_kind: Ints
    face_shell: Ints
    face_source: Ints  # The row in its mesh's `triangles`. Negative for a cap.
    shell_face: Ints  # The largest.
    shell_centroid: Floats
    shell_has_front: Bools
    frame: Floats  # From the fitted frame to the mesh's own.
    half_size: Floats
    chords: Floats  # How thin the mesh is along each axis: see `thickness.py`.
    outermost: Floats  # (meshes, 6, 3): a vertex on each side of the box.
    kinds: Ints  # A bit for each kind of shell that the mesh has.
    vertex_starts: Ints  # (meshes + 1,), as are the next two.
    face_starts: Ints
    shell_starts: Ints


_prepared: WeakKeyDictionary[Mesh, tuple[MeshSet, int]] = WeakKeyDictionary()


def prepare(meshes: Sequence[Mesh]) -> Job[list[tuple[MeshSet, int]]]:
    """Each mesh's set and its index there. The work is done once and lasts as long as the mesh."""
    new = list(dict.fromkeys(mesh for mesh in meshes if mesh not in _prepared))
    sizes = np.array([len(mesh.triangles) for mesh in new], dtype=np.intp)
    for batch, done in _batches(new, sizes):
        mesh_set = yield from reporting(_build(batch), Progress("Preparing meshes", done / sizes.sum()))
        _prepared.update((mesh, (mesh_set, index)) for index, mesh in enumerate(batch))
    return [_prepared[mesh] for mesh in meshes]


def gather(meshes: Sequence[Mesh]) -> Job[tuple[MeshSet, Ints]]:
    """One set with all these meshes, and each one's index in it."""
    homes = yield from prepare(meshes)
    wanted: dict[int, tuple[MeshSet, set[int]]] = {}
    for mesh_set, index in homes:
        wanted.setdefault(id(mesh_set), (mesh_set, set()))[1].add(index)
    if len(wanted) == 1:
        return homes[0][0], np.array([index for _, index in homes])
    runs = []
    position: dict[tuple[int, int], int] = {}
    for mesh_set, indices in wanted.values():
        for _, members in groupby(enumerate(sorted(indices)), key=lambda entry: entry[1] - entry[0]):
            run = [index for _, index in members]
            runs.append((mesh_set, run[0], run[-1] + 1))
            for index in run:
                position[id(mesh_set), index] = len(position)
    joined = yield from reporting(_join(runs), Progress("Preparing meshes", 1.0))
    return joined, np.array([position[id(mesh_set), index] for mesh_set, index in homes])


def _batches(meshes: list[Mesh], sizes: Ints) -> Iterator[tuple[list[Mesh], int]]:
    before = starts_of(sizes)
    # A large mesh goes alone, so that small ones do not keep its arrays alive.
    label = before // _BATCH + np.cumsum(sizes > _BATCH)
    for members in np.split(np.arange(len(meshes)), np.flatnonzero(np.diff(label)) + 1):
        if len(members):
            yield meshes[members[0] : members[-1] + 1], int(before[members[0]])


def _build(meshes: Sequence[Mesh]) -> Steps[MeshSet]:
    packed, frames = in_fitted_frames(PackedMeshes.of(meshes))
    yield
    low, high = packed.limits()
    outermost = points_at(packed.vertices, packed.vertex_counts, np.vstack([low, high]))
    shells = yield from find_shells(packed, rounding_in(frames))
    first_faces = starts_of(packed.face_counts)
    packed = shells.packed
    tree = yield from build_bvh(packed)
    shell_starts = np.searchsorted(shells.mesh, np.arange(len(meshes) + 1))
    return MeshSet(
        tree,
        *packed.rows(),
        shells.face_kind,
        shells.face_shell.astype(np.int32),
        (shells.face_source - first_faces.take(packed.face_mesh)).astype(np.int32),
        shells.largest_face,
        shells.centroid.T.copy(),
        shells.has_front,
        frames,
        np.maximum(high, -low).T.copy(),
        shells.chords,
        outermost,
        np.bitwise_or.reduceat(1 << shells.kind.astype(np.intp), shell_starts[:-1]),
        np.concatenate([[0], np.cumsum(packed.vertex_counts)]),
        np.concatenate([[0], np.cumsum(packed.face_counts)]),
        shell_starts,
    )


def _join(runs: list[tuple[MeshSet, int, int]]) -> Steps[MeshSet]:
    """Lay runs of meshes end to end, renumbering whatever points at a vertex, face, shell or node."""
    columns: list[list[NDArray[Any]]] = []
    filled = np.zeros(4, dtype=np.intp)
    for mesh_set, first, end in runs:
        tree = mesh_set.tree
        starts = np.array([tree.starts, mesh_set.vertex_starts, mesh_set.face_starts, mesh_set.shell_starts])
        node, vertex, face, shell = (slice(row[first], row[end]) for row in starts)
        shift = filled - starts[:, first]
        node_shift, vertex_shift, face_shift, shell_shift = shift.tolist()
        family = tree.family[node]
        columns.append(
            [
                tree.boxes[:, node].T,
                np.where(family < 0, family, family + node_shift // WIDTH),
                tree.face[node] + face_shift,
                tree.size[node],
                mesh_set.vertices[vertex],
                mesh_set.faces[face] + vertex_shift,
                mesh_set.face_kind[face],
                mesh_set.face_shell[face] + shell_shift,
                mesh_set.face_source[face],
                mesh_set.shell_face[shell] + face_shift,
                mesh_set.shell_centroid[shell],
                mesh_set.shell_has_front[shell],
                *(row[first:end] for row in (mesh_set.frame, mesh_set.half_size, mesh_set.chords)),
                *(row[first:end] for row in (mesh_set.outermost, mesh_set.kinds)),
                starts[:, first:end].T + shift,
            ]
        )
        filled = starts[:, end] + shift
        yield
    joined = []
    for pieces in zip(*columns, strict=True):
        joined.append((yield from _concatenated(pieces)))
    boxes, family, faces, size, *rest, starts = joined
    node_starts, *other_starts = np.vstack([starts, filled]).T.copy()
    return MeshSet(BVH(np.ascontiguousarray(boxes.T), family, faces, size, node_starts), *rest, *other_starts)


def _concatenated(pieces: Sequence[NDArray[Any]]) -> Steps[NDArray[Any]]:
    """In slices, since filling fresh memory takes a tenth of a second for every hundred megabytes."""
    sizes = np.array([len(piece) for piece in pieces])
    if sizes.sum() <= _BATCH:
        return np.concatenate(pieces)
    kind, shape = np.result_type(*{each.dtype for each in pieces}), (sizes.sum(), *pieces[0].shape[1:])
    whole = np.empty_like(max(pieces, key=len), kind, shape=shape)  # In the same memory order.
    for piece, start in zip(pieces, starts_of(sizes).tolist(), strict=True):
        whole[start : start + len(piece)] = piece
        yield
    return whole

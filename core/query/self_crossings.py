"""The pairs of faces at which a mesh crosses itself, and the curves that those form.

1. The mesh's box tree is descended against itself. Bodies that share a mesh share the work.
2. Faces with a vertex in common are dropped, and so are those that a plane parts.
3. The rest are crossed as in Möller (1997), with one of the two inset by a little more than the rounding.
   Faces that lie on each other then miss, and solids that overlap with their sides flush still cross.
4. Crossings are joined into curves where they are neighbours on both sheets.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..base import (
    SEAM,
    Batch,
    Floats,
    Ints,
    Steps,
    chunks,
    expand_ranges,
    group_any,
    group_sums,
    norm,
    starts_of,
    take_last,
    unit,
)
from ..mesh import (
    CHUNK,
    WIDTH,
    MeshSet,
    area_vectors,
    components,
    crossings,
    descend,
    edge_keys,
    heights,
    numbered,
    plane_gap,
    rounding_in,
)
from ..world import REAL, PlacedMeshes

MOST_CROSSINGS = 2_000_000  # Pairs of faces in one mesh.
_UPPER = np.triu(np.ones((WIDTH, WIDTH), dtype=bool))[..., None]


@dataclass(frozen=True)
class SelfCrossings(Batch):
    """Each item is two faces of one body that cross. They are sorted by curve, and the curves by body."""

    body: Ints
    curve: Ints  # Numbered from 0, without gaps.
    faces: Ints  # (2, n)
    ends: Floats  # (3, 2, n): the segment that the two share, in the world.


def resolution(placed: PlacedMeshes) -> Floats:
    """By body, in the world: no thinner overlap can be told from contact. Where it stands does not matter."""
    return 2 * _inset(placed.mesh_set, placed.mesh) * norm(placed.to_world[:, :3]).max(axis=0)


def _inset(mesh_set: MeshSet, mesh: Ints) -> Floats:
    """How far a face of each mesh is inset in step 3, in the mesh's own units."""
    return 2 * np.maximum(2 * SEAM * norm(mesh_set.half_size[mesh].T), rounding_in(mesh_set.frame[mesh]))


def find_self_crossings(placed: PlacedMeshes) -> Steps[SelfCrossings]:
    """Of every body. Raises ValueError for a mesh with over `MOST_CROSSINGS`."""
    mesh_set = placed.mesh_set
    meshes, mesh_of_body = np.unique(placed.mesh, return_inverse=True)
    inset, inward = _inset(mesh_set, meshes), _InwardNormals(mesh_set)
    found, segments = [np.zeros((3, 0), dtype=np.intp)], [np.zeros((3, 2, 0))]
    counts = np.zeros(len(meshes), dtype=np.intp)
    for close in _close_faces(mesh_set, meshes, inset):
        for part in chunks(close.shape[1], CHUNK):
            mesh, *faces = near = _straddling(placed, close[:, part], inset)
            if len(mesh):
                crossed, ends = _cross(inward, np.array(faces), inset[mesh])
                found.append(near[:, crossed])
                segments.append(ends)
                counts += np.bincount(mesh[crossed], minlength=len(meshes))
            yield
        if counts.max() > MOST_CROSSINGS:
            raise ValueError(f"a mesh crosses itself in over {MOST_CROSSINGS:,} pairs of triangles")
        yield
    (mesh, *faces), ends = np.hstack(found), np.concatenate(segments, axis=2)
    order = np.lexsort(faces[::-1])  # They come in an order that depends on the other meshes.
    pairs, ends = np.array(faces)[:, order], ends[..., order]
    curve = _curves(mesh_set, pairs)
    yield
    # A mesh's faces are consecutive, so this keeps the meshes in order.
    by_curve = np.argsort(curve, kind="stable")
    item, body = expand_ranges(starts_of(counts)[mesh_of_body], counts[mesh_of_body])
    item = by_curve[item]
    is_first = (np.diff(curve[item], prepend=-1) != 0) | (np.diff(body, prepend=-1) != 0)
    return SelfCrossings(body, np.cumsum(is_first) - 1, pairs[:, item], placed.world(body, ends[..., item]))


def _close_faces(mesh_set: MeshSet, meshes: Ints, reach: Floats) -> Iterator[Ints]:
    """Batches of (mesh, face, face) whose boxes meet. All leaves of a tree are on one level."""
    tree, slack = mesh_set.tree, reach.astype(np.float32)

    def step(front: Ints) -> tuple[Ints, Ints]:
        mesh, one, other = front
        ours, theirs = (tree.child_boxes(each).reshape(6, -1, WIDTH).swapaxes(1, 2) for each in (one, other))
        ours, theirs = ours.copy()[:, :, None], theirs.copy()[:, None]
        ours[3:] += slack.take(mesh)
        passed = _UPPER | (one != other)
        for axis in range(3):
            passed &= np.abs(ours[axis] - theirs[axis]) <= ours[axis + 3] + theirs[axis + 3]
        slot, item = np.divmod(np.flatnonzero(passed), len(mesh))
        nodes = np.array([one.take(item) * WIDTH + (slot >> 2), other.take(item) * WIDTH + (slot & 3)])
        below = tree.family.take(nodes)
        inner, leaf = np.flatnonzero(below[0] >= 0), np.flatnonzero(below[0] < 0)
        faces = tree.face.take(take_last(nodes, leaf))
        first, second = (np.ascontiguousarray(mesh_set.faces.take(each, axis=0).T) for each in faces)
        apart = np.flatnonzero((first[:, None] != second).all(axis=(0, 1)))
        return (
            np.vstack([mesh.take(item.take(inner)), take_last(below, inner)]),
            np.vstack([mesh.take(item.take(leaf.take(apart))), np.sort(take_last(faces, apart), axis=0)]),
        )

    roots = tree.roots(meshes) // WIDTH
    return descend(np.array([np.arange(len(meshes)), roots, roots]), step)


def _corners(mesh_set: MeshSet, face: Ints) -> Floats:
    return np.ascontiguousarray(mesh_set.vertices.take(mesh_set.faces.take(face, axis=0), axis=0).T)


def _straddling(placed: PlacedMeshes, close: Ints, inset: Floats) -> Ints:
    """The pairs of the user's faces in which each reaches the other's plane, and does not lie in it."""
    close = close.compress(placed.is_of(REAL, close[1:]).all(axis=0), axis=1)
    for ours, theirs in (1, 2), (2, 1):
        height = heights(_corners(placed.mesh_set, close[ours]), _corners(placed.mesh_set, close[theirs]))
        reach = inset.take(close[0])
        close = close.compress((plane_gap(height) <= reach) & (np.abs(height).max(axis=0) > reach), axis=1)
    return close


class _InwardNormals:
    """Each vertex's way into its shell. A mesh's are worked out when first needed, which is seldom."""

    def __init__(self, mesh_set: MeshSet) -> None:
        self.mesh_set = mesh_set
        self._directions = np.zeros(mesh_set.vertices.shape)
        self._is_known = np.zeros(len(mesh_set.kinds), dtype=bool)

    def at_corners(self, face: Ints) -> Floats:
        mesh_set, starts = self.mesh_set, self.mesh_set.face_starts
        needed = group_any(np.searchsorted(starts, face, "right") - 1, len(self._is_known))
        if len(new := np.flatnonzero(needed & ~self._is_known)):
            faces, _ = expand_ranges(starts[new], starts[new + 1] - starts[new])
            normals = np.tile(unit(area_vectors(_corners(mesh_set, faces))), 3)
            self._directions -= unit(
                group_sums(mesh_set.faces[faces].T.ravel(), normals, len(mesh_set.vertices))
            ).T
            self._is_known[new] = True
        return self._directions.take(mesh_set.faces.take(face, axis=0), axis=0).T


def _cross(inward: _InwardNormals, faces: Ints, inset: Floats) -> tuple[Ints, Floats]:
    """The pairs that cross with either face inset, and their segments: the true ones, if those exist."""
    first, second = (_corners(inward.mesh_set, face) for face in faces)
    moved = [
        corners + inset * inward.at_corners(face)
        for corners, face in zip((first, second), faces, strict=True)
    ]
    ends, is_crossed = np.zeros((3, 2, len(inset))), np.zeros(len(inset), dtype=bool)
    for pair in (first, moved[1]), (moved[0], second):
        crossed, segments = crossings(*pair)
        ends[..., crossed], is_crossed[crossed] = segments, True
    kept = np.flatnonzero(is_crossed)
    crossed, segments = crossings(first[..., kept], second[..., kept])
    ends[..., kept[crossed]] = segments
    return kept, ends[..., kept]


def _curves(mesh_set: MeshSet, faces: Ints) -> Ints:
    """Two crossings are of one curve if their faces have a vertex in common on each of the two sheets."""
    first, second = (mesh_set.faces[face].T for face in faces)
    keys = edge_keys(first[:, None], second).ravel()
    order = np.argsort(keys)
    item, same = order % max(faces.shape[1], 1), np.flatnonzero(np.diff(keys[order]) == 0)
    return numbered(components(faces.shape[1], item[same], item[same + 1]))[0]

"""One set of box trees for a batch of tracks: a rigid mesh's own, or one round a deforming mesh's paths."""

from dataclasses import dataclass

import numpy as np

from ...base import Floats, Ints, Steps, inverted_matrices, reporting, starts_of
from ...mesh import BVH, WIDTH, Mesh, bvh_of_boxes, gather
from ...world import as_mesh
from .motion_bounds import even, limits
from .tracks import Tracks


@dataclass(frozen=True)
class SweptBVH:
    """`root`, `stride` and `matrices` have an entry for every track, of use only for those asked for."""

    tree: BVH
    vertices: Floats
    faces: Ints
    root: Ints
    stride: Ints  # From a vertex to itself at the next sample.
    matrices: Floats  # (even samples, tracks, 4, 4), from the tree's frame to the world.

    @classmethod
    def of(cls, tracks: Tracks, error: Floats) -> Steps["SweptBVH"]:
        """For the tracks with a finite `error`: how closely a mesh must stand in for a curved shape."""
        used = np.flatnonzero(np.isfinite(error)).tolist()
        root, stride = np.zeros((2, len(error)), dtype=np.intp)
        matrices = even(tracks.matrices).copy()
        parts = []
        if rigid := [track for track in used if track not in tracks.points]:
            bodies = [tracks.bodies[track] for track in rigid]
            meshes, placed, _ = zip(
                *(as_mesh(b.shape, b.matrix, e) for b, e in zip(bodies, error[rigid].tolist(), strict=True)),
                strict=True,
            )
            mesh_set, mesh = yield from reporting(gather(meshes), None)
            sizing = inverted_matrices(np.array([body.matrix for body in bodies])) @ np.array(placed)
            matrices[:, rigid] = matrices[:, rigid] @ sizing @ mesh_set.frame[mesh]
            root[rigid] = mesh_set.tree.roots(mesh)
            parts.append((mesh_set.tree, mesh_set.vertices, mesh_set.faces))
        if soft := [track for track in used if track in tracks.points]:
            tree, vertices, faces = yield from _round_paths(tracks, soft)
            root[soft] = tree.roots(np.arange(len(soft))) + sum(len(part[0].face) for part in parts)
            stride[soft] = [tracks.points[track].shape[1] for track in soft]
            parts.append((tree, vertices, faces))
        return cls(*(parts[0] if len(parts) == 1 else _joined(*parts[0], *parts[1])), root, stride, matrices)

    def triangles(self, track: Ints, face: Ints, matrices: Floats) -> Floats:
        """Shape (axis, sample, corner, n), under matrices of shape (3, 4, sample, n)."""
        sample = np.arange(matrices.shape[2] if self.stride.any() else 1)[:, None, None]
        vertex = self.faces.take(face, axis=0).T + sample * self.stride.take(track)
        x, y, z = np.moveaxis(self.vertices.take(vertex, axis=0), -1, 0).copy()
        rows = matrices[:, :, :, None]
        return rows[:, 0] * x + rows[:, 1] * y + rows[:, 2] * z + rows[:, 3]


def _round_paths(tracks: Tracks, soft: list[int]) -> Steps[tuple[BVH, Floats, Ints]]:
    paths = [even(tracks.points[track]) for track in soft]
    starts = starts_of(np.array([path.shape[0] * path.shape[1] for path in paths]))
    lows, highs, faces = [], [], []
    for track, path, start in zip(soft, paths, starts.tolist(), strict=True):
        mesh = tracks.bodies[track].shape
        assert isinstance(mesh, Mesh)
        low, high = (limit.astype(np.float32).take(mesh.triangles.T, axis=0) for limit in limits(path))
        lows.append(low.min(axis=0))
        highs.append(high.max(axis=0))
        faces.append(mesh.triangles + start)
        yield
    tree = yield from bvh_of_boxes(np.vstack(lows).T, np.vstack(highs).T, np.array(list(map(len, faces))))
    return tree, np.vstack([path.reshape(-1, 3) for path in paths]), np.vstack(faces)


def _joined(
    tree: BVH, vertices: Floats, faces: Ints, other: BVH, other_vertices: Floats, other_faces: Ints
) -> tuple[BVH, Floats, Ints]:
    nodes = len(tree.face)
    both = BVH(
        np.hstack([tree.boxes, other.boxes]),
        np.concatenate([tree.family, np.where(other.family < 0, -1, other.family + nodes // WIDTH)]),
        np.concatenate([tree.face, other.face + len(faces)]),
        np.concatenate([tree.size, other.size]),
        np.concatenate([tree.starts[:-1], other.starts + nodes]),
    )
    return both, np.vstack([vertices, other_vertices]), np.vstack([faces, other_faces + len(vertices)])

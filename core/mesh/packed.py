"""Many meshes laid end to end, so that one pass of NumPy serves them all."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..base import Bools, Floats, Ints, group_any, starts_of
from .mesh import Mesh
from .triangles import area_vectors


@dataclass(frozen=True)
class PackedMeshes:
    """Vertices and faces are each grouped by mesh, in the same order."""

    vertices: Floats  # (3, v)
    faces: Ints  # (3, f)
    vertex_counts: Ints  # Per mesh.
    face_mesh: Ints  # (f,)

    @classmethod
    def of(cls, meshes: Sequence[Mesh]) -> "PackedMeshes":
        """Without the vertices that no face uses."""
        vertices = np.concatenate([mesh.vertices for mesh in meshes]).T.copy()
        vertex_counts = np.array([len(mesh.vertices) for mesh in meshes])
        face_mesh = np.repeat(np.arange(len(meshes)), [len(mesh.triangles) for mesh in meshes])
        faces = np.concatenate([mesh.triangles for mesh in meshes]).T.astype(np.intp, order="C")
        faces += starts_of(vertex_counts).take(face_mesh)
        used = group_any(faces, vertices.shape[1])
        if not used.all():
            vertex_counts = np.add.reduceat(used, starts_of(vertex_counts), dtype=np.intp)
            vertices, faces = vertices[:, used], (np.cumsum(used) - 1).take(faces)
        return cls(vertices, faces, vertex_counts, face_mesh)

    @property
    def mesh_count(self) -> int:
        return len(self.vertex_counts)

    @property
    def vertex_mesh(self) -> Ints:
        return np.repeat(np.arange(self.mesh_count), self.vertex_counts)

    @property
    def face_counts(self) -> Ints:
        return np.bincount(self.face_mesh, minlength=self.mesh_count)

    def corners(self) -> Floats:
        """Shape (corner, axis, f)."""
        return self.vertices.take(self.faces, axis=1).swapaxes(0, 1)

    def area_vectors(self) -> Floats:
        """Each face's normal, as long as twice its area."""
        return area_vectors(self.vertices.take(self.faces, axis=1))

    def limits(self) -> tuple[Floats, Floats]:
        """Each mesh's lowest and highest coordinates, (3, meshes)."""
        starts = starts_of(self.vertex_counts)
        return np.minimum.reduceat(self.vertices, starts, 1), np.maximum.reduceat(self.vertices, starts, 1)

    def keep(self, faces: Ints) -> "PackedMeshes":
        return replace(self, faces=self.faces.take(faces, axis=1), face_mesh=self.face_mesh.take(faces))

    def flipped(self, flip: Bools) -> "PackedMeshes":
        if not flip.any():
            return self
        return replace(self, faces=np.where(flip, self.faces[[0, 2, 1]], self.faces))

    def regrouped(self, face_mesh: Ints) -> "PackedMeshes":
        """Other meshes, made of the same faces. The groups are sorted and numbered without gaps."""
        stride = self.vertices.shape[1]
        keys, faces = np.unique(
            (face_mesh.astype(np.int64) * stride + self.faces).ravel(), return_inverse=True
        )
        return PackedMeshes(
            self.vertices[:, keys % stride], faces.reshape(3, -1), np.bincount(keys // stride), face_mesh
        )

    def rows(self) -> tuple[Floats, Ints]:
        """Vertices and faces one to a row, the layout that suits picking a few at random."""
        return self.vertices.T.copy(), self.faces.T.astype(np.int32, order="C")


def points_at(points: Floats, counts: Ints, limits: Floats) -> Floats:
    """For each run of points, (runs, 6, 3): one that lies on each of its (6, runs) limits."""
    starts, found = starts_of(counts), []
    for side, limit in enumerate(limits):
        on_limit = np.flatnonzero(np.repeat(limit, counts) == points[side % 3])
        found.append(on_limit.take(np.searchsorted(on_limit, starts)))
    return points.take(found, axis=1).T

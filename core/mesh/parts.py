"""Splitting a mesh into its loose parts."""

import numpy as np

from ..base import Job, Progress, reporting, starts_of
from .frames import in_fitted_frames, rounding_in
from .mesh import Mesh
from .packed import PackedMeshes
from .shells import find_shells

_STAGE = "Finding loose parts"


def loose_parts_job(mesh: Mesh) -> Job[list[Mesh]]:
    """Each shell with its cavities, in the order of their first faces."""
    whole = PackedMeshes.of([mesh])
    fitted, frames = in_fitted_frames(whole)
    yield Progress(_STAGE, 0.0)
    shells = yield from reporting(find_shells(fitted, rounding_in(frames)), Progress(_STAGE, 0.0))
    labels, shell_part = np.unique(shells.part, return_inverse=True)
    if len(labels) == 1:
        return [mesh]
    face_part, real = np.full(len(mesh.triangles), -1), shells.face_source >= 0
    face_part[shells.face_source[real]] = shell_part[shells.face_shell[real]]
    order = np.argsort(face_part, kind="stable")[np.count_nonzero(face_part < 0) :]
    yield Progress(_STAGE, 0.0)
    packed = whole.keep(order).regrouped(face_part[order])
    vertices, faces = packed.rows()
    faces = faces - starts_of(packed.vertex_counts)[packed.face_mesh, None]
    parts: list[Mesh] = []
    for points, corners in zip(
        np.split(vertices, np.cumsum(packed.vertex_counts)[:-1]),
        np.split(faces, np.cumsum(packed.face_counts)[:-1]),
        strict=True,
    ):
        yield Progress(_STAGE, len(parts) / len(labels))
        parts.append(Mesh(points, corners))
    return parts

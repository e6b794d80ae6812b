"""Splitting a mesh into its loose parts."""

import numpy as np

from ..jobs import finish
from .frames import in_fitted_frames
from .mesh import Mesh
from .shells import find_shells
from .soup import Soup


def loose_parts(mesh: Mesh) -> list[Mesh]:
    """Each shell with its cavities, in the order of their first faces."""
    whole = Soup.of([mesh])
    shells = finish(find_shells(in_fitted_frames(whole)[0]))
    face_part = np.full(len(mesh.triangles), -1)
    real = shells.face_source >= 0
    face_part[shells.face_source[real]] = np.unique(
        shells.part[shells.face_shell[real]], return_inverse=True
    )[1]
    if face_part.max() == 0:
        return [mesh]
    order = np.argsort(face_part, kind="stable")[np.count_nonzero(face_part < 0) :]
    parts = whole.keep(order).regrouped(face_part[order])
    vertices, faces = parts.rows()
    vertex_ends = np.cumsum(parts.vertex_counts)
    pieces = np.split(vertices, vertex_ends[:-1]), np.split(faces, np.cumsum(parts.face_counts)[:-1])
    return [
        Mesh(points, corners - (end - len(points)))
        for points, corners, end in zip(*pieces, vertex_ends, strict=True)
    ]

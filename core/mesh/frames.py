"""A frame that fits each mesh. In it, the boxes round a turned wall's triangles are as tight as ever.

The axes come from the largest faces of a sample. Principal axes would not do, since those of a cube are
arbitrary.
"""

from dataclasses import replace

import numpy as np

from ..base import (
    ROUNDING,
    TINY,
    Floats,
    Ints,
    cross,
    dot,
    expand_ranges,
    group_argmax,
    group_sums,
    norm,
    starts_of,
    unit,
)
from .packed import PackedMeshes

_SAMPLE = 256  # Faces looked at per mesh.
_WORTH_TURNING = 0.95  # The new frame must shrink the faces' shadows at least this much.


def in_fitted_frames(packed: PackedMeshes) -> tuple[PackedMeshes, Floats]:
    """The meshes centred in their own frames, and the (meshes, 4, 4) matrices that put them back."""
    axes = _fitted_axes(packed)
    turned = np.flatnonzero((axes[0, 0] != 1) | (axes[1, 1] != 1))
    if len(turned):
        moved, owner = expand_ranges(starts_of(packed.vertex_counts)[turned], packed.vertex_counts[turned])
        vertices, points = packed.vertices.copy(), packed.vertices.take(moved, axis=1)
        vertices[:, moved] = [dot(axis[:, turned].take(owner, axis=1), points) for axis in axes]
        packed = replace(packed, vertices=vertices)
    low, high = packed.limits()
    centre = (low + high) / 2
    frames = np.tile(np.eye(4), (packed.mesh_count, 1, 1))
    frames[:, :3, :3] = axes.T
    frames[:, :3, 3] = (axes * centre[:, None]).sum(axis=0).T
    return replace(packed, vertices=packed.vertices - np.repeat(centre, packed.vertex_counts, axis=1)), frames


def rounding_in(frames: Floats) -> Floats:
    """How far single precision may have moved the vertices of meshes that lie so far from their origins."""
    return ROUNDING * norm(frames[:, :3, 3].T)


def _fitted_axes(packed: PackedMeshes) -> Floats:
    """Shape (axis, coordinate, meshes): Z faces the largest face, and Y the largest one square to that."""
    sample = packed.keep(_spread_faces(packed))
    mesh, count = sample.face_mesh, packed.mesh_count
    normals = sample.area_vectors()
    area = norm(normals)
    largest = group_argmax(mesh, area, count)
    z = unit(normals[:, largest])
    aside = cross(normals, z.take(mesh, axis=1))
    squareness = np.square(np.square(dot(aside, aside) / np.maximum(area * area, TINY)))
    upright = group_argmax(mesh, area * squareness, count)

    # A flat mesh has no second face to go by, so it takes an edge.
    corners = sample.keep(largest).corners()
    edges = corners - corners[[1, 2, 0]]
    shortest = edges[norm(edges.swapaxes(0, 1)).argmin(axis=0), :, np.arange(count)].T
    y = unit(cross(z, np.where(squareness[upright] > 1e-8, aside[:, upright], shortest)))
    axes = np.array([cross(y, z), y, z])

    shadows = np.abs([dot(axis.take(mesh, axis=1), normals) for axis in axes]).sum(axis=0)
    better = group_sums(mesh, shadows - _WORTH_TURNING * np.abs(normals).sum(axis=0), count) < 0
    return np.where(better & (np.abs(norm(axes[0]) - 1) < 1e-12), axes, np.eye(3)[..., None])


def _spread_faces(packed: PackedMeshes) -> Ints:
    counts = packed.face_counts
    taken = np.minimum(counts, _SAMPLE)
    rank, mesh = expand_ranges(np.zeros_like(taken), taken)
    return starts_of(counts)[mesh] + rank * counts[mesh] // taken[mesh]

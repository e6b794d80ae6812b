"""T-junctions: vertices that lie part of the way along another face's edge, as in CAD exports.

1. Boundary edges that share a vertex and lie in one straight line are joined into lines.
2. The vertices of each line are sorted along it, which shows those that fall within each edge.
3. Each face is split into a fan at those vertices, so that the edges on both sides of the line match.

Only edges that already share a vertex are compared, so a decal is not joined to the wall behind it.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import Floats, Ints, cross, dot, expand_ranges, group_any, group_argmax, norm, starts_of, unit
from .graph import components
from .packed import PackedMeshes
from .welding import SWEEP

_MOST_SINE = 0.05  # Or an edge that is shorter than the slack would be in line with anything.


class Cuts(NamedTuple):
    """Where to split half-edges, each from its tail to its head."""

    half: Ints  # Ascending.
    vertex: Ints


def find_t_junctions(vertices: Floats, tail: Ints, head: Ints, slack: Floats) -> Cuts:
    """For boundary half-edges, each of which takes in the vertices within its `slack`."""
    along = vertices.take(head, axis=1) - vertices.take(tail, axis=1)
    half, line = _overlapping_lines(tail, head, along, slack)
    if not len(half):
        return Cuts(half, half)
    direction = along[:, half[group_argmax(line, norm(along[:, half]), len(tail))]]
    stride = vertices.shape[1]
    keys, ends = np.unique(
        (line.astype(np.int64) * stride + [tail[half], head[half]]).ravel(), return_inverse=True
    )
    line, vertex = np.divmod(keys, stride)
    order = np.lexsort((dot(vertices[:, vertex], direction[:, line]), line))
    first, last = np.argsort(order)[ends].reshape(2, -1)
    step, owner = expand_ranges(np.ones_like(first), np.maximum(np.abs(last - first) - 1, 0))
    half, vertex = half[owner], vertex[order[first[owner] + step * np.sign(last - first)[owner]]]

    offset, length = vertices[:, vertex] - vertices[:, tail[half]], norm(along[:, half])
    ahead = dot(offset, along[:, half])
    on_edge = (
        (norm(cross(offset, along[:, half])) <= slack[half] * length) & (ahead > 0) & (ahead < length**2)
    )
    return Cuts(half[on_edge], vertex[on_edge])


def _overlapping_lines(tail: Ints, head: Ints, along: Floats, slack: Floats) -> tuple[Ints, Ints]:
    """The half-edges of those lines in which two edges partly overlap, and each one's line."""
    count, length, direction = len(tail), norm(along), unit(along)
    vertex, far = np.concatenate([tail, head]), np.concatenate([head, tail])
    # Round each vertex, edges that are in line come next to each other.
    order = np.argsort(vertex + np.tile(np.abs(dot(direction, SWEEP)), 2) / 2)
    meet = np.flatnonzero(np.diff(vertex.take(order)) == 0)
    one, other = order.take(meet), order.take(meet + 1)
    first, second = one % count, other % count
    sine = norm(cross(direction.take(first, axis=1), direction.take(second, axis=1)))
    in_line = (sine < _MOST_SINE) & (sine * np.minimum(length[first], length[second]) <= slack[first])
    one, other, first, second = one[in_line], other[in_line], first[in_line], second[in_line]
    same_way = (dot(along[:, first], along[:, second]) > 0) == ((one < count) == (other < count))
    overlap = first[same_way & (far[one] != far[other])]
    if not len(overlap):
        return overlap, overlap
    line = components(count, first, second)
    half = np.flatnonzero(group_any(line[overlap], count)[line])
    return half, line[half]


def split_faces(packed: PackedMeshes, cuts: Cuts) -> tuple[PackedMeshes, Ints, Ints]:
    """The finer meshes, the face that each came from, and each half-edge's old number (-1 if it is new)."""
    counts = np.append(np.bincount(cuts.half, minlength=packed.faces.size), 0)
    starts = starts_of(counts)
    faces, source = packed.faces, np.arange(len(packed.face_mesh))
    was = np.arange(faces.size).reshape(3, -1)
    for side in range(3):
        after, before = (side + 1) % 3, (side + 2) % 3
        count = counts[was[side]]
        piece, face = expand_ranges(np.zeros_like(count), count + 1)
        faces, was, source, count = faces[:, face], was[:, face], source[face], count[face]
        cut, not_first, not_last = starts[was[side]] + piece, piece > 0, piece < count
        faces[side, not_first] = cuts.vertex[cut[not_first] - 1]
        faces[after, not_last] = cuts.vertex[cut[not_last]]
        was[side, count > 0] = was[before, not_first] = was[after, not_last] = -1
    return replace(packed, faces=faces.copy(), face_mesh=packed.face_mesh[source]), source, was.ravel()

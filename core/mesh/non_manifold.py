"""Clusters of patches that meet three or more at an edge, as welded solids that abut do.

Winding cannot be passed across such an edge. So, as in Takayama, Jacobson, Kavan and Sorkine-Hornung, "A
simple method for correcting facet orientations in polygon meshes based on ray casting" (2014), it is judged
from outside.

1. Cast rays from the largest faces of each patch, and count those that escape from its front and from its
   back.
2. A patch that is seen from a single side belongs to the cluster's shell, and faces that way.
3. The others are inner walls and fins. They join the shell only where they shorten its border.

Departures: whole patches are judged, the rays run along the axes and not at random, and step 3 is added.
"""

from dataclasses import dataclass

import numpy as np

from ..base import SEAM, Floats, Ints, Steps, group_any, group_argmax, group_ranks, group_sums, norm, unit
from .bvh import build_bvh
from .graph import components, edge_ends, edge_keys
from .patches import Patches
from .rays import AXES, ray_cast

_FACES_LOOKED_AT = 12  # Per patch.
_MENDING_ROUNDS = 32
_SPOT = np.array([0.4142, 0.3247, 0.2611])  # Off a face's centre, which is often in line with other edges.


@dataclass(frozen=True)
class BoundaryEdges:
    """The border of each group of faces, with edges that cancel left out."""

    group: Ints
    edge: Ints
    turns: Floats  # How often the border runs from the edge's first end to its second, less the other way.
    ends: Ints  # (2, edges)

    @classmethod
    def of(cls, patches: Patches) -> "BoundaryEdges":
        patch, tail, head = patches.boundary.astype(np.int64)
        keys, edge = np.unique(edge_keys(tail, head), return_inverse=True)
        halves = cls(patch, edge, np.where(tail < head, 1.0, -1.0), edge_ends(keys))
        return halves.merged(np.arange(patches.count), np.ones(patches.count))

    def merged(self, into: Ints, weight: Floats) -> "BoundaryEdges":
        stride = max(self.ends.shape[1], 1)
        keys, entry = np.unique(into[self.group].astype(np.int64) * stride + self.edge, return_inverse=True)
        turns = group_sums(entry, self.turns * weight[self.group], len(keys))
        return BoundaryEdges(
            keys[turns != 0] // stride, keys[turns != 0] % stride, turns[turns != 0], self.ends
        )


def resolve_non_manifold(patches: Patches, boundary: BoundaryEdges) -> Steps[tuple[Ints, Floats]]:
    """Per patch: the lowest patch of its cluster, and how many times it counts, signed, in the shell."""
    met = np.zeros(boundary.ends.shape[1], dtype=np.intp)
    met[boundary.edge] = boundary.group
    cluster = components(patches.count, boundary.group, met[boundary.edge])
    clustered = np.bincount(cluster)[cluster] > 1
    if not clustered.any():
        return cluster, np.ones(patches.count)
    front, back = yield from _views(patches, cluster, np.flatnonzero(clustered[patches.patch]))
    seen = np.where(4 * np.minimum(front, back) < np.maximum(front, back), np.sign(front - back), 0.0)
    first, second = patches.packed.vertices[:, boundary.ends].swapaxes(0, 1)
    return cluster, _mended(boundary, norm(second - first), np.where(clustered, seen, 1.0))


def _views(patches: Patches, cluster: Ints, faces: Ints) -> Steps[Floats]:
    """How many lines of sight leave each patch's cluster from the patch's front, and from its back."""
    patch = patches.patch[faces]
    group = np.unique(cluster[patch], return_inverse=True)[1]
    order = np.argsort(group, kind="stable")
    patch, packed = patch[order], patches.packed.keep(faces[order]).regrouped(group[order])
    tree = yield from build_bvh(packed)
    normals = packed.area_vectors()
    sample = np.flatnonzero(group_ranks(patch, norm(normals)) < _FACES_LOOKED_AT)
    normals, mesh = unit(normals[:, sample]), packed.face_mesh[sample]
    points = np.tensordot(_SPOT, packed.keep(sample).corners(), 1)
    coincident = 8 * SEAM * norm(np.subtract(*packed.limits()))[mesh]
    rows = packed.rows()
    views = np.zeros((2, patches.count))
    for axis in range(3):
        looks = np.flatnonzero(np.abs(normals[axis]) > 0.2)
        clear = np.ones((2, len(looks)))
        for hits in ray_cast(tree, *rows, mesh[looks], points[:, looks], AXES[axis], both_ways=True):
            ahead = hits.ahead * normals[axis, looks[hits.ray]]
            blocks = np.abs(ahead) > coincident[looks[hits.ray]]
            clear[(ahead[blocks] < 0).astype(np.intp), hits.ray[blocks]] = 0
            yield
        views += group_sums(patch[sample[looks]], clear, patches.count)
    return views


def _mended(boundary: BoundaryEdges, length: Floats, seen: Floats) -> Floats:
    """Count patches in while that shortens the shell's border. What was seen is never taken back."""
    weight, count = seen.copy(), len(seen)
    for _ in range(_MENDING_ROUNDS):
        border = group_sums(boundary.edge, boundary.turns * weight[boundary.group], len(length))[
            boundary.edge
        ]
        steps = np.array([[1.0], [-1.0]])
        saved = (np.abs(border) - np.abs(border + steps * boundary.turns)) * length[boundary.edge]
        gains = np.where(steps * seen < 0, 0, group_sums(boundary.group, saved, count))
        gain = gains.max(axis=0)
        # Of the patches at one edge only the best moves, or two would fill the same hole.
        leader = group_argmax(boundary.edge, gain[boundary.group], len(length))[boundary.edge]
        moves = (gain > 0) & ~group_any(boundary.group[boundary.group[leader] != boundary.group], count)
        if not moves.any():
            break
        weight += moves * steps[gains.argmax(axis=0), 0]
    return weight

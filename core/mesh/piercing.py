"""Which triangles a line along an axis passes through."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, picked
from .tree import Tree

# Lines are nudged by this share of the mesh's size, so that none runs exactly along an edge or a face.
_NUDGE = np.array([[0.7548776662], [0.5698402910], [0.4301597090]]) * 1e-9


class Hits(NamedTuple):
    line: Ints
    face: Ints
    facing: Floats  # 1 where the face looks up the axis, else -1.
    ahead: Floats  # How far up the axis from the line's point.


def pierce(
    tree: Tree, vertices: Floats, faces: Ints, mesh: Ints, points: Floats, axis: int, both_ways: bool = False
) -> Iterator[Hits]:
    """Hits of the ray from each point up the axis, in its mesh's frame. Vertices and faces are rows.

    The two faces at an edge compute the same number for it with opposite signs, so no line leaks between.
    """
    u, v = (axis + 1) % 3, (axis + 2) % 3
    root_boxes = tree.boxes.take(tree.roots(mesh), axis=0).T
    size = (np.abs(root_boxes[:3]) + root_boxes[3:]).sum(axis=0)
    points = points + _NUDGE * size
    rough = np.vstack([points, 1e-6 * size]).astype(np.float32)

    def step(front: Ints) -> tuple[Ints, Ints]:
        line, family = front
        boxes, point = tree.child_boxes(family), picked(rough, line)
        outside = np.maximum(
            np.abs(boxes[u] - point[u]) - boxes[3 + u], np.abs(boxes[v] - point[v]) - boxes[3 + v]
        )
        if not both_ways:
            outside = np.maximum(outside, point[axis] - boxes[axis] - boxes[3 + axis])
        return tree.enter(line, family, outside <= point[3])

    for line, face in tree.search(mesh, step):
        corners = vertices.take(faces.take(face, axis=0), axis=0).T - picked(points, line)[:, None]
        x, y = corners[u], corners[v]
        weights = x[[1, 2, 0]] * y[[2, 0, 1]] - y[[1, 2, 0]] * x[[2, 0, 1]]
        hit = np.flatnonzero((weights > 0).all(axis=0) | (weights < 0).all(axis=0))
        total = weights[:, hit].sum(axis=0)
        ahead = (weights[:, hit] * corners[axis][:, hit]).sum(axis=0) / total
        kept = slice(None) if both_ways else ahead > 0
        yield Hits(line[hit][kept], face[hit][kept], np.sign(total[kept]), ahead[kept])

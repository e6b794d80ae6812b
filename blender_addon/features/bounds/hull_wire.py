"""The edges of a hull that are worth drawing: all those of a simple one, else its sharp edges and outline.

On a convex shape, the edges' lengths times their angles add up to 4 pi times its mean width. So however
many faces a hull has, its sharp edges are short in all, and the mesh shows between them.
"""

from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np

from .... import core
from ....core.base import Floats, cross, dot, unit
from ...scene.bounds.kinds import Bound
from ...ui.drawing.view import Projection

_FEW_EDGES = 100  # A collider of 32 vertices has up to 90.
_SHARP = np.cos(np.radians(25))
_FLAT = 1 - 1e-8


class HullWire:
    """In the hull's own space. `edges`, (n, 2, 3), are drawn from every side."""

    def __init__(self, hull: core.BoundingHull) -> None:
        self._vertices, triangles = hull.vertices, hull.triangles
        a, b, c = self._vertices[triangles].transpose(1, 2, 0)
        normals = unit(cross(b - a, c - a))
        self._planes = np.vstack([normals, -dot(normals, a)])
        sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
        _, first, edge = np.unique(sides @ (len(self._vertices), 1), return_index=True, return_inverse=True)
        other = np.bincount(edge, np.arange(len(edge))).astype(np.intp) - first
        ends, faces = sides[first], np.stack([first, other]) // 3
        is_rim = np.bincount(edge) == 1  # A flat hull has only one side.
        cosines = np.where(is_rim, -1.0, dot(normals[:, faces[0]], normals[:, faces[1]]))
        is_crease = cosines < _FLAT
        is_kept = is_crease if is_crease.sum() <= _FEW_EDGES else cosines < _SHARP
        self.edges: Floats = (
            self._vertices[ends[is_kept]] if len(triangles) else self._vertices[None, [0, -1]]
        )
        is_gentle = is_crease & ~is_kept
        self.is_whole = not is_gentle.any()
        self._ends, self._faces = ends[is_gentle], faces[:, is_gentle]

    def outline(self, eye: Floats) -> Floats:
        """The other edges that lie between a face that the eye sees and one that it does not."""
        is_front = eye @ self._planes > 0
        return self._vertices[self._ends[is_front[self._faces[0]] != is_front[self._faces[1]]]]


_wires: WeakKeyDictionary[core.BoundingHull, HullWire] = WeakKeyDictionary()


def wire_of(hull: core.BoundingHull) -> HullWire:
    if hull not in _wires:
        _wires[hull] = HullWire(hull)
    return _wires[hull]


def hull_outlines(bounds: Sequence[Bound], view: Projection) -> Floats:
    """Segments (n, 2, 3) in world space."""
    # The eye is the homogeneous point that a view sends to x = y = w = 0. With no perspective it is at
    # infinity. Its sign does not matter, since only a change from one face to the next counts.
    eyes = np.linalg.svd(view.matrix[[0, 1, 3]] @ np.array([bound.matrix for bound in bounds]))[2][:, -1]
    pairs = zip(bounds, eyes, strict=True)
    return np.concatenate(
        [each.to_world(wire_of(each.hull).outline(eye)) for each, eye in pairs if each.hull]
    )

"""A bound as line segments, and where its sizes are written."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from .... import core
from ....core.base import Floats, cross, dot, unit
from ....core.bounds import CORNER_SIGNS
from ...scene.bounds.kinds import BOXES, Bound

_MOST_TRIANGLES = 8_000  # Of a hull. More would be a solid patch of colour.

_BOX_EDGES = CORNER_SIGNS[[(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit]]
_EDGE_MIDDLES = np.array([(0.0, -1.0, -1.0), (1.0, 0.0, -1.0), (1.0, -1.0, 0.0)])
# Each kind of box has its sizes on other edges, since the boxes often coincide.
_LABELLED_SIDE = {"AABB": (1, 1, 1), "OBB": (-1, 1, -1), "EIGHT_CORNER": (-1, -1, -1)}


class Size(NamedTuple):
    position: Floats
    length: float
    span: float  # The whole bound's longest size.
    prefix: str = ""


def _unit_capsule() -> tuple[Floats, Floats]:
    """Segments on the unit sphere, and whether each end belongs to the top cap, 1, or the bottom one, -1."""
    angles = np.linspace(0, np.pi, 25)
    cosine, sine, zero = np.cos(angles), np.sin(angles), np.zeros_like(angles)
    arcs = np.array(
        [(cosine, zero, sine), (zero, cosine, sine), (cosine, sine, zero), (cosine, -sine, zero)]
    ).T
    top = np.stack([arcs[:-1], arcs[1:]], axis=1).transpose(3, 0, 1, 2).reshape(-1, 2, 3)
    sides = np.repeat([[(1, 0, 0)], [(-1, 0, 0)], [(0, 1, 0)], [(0, -1, 0)]], 2, axis=1)
    caps = np.repeat([(1, 1), (-1, -1), (1, -1)], [len(top), len(top), len(sides)], axis=0)
    return np.concatenate([top, top * (1, 1, -1), sides]), caps[..., None] * (0.0, 0.0, 1.0)


_ROUND, _CAPS = _unit_capsule()
_hull_wires: WeakKeyDictionary[core.BoundingHull, Floats] = WeakKeyDictionary()


def segments_of(bound: Bound) -> Floats:
    """Shape (n, 2, 3)."""
    if bound.hull:
        if bound.hull not in _hull_wires:
            _hull_wires[bound.hull] = _creases(bound.hull)
        return bound.to_world(_hull_wires[bound.hull])
    if bound.kind in BOXES:
        return bound.to_world(_BOX_EDGES * bound.half_sizes)
    return bound.to_world(_ROUND * bound.radius + _CAPS * bound.half_height)


def sizes_of(bound: Bound) -> list[Size]:
    """A box's edges, a sphere's diameter, and a capsule's diameter and overall length."""
    if bound.hull:
        return []
    lengths = (2 * bound.half_sizes).tolist()
    span = max(lengths)
    if bound.kind in BOXES:
        places = bound.to_world(_EDGE_MIDDLES * _LABELLED_SIDE[bound.kind] * bound.half_sizes)
        sizes = [Size(place, length, span) for place, length in zip(places, lengths, strict=True)]
    else:
        top, side = bound.to_world(np.diag(bound.half_sizes)[[2, 0]])
        sizes = [
            Size(top, lengths[0], span, "Ø "),
            *([Size(side, lengths[2], span)] if bound.half_height else []),
        ]
    return [size for size in sizes if size.length > 1e-6 * span]


def _creases(hull: core.BoundingHull) -> Floats:
    """The hull's edges, without those that only cut a flat face into triangles."""
    vertices, triangles = hull.vertices, hull.triangles[:: 1 + len(hull.triangles) // _MOST_TRIANGLES]
    if not len(triangles):
        return vertices[None, [0, -1]]
    a, b, c = vertices[triangles].transpose(1, 2, 0)
    normals = unit(cross(b - a, c - a)).repeat(3, axis=1)
    sides = np.sort(triangles[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), axis=1).astype(np.int64)
    _, first, edge = np.unique(sides @ (len(vertices), 1), return_index=True, return_inverse=True)
    agreement = np.bincount(edge, dot(normals, normals[:, first[edge]]))  # 2 where two faces lie flat.
    creases: Floats = vertices[sides[first[agreement < 2 - 1e-8]]]
    return creases

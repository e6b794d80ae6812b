"""What the overlay draws. Objects are batched in a few bundles, so that a move rebuilds only one."""

from collections import defaultdict
from typing import NamedTuple
from weakref import WeakKeyDictionary

import bpy
import numpy as np

from .... import core
from ....core.base import Floats, cross, dot, unit
from ....core.bounds import CORNER_SIGNS
from ...scene.bounds.kinds import BOXES, Bound, Kind
from ...ui.drawing import Labels, Lines, colors
from ...ui.drawing.view import Projection
from ...ui.units import format_length
from .fitter import ACTIVE, Fitter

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


COLORS: dict[Kind, colors.Color] = {
    "AABB": colors.YELLOW,
    "EIGHT_CORNER": colors.RED,
    "OBB": colors.BLUE,
    "SPHERE": colors.GREEN,
    "CAPSULE": colors.PINK,
    "HULL": colors.WHITE,
}
_BUNDLES = 17
_MOST_LABELS = 48
_FEWEST_PIXELS = 40


class _Wire(NamedTuple):
    kind: Kind
    is_current: bool
    segments: Floats
    sizes: list[Size]


class _Bundle:
    def __init__(self, wires: list[_Wire]) -> None:
        self.lines = _lines(wires)
        self.sizes = [(wire.kind, size) for wire in wires for size in wire.sizes]
        self.places = np.array([size.position for _, size in self.sizes]).reshape(-1, 3)
        self.spans = np.array([size.span for _, size in self.sizes])


class BoundsPicture:
    """The active object has the first bundle to itself: it moves most, and its labels win the room."""

    def __init__(self, fitter: Fitter) -> None:
        self._fitter = fitter
        self._active: int | None = None
        self._wires: dict[int, list[_Wire]] = {}
        self._bundles = [_Bundle([])] * (1 + _BUNDLES)

    def update(self, active: int | None) -> None:
        changed, self._fitter.changed = self._fitter.changed - {ACTIVE}, set()
        for key in changed:
            self._wires.pop(key, None)
            if key in self._fitter.entries:
                self._wires[key] = self._wires_of(key)
        if active != self._active:
            changed.update(key for key in (active, self._active) if key is not None)
        outdated = set(map(self._bundle_of, changed))
        self._active = active
        for number in outdated.union(map(self._bundle_of, changed)):
            members = (wires for key, wires in self._wires.items() if self._bundle_of(key) == number)
            self._bundles[number] = _Bundle([wire for wires in members for wire in wires])

    @property
    def lines(self) -> list[Lines]:
        """Hulls first, so that their many edges do not cover the other kinds."""
        every = (lines for bundle in self._bundles for lines in bundle.lines)
        return sorted(every, key=lambda lines: not lines.fade_hidden)

    def labels(self, view: Projection, scene: bpy.types.Scene) -> list[Labels]:
        """The sizes of the bounds that look largest. A label beside a small one could be anyone's."""
        places = np.concatenate([bundle.places for bundle in self._bundles])
        depths = np.abs(places @ view.matrix[3, :3] + view.matrix[3, 3])
        pixels = np.concatenate([bundle.spans for bundle in self._bundles]) / np.maximum(depths, 1e-12)
        pixels *= np.linalg.norm(view.matrix[1, :3]) * view.height / 2 / view.scale
        shown = np.flatnonzero(view.project(places)[1] & (pixels > _FEWEST_PIXELS))
        shown = shown[np.lexsort((-pixels[shown], shown >= len(self._bundles[0].sizes)))[:_MOST_LABELS]]
        sizes = [size for bundle in self._bundles for size in bundle.sizes]
        return [
            Labels(size.position, [size.prefix + format_length(size.length, scene)], COLORS[kind])
            for kind, size in (sizes[index] for index in shown)
        ]

    def _bundle_of(self, key: int) -> int:
        # Blender often numbers objects in even steps, so a prime count of bundles fills them all.
        return 0 if key == self._active else 1 + key % _BUNDLES

    def _wires_of(self, key: int) -> list[_Wire]:
        fitter, wires = self._fitter, []
        entry = fitter.entries[key]
        for index, subject in enumerate(entry.subjects):
            for kind in fitter.wanted.kinds:
                if bound := fitter.latest(entry, index, kind):
                    is_current = bound is fitter.current(subject, kind)
                    wires.append(_Wire(kind, is_current, segments_of(bound), sizes_of(bound) * is_current))
        return wires


def _lines(wires: list[_Wire]) -> list[Lines]:
    alike = defaultdict(list)
    for wire in wires:
        alike[wire.kind, wire.is_current].append(wire.segments)
    return [
        Lines(
            np.concatenate(segments),
            colors.faded(COLORS[kind], 1.0 if is_current else 0.5),
            width=1.0 if kind == "HULL" else 2.0,
            dashed=kind == "EIGHT_CORNER",
            fade_hidden=kind == "HULL",
        )
        for (kind, is_current), segments in alike.items()
    ]

"""What the overlay draws. Objects are batched in a few bundles, so that a move rebuilds only one."""

from collections import defaultdict
from typing import NamedTuple

import bpy
import numpy as np

from ....core.base import Floats, Ints
from ....core.bounds import CORNER_SIGNS
from ...scene.bounds.kinds import BOXES, Bound, Kind
from ...ui.drawing import Arrows, Item, Labels, LegendRow, Lines, Points, colors
from ...ui.drawing.view import Projection
from .fitter import ACTIVE, Fitter
from .hull_wire import hull_outlines, wire_of
from .sizes import Size, sizes_of

_BOX_EDGES = CORNER_SIGNS[[(a, a | bit) for bit in (1, 2, 4) for a in range(8) if not a & bit]]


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


def segments_of(bound: Bound) -> Floats:
    """Shape (n, 2, 3)."""
    if bound.hull:
        return bound.to_world(wire_of(bound.hull).edges)
    if bound.kind in BOXES:
        return bound.to_world(_BOX_EDGES * bound.half_sizes)
    return bound.to_world(_ROUND * bound.radius + _CAPS * bound.half_height)


COLORS: dict[Kind, colors.Color] = {
    "AABB": colors.YELLOW,
    "LOCAL": colors.VIOLET,  # Orange would be lost in the outline of a selected object.
    "EIGHT_CORNER": colors.RED,
    "OBB": colors.BLUE,
    "SPHERE": colors.GREEN,
    "CAPSULE": colors.PINK,
    "HULL": colors.WHITE,
}
_FULL_NAMES: dict[Kind, str] = {
    "AABB": "Axis-aligned bounding box (AABB)",
    "LOCAL": "Local box, with its center and axes",
    "EIGHT_CORNER": "Eight-corner box, around the local box",
    "OBB": "Oriented bounding box (OBB)",
    "SPHERE": "Bounding sphere",
    "CAPSULE": "Bounding capsule",
    "HULL": "Convex hull",
}
_DASHED: Kind = "EIGHT_CORNER"
_BUNDLES = 17
_MOST_AXES = 4
_MOST_LABELS = 48
_FEWEST_PIXELS = 40


def legend_row(kind: Kind) -> LegendRow:
    return LegendRow(_FULL_NAMES[kind], COLORS[kind], kind == _DASHED)


class _Wire(NamedTuple):
    bound: Bound
    is_current: bool
    segments: Floats
    sizes: list[Size]


class _Bundle:
    def __init__(self, wires: list[_Wire]) -> None:
        self.lines = _lines(wires)
        self.sizes = [(wire.bound.kind, size) for wire in wires for size in wire.sizes if size.length]
        self.places = np.array([size.position for _, size in self.sizes]).reshape(-1, 3)
        self.spans = np.array([size.span for _, size in self.sizes])
        local = [_axis_ends(wire.bound) for wire in wires if wire.bound.kind == "LOCAL"]
        self.axes = np.array(local).reshape(-1, 4, 3)
        self._smooth = [wire for wire in wires if wire.bound.hull and not wire_of(wire.bound.hull).is_whole]
        self._outlines: tuple[bytes, list[Lines]] = b"", []

    def outlines(self, view: Projection) -> list[Lines]:
        if self._smooth and self._outlines[0] != view.matrix.tobytes():
            lines = [
                Lines(hull_outlines(bounds, view), _color("HULL", is_current), width=1.5)
                for is_current in (True, False)
                if (bounds := [wire.bound for wire in self._smooth if wire.is_current == is_current])
            ]
            self._outlines = view.matrix.tobytes(), lines
        return self._outlines[1]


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
        spans = np.concatenate([bundle.spans for bundle in self._bundles])
        shown = _largest(view, places, spans, len(self._bundles[0].sizes))[:_MOST_LABELS]
        sizes = [size for bundle in self._bundles for size in bundle.sizes]
        return [
            Labels(size.position, [size.text(scene)], COLORS[kind])
            for kind, size in (sizes[index] for index in shown)
        ]

    def axes(self, view: Projection) -> list[Item]:
        """The centres and axes of the local boxes that look largest."""
        ends = np.concatenate([bundle.axes for bundle in self._bundles])
        spans = 2 * np.linalg.norm(ends[:, 1:] - ends[:, :1], axis=2).max(axis=1)
        shown = ends[_largest(view, ends[:, 0], spans, len(self._bundles[0].axes))[:_MOST_AXES]]
        centres, tips, color = shown[:, 0], shown[:, 1:], COLORS["LOCAL"]
        return [
            Arrows(centres.repeat(3, axis=0), tips, color, width=1.5),
            Points(centres, color),
            Labels(tips, "XYZ" * len(shown), color),
        ]

    def outlines(self, view: Projection) -> list[Lines]:
        """Of the hulls that have too many edges to draw. These change with the view."""
        return [lines for bundle in self._bundles for lines in bundle.outlines(view)]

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
                    wires.append(_Wire(bound, is_current, segments_of(bound), sizes_of(bound) * is_current))
        return wires


def _axis_ends(box: Bound) -> Floats:
    """The centre, then the middles of the faces that the axes point to. A flat box has all three too."""
    return box.to_world(
        np.vstack([np.zeros(3), np.diag(np.maximum(box.half_sizes, box.half_sizes.max() / 4))])
    )


def _largest(view: Projection, places: Floats, spans: Floats, favoured: int) -> Ints:
    """The places in view, by how long their spans look. The first `favoured` come before the others."""
    depths = np.abs(places @ view.matrix[3, :3] + view.matrix[3, 3])
    pixels = (
        spans / np.maximum(depths, 1e-12) * np.linalg.norm(view.matrix[1, :3]) * view.height / 2 / view.scale
    )
    shown = np.flatnonzero(view.project(places)[1] & (pixels > _FEWEST_PIXELS))
    return shown[np.lexsort((-pixels[shown], shown >= favoured))]


def _color(kind: Kind, is_current: bool) -> colors.Color:
    return colors.faded(COLORS[kind], 1.0 if is_current else 0.5)


def _lines(wires: list[_Wire]) -> list[Lines]:
    alike = defaultdict(list)
    for wire in wires:
        alike[wire.bound.kind, wire.is_current].append(wire.segments)
    return [
        Lines(
            np.concatenate(segments),
            _color(kind, is_current),
            width=1.0 if kind == "HULL" else 2.0,
            dashed=kind == _DASHED,
            fade_hidden=kind == "HULL",
        )
        for (kind, is_current), segments in alike.items()
    ]

"""What the overlay draws. Objects are batched in a few bundles, so that a move rebuilds only one."""

from collections import defaultdict
from typing import NamedTuple

import bpy
import numpy as np

from ....core.base import Floats
from ...scene.bounds.kinds import Kind
from ...ui.drawing import Labels, Lines, colors
from ...ui.drawing.view import Projection
from ...ui.units import format_length
from .fitter import ACTIVE, Fitter
from .wires import Size, segments_of, sizes_of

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

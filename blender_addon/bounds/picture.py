"""What the overlay draws. Objects are batched in a few bundles, so that a move rebuilds only one."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core.arrays import Floats
from ..drawing import Item, Labels, Lines, colors
from ..units import format_length
from .kinds import Kind
from .tracker import ACTIVE, Tracker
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


class _Wire(NamedTuple):
    kind: Kind
    is_current: bool
    segments: Floats
    sizes: list[Size]


class _Texts(Sequence[str]):
    """Worded only when shown, since few of many labels are, and the scene's units can change."""

    def __init__(self, sizes: list[Size]) -> None:
        self._sizes = sizes

    def __len__(self) -> int:
        return len(self._sizes)

    def __getitem__(self, index: Any) -> Any:
        assert bpy.context.scene
        size = self._sizes[index]
        return size.prefix + format_length(size.length, bpy.context.scene)


class Picture:
    """The active object has the first bundle to itself: it moves most, and its labels win the room."""

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker
        self._active: int | None = None
        self._wires: dict[int, list[_Wire]] = {}
        self._bundles: list[tuple[list[Lines], list[Labels]]] = [([], [])] * (1 + _BUNDLES)

    def items(self, with_sizes: bool, active: int | None) -> list[Item]:
        changed, self._tracker.changed = self._tracker.changed - {ACTIVE}, set()
        for key in changed:
            self._wires.pop(key, None)
            if key in self._tracker.entries:
                self._wires[key] = self._wires_of(key)
        if active != self._active:
            changed.update(key for key in (active, self._active) if key is not None)
        outdated = set(map(self._bundle_of, changed))
        self._active = active
        for number in outdated.union(map(self._bundle_of, changed)):
            wires = [
                wire for key, own in self._wires.items() if self._bundle_of(key) == number for wire in own
            ]
            self._bundles[number] = _lines(wires), _labels(wires)
        return [item for lines, labels in self._bundles for item in (*lines, *(labels if with_sizes else ()))]

    def _bundle_of(self, key: int) -> int:
        # Blender often numbers objects in even steps, so a prime count of bundles fills them all.
        return 0 if key == self._active else 1 + key % _BUNDLES

    def _wires_of(self, key: int) -> list[_Wire]:
        tracker, wires = self._tracker, []
        entry = tracker.entries[key]
        for index, subject in enumerate(entry.subjects):
            for kind in tracker.request.kinds:
                if bound := tracker.latest(entry, index, kind):
                    is_current = bound is tracker.current(subject, kind)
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
            width=1.5 if kind == "HULL" else 2.0,
            dashed=kind == "EIGHT_CORNER",
            fade_hidden=kind == "HULL",
        )
        for (kind, is_current), segments in alike.items()
    ]


def _labels(wires: list[_Wire]) -> list[Labels]:
    alike: defaultdict[Kind, list[Size]] = defaultdict(list)
    for wire in wires:
        alike[wire.kind] += wire.sizes
    return [
        Labels([size.position for size in sizes], _Texts(sizes), COLORS[kind])
        for kind, sizes in alike.items()
        if sizes
    ]

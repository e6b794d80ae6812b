"""Text beside points in the scene. A label that has no free place is left out until the user zooms in."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import blf
import numpy as np
from numpy.typing import ArrayLike

from ....core.base import Ints
from . import colors, markers
from .colors import Color
from .view import Projection

MOST_LABELS = 120  # Tried in one redraw, which bounds its cost.

_FONT = 0
_TEXT_SIZE, _HEIGHT, _PADDING, _OFFSET = 12, 18, 5, 9
_CELL = (40, 20)  # Of points this close on screen, only the first two are tried.


class Labels:
    """A text for each position, shape (n, 3). Earlier labels win where room is short."""

    def __init__(self, positions: ArrayLike, texts: Sequence[str], color: Color = colors.WHITE) -> None:
        self.positions = np.asarray(positions, dtype=np.float64).reshape(-1, 3)
        self.texts, self.color = texts, color


class Plate(NamedTuple):
    """A label's place, in pixels."""

    left: float
    bottom: float
    right: float
    top: float
    text: str
    color: Color

    def overlaps(self, other: "Plate") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.bottom <= other.top and other.bottom <= self.top


def place_labels(groups: Iterable[Labels], view: Projection) -> list[Plate]:
    """Give each label the first free corner round its point."""
    groups = list(groups)
    if not groups:
        return []
    counts = [len(group.positions) for group in groups]
    owners, starts = np.repeat(np.arange(len(groups)), counts), np.cumsum([0, *counts])
    pixels, in_view = view.project(np.concatenate([group.positions for group in groups]))
    candidates = np.flatnonzero(in_view)
    cells = (pixels[candidates] / view.scale // _CELL).astype(np.int64)
    candidates = candidates[_first_two_of_each(cells[:, 0] * view.height + cells[:, 1])[:MOST_LABELS]]

    blf.size(_FONT, _TEXT_SIZE * view.scale)
    height, offset = _HEIGHT * view.scale, _OFFSET * view.scale
    plates: list[Plate] = []
    for index in candidates:
        group = groups[owners[index]]
        text = group.texts[index - starts[owners[index]]]
        width = blf.dimensions(_FONT, text)[0] + 2 * _PADDING * view.scale
        x, y = pixels[index].round().tolist()
        corners = (
            Plate(left, bottom, left + width, bottom + height, text, group.color)
            for left in (x + offset, x - offset - width)
            for bottom in (y + offset, y - offset - height)
        )
        for plate in corners:
            inside = min(plate.left, plate.bottom, view.width - plate.right, view.height - plate.top) >= 0
            if inside and not any(map(plate.overlaps, plates)):
                plates.append(plate)
                break
    return plates


def _first_two_of_each(keys: Ints) -> Ints:
    order = np.argsort(keys, kind="stable")
    early = np.ones(len(keys), dtype=bool)
    early[2:] = keys[order[2:]] != keys[order[:-2]]
    return np.sort(order[early])


def draw_labels(groups: Iterable[Labels], view: Projection) -> None:
    plates = place_labels(groups, view)
    boxes = np.array([plate[:4] for plate in plates]).reshape(-1, 4)
    markers.fill_boxes(boxes, colors.edge_of(colors.WHITE))
    for plate in plates:
        blf.color(_FONT, *plate.color)
        blf.position(_FONT, plate.left + _PADDING * view.scale, plate.bottom + _PADDING * view.scale, 0)
        blf.draw(_FONT, plate.text)

"""A key to an overlay's colours, in the viewport's lower right corner."""

from collections.abc import Sequence
from typing import NamedTuple

import blf
import numpy as np

from . import colors, markers
from .colors import Color
from .view import Projection

_FONT = 0
_TEXT_SIZE, _ROW, _PADDING, _MARGIN, _SAMPLE = 12, 18, 7, 10, 25
_SOLID, _DASHED = np.array([(0.0, 1.0)]), np.array([(0.0, 0.2), (0.4, 0.6), (0.8, 1.0)])


class LegendRow(NamedTuple):
    text: str
    color: Color
    dashed: bool = False


class Legend:
    """`covered` is how many pixels at the viewport's right lie under the sidebar."""

    def __init__(self, rows: Sequence[LegendRow], covered: int = 0) -> None:
        self.rows, self.covered = rows, covered

    def draw(self, view: Projection) -> None:
        if not self.rows:
            return
        row, padding, margin, sample = (size * view.scale for size in (_ROW, _PADDING, _MARGIN, _SAMPLE))
        blf.size(_FONT, _TEXT_SIZE * view.scale)
        width = max(blf.dimensions(_FONT, each.text)[0] for each in self.rows) + sample + 3 * padding
        left = round(max(view.width - self.covered - margin - width, 0))
        top = margin + row * len(self.rows) + padding
        markers.fill_boxes(np.array([(left, margin, left + width, top)]), colors.edge_of(colors.WHITE))
        for number, each in enumerate(self.rows):
            middle = round(top - padding / 2 - (number + 0.5) * row)
            spans = left + padding + sample * (_DASHED if each.dashed else _SOLID)
            boxes = [(start, middle - view.scale, end, middle + view.scale) for start, end in spans]
            markers.fill_boxes(np.array(boxes), each.color)
            blf.color(_FONT, *each.color)
            blf.position(_FONT, left + sample + 2 * padding, middle - 4 * view.scale, 0)
            blf.draw(_FONT, each.text)

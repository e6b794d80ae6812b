"""Points and arrows, which keep their size on screen at any distance.

They are flat shapes in pixels, because Blender 4.2 has no shader for sized points."""

from typing import Literal

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from numpy.typing import ArrayLike

from ....core.base import TINY, Floats
from . import colors
from .colors import Color
from .lines import Lines
from .view import Projection


def regular(corners: int, turn: float = 0.0) -> Floats:
    """Shape (corners, 2), on the unit circle. The first corner is `turn` radians from +X."""
    angles = turn + np.arange(corners) * (2 * np.pi / corners)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def fill(polygons: Floats, color: Color) -> None:
    """Draw convex polygons, shape (n, corners, 2)."""
    if not len(polygons):
        return
    fan = [corner for second in range(1, polygons.shape[1] - 1) for corner in (0, second, second + 1)]
    positions = np.ascontiguousarray(polygons[:, fan].reshape(-1, 2), dtype=np.float32)
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", color)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", {"pos": positions}).draw(shader)  # type: ignore[dict-item]


def fill_boxes(boxes: Floats, color: Color) -> None:
    """Shape (n, 4): left, bottom, right and top."""
    fill(boxes[:, [(0, 1), (2, 1), (2, 3), (0, 3)]], color)


_OUTLINES = {
    "DOT": regular(16),
    "SQUARE": regular(4, np.pi / 4) * 1.25,
    "DIAMOND": regular(4) * 1.25,
    "TRIANGLE": regular(3, np.pi / 2) * 1.4,
}
_HEAD = np.array([(0.4, 0.0), (-1.0, 0.5), (-1.0, -0.5)])  # Its tip covers the shaft's square end.
_END_ON_PIXELS = 0.01


class Points:
    """Markers `size` across at positions, shape (n, 3). Shapes tell kinds apart where colour cannot.

    With a `spacing`, only the first in each square of that side on the screen is drawn.
    """

    def __init__(
        self,
        positions: ArrayLike,
        color: Color,
        size: float = 8.0,
        shape: Literal["DOT", "SQUARE", "DIAMOND", "TRIANGLE"] = "DOT",
        spacing: float = 0.0,
    ) -> None:
        self.positions = np.asarray(positions, dtype=np.float64).reshape(-1, 3)
        self.color, self.size, self.shape, self.spacing = color, size, shape, spacing

    def draw(self, view: Projection) -> None:
        pixels, in_view = view.project(self.positions)
        pixels = pixels[in_view]
        if self.spacing and len(pixels):
            pixels = pixels[np.unique(pixels // (self.spacing * view.scale), axis=0, return_index=True)[1]]
        for radius, color in (self.size / 2 + 1.5, colors.edge_of(self.color)), (self.size / 2, self.color):
            fill(pixels[:, None] + _OUTLINES[self.shape] * radius * view.scale, color)


class Arrows:
    """Arrows from tails to tips, each of shape (n, 3). However short one is, its head shows its way."""

    def __init__(self, tails: ArrayLike, tips: ArrayLike, color: Color, width: float = 3.0) -> None:
        ends = [np.asarray(end, dtype=np.float64).reshape(-1, 3) for end in (tails, tips)]
        self.shafts = Lines(np.stack(ends, axis=1), color, width)

    def draw(self, view: Projection) -> None:
        """Draw the heads."""
        tails, tips = self.shafts.segments[:, 0], self.shafts.segments[:, 1]
        color, size = self.shafts.color, 4 + 2.5 * self.shafts.width
        pixels, in_view = view.project(tips)
        # The tail may be behind the viewer, so take the direction from a point near the tip.
        step = (pixels - view.project(tips + (tails - tips) * 1e-3)[0]) * 1e3
        length = np.linalg.norm(step, axis=1)
        end_on = length < _END_ON_PIXELS
        Points(tips[end_on], color, size).draw(view)

        shown = in_view & ~end_on
        forward = (step / np.maximum(length, TINY)[:, None])[shown]
        axes = np.stack([forward, forward[:, ::-1] * (-1, 1)], axis=1)
        head = _HEAD * size
        edge = head + (head - head.mean(axis=0)) * (4 / size)
        for outline, paint in (edge, colors.edge_of(color)), (head, color):
            fill(pixels[shown, None] + outline * view.scale @ axes, paint)

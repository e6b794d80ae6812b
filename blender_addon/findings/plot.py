"""The chosen pair's gap over time, against the clearance, in a corner of the viewport."""

from contextlib import ExitStack

import blf
import bpy
import gpu
import numpy as np

from ...core.base import TINY, Floats
from ...core.results import HORIZON, AnimatedFinding
from ..scene.animation.frames import present_frame
from ..ui.drawing import colors, markers
from ..ui.drawing.view import ui_scale
from ..ui.units import format_distance
from . import store
from .verdicts import LOOKS

# In pixels at a UI scale of 1.
_WIDTH, _HEIGHT, _MARGIN = 300, 110, 16
_LEFT, _BELOW, _ABOVE, _RIGHT = 78, 22, 30, 12  # Room for text round the axes.
_TEXT_SIZE = 11
_GREY: colors.Color = (0.65, 0.65, 0.65, 1.0)
CLEARANCE_COLOR = colors.ORANGE

_handler = ExitStack()


def show() -> None:
    hide()
    handler = bpy.types.SpaceView3D.draw_handler_add(_draw, (), "WINDOW", "POST_PIXEL")
    _handler.callback(bpy.types.SpaceView3D.draw_handler_remove, handler, "WINDOW")


def hide() -> None:
    _handler.close()


def _draw() -> None:
    context = bpy.context
    current, space = store.listed_in(context), context.space_data
    assert isinstance(space, bpy.types.SpaceView3D) and context.area and context.scene
    if not (
        current and current.chosen and space.overlay.show_overlays and store.filters_of(current).show_plot
    ):
        return
    if isinstance(finding := current.findings[current.chosen], AnimatedFinding):
        toolbar = sum(each.width for each in context.area.regions if each.type == "TOOLS")
        plot = _Plot(finding, current.request.clearance, toolbar / ui_scale())
        plot.draw(context.scene)
        gpu.state.blend_set("NONE")


class _Plot:
    def __init__(self, finding: AnimatedFinding, clearance: float, left: float) -> None:
        self._finding, self._clearance = finding, clearance
        self._curve = np.array(finding.gap_curve)
        self._corner = np.array([left + _MARGIN + _LEFT, _MARGIN + _BELOW])
        depth = -finding.intrusion
        # Each side of zero has its own scale, or a deep clash would flatten the gaps.
        self._zero = 0.0 if not depth else 0.3 if clearance else 0.85
        self._levels = [depth - TINY, 0.0, HORIZON * clearance + TINY]

    def draw(self, scene: bpy.types.Scene) -> None:
        finding, (first, last) = self._finding, self._curve[[0, -1], 0]
        self._box((-_LEFT, -_BELOW), (_WIDTH + _RIGHT, _HEIGHT + _ABOVE), colors.edge_of(colors.WHITE))
        for start, end in finding.frames:
            self._box((self._x(start) - 0.5, 0), (self._x(end) + 0.5, _HEIGHT), colors.faded(colors.RED, 0.3))
        self._level(0.0, "0", _GREY)
        if self._clearance:
            self._level(self._clearance, format_distance(self._clearance, scene), CLEARANCE_COLOR)
            self._text("or more", (-6, _HEIGHT - 16), _GREY, align=1)
            self._text(format_distance(HORIZON * self._clearance, scene), (-6, _HEIGHT - 4), _GREY, align=1)
        if self._zero:
            self._text(f"-{format_distance(finding.intrusion, scene)}", (-6, -2), colors.RED, align=1)
        if first <= (now := present_frame(scene)) <= last:
            self._box((self._x(now) - 0.5, 0), (self._x(now) + 0.5, _HEIGHT), colors.BLUE)
        self._line(np.stack([self._x(self._curve[:, 0]), self._y(self._curve[:, 1])], axis=1))
        self._text(f"{first:g}", (0, -15), _GREY)
        self._text("frame", (_WIDTH / 2, -15), _GREY, align=0.5)
        self._text(f"{last:g}", (_WIDTH, -15), _GREY, align=1)
        subject = finding.key._replace(a=finding.b, b=finding.a).text
        title = f"{'Gap' if self._clearance and not finding.region else 'Overlap'} of {subject}"
        title = title if len(title) < 56 else f"{title[:54]}…"
        self._text(title, (8 - _LEFT, _HEIGHT + 14), LOOKS[finding.verdict].color)

    def _x(self, frame: Floats | float) -> Floats:
        first, last = self._curve[[0, -1], 0]
        return np.asarray(_WIDTH * (frame - first) / max(last - first, 1))

    def _y(self, gap: Floats | float) -> Floats:
        return np.asarray(_HEIGHT * np.interp(gap, self._levels, [0, self._zero, 1]))

    def _level(self, gap: float, label: str, color: colors.Color) -> None:
        height = float(self._y(gap))
        self._box((0, height - 0.5), (_WIDTH, height + 0.5), color)
        self._text(label, (-6, height - 4), color, align=1)

    def _box(
        self, low: tuple[Floats | float, float], high: tuple[Floats | float, float], color: colors.Color
    ) -> None:
        self._fill(np.array([[low, (high[0], low[1]), high, (low[0], high[1])]], dtype=float), color)

    def _line(self, points: Floats) -> None:
        along = np.diff(points, axis=0)
        across = along[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(along, axis=1, keepdims=True), TINY)
        tails, tips = points[:-1], points[1:]
        self._fill(
            np.stack([tails - across, tips - across, tips + across, tails + across], axis=1), colors.WHITE
        )

    def _fill(self, shapes: Floats, color: colors.Color) -> None:
        markers.fill((shapes + self._corner) * ui_scale(), color)

    def _text(self, text: str, place: tuple[float, float], color: colors.Color, align: float = 0.0) -> None:
        x, y = (self._corner + place) * ui_scale()
        blf.size(0, _TEXT_SIZE * ui_scale())
        blf.color(0, *color)
        blf.position(0, round(x - align * blf.dimensions(0, text)[0]), round(y), 0)
        blf.draw(0, text)

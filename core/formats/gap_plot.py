"""A pair's gap over time, against the clearance, as SVG."""

from collections.abc import Callable
from html import escape

import numpy as np

from ..base import TINY
from ..results import HORIZON, AnimatedFinding

_LEFT, _RIGHT, _TOP, _BOTTOM = 84, 350, 10, 140


def gap_plot(finding: AnimatedFinding, clearance: float, format_length: Callable[[float], str]) -> str:
    frames, gaps = np.array(finding.gap_curve).T
    first, last, depth = frames[0], frames[-1], min(gaps.min(), 0.0)
    # Each side of zero has its own scale, or a deep clash would flatten the gaps.
    zero = _BOTTOM - (_BOTTOM - _TOP) * (0.0 if not depth else 0.3 if clearance else 0.85)

    def x(frame: float) -> float:
        return float(_LEFT + (_RIGHT - _LEFT) * (frame - first) / max(last - first, 1))

    def y(gap: float) -> float:
        return float(np.interp(gap, [depth - TINY, 0, HORIZON * clearance + TINY], [_BOTTOM, zero, _TOP]))

    def level(gap: float, label: str, kind: str) -> str:
        line = f'<path class="{kind}" d="M{_LEFT} {y(gap):.1f}H{_RIGHT}"/>'
        return line + _text(label, _LEFT - 6, y(gap) + 4, "end")

    parts = [
        f'<rect x="{x(start) - 0.5:.1f}" y="{_TOP}" width="{x(end) - x(start) + 1:.1f}" '
        f'height="{_BOTTOM - _TOP}"/>'
        for start, end in finding.frames
    ]
    parts.append(level(0.0, "0", "zero"))
    if clearance:
        parts.append(level(clearance, format_length(clearance), "clearance"))
        parts.append(level(HORIZON * clearance, f"≥ {format_length(HORIZON * clearance)}", "grid"))
    if depth:
        parts.append(level(depth, f"−{format_length(-depth)}", "grid"))
    points = " ".join(f"{x(frame):.1f},{y(gap):.1f}" for frame, gap in finding.gap_curve)
    parts.append(f'<polyline points="{points}"/>')
    parts.append(_text(f"{first:.10g}", _LEFT, _BOTTOM + 16, "start"))
    parts.append(_text("frame", (_LEFT + _RIGHT) / 2, _BOTTOM + 16, "middle"))
    parts.append(_text(f"{last:.10g}", _RIGHT, _BOTTOM + 16, "end"))
    return f'<svg viewBox="0 0 360 164" role="img" aria-label="Gap over time">{"".join(parts)}</svg>'


def _text(text: str, x: float, y: float, anchor: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'

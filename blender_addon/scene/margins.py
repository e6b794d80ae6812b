"""Collision margins, which grow a shape all round. They are exact when applied to gaps, not to meshes."""

from collections.abc import Generator, Mapping
from dataclasses import replace

import numpy as np

from ... import core
from ...core.base import Floats, unit

_MOST_STEPS = 8
_AXES = np.array([(0, 0, 1), (0, 0, -1), (1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)], float)


def with_margins(bare: core.Finding, margin_a: float, margin_b: float) -> core.Finding:
    """The finding for the grown shapes, without a push."""
    margin = margin_a + margin_b
    if not margin:
        return bare
    if bare.is_clash:
        return replace(bare, intrusion=bare.intrusion + margin, push=None)
    gap = bare.gap - bare.intrusion - margin
    grown = replace(bare, gap=max(gap, 0.0), intrusion=max(-gap, 0.0))
    if bare.verdict == "near":
        across = unit(bare.point_b - bare.point_a)
        grown = replace(
            grown, point_a=bare.point_a + margin_a * across, point_b=bare.point_b - margin_b * across
        )
    if abs(gap) <= bare.tolerance:
        return replace(grown, verdict="touching")
    return replace(grown, verdict="near" if gap > 0 else "penetrating", undecided=False)


def push_past_margin(
    grown: core.Finding, bare: core.Finding, bodies: Mapping[str, core.Body], margin: float
) -> Generator[list[core.Finding], None, core.Finding]:
    """`grown` with a push that leaves the bare shapes `margin` apart, if one is found."""
    a, b = bodies[bare.a], bodies[bare.b]

    def shortfall(push: Floats) -> tuple[float, Floats | None]:
        """How much gap is missing after this push, and the way to gain it where that is known."""
        matrix = b.matrix.copy()
        matrix[:3, 3] += push
        for found in core.scan([a, replace(b, matrix=matrix)], bare.tolerance, margin):
            if found.verdict != "near":
                return margin + found.intrusion, None
            away = unit(found.point_b - found.point_a)
            return margin - found.gap, away if found.b == b.name else -away
        return 0.0, None

    if bare.is_clash and bare.push is None:
        return grown
    if bare.push is not None:
        starts = [bare.push + margin * unit(bare.push)]
    elif bare.verdict == "near":
        starts = [np.zeros(3)]
    else:  # Touching shapes give no direction, so try some.
        starts = list(margin * _AXES)
    trials = []
    for push in starts:
        trials.append((*shortfall(push), push))
        yield []
    missing, away, push = min(trials, key=lambda trial: trial[0])
    for _ in range(_MOST_STEPS):
        if missing <= bare.tolerance or away is None:
            break
        push = push + missing * away
        missing, away = shortfall(push)
        yield []
    return replace(grown, push=push) if missing <= bare.tolerance else grown

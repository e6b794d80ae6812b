"""A hinge's free arc, as items to draw."""

import math

import numpy as np

from ....core.base import Floats
from ...edit.swing import Swing
from ...ui.drawing import Item, Labels, Lines, Points, colors
from ...ui.wording import angle_text

_SEGMENTS = 96


def tip_at(swing: Swing, angle: float) -> Floats:
    return (swing.hinge.motion(angle) @ np.append(swing.tip, 1))[:3]


def spoke(swing: Swing, angle: float) -> Floats:
    """From the axis to the arc, (2, 3)."""
    origin, axis = swing.hinge.origin, swing.hinge.axis
    return np.array([origin + axis * (axis @ (swing.tip - origin)), tip_at(swing, angle)])


def arc_items(swing: Swing) -> list[Item]:
    """The arc that the tip sweeps, with an angle and a name at each end, and a mark at each contact."""
    free = swing.free
    angles = np.linspace(max(free.low, -math.tau), min(free.high, math.tau), _SEGMENTS + 1)
    arc = np.array([tip_at(swing, angle) for angle in angles.tolist()])
    items: list[Item] = [
        Lines(np.stack([arc[:-1], arc[1:]], axis=1), colors.GREEN, 3),
        Lines(spoke(swing, 0), colors.WHITE, 1, dashed=True),
    ]
    for angle, stop in (free.high, free.high_stop), (free.low, free.low_stop):
        if stop:
            items += [
                Lines(spoke(swing, angle), colors.ORANGE),
                Points(stop.point, colors.ORANGE, 12, "DIAMOND"),
                Labels(tip_at(swing, angle), [f"{angle_text(angle)}  {stop.fixed}"], colors.ORANGE),
            ]
    return items

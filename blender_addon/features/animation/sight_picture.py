"""A line of sight in the viewport: green as far as it is clear, then red and dashed."""

import numpy as np

from ....core.base import Floats
from ....core.query import Blocker
from ...ui.drawing import Item, Labels, Lines, Points, colors, polygons

_MOST_MARKED = 20


def draw_path(start: Floats, end: Floats, radius: float, blockers: list[Blocker]) -> list[Item]:
    along = (end - start) / np.linalg.norm(end - start)
    stop = start + blockers[0].distance * along if blockers else end
    items: list[Item] = [Lines([start, stop], colors.GREEN, 3), Points([start, end], colors.WHITE)]
    if radius:
        ring = radius * polygons.regular(32) @ np.linalg.svd(along[None])[2][1:]
        hoop = np.stack([ring, np.roll(ring, 1, axis=0)], axis=1)
        rails = np.stack([start + ring[::8], stop + ring[::8]], axis=1)
        items.append(Lines(np.concatenate([start + hoop, stop + hoop, rails]), colors.GREEN, 1))
    if not blockers:
        return [*items, Labels((start + end) / 2, ["clear"], colors.GREEN)]
    points = [blocker.point for blocker in blockers[:_MOST_MARKED]]
    return [
        *items,
        Lines([stop, end], colors.RED, 3, dashed=True),
        Points(points, colors.RED, 10, "DIAMOND"),
        Labels(points, [blocker.name for blocker in blockers[:_MOST_MARKED]], colors.RED),
    ]

"""Cutting ranges into cells for numerical integration, and grouping intervals that lie together.

Positions are packed with their group's number into integers, so one sort serves all groups, and no group's
result depends on the others.
"""

import numpy as np

from .arrays import Floats, Ints, expand_ranges
from .groups import ranks_in_runs

_BITS = 32
_STEPS = 2**_BITS - 1


def packed(group: Ints, position: Floats) -> Ints:
    """Keys that sort by group, and then by position, which is clipped to the range from 0 to 1."""
    return group.astype(np.int64) << _BITS | np.rint(np.clip(position, 0, 1) * _STEPS).astype(np.int64)


def cells_between(
    group: Ints, breaks: Floats, count: int, fewest: Ints | int, most: int
) -> tuple[Ints, Floats, Floats]:
    """Cut the range from 0 to 1 of each of `count` groups at its `breaks`. Returns groups, starts and widths.

    No cell is wider than `1 / fewest`. Where a group has over `most` breaks, they are thinned evenly, but for
    those at the ends of a wide cell.
    """
    every = np.arange(count).repeat(2)
    keys = np.unique(np.append(packed(group, breaks), packed(every, np.tile([0.0, 1.0], count))))
    group, position = keys >> _BITS, (keys & _STEPS) / _STEPS
    is_wide = np.abs(np.diff(position, prepend=1, append=0)) * most > 1  # So are the joins between groups.
    stride = -(-np.bincount(group) // most)
    kept = is_wide[:-1] | is_wide[1:] | (ranks_in_runs(group) % stride[group] == 0)
    group, position = group[kept], position[kept]
    cell = np.flatnonzero(np.diff(group) == 0)
    width = position[cell + 1] - position[cell]
    pieces = np.ceil(width * np.broadcast_to(fewest, count)[group[cell]]).astype(np.intp)
    piece, owner = expand_ranges(np.zeros_like(pieces), pieces)
    width = (width / pieces)[owner]
    return group[cell[owner]], position[cell[owner]] + piece * width, width


def runs_of_intervals(group: Ints, low: Floats, high: Floats) -> Ints:
    """Split each group wherever its intervals, within 0 to 1, leave a gap. Returns new groups, in order."""
    starts = packed(group, low)
    order = np.argsort(starts, kind="stable")
    reached = np.maximum.accumulate(packed(group, high)[order])
    run = np.empty_like(order)
    run[order] = np.cumsum(starts[order] > np.append(-1, reached[:-1])) - 1
    return run

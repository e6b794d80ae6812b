"""Reductions over items that each belong to a numbered group."""

from collections.abc import Callable, Iterator

import numpy as np

from .arrays import Bools, Floats, Ints, chunks


def group_sums(group: Ints, values: Floats, count: int) -> Floats:
    """Values of shape (n,) or (k, n), summed to (count,) or (k, count)."""
    if values.ndim == 1:
        return np.bincount(group, values, count).astype(np.float64, copy=False)
    return np.array([group_sums(group, row, count) for row in values])


def group_any(group: Ints, count: int) -> Bools:
    """Which groups have a member."""
    present = np.zeros(count, dtype=bool)
    present[group] = True
    return present


def group_limits(group: Ints, values: Floats, count: int) -> tuple[Floats, Floats]:
    """The least and the greatest of (k, n) values, each (k, count). Infinite for an empty group."""
    low, high = np.full((len(values), count), np.inf), np.full((len(values), count), -np.inf)
    if len(group):
        order = np.argsort(group, kind="stable")
        starts = np.flatnonzero(np.diff(group[order], prepend=-1))
        for limits, reduce in (low, np.minimum), (high, np.maximum):
            limits[:, group[order[starts]]] = reduce.reduceat(values.take(order, axis=1), starts, axis=1)
    return low, high


def renumbered(keys: Ints) -> tuple[Ints, int]:
    """Each key's place among the distinct ones, and how many those are. No key may be negative."""
    if (size := int(keys.max(initial=0)) + 1) > 8 * len(keys):
        distinct, place = np.unique(keys, return_inverse=True)
        return place, len(distinct)
    rank = np.cumsum(group_any(keys, size))  # Keys that lie close together need no sorting.
    return rank.take(keys) - 1, int(rank[-1])


def distinct_rows(rows: Floats) -> tuple[Ints, Ints]:
    """The first of each set of rows that have the same bits, and each row's place among those."""
    rows = np.ascontiguousarray(rows)
    whole = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()  # Far quicker to sort than `axis=0`.
    return np.unique(whole, return_index=True, return_inverse=True)[1:]


def ranks_in_runs(group: Ints) -> Ints:
    """Each item's place, from 0, in its run of equal groups."""
    position = np.arange(len(group))
    starts = position.copy()
    starts[1:] *= group[1:] != group[:-1]
    return position - np.maximum.accumulate(starts)


def group_argmax(group: Ints, values: Floats, count: int) -> Ints:
    """The item with the largest value in each group, or -1 for an empty group."""
    best = np.full(count, -1)
    winners = scatter_min(np.full(count, np.inf), group, -values)
    best[group[winners]] = winners
    return best


def scatter_min(lowest: Floats, group: Ints, values: Floats) -> Ints:
    """Lower each group's record in place. Returns the items that set a record, one for each group."""
    better = np.flatnonzero(values < lowest.take(group))
    group, values = group.take(better), values.take(better).astype(lowest.dtype, copy=False)
    np.minimum.at(lowest, group, values)
    tied = np.flatnonzero(values == lowest.take(group))
    return better[tied[np.unique(group[tied], return_index=True)[1]]]


def group_order(group: Ints, priority: Floats) -> Ints:
    """The items sorted by group, and then from the highest priority down."""
    # One sort of packed keys. A float's bits, with the sign dealt with, sort as the float does.
    bits = (-priority).astype(np.float32).view(np.int32).astype(np.int64)
    return np.argsort((group.astype(np.int64) << 32) + (bits ^ (bits >> 31 & 0x7FFFFFFF)), kind="stable")


def group_ranks(group: Ints, priority: Floats) -> Ints:
    """Each item's place within its group, from 0 for the highest priority."""
    order = group_order(group, priority)
    rank = np.empty_like(order)
    rank[order] = ranks_in_runs(group.take(order))
    return rank


def best_first(
    group: Ints, priority: Floats, still_wanted: Callable[[Ints], Bools], first: int = 2, size: int = 4096
) -> Iterator[Ints]:
    """Hand out items in growing rounds, so that a group settled by its best few skips the others."""
    rank = group_ranks(group, priority)
    waiting = np.arange(len(group))
    while len(waiting):
        due = rank.take(waiting) < first
        batch, waiting = waiting[due], waiting[~due]
        batch = batch[still_wanted(batch)]  # Not between chunks, whose ends depend on the other groups.
        yield from (batch[part] for part in chunks(len(batch), size))
        waiting = waiting[still_wanted(waiting)]
        first *= 16

"""The groups of bodies that nothing holds up.

1. Bodies that touch or clash are joined into groups, which are the components of the graph of contacts.
2. The base is the group with the largest box, or else a wider one that lies under it. Groups whose lowest
   point is level with the base's stand on the same ground, though the model may have no floor.
3. Every other group floats. Its boxes are grown until they reach another body, and the pairs so found are
   measured, nearest box first, for as long as one could be nearer.
"""

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from ..base import (
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    best_first,
    chunks,
    group_argmax,
    group_limits,
    norm,
    reporting,
    scatter_min,
)
from ..mesh import Mesh, components, numbered
from ..query import narrow_phase
from ..results import Finding, Floating, worst_first
from ..world import Body, Pairs, World, collected, index_by_name, overlaps_among

_STAGE = Progress("Finding floating objects", 1.0)
_FIRST_REACH, _GROWTH = 0.05, 4.0  # Of a group's diagonal, and from one round to the next.
_MOST_HEIGHTS = 2**22  # Of vertices, at a time.


def find_floating(
    bodies: Sequence[Body], found: Iterable[Finding], tolerance: float | None = None, rank: Ints | None = None
) -> Job[list[Finding]]:
    """A finding for each floating group, widest gap first.

    Args:
        bodies: All that there are. Z is up.
        found: A scan of every pair of them, with this `tolerance`.
        rank: (n,). A group goes by the name of its largest body of the highest rank, and is left out if
            that rank is 0.
    """
    index = index_by_name(bodies)
    contacts = [
        (index[each.a], index[each.b]) for each in found if each.is_clash or each.verdict == "touching"
    ]
    group, count = numbered(components(len(bodies), *np.array(contacts, np.intp).reshape(-1, 2).T))
    if count < 2:
        return []
    world = yield from World.of(bodies)
    rank = np.ones(len(bodies), np.intp) if rank is None else rank
    order = np.lexsort((world.names.astype(str), -world.diagonal, -rank, group))
    members = np.split(order, np.flatnonzero(np.diff(group[order])) + 1)
    first = np.array([each[0] for each in members])
    floats = ~_are_held(world, group, count, tolerance) & (rank[first] > 0)
    gaps, nearest, points = yield from _nearest(world, group, floats, tolerance)
    findings, slack = [], world.most_tolerance(tolerance)
    for each in np.flatnonzero(floats).tolist():
        names = tuple(world.names[members[each]])
        there, here = points[..., each]
        findings.append(
            Finding(
                *(names[0], names[0], "floating", float(gaps[each]), 0.0, None, there, here),
                tolerance=float(slack[first[each]]),
                floating=Floating(names, world.names[nearest[each]]),
            )
        )
    return sorted(findings, key=worst_first)


def _are_held(world: World, group: Ints, count: int, tolerance: float | None) -> Bools:
    low = group_limits(group, world.centre - world.half, count)[0]
    high = group_limits(group, world.centre + world.half, count)[1]
    bottom = group_limits(group, _bottoms(world)[None], count)[0][0]
    size, middle = high - low, (high + low) / 2
    diagonal, footprint = norm(size), size[0] * size[1]
    largest = np.flatnonzero(diagonal >= (1 - 1e-5) * diagonal.max())
    base = largest[bottom[largest].argmin()]
    is_under = (np.abs(middle - middle[:, [base]]) <= size / 2)[:2].all(axis=0) & (bottom < bottom[base])
    if (floors := is_under & (footprint > footprint[base])).any():
        base = np.where(floors, footprint, 0).argmax()
    slack = group_limits(group, world.most_tolerance(tolerance)[None], count)[1][0]
    held: Bools = np.abs(bottom - bottom[base]) <= np.minimum(slack, slack[base]) + world.rounding.max()
    return held


def _bottoms(world: World) -> Floats:
    """Each body's lowest Z. A turned body's box reaches lower than it does."""
    up, lowest = world.placement[2, :3], np.empty(len(world))
    order = np.argsort(world.shape, kind="stable")
    for rows in np.split(order, np.flatnonzero(np.diff(world.shape[order])) + 1):
        shape = world.shapes[world.shape[rows[0]]]
        if isinstance(shape, Mesh):
            for part in chunks(len(rows), max(_MOST_HEIGHTS // len(shape.vertices), 1)):
                lowest[rows[part]] = (shape.vertices @ up[:, rows[part]]).min(axis=0)
        else:
            lowest[rows] = (shape.support(-up[:, rows]) * up[:, rows]).sum(axis=0)
    bottoms: Floats = lowest + world.placement[2, 3]
    return bottoms


def _nearest(
    world: World, group: Ints, chosen: Bools, tolerance: float | None
) -> Job[tuple[Floats, Ints, Floats]]:
    """For each chosen group: its gap, the body across it, and the (2, 3, groups) points on that and on it."""
    count, half = len(chosen), world.reach(tolerance)
    gaps, nearest, points = np.full(count, np.inf), np.zeros(count, np.intp), np.zeros((2, 3, count))
    reach = _FIRST_REACH * world.diagonal[group_argmax(group, world.diagonal, count)] + half.max() * 1e-9
    span = 2 * float(norm(np.ptp(world.centre, axis=1) + 2 * half.max(axis=1)))
    pending = chosen.copy()
    while pending.any():
        found = yield from reporting(overlaps_among(world.centre, half + (reach * pending)[group]), _STAGE)
        pairs = yield from reporting(collected(p[:, group[p[0]] != group[p[1]]] for p in found), _STAGE)
        pairs = np.hstack([pairs, pairs[::-1]])
        own = group[pairs[1]]
        offset = np.abs(world.centre[:, pairs[0]] - world.centre[:, pairs[1]])
        at_least = norm(np.maximum(offset - half[:, pairs].sum(axis=1), 0))
        worth = pending[own] & (at_least <= reach[own])
        pairs, own, at_least = pairs[:, worth], own[worth], at_least[worth]
        for items in best_first(own, -at_least, partial(_may_be_nearer, at_least, own, gaps), first=1):
            batch = Pairs.of(world, pairs[:, items], tolerance)
            measured = yield from reporting(narrow_phase(batch, span), _STAGE)
            best = scatter_min(gaps, own[items], measured.gap)
            nearest[own[items[best]]] = pairs[0, items[best]]
            points[..., own[items[best]]] = measured.points[..., best]
        pending &= gaps > reach
        reach = np.where(np.isfinite(gaps), gaps, _GROWTH * reach)
    return gaps, nearest, points


def _may_be_nearer(at_least: Floats, own: Ints, gaps: Floats, items: Ints) -> Bools:
    return at_least[items] < gaps[own[items]]

"""Sharing many small pieces out among a few hulls, so that the deepest chord within any hull is shallow."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from ..base import Floats, Ints, Steps, chunks
from .chords import Cluster, chord_depths

_POINTS, _FIRST_POINTS = 20, 5  # Of each piece.
_POWER = 3  # Of a group's depth, in its cost. A higher one cares less for the mean.

_Number = TypeVar("_Number", float, Floats)


def depths_between(parts: Sequence[Cluster], hopeless: float) -> Steps[Floats]:
    """The deepest chord between each two parts, (n, n). One that is over `hopeless` may read too low."""
    points = np.stack([_spread(each.outline) for each in parts], axis=1)
    depths, pairs = np.diag([each.concavity for each in parts]), np.array(np.triu_indices(len(parts), 1))
    for count in _FIRST_POINTS, _POINTS:
        for first, second in (pairs[:, part] for part in chunks(pairs.shape[1], 12_000 // count**2)):
            starts, ends = points[:, first, :count, None], points[:, second, None, :count]
            found = chord_depths(parts[0].solid, starts, ends).max(axis=(0, 2, 3))
            depths[first, second] = depths[second, first] = found
            yield
        pairs = pairs[:, depths[pairs[0], pairs[1]] < hopeless]
    return depths


def _spread(points: Floats) -> Floats:
    """Each next point is the furthest from those before it."""
    apart = ((points[:, None] - points[..., None]) ** 2).sum(axis=0)
    chosen = [int(apart.max(axis=1).argmax())]
    while len(chosen) < _POINTS:
        chosen.append(int(apart[chosen].min(axis=0).argmax()))
    return points[:, chosen]


def cost_of(depths: _Number, areas: _Number) -> _Number:
    """Of groups with these depths and shares of the area."""
    return depths**_POWER * (0.03 + areas)


def groupings(depths: Floats, areas: Floats, count: int, tries: int) -> Steps[Ints]:
    """Each piece's group, for each of `tries` ways to merge them to `count` groups, best first.

    The two groups that cost least to join are joined, again and again. Noise makes the tries differ.
    """
    random, size, each = np.random.default_rng(0), len(depths), np.arange(tries)
    noise = np.exp(random.normal(size=(tries, size, size)) * np.linspace(0, 1.2, tries)[:, None, None])
    depths, areas, group = (np.repeat(x[None], tries, axis=0) for x in (depths, areas, np.arange(size)))
    barred = np.repeat(np.where(np.tri(size), np.inf, 0)[None], tries, axis=0)
    for _ in range(size - count):
        own = np.einsum("tii->ti", depths)
        joined, cost = np.maximum(depths, np.maximum(own[:, None], own[..., None])), cost_of(own, areas)
        rise = cost_of(joined, areas[:, None] + areas[..., None]) - (cost[:, None] + cost[..., None]) / 2
        first, second = np.divmod((rise * noise + barred).reshape(tries, -1).argmin(axis=1), size)
        row = np.maximum(depths[each, first], depths[each, second])
        row[each, first] = joined[each, first, second]
        depths[each, first] = depths[each, :, first] = row
        areas[each, first] += areas[each, second]
        barred[each, second] = barred[each, :, second] = np.inf
        group = np.where(group == second[:, None], first[:, None], group)
        yield
    total = (cost_of(np.einsum("tii->ti", depths), areas) * (group == np.arange(size))).sum(axis=1)
    return group[np.argsort(total, kind="stable")]

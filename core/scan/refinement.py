"""Pushes and refined intrusions for the clashes of a scan."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from ..base import chunks, read_only, reporting
from ..query import Proximity
from ..results import Finding
from ..solve import find_pushes
from ..world import Pairs

_FIRST_BATCH, _LARGEST_BATCH = 8, 256  # Pairs. The worst few come back at once.


def with_pushes(pairs: Pairs, clashes: Sequence[Finding]) -> Iterator[list[Finding]]:
    """The clashes of these pairs with pushes and refined intrusions, in order. Most steps finish none."""
    distinct, like = pairs.distinct()
    size, done = _FIRST_BATCH, 0
    while len(chosen := distinct[done : done + size]):
        deepest = proximity_of([clashes[number] for number in chosen.tolist()])
        found = yield from reporting(find_pushes(pairs.keep(chosen), deepest), list[Finding]())
        pushes, points = read_only(found.T.copy()), read_only(deepest.points.transpose(2, 0, 1).copy())
        rows = [
            {"intrusion": depth, "push": push, "point_a": a, "point_b": b}
            for depth, push, (a, b) in zip(deepest.length.tolist(), pushes, points, strict=True)
        ]
        served = np.flatnonzero((like >= done) & (like < done + size))
        for part in chunks(len(served), 4096):
            yield [replace(clashes[number], **rows[like[number] - done]) for number in served[part].tolist()]
        size, done = min(4 * size, _LARGEST_BATCH), done + size


def proximity_of(findings: Sequence[Finding]) -> Proximity:
    points = np.array([(found.point_a, found.point_b) for found in findings]).transpose(1, 2, 0).copy()
    return Proximity(np.array([found.intrusion for found in findings]), points)

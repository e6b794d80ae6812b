"""Pushes and refined intrusions for the clashes of a scan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..base import chunks, read_only, reporting
from ..query import Proximity
from ..results import Finding
from ..solve import find_pushes
from ..world import World

_FIRST_BATCH, _LARGEST_BATCH = 8, 256  # Pairs. The worst few come back at once.


def resolve(world: World, index: Mapping[str, int], clashes: Sequence[Finding]) -> Iterator[list[Finding]]:
    """The clashes with pushes and refined intrusions, in order. Most steps finish none."""
    if not clashes:
        return
    pairs = np.array([(index[found.a], index[found.b]) for found in clashes]).T
    distinct, like = world.distinct_placements(pairs)
    size, done = _FIRST_BATCH, 0
    while len(chosen := distinct[done : done + size]):
        batch = [clashes[number] for number in chosen.tolist()]
        deepest = witnesses_of(batch)
        work = find_pushes(world, pairs[:, chosen], np.array([found.tolerance for found in batch]), deepest)
        pushes = read_only((yield from reporting(work, list[Finding]())).T.copy())
        points, depths = read_only(deepest.points.transpose(2, 0, 1).copy()), deepest.length.tolist()
        served = np.flatnonzero((like >= done) & (like < done + size))
        for part in chunks(len(served), 4096):
            yield [
                replace(
                    clashes[number],
                    intrusion=depths[row],
                    push=pushes[row],
                    point_a=points[row, 0],
                    point_b=points[row, 1],
                )
                for number, row in zip(
                    served[part].tolist(), (like[served[part]] - done).tolist(), strict=True
                )
            ]
        size, done = min(4 * size, _LARGEST_BATCH), done + size


def witnesses_of(findings: Sequence[Finding]) -> Proximity:
    points = np.array([(found.point_a, found.point_b) for found in findings]).transpose(1, 2, 0).copy()
    return Proximity(np.array([found.intrusion for found in findings]), points)

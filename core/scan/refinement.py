"""What costs more than a verdict: each clash's full measures, and its push."""

import math
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..base import NO_CLASH, Steps, chunks, read_only, reporting
from ..query import Proximity, Severity, measure_clashes
from ..results import Finding, Places
from ..solve import find_pushes
from ..world import Body, Pairs, World

# The pairs in the first batch, and in the largest. Each batch has a fixed cost, of up to half a second.
_EAGER, _THRIFTY = (16, 512), (2048, 2048)


def refined(
    pairs: Pairs, clashes: Sequence[Finding], push: bool, eager: bool = False
) -> Iterator[list[Finding]]:
    """The clashes of these pairs, no longer provisional, in order. Most steps finish none."""
    distinct, like = pairs.distinct()
    (size, largest), done = _EAGER if eager else _THRIFTY, 0
    while len(chosen := distinct[done : done + size]):
        work = _fields(pairs.keep(chosen), [clashes[number] for number in chosen.tolist()], push)
        rows = yield from reporting(work, list[Finding]())
        served = np.flatnonzero((like >= done) & (like < done + size))
        for part in chunks(len(served), 4096):
            yield [replace(clashes[number], **rows[like[number] - done]) for number in served[part].tolist()]
        size, done = min(8 * size, largest), done + size


def refined_pairs(
    bodies: Sequence[tuple[Body, Body]], clashes: Sequence[Finding], push: bool
) -> Steps[list[Finding]]:
    """The same for clashes that each come with their own two bodies, `a` and then `b`."""
    world = yield from reporting(World.of([body for pair in bodies for body in pair]), None)
    tolerance = np.array([each.tolerance for each in clashes])
    measured = {}
    for finished in refined(Pairs(world, np.arange(len(world)).reshape(-1, 2).T, tolerance), clashes, push):
        measured.update({(each.a, each.b): each for each in finished})
        yield
    return [measured[each.a, each.b] for each in clashes]


def deepest_of(pairs: Pairs, findings: Sequence[Finding], measured: Severity) -> Proximity:
    """With margins. The verdict's own point serves where none could be measured, as in a clash of margins."""
    points = np.array([(found.point_a, found.point_b) for found in findings]).transpose(1, 2, 0)
    is_measured = measured.depth > NO_CLASH * pairs.tolerance
    depth = np.maximum(measured.depth, pairs.tolerance) + pairs.margins.sum(axis=0)
    length = np.where(is_measured, depth, [found.intrusion for found in findings])
    return Proximity(length, np.where(is_measured, measured.points, points))


def _fields(
    pairs: Pairs, clashes: Sequence[Finding], push: bool
) -> Generator[object, None, list[dict[str, Any]]]:
    measured = yield from measure_clashes(pairs)
    deepest = deepest_of(pairs, clashes, measured)
    pushes = (yield from find_pushes(pairs, deepest, measured.front)).T.copy() if push else None
    points = read_only(deepest.points.transpose(2, 0, 1).copy())
    axes, anchors, boxes = (
        read_only(each.T.copy()) for each in (measured.axes, measured.anchors, measured.places)
    )
    columns = deepest.length.tolist(), measured.volume.tolist(), measured.buried.tolist()
    return [
        {
            "intrusion": depth,
            "push": None if pushes is None else read_only(pushes[row]),
            "point_a": points[row, 0],
            "point_b": points[row, 1],
            "volume": None if math.isnan(volume) else volume,
            "buried": 1.0 if clashes[row].verdict == "duplicate" else buried,
            "places": Places(axes[row], anchors[row], boxes[row, boxes[row, :, 6] > 0]),
            "lesser_depths": tuple(measured.lesser[measured.lesser[:, row] > 0, row].tolist()),
            "provisional": False,
        }
        for row, (depth, volume, buried) in enumerate(zip(*columns, strict=True))
    ]

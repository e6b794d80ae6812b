"""Scanning a list of bodies, again and again, at the cost of what changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base import Bools, Floats, Ints, Job, Progress, checked_length, chunks, read_only, reporting
from ..query import APART, TOUCHING, Verdicts, narrow_phase
from ..results import VERDICTS, Finding, worst_first
from ..world import MOST_PAIRS, Body, PairRule, World, index_by_name, overlaps_among
from .refinement import resolve

_FINDING_PAIRS = Progress("Finding pairs", 0.0)


@dataclass(frozen=True)
class _Scan:
    settings: tuple[float | None, float]
    world: World
    index: dict[str, int]
    pair_keys: Ints  # Ascending: a * bodies + b.
    findings: NDArray[np.object_]  # None for a pair that is apart.


class Scanner:
    """Remembers its last scan, and rechecks only the pairs with a body that has changed since."""

    def __init__(self) -> None:
        self._last: _Scan | None = None

    def scan(
        self,
        bodies: Sequence[Body],
        tolerance: float | None = None,
        clearance: float = 0.0,
        *,
        wanted: PairRule | None = None,
        movable: Bools | None = None,
    ) -> Job[list[Finding]]:
        """Findings, worst first. `wanted` picks among pairs of indices; `b` is a `movable` body."""
        bodies = list(bodies)
        index = index_by_name(bodies)
        tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
        clearance = checked_length(clearance, "clearance")
        world = yield from World.of(bodies)
        pairs = yield from close_pairs(world, world.most_tolerance(tolerance) + clearance / 2, wanted)
        pairs = as_a_and_b(world, pairs, movable)
        yield _FINDING_PAIRS
        pairs = pairs[:, np.argsort(keys := pairs[0] * len(bodies) + pairs[1])]
        scan = _Scan((tolerance, clearance), world, index, np.sort(keys), np.full(len(keys), None))
        new = np.flatnonzero(~self._recall(scan, pairs))
        scan.findings[new] = yield from _find(world, pairs[:, new], tolerance, clearance)
        self._last = scan
        return sorted(filter(None, scan.findings.tolist()), key=worst_first)

    def refine(self, findings: Sequence[Finding]) -> Iterator[list[Finding]]:
        """The last scan's clashes with their pushes and refined intrusions, worst first, a few each step."""
        scan = self._last
        if scan is None:
            raise ValueError("there is no scan to refine")
        clashes = sorted(
            (found for found in findings if found.is_clash and found.push is None), key=worst_first
        )
        for finished in resolve(scan.world, scan.index, clashes):
            for found in finished:
                key = scan.index[found.a] * len(scan.index) + scan.index[found.b]
                scan.findings[np.searchsorted(scan.pair_keys, key)] = found
            yield finished

    def _recall(self, scan: _Scan, pairs: Ints) -> Bools:
        """Copy over what the last scan found for pairs that are as they were."""
        last = self._last
        if last is None or last.settings != scan.settings or not len(last.pair_keys):
            return np.zeros(pairs.shape[1], dtype=bool)
        before = np.array([last.index.get(name, -1) for name in scan.index], dtype=np.int64)
        bodies = zip(scan.world.bodies, before.tolist(), strict=True)
        same = np.array([body.shape is last.world.bodies[old].shape for body, old in bodies], dtype=bool)
        same &= (before >= 0) & (scan.world.hollow == last.world.hollow[before])
        same &= (scan.world.matrices == last.world.matrices[before]).all(axis=(1, 2))
        keys = before[pairs[0]] * len(last.index) + before[pairs[1]]
        place = np.searchsorted(last.pair_keys[:-1], keys)
        known: Bools = same[pairs].all(axis=0) & (last.pair_keys[place] == keys)
        scan.findings[known] = last.findings[place[known]]
        return known


def close_pairs(world: World, margin: Floats, wanted: PairRule | None = None) -> Job[Ints]:
    """The (2, n) pairs whose boxes, each grown by its margin, overlap."""
    parts, count = [np.zeros((2, 0), dtype=np.int64)], 0
    for found in (yield from reporting(overlaps_among(world.centre, world.half + margin), _FINDING_PAIRS)):
        parts.append(found if wanted is None else found[:, wanted(*found)])
        count += parts[-1].shape[1]
        if count > MOST_PAIRS:
            raise ValueError(
                f"over {MOST_PAIRS:,} pairs lie close together; lower the clearance or scan fewer objects"
            )
        yield _FINDING_PAIRS
    return np.concatenate(parts, axis=1)


def as_a_and_b(world: World, pairs: Ints, movable: Bools | None) -> Ints:
    """`b` is the movable body, else the one with the smaller diagonal, else the one with the later name."""
    names = [body.name for body in world.bodies]
    rank = np.argsort(sorted(range(len(names)), key=names.__getitem__))
    first, second = world.diagonal[pairs]
    swap = np.where(np.abs(first - second) > 1e-5 * first, first < second, np.greater(*rank[pairs]))
    if movable is not None:
        first_moves, second_moves = np.asarray(movable, dtype=bool)[pairs]
        swap = np.where(first_moves != second_moves, first_moves, swap)
    return np.where(swap, pairs[::-1], pairs)


def _find(world: World, pairs: Ints, asked: float | None, clearance: float) -> Job[list[Finding | None]]:
    if not pairs.size:
        return []
    tolerance, limited = world.tolerances(pairs, asked)
    distinct, like = world.distinct_placements(pairs)
    yield _FINDING_PAIRS
    verdicts = (yield from narrow_phase(world, pairs[:, distinct], tolerance[distinct], clearance)).keep(like)
    precision = np.array([limited, world.too_coarse(pairs, asked) & (verdicts.verdict == TOUCHING)])
    findings: list[Finding | None] = []
    for part in chunks(len(like), 8192):
        findings += _records(world, pairs[:, part], verdicts.keep(part), tolerance[part], precision[:, part])
        yield Progress("Listing findings", part.stop / len(like))
    return findings


def _records(
    world: World, pairs: Ints, found: Verdicts, tolerance: Floats, precision: Bools
) -> list[Finding | None]:
    points = read_only(found.points.transpose(2, 0, 1).copy())
    columns = (*pairs, found.verdict, found.gap, found.intrusion, found.assumed, tolerance, *precision)
    bodies = world.bodies
    return [
        None
        if verdict == APART
        else Finding(
            bodies[a].name,
            bodies[b].name,
            VERDICTS[verdict],
            gap,
            depth,
            None,
            points[row, 0],
            points[row, 1],
            *rest,
        )
        for row, (a, b, verdict, gap, depth, *rest) in enumerate(
            zip(*(column.tolist() for column in columns), strict=True)
        )
    ]

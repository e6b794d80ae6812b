"""Scanning a list of bodies, again and again, at the cost of what changed.

`World.close_pairs` is the broad phase, and `narrow_phase` gives the verdicts. A pair whose bodies are as they
were keeps its last finding. `refine` then adds what costs more than a verdict.
"""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..base import Bools, Ints, Job, Progress, checked_length, chunks, read_only
from ..query import APART, TOUCHING, Verdicts, narrow_phase
from ..results import VERDICTS, Finding, worst_first
from ..world import Body, PairRule, Pairs, World, index_by_name, pose_key
from .refinement import refined
from .self_check import self_clashes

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
        self._self_clashes: dict[Hashable, list[Finding]] = {}

    def scan(
        self,
        bodies: Sequence[Body],
        tolerance: float | None = None,
        clearance: float = 0.0,
        *,
        wanted: PairRule | None = None,
        movable: Bools | None = None,
        self_check: Bools | bool = False,
    ) -> Job[list[Finding]]:
        """Findings, worst first. `wanted` picks among pairs of indices; `b` is a `movable` body.

        `self_check` says which bodies, or whether all, are also checked against themselves.
        """
        bodies = list(bodies)
        index = index_by_name(bodies)
        tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
        clearance = checked_length(clearance, "clearance")
        world = yield from World.of(bodies)
        pairs = yield from world.close_pairs(tolerance, clearance, wanted)
        pairs = world.as_a_and_b(pairs, movable)
        yield _FINDING_PAIRS
        pairs = pairs[:, np.argsort(keys := pairs[0] * len(bodies) + pairs[1])]
        scan = _Scan((tolerance, clearance), world, index, np.sort(keys), np.full(len(keys), None))
        new = np.flatnonzero(~self._recall(scan, pairs))
        scan.findings[new] = yield from _find(Pairs.of(world, pairs[:, new], tolerance), tolerance, clearance)
        chosen = np.flatnonzero(np.broadcast_to(self_check, len(bodies))).tolist()
        own = yield from self._check_selves([bodies[row] for row in chosen], tolerance)
        self._last = scan
        return sorted([*filter(None, scan.findings.tolist()), *own], key=worst_first)

    def refine(
        self, findings: Sequence[Finding], push: bool = True, eager: bool = False
    ) -> Iterator[list[Finding]]:
        """The last scan's clashes with their full measures and their pushes, worst first, in batches.

        If `eager`, the worst few come back at once, for a user who is waiting. That takes longer in all.
        """
        scan = self._last
        if scan is None:
            raise ValueError("there is no scan to refine")
        clashes = sorted((found for found in findings if found.provisional), key=worst_first)
        if not clashes:
            return
        bodies = np.array([(scan.index[found.a], scan.index[found.b]) for found in clashes]).T
        for finished in refined(Pairs.of(scan.world, bodies, scan.settings[0]), clashes, push, eager):
            for found in finished:
                key = scan.index[found.a] * len(scan.index) + scan.index[found.b]
                scan.findings[np.searchsorted(scan.pair_keys, key)] = found
            yield finished

    def _check_selves(self, bodies: list[Body], tolerance: float | None) -> Job[list[Finding]]:
        keyed = {(pose_key(body), body.hollow, tolerance): body for body in bodies}
        new = [key for key in keyed if key not in self._self_clashes]
        found = yield from self_clashes([keyed[key] for key in new], tolerance)
        known = self._self_clashes | dict(zip(new, found, strict=True))
        self._self_clashes = {key: known[key] for key in keyed}
        return [finding for key in keyed for finding in known[key]]

    def _recall(self, scan: _Scan, pairs: Ints) -> Bools:
        """Copy over what the last scan found for pairs that are as they were."""
        last = self._last
        if last is None or last.settings != scan.settings or not len(last.pair_keys):
            return np.zeros(pairs.shape[1], dtype=bool)
        before = np.array([last.index.get(name, -1) for name in scan.index], dtype=np.int64)
        now, then = scan.world, last.world.keep(before)
        shapes, old_shapes = (
            np.array(list(map(id, each.shapes)), np.uint64)[each.shape] for each in (now, then)
        )
        same = (before >= 0) & (shapes == old_shapes) & (now.hollow == then.hollow)
        same &= (now.placement == then.placement).all(axis=(0, 1)) & (now.margins[0] == then.margins[0])
        keys = before[pairs[0]] * len(last.index) + before[pairs[1]]
        place = np.searchsorted(last.pair_keys[:-1], keys)
        known: Bools = same[pairs].all(axis=0) & (last.pair_keys[place] == keys)
        scan.findings[known] = last.findings[place[known]]
        return known


def _find(pairs: Pairs, asked: float | None, clearance: float) -> Job[list[Finding | None]]:
    if not len(pairs):
        return []
    distinct, like = pairs.distinct()
    yield _FINDING_PAIRS
    verdicts = (yield from narrow_phase(pairs.keep(distinct), clearance)).keep(like)
    findings: list[Finding | None] = []
    for part in chunks(len(like), 8192):
        findings += as_findings(pairs.keep(part), verdicts.keep(part), asked)
        yield Progress("Listing findings", part.stop / len(like))
    return findings


def as_findings(pairs: Pairs, found: Verdicts, asked: float | None) -> list[Finding | None]:
    """None for a pair that is apart."""
    points, (limited, coarse) = read_only(found.points.transpose(2, 0, 1).copy()), pairs.precision(asked)
    columns = *pairs.world.names[pairs.bodies], found.verdict, found.gap, found.intrusion, found.assumed
    flags = pairs.tolerance, limited, coarse & (found.verdict == TOUCHING), found.verdict < TOUCHING
    rows = zip(points[:, 0], points[:, 1], *(each.tolist() for each in (*columns, *flags)), strict=True)
    return [
        None if verdict == APART else Finding(a, b, VERDICTS[verdict], gap, depth, None, on_a, on_b, *rest)
        for on_a, on_b, a, b, verdict, gap, depth, *rest in rows
    ]

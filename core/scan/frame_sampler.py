"""Measuring pairs of bodies at single moments, and remembering each pair's worst."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Batch, Bools, Floats, Ints, Steps, group_limits, paced, reporting
from ..query import APART, NEAR, TOUCHING, narrow_phase
from ..results import HORIZON, Finding, FindingKey
from ..world import Body, Pairs, Samples, World, pose_key
from .estimates import estimates
from .refinement import refined_pairs
from .scanner import as_findings


@dataclass(frozen=True)
class Measures(Batch):
    """Each item is a pair at one moment."""

    verdict: Ints
    gap: Floats  # No more than the horizon. Zero when touching, and minus the depth in a clash.
    tolerance: Floats  # Infinite if one of the two is not there.

    @property
    def clash(self) -> Bools:
        return self.verdict < TOUCHING


class Worst(NamedTuple):
    gap: float
    frame: float
    finding: Finding
    bodies: tuple[Body, Body]


class FrameSampler:
    def __init__(self, samples: Samples, tolerance: float | None, clearance: float) -> None:
        self.samples, self.tolerance, self.clearance = samples, tolerance, clearance
        self.horizon = HORIZON * clearance
        self.worst: dict[FindingKey, Worst] = {}
        self.most_buried: dict[tuple[str, str], float] = {}  # At any frame or keyframe, by (a, b).
        self._remembered: dict[Hashable, tuple[int, float, float]] = {}

    def measure(
        self, body_ids: Ints, frame: Floats, fitted: Bools | bool = False, guess: Floats | float = np.nan
    ) -> Steps[Measures]:
        """Of (2, n) pairs of bodies, each at its frame. Where there is a `guess`, it is a clash's gap."""
        yield from self.samples.read(frame, fitted)
        bodies, pose = yield from self.samples.bodies(body_ids, frame, fitted)
        count = len(frame)
        guessed = np.broadcast_to(~np.isnan(guess), count)
        measures = Measures(np.full(count, APART), np.full(count, self.horizon), np.full(count, np.inf))
        there = np.flatnonzero((pose >= 0).all(axis=0))
        if len(there):
            there = there[np.argsort(frame[there], kind="stable")]  # Of equal poses, the earliest is judged.
            keys = 2 * (pose[0].astype(np.int64) * len(bodies) + pose[1]) + guessed
            _, first, like = np.unique(keys[there], return_index=True, return_inverse=True)
            judged = there[first]
            found = yield from self._measure_poses(
                bodies, pose[:, judged], body_ids[:, judged], frame[judged], guessed[judged]
            )
            measures.put(there, found.keep(like))
        np.copyto(measures.gap, guess, where=guessed & measures.clash)
        return measures

    def measure_still(self, body_ids: Ints, frame: float) -> Steps[Measures]:
        """The same for pairs that are likely to be as they were in the last such call."""
        frames = np.full(body_ids.shape[1], frame)
        bodies, pose = yield from self.samples.bodies(body_ids, frames)
        poses = yield from paced(pose_key, bodies)
        keys = yield from paced(
            lambda pair: (poses[pair[0]], poses[pair[1]]), zip(*pose.tolist(), strict=True)
        )
        new = [row for row, key in enumerate(keys) if key not in self._remembered]
        found = yield from self.measure(body_ids[:, new], frames[new])
        rows = zip(*(column.tolist() for column in vars(found).values()), strict=True)
        self._remembered.update(zip((keys[row] for row in new), rows, strict=True))
        yield
        known = yield from paced(self._remembered.__getitem__, keys)
        verdict, gap, tolerance = np.array(known).reshape(-1, 3).T
        return Measures(verdict.astype(np.intp), gap, tolerance)

    def _measure_poses(
        self, bodies: list[Body], poses: Ints, body_ids: Ints, frame: Floats, guessed: Bools
    ) -> Steps[Measures]:
        scene, world = self.samples.scene, (yield from reporting(World.of(bodies), None))
        yield
        body_id = np.zeros(len(bodies), dtype=np.intp)
        body_id[poses] = body_ids
        pairs = Pairs.of(world, world.as_a_and_b(poses, scene.movable(body_id)), self.tolerance)
        yield
        found = yield from reporting(narrow_phase(pairs, self.horizon), None)
        # A verdict's depth is only the first proof that it met.
        margin, depth, buried = pairs.margins.sum(axis=0), found.intrusion.copy(), np.zeros(len(pairs))
        if len(rows := np.flatnonzero(~guessed & (found.verdict < TOUCHING) & (depth >= margin))):
            bare, buried[rows] = yield from estimates(pairs.keep(rows), frame[rows] % 1 == 0)
            depth[rows] = bare + margin[rows]
        self._keep_most_buried(body_id[pairs.bodies[:, buried > 0]], buried[buried > 0])
        gap = np.where(found.verdict == APART, np.inf, found.gap - depth * (found.verdict < TOUCHING))
        found.verdict[(found.verdict == NEAR) & (gap >= self.clearance)] = APART
        found.intrusion[found.verdict >= TOUCHING] = 0
        shown = np.where(gap < self.horizon, gap.astype(np.float32).astype(float), self.horizon)
        measures = Measures(found.verdict, np.where(found.verdict == TOUCHING, 0.0, shown), pairs.tolerance)

        listed = np.flatnonzero((found.verdict != APART) & ~guessed)
        listed = listed[np.lexsort((frame[listed], measures.gap[listed]))]
        pair = body_ids[0, listed].astype(np.int64) * len(scene.names) + body_ids[1, listed]
        listed = listed[np.unique(pair, return_index=True)[1]]
        findings = dict(
            zip(
                listed.tolist(),
                as_findings(pairs.keep(listed), found.keep(listed), self.tolerance),
                strict=True,
            )
        )

        def keep_if_worst(row: int) -> None:
            a, b = bodies[pairs.bodies[0, row]], bodies[pairs.bodies[1, row]]
            names, rank = FindingKey.of(a.name, b.name), (float(measures.gap[row]), float(frame[row]))
            if (finding := findings[row]) and (names not in self.worst or rank < self.worst[names][:2]):
                self.worst[names] = Worst(*rank, finding, (a, b))

        yield from paced(keep_if_worst, findings)
        return measures

    def _keep_most_buried(self, body_ids: Ints, buried: Floats) -> None:
        pairs, pair = np.unique(body_ids, axis=1, return_inverse=True)
        names, most = self.samples.scene.names, group_limits(pair.ravel(), buried[None], pairs.shape[1])[1][0]
        for a, b, share in zip(*pairs.tolist(), most.tolist(), strict=True):
            key = names[a], names[b]
            self.most_buried[key] = max(share, self.most_buried.get(key, 0.0))


def worst_findings(worst: list[Worst]) -> Steps[list[Finding]]:
    """Each pair at its worst moment, measured as a still scan of that moment would."""
    if not (clashes := [each for each in worst if each.finding.is_clash]):
        return [each.finding for each in worst]
    bodies, findings = [each.bodies for each in clashes], [each.finding for each in clashes]
    measured = iter((yield from refined_pairs(bodies, findings, push=False)))
    return [next(measured) if each.finding.is_clash else each.finding for each in worst]

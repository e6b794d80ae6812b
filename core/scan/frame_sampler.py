"""Judging pairs of actors at single moments, and remembering each pair's worst."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, Ints, Steps, chunks, paced, read_only, reporting, unit
from ..query import APART, DUPLICATE, NEAR, PENETRATING, TOUCHING, Verdicts, by_gap, find_depths, narrow_phase
from ..results import HORIZON, VERDICTS, Finding, Names, names_of
from ..world import Body, Samples, World, pose_key
from .scanner import as_a_and_b

_QUICK, _THOROUGH = 2, 24  # Efforts at a depth: for every moment, and for the worst.
_TOGETHER = 512  # Clashes whose depths are found at once.


@dataclass(frozen=True)
class Measures:
    """Each array's last axis runs over pairs, each at one moment."""

    verdict: Ints
    gap: Floats  # No more than the horizon. Zero when touching, and minus the depth in a clash.
    tolerance: Floats  # Infinite if one of the two is not there.

    @property
    def clash(self) -> Bools:
        return self.verdict < TOUCHING

    def keep(self, kept: Ints | Bools) -> "Measures":
        return Measures(*(column[..., kept] for column in vars(self).values()))


class Worst(NamedTuple):
    gap: float
    frame: float
    finding: Finding
    bodies: tuple[Body, Body]
    margin: float


class FrameSampler:
    def __init__(self, samples: Samples, tolerance: float | None, clearance: float) -> None:
        self.samples, self.tolerance, self.clearance = samples, tolerance, clearance
        self.horizon = HORIZON * clearance
        self.worst: dict[Names, Worst] = {}
        self._remembered: dict[Hashable, tuple[int, float, float]] = {}

    def measure(
        self, actors: Ints, frame: Floats, fitted: Bools | bool = False, guess: Floats | float = np.nan
    ) -> Steps[Measures]:
        """Of (2, n) pairs of actors, each at its frame. Where there is a `guess`, it is a clash's gap."""
        yield from self.samples.read(frame, fitted)
        bodies, pose = yield from self.samples.bodies(actors, frame, fitted)
        count = len(frame)
        guessed = np.broadcast_to(~np.isnan(guess), count)
        measures = Measures(np.full(count, APART), np.full(count, self.horizon), np.full(count, np.inf))
        there = np.flatnonzero((pose >= 0).all(axis=0))
        if len(there):
            there = there[np.argsort(frame[there], kind="stable")]  # Of equal poses, the earliest is judged.
            keys = 2 * (pose[0].astype(np.int64) * len(bodies) + pose[1]) + guessed
            _, first, like = np.unique(keys[there], return_index=True, return_inverse=True)
            judged = there[first]
            found = yield from self._judge(
                bodies, pose[:, judged], actors[:, judged], frame[judged], guessed[judged]
            )
            for column, values in zip(vars(measures).values(), vars(found).values(), strict=True):
                column[there] = values[like]
        np.copyto(measures.gap, guess, where=guessed & measures.clash)
        return measures

    def measure_still(self, actors: Ints, frame: float) -> Steps[Measures]:
        """The same for pairs that are likely to be as they were in the last such call."""
        frames = np.full(actors.shape[1], frame)
        bodies, pose = yield from self.samples.bodies(actors, frames)
        poses = yield from paced(pose_key, bodies)
        keys = yield from paced(
            lambda pair: (poses[pair[0]], poses[pair[1]]), zip(*pose.tolist(), strict=True)
        )
        new = [row for row, key in enumerate(keys) if key not in self._remembered]
        found = yield from self.measure(actors[:, new], frames[new])
        rows = zip(*(column.tolist() for column in vars(found).values()), strict=True)
        self._remembered.update(zip((keys[row] for row in new), rows, strict=True))
        yield
        known = yield from paced(self._remembered.__getitem__, keys)
        verdict, gap, tolerance = np.array(known).reshape(-1, 3).T
        return Measures(verdict.astype(np.intp), gap, tolerance)

    def _judge(
        self, bodies: list[Body], pairs: Ints, actors: Ints, frame: Floats, guessed: Bools
    ) -> Steps[Measures]:
        stage, world = self.samples.stage, (yield from reporting(World.of(bodies), None))
        yield
        actor = np.zeros(len(bodies), dtype=np.intp)
        actor[pairs] = actors
        pairs = as_a_and_b(world, pairs, stage.movable(actor))
        margins = np.array([stage.margins(*actor[pairs]), stage.margins(*actor[pairs[::-1]])])
        tolerance, limited = world.tolerances(pairs, self.tolerance)
        coarse = world.too_coarse(pairs, self.tolerance)
        reach = self.horizon + (margins.sum(axis=0) + tolerance * margins.any(axis=0)).max()
        yield
        found = yield from reporting(narrow_phase(world, pairs, tolerance, reach), None)

        gap = np.where(found.verdict == APART, np.inf, found.gap)
        clash = np.flatnonzero(found.verdict < TOUCHING)
        yield from _deepen(world, pairs, tolerance, found, clash[~guessed[clash]], _QUICK)
        gap[clash] = -found.intrusion[clash]
        gap -= margins.sum(axis=0)
        outside = np.where(gap < -tolerance, PENETRATING, by_gap(gap, tolerance, np.array(self.clearance)))
        verdict = np.where(found.verdict < TOUCHING, found.verdict, outside)
        across = unit(found.points[1] - found.points[0]) * (found.verdict == NEAR)
        points = found.points + across * margins[:, None] * [[[1]], [[-1]]]
        shown = np.where(gap < self.horizon, gap.astype(np.float32).astype(float), self.horizon)
        measures = Measures(verdict, np.where(verdict == TOUCHING, 0.0, shown), tolerance)

        listed = np.flatnonzero((verdict != APART) & ~guessed)
        listed = listed[np.lexsort((frame[listed], measures.gap[listed]))]
        pair = actors[0, listed].astype(np.int64) * len(stage.names) + actors[1, listed]

        def keep_if_worst(row: int) -> None:
            a, b = bodies[pairs[0, row]], bodies[pairs[1, row]]
            names, rank = names_of(a.name, b.name), (float(measures.gap[row]), float(frame[row]))
            if names not in self.worst or rank < self.worst[names][:2]:
                depth = -float(gap[row]) if verdict[row] < TOUCHING else 0.0
                point_a, point_b = read_only(points[..., row].copy())
                finding = Finding(
                    a=a.name,
                    b=b.name,
                    verdict=VERDICTS[verdict[row]],
                    gap=max(float(gap[row]), 0.0),
                    intrusion=depth,
                    push=None,
                    point_a=point_a,
                    point_b=point_b,
                    assumed=bool(found.assumed[row]),
                    tolerance=float(tolerance[row]),
                    precision_limited=bool(limited[row]),
                    undecided=bool(coarse[row] and verdict[row] == TOUCHING),
                )
                self.worst[names] = Worst(*rank, finding, (a, b), float(margins[:, row].sum()))

        yield from paced(keep_if_worst, listed[np.unique(pair, return_index=True)[1]].tolist())
        return measures


def refined(worst: list[Worst]) -> Steps[list[Finding]]:
    """The findings, with each clash's deepest point sought more widely."""
    findings = [each.finding for each in worst]
    rows = [row for row, each in enumerate(worst) if each.finding.intrusion > each.margin]
    if not rows:
        return findings
    world = yield from reporting(World.of([body for row in rows for body in worst[row].bodies]), None)
    found, every = Verdicts.apart(len(rows)), np.arange(len(rows))
    found.verdict[:] = [VERDICTS.index(findings[row].verdict) for row in rows]
    tolerance = np.array([findings[row].tolerance for row in rows])
    yield from _deepen(world, np.array([2 * every, 2 * every + 1]), tolerance, found, every, _THOROUGH)
    for place, row in enumerate(rows):
        depth = float(found.intrusion[place]) + worst[row].margin
        if found.intrusion[place] > tolerance[place] and depth > findings[row].intrusion:
            a, b = read_only(found.points[..., place].copy())
            findings[row] = replace(findings[row], intrusion=depth, point_a=a, point_b=b)
    return findings


def _deepen(
    world: World, pairs: Ints, tolerance: Floats, found: Verdicts, clash: Ints, effort: int
) -> Steps[None]:
    """Replace these clashes' intrusions, which come from the first proof that a verdict met."""
    for part in chunks(len(clash), _TOGETHER):
        rows = clash[part]
        meshes, _ = yield from reporting(world.mesh_pairs(pairs[:, rows], tolerance[rows], coarse=True), None)
        deepest = yield from find_depths(meshes, found.verdict[rows] != DUPLICATE, effort)
        found.intrusion[rows] = np.maximum(deepest.length, tolerance[rows])
        found.points[..., rows] = np.where(deepest.length > 0, deepest.points, found.points[..., rows])

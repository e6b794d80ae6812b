"""Verdicts for pairs of any shapes: each goes to the cheapest method that is sure of it."""

from dataclasses import replace

import numpy as np

from ..base import Bools, Floats, Ints, Job, Progress, chunks_by_weight, reporting
from ..world import MeshPairs, World
from .face_pairs import FACE_REACH
from .intersection import APART, PENETRATING, Verdicts, by_gap, judge

_BATCH = 600_000  # Triangles of the smaller body of each pair, plus the next for each pair.
_PAIR_WEIGHT = 150


def narrow_phase(world: World, pairs: Ints, tolerance: Floats, clearance: float) -> Job[Verdicts]:
    verdicts, open_ = Verdicts.apart(len(tolerance)), np.ones(len(tolerance), dtype=bool)
    yield from _judge_convex(world, pairs, tolerance, clearance, verdicts, open_)
    yield from _judge_roughly(world, pairs, tolerance, clearance, verdicts, open_)
    if len(rest := np.flatnonzero(open_)):
        meshes, error = yield from world.mesh_pairs(pairs[:, rest], tolerance[rest])
        meshes = replace(meshes, tolerance=np.maximum(meshes.tolerance, error))
        verdicts.put(rest, (yield from judge_in_batches(meshes, np.full(len(rest), clearance))))
    return verdicts


def judge_in_batches(pairs: MeshPairs, clearance: Floats) -> Job[Verdicts]:
    verdicts = Verdicts.apart(len(pairs))
    weights = pairs.placed.face_count(pairs.bodies).min(axis=0) + _PAIR_WEIGHT
    for part in chunks_by_weight(weights, _BATCH):
        batch, progress = (
            np.arange(part.start, part.stop),
            Progress("Checking pairs", part.start / len(pairs)),
        )
        verdicts.put(batch, (yield from reporting(judge(pairs.keep(batch), clearance[batch]), progress)))
    return verdicts


def _judge_convex(
    world: World, pairs: Ints, tolerance: Floats, clearance: float, verdicts: Verdicts, open_: Bools
) -> Job[None]:
    """GJK gives the gap. EPA's depth bounds the intrusion from above, so it can only clear a pair."""
    # Finding out whether two meshes are convex pays only if there is a gap to measure.
    asked = np.flatnonzero(~world.is_mesh[pairs].all(axis=0) | (clearance > FACE_REACH * tolerance))
    convex = asked[(yield from world.are_convex(pairs[:, asked]))]
    if not len(convex):
        return
    found = yield from world.separations(pairs[:, convex])
    # Flat shapes have no depth even where they are copies of each other.
    similar = (
        np.abs(np.subtract(*world.centre[:, pairs[:, convex]].swapaxes(0, 1)))
        <= world.half[:, pairs[:, convex]].min(axis=1) / 2 + tolerance[convex]
    )
    settled = found.converged & (found.distance >= -tolerance[convex] / 2)
    settled &= ~similar.all(axis=0) | (found.distance > tolerance[convex])
    gap, none = np.maximum(found.distance, 0), np.zeros(len(convex))
    points = np.array([found.point_a.T, found.point_b.T])
    by_distance = Verdicts(by_gap(gap, tolerance[convex], none + clearance), gap, none, points, none > 0)
    verdicts.put(convex[settled], by_distance.keep(settled))
    open_[convex[settled]] = False


def _judge_roughly(
    world: World, pairs: Ints, tolerance: Floats, clearance: float, verdicts: Verdicts, open_: Bools
) -> Job[None]:
    """Coarse meshes of curved shapes settle the pairs that cross or miss by far more than their error."""
    shapes = np.flatnonzero(open_ & ~world.is_mesh[pairs].all(axis=0))
    if not len(shapes):
        return
    meshes, error = yield from world.mesh_pairs(pairs[:, shapes], tolerance[shapes], coarse=True)
    shapes, meshes, error = shapes[error > 0], meshes.keep(error > 0), error[error > 0]
    meshes = replace(meshes, tolerance=2 * (meshes.tolerance + error))
    found = yield from judge_in_batches(meshes, clearance + error)
    settled = (found.verdict == PENETRATING) & ~found.assumed | (found.verdict == APART)
    verdicts.put(shapes[settled], found.keep(settled))
    open_[shapes[settled]] = False

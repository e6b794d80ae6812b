"""Verdicts for pairs of any shapes. Each goes to the cheapest method that is sure of it.

1. Convex pairs that are apart or only touch are settled by GJK.
2. Curved shapes that cross or miss by far are settled on coarse meshes.
3. The rest are judged as meshes, by `intersection.py`.
4. Margins are applied to the gaps and depths, where they are exact, and never to the meshes.
"""

from dataclasses import replace

import numpy as np

from ..base import FACE_REACH, NO_CLASH, Floats, Ints, Job, Progress, chunks_by_weight, reporting, unit
from ..world import MeshPairs, Pairs
from .intersection import APART, NEAR, PENETRATING, TOUCHING, Verdicts, by_gap, mesh_verdicts

_BATCH = 600_000  # Triangles of the smaller body of each pair, plus the next for each pair.
_PAIR_WEIGHT = 150


def narrow_phase(pairs: Pairs, clearance: float) -> Job[Verdicts]:
    """The verdict on each pair. Pairs that are further apart than `clearance` are APART, with no gap."""
    verdicts, margins = Verdicts.apart(len(pairs)), pairs.margins
    reach = clearance + (margins.sum(axis=0) + pairs.tolerance) * margins.any(axis=0)
    rest = np.arange(len(pairs))
    for method in _by_gjk, _on_coarse_meshes, _on_meshes:
        if len(rest):
            settled, found = yield from method(pairs.keep(rest), reach[rest])
            verdicts.put(rest[settled], found)
            rest = np.delete(rest, settled)
    if len(grown := np.flatnonzero(margins.any(axis=0) & (verdicts.verdict != APART))):
        verdicts.put(grown, _grown(verdicts.keep(grown), pairs.keep(grown), clearance))
    return verdicts


def mesh_verdicts_job(pairs: MeshPairs, clearance: Floats) -> Job[Verdicts]:
    verdicts = Verdicts.apart(len(pairs))
    for part in chunks_by_weight(pairs.placed.face_count(pairs.bodies).min(axis=0) + _PAIR_WEIGHT, _BATCH):
        progress = Progress("Checking pairs", part.start / len(pairs))
        found = yield from reporting(mesh_verdicts(pairs.keep(part), clearance[part]), progress)
        verdicts.put(np.arange(part.start, part.stop), found)
    return verdicts


def _by_gjk(pairs: Pairs, clearance: Floats) -> Job[tuple[Ints, Verdicts]]:
    """EPA's depth bounds the intrusion from above, so it can only clear a pair."""
    # Finding out whether two meshes are convex pays only if there is a gap to measure.
    world = pairs.world
    asked = np.flatnonzero(
        ~world.is_mesh[pairs.bodies].all(axis=0) | (clearance > FACE_REACH * pairs.tolerance)
    )
    convex = asked[(yield from pairs.keep(asked).are_convex())]
    if not len(convex):
        return convex, Verdicts.apart(0)
    pairs = pairs.keep(convex)
    found, (a, b), tolerance = (yield from pairs.separations()), pairs.bodies, pairs.tolerance
    # Flat shapes have no depth even where they are copies of each other.
    offset = np.abs(world.centre[:, a] - world.centre[:, b])
    similar = (offset <= world.half[:, pairs.bodies].min(axis=1) / 2 + tolerance).all(axis=0)
    settled = found.converged & (found.distance >= -NO_CLASH * tolerance)
    settled &= ~similar | (found.distance > tolerance)
    gap, none = np.maximum(found.distance, 0), np.zeros(len(convex))
    points = np.array([found.point_a.T, found.point_b.T])
    verdicts = Verdicts(by_gap(gap, tolerance, clearance[convex]), gap, none, points, none > 0)
    return convex[settled], verdicts.keep(settled)


def _on_coarse_meshes(pairs: Pairs, clearance: Floats) -> Job[tuple[Ints, Verdicts]]:
    if not len(shapes := np.flatnonzero(~pairs.world.is_mesh[pairs.bodies].all(axis=0))):
        return shapes, Verdicts.apart(0)
    meshes, error = yield from pairs.keep(shapes).as_meshes(np.inf)
    shapes, meshes, error = shapes[error > 0], meshes.keep(error > 0), error[error > 0]
    meshes = replace(meshes, tolerance=FACE_REACH * (meshes.tolerance + error))
    found = yield from mesh_verdicts_job(meshes, clearance[shapes] + error)
    settled = (found.verdict == PENETRATING) & ~found.assumed | (found.verdict == APART)
    return shapes[settled], found.keep(settled)


def _on_meshes(pairs: Pairs, clearance: Floats) -> Job[tuple[Ints, Verdicts]]:
    meshes, error = yield from pairs.as_meshes()
    meshes = replace(meshes, tolerance=np.maximum(meshes.tolerance, error))
    return np.arange(len(pairs)), (yield from mesh_verdicts_job(meshes, clearance))


def _grown(bare: Verdicts, pairs: Pairs, clearance: float) -> Verdicts:
    margins, clash = pairs.margins, bare.verdict < TOUCHING
    gap = bare.gap - bare.intrusion * clash - margins.sum(axis=0)
    verdict = np.where(gap < -pairs.tolerance, PENETRATING, by_gap(gap, pairs.tolerance, np.array(clearance)))
    across = unit(bare.points[1] - bare.points[0]) * (bare.verdict == NEAR)
    points = bare.points + np.array([margins[0] * across, -margins[1] * across])
    gap, depth = np.maximum([gap, -gap], 0)
    return Verdicts(np.where(clash, bare.verdict, verdict), gap, depth, points, bare.assumed)

"""The curve along which two surfaces cross."""

from collections.abc import Sequence

import numpy as np

from ..base import Floats, Job, Progress, reporting
from ..mesh import crossings
from ..world import REAL, Body, Pairs, World
from .overlap_test import CandidatePairs, OverlapTest
from .traversal import candidate_faces


def crossing_curves(body_pairs: Sequence[tuple[Body, Body]]) -> Job[list[Floats]]:
    """For each pair, the segments of its curve: (n, 2, 3), in the world."""
    if not body_pairs:
        return []
    world = yield from World.of([body for pair in body_pairs for body in pair])
    bodies = np.arange(2 * len(body_pairs)).reshape(-1, 2).T
    # Fine enough to draw.
    pairs, _ = yield from Pairs.of(world, bodies, None).as_meshes(1e-3 * world.diagonal[bodies].min(axis=0))
    # The second body is shrunk a little, or walls that overlap with their sides flush would show nothing.
    progress = Progress("Tracing crossings", 0.0)
    shrunken = yield from reporting(OverlapTest.within(pairs, 0.0), progress)
    met = CandidatePairs(np.arange(len(pairs)), pairs.bodies, pairs.tolerance)
    owners, segments = [], []
    for found in candidate_faces(pairs.placed, pairs.bodies, pairs.tolerance):
        near = met.blocking(found[:, pairs.placed.is_of(REAL, found[1:]).all(axis=0)])
        crossed, ends = crossings(*shrunken.triangles(near, np.zeros((3, 1))))
        owners.append(near.pose[crossed])
        segments.append(ends.T)
        yield progress
    owner = np.concatenate(owners)
    ordered = np.concatenate(segments)[np.argsort(owner, kind="stable")]
    return np.split(ordered, np.cumsum(np.bincount(owner, minlength=len(pairs)))[:-1])

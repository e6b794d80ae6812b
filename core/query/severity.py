"""How bad each clash is, in every measure: its depth, its volume, its buried share, and where it is."""

from dataclasses import dataclass

import numpy as np

from ..base import (
    NO_CLASH,
    PROXY_ERROR,
    Batch,
    Floats,
    Job,
    Progress,
    Steps,
    chunks_by_weight,
    ranks_in_runs,
    reporting,
)
from ..world import MeshPairs, Pairs
from .buried import buried_shares
from .depth_search import find_depths, quick_depths
from .enclosure import enclosed
from .overlap import Overlap, surface_fronts
from .places import MOST_PLACES
from .volume import shared_chords

_BATCH_FACES = 200_000
_OF_DEPTH = 0.005  # How closely a mesh must serve for a curved shape, for the volume to be right to 2%.


@dataclass(frozen=True)
class Severity(Batch):
    depth: Floats  # Zero where no point could be measured, as between copies of a surface.
    points: Floats  # (body, axis, n)
    volume: Floats  # NaN where either body is a surface.
    buried: Floats
    front: Floats  # (3, n): from `surface_fronts`.
    axes: Floats  # (3, 3, n): the first body's, as columns.
    anchors: Floats  # (3, 3, n): three points that are fixed in the first body, as columns.
    places: Floats  # (7, MOST_PLACES, n): each one's centre, half size and depth. The unused have no depth.
    lesser: Floats  # As in `Depths`.


def measure_clashes(pairs: Pairs) -> Job[Severity]:
    """For pairs that clash. Their margins are not counted."""
    error, progress = PROXY_ERROR * pairs.tolerance, Progress("Measuring clashes", 0.0)
    if len(curved := np.flatnonzero(~pairs.world.is_mesh[pairs.bodies].all(axis=0))):
        coarse, _ = yield from pairs.keep(curved).as_meshes(np.inf)
        rough = yield from reporting(quick_depths(coarse), progress)
        error[curved] = np.maximum(error[curved], _OF_DEPTH * rough.length)
    meshes, _ = yield from pairs.as_meshes(error)
    parts = []
    for part in chunks_by_weight(meshes.placed.face_count(meshes.bodies[1]) + 500, _BATCH_FACES):
        parts.append((yield from reporting(_measure(meshes.keep(part)), progress)))
    return Severity.joined(parts)


def _measure(pairs: MeshPairs) -> Steps[Severity]:
    placed, overlap = pairs.placed, (yield from Overlap.of(pairs))
    chords = yield from shared_chords(overlap)
    deepest, places, place_depth, lesser = yield from find_depths(overlap, chords)
    yield from enclosed(pairs, deepest, deepest.length == 0)
    table, kept = (
        np.zeros((7, MOST_PLACES, len(pairs))),
        place_depth > NO_CLASH * pairs.tolerance[places.pair],
    )
    places = places.keep(kept)
    table[:, ranks_in_runs(places.pair), places.pair] = np.vstack(
        [places.centre, places.half, place_depth[kept]]
    )
    return Severity(
        deepest.length,
        deepest.points,
        np.where(placed.solid[pairs.bodies].all(axis=0), chords.volumes(len(pairs)), np.nan),
        (yield from buried_shares(overlap)),
        surface_fronts(pairs, overlap.crossings),
        placed.axes(pairs.bodies[0]),
        placed.anchors(pairs.bodies[0]),
        table,
        lesser,
    )

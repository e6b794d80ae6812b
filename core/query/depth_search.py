"""A wider search for the deepest point of a clash than a verdict needs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..base import (
    Floats,
    Ints,
    Steps,
    chunks,
    chunks_by_weight,
    dot,
    expand_ranges,
    group_argmax,
    group_ranks,
    group_sums,
    low_discrepancy,
    norm,
    unit,
)
from ..mesh import CHUNK, area_vectors, crossings
from ..world import REAL, MeshPairs, OrderedPairs
from .depth import climb, measure, onto_probe
from .point import inside, nearest
from .proximity import Proximity
from .traversal import candidate_faces

_FEWEST_SAMPLES, _MOST_SAMPLES = 32, 128  # Of each sort, per side; between these, by the number of faces.
_FACES_LOOKED_AT, _VERTICES_LOOKED_AT = 2000, 60_000
_CLIMBERS = 3


class Crossings(NamedTuple):
    pair: Ints
    faces: Ints  # (2, n)
    points: Floats


def sample_crossings(pairs: MeshPairs) -> Steps[Crossings]:
    """A spread of the places where each pair's own faces cross, favouring the long crossings."""
    parts = []
    for found in candidate_faces(pairs.placed, pairs.bodies, np.zeros(len(pairs)), beams=[2048]):
        found = found[:, pairs.placed.is_of(REAL, found[1:]).all(axis=0)]
        crossed, segments = crossings(*pairs.triangles(found[0], found[1:]))
        parts.append((found[:, crossed], segments))
        yield
    found, segments = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    priority = np.sqrt(norm(segments[:, 1] - segments[:, 0])) * low_discrepancy(found.shape[1])
    kept = group_ranks(found[0], priority) < _samples(pairs)[found[0]]
    return Crossings(found[0, kept], found[1:, kept], segments[..., kept].mean(axis=1))


def surface_fronts(pairs: MeshPairs, crossing: Crossings) -> Floats:
    """The way the first body faces where it is crossed, if it is a surface there. Else zero."""
    placed, mesh_set = pairs.placed, pairs.placed.mesh_set
    body, face = pairs.bodies[0, crossing.pair], crossing.faces[0]
    normals = unit(area_vectors(placed.triangles(body, face))) * ~placed.bounds_inside(body, face)
    # A sheet wound both ways has no front of its own, so its upper side serves.
    normals *= np.where(~mesh_set.shell_has_front[mesh_set.face_shell[face]] & (normals[2] < 0), -1, 1)
    total = group_sums(crossing.pair, normals, len(pairs))
    return unit(total) * (norm(total) > 0.3 * np.bincount(crossing.pair, minlength=len(pairs)))


def deepen(pairs: MeshPairs, deepest: Proximity, crossing: Crossings, thorough: bool = True) -> Steps[None]:
    """Measure points near the crossings and over each probe. If `thorough`, climb from the best few."""
    found_so_far = np.arange(2 * len(pairs)), deepest.points.transpose(1, 2, 0).reshape(3, -1)
    sorts = found_so_far, *_below_crossings(pairs, crossing), (yield from _spread_over_probes(pairs))
    side, seeds = (np.concatenate(column, axis=-1) for column in zip(*sorts, strict=True))
    hosted = pairs.placed.solid[OrderedPairs(pairs, side).target] != 0
    side, seeds = side[hosted], seeds[:, hosted]
    depth, _ = yield from measure(OrderedPairs(pairs, side), deepest, seeds)
    if not thorough:
        return
    yield from _try_vertices(pairs, deepest)
    stride = np.maximum(deepest.length, 2 * pairs.tolerance)
    starts = []
    for _ in range(_CLIMBERS):
        best = group_argmax(side, depth, 2 * len(pairs))
        starts.append(best[best >= 0][depth[best[best >= 0]] > 0])
        depth[norm(seeds - seeds[:, best[side]]) <= 2 * stride[side >> 1]] = 0
    start = np.concatenate(starts)
    side, no_limit = side[start], np.full(len(pairs), np.inf)
    yield from climb(
        OrderedPairs(pairs, side), deepest, seeds[:, start], stride[side >> 1], no_limit, rounds=6
    )

    # The deepest point is in both bodies, and may lead deeper into the other one.
    side = np.flatnonzero(pairs.placed.solid[pairs.bodies[::-1].T.ravel()])
    seeds = deepest.points[side & 1, :, side >> 1].T
    stride = np.maximum(deepest.length, 2 * pairs.tolerance)[side >> 1]
    yield from climb(
        OrderedPairs(pairs, side),
        deepest,
        (yield from onto_probe(OrderedPairs(pairs, side), seeds)),
        stride,
        no_limit,
        rounds=4,
    )


def _try_vertices(pairs: MeshPairs, deepest: Proximity) -> Steps[None]:
    """One spike among thousands of vertices may be the deepest. Those that cannot win are dropped early."""
    placed, side = pairs.placed, np.flatnonzero(pairs.placed.solid[pairs.bodies[::-1].T.ravel()])
    counts = np.diff(placed.mesh_set.vertex_starts)[placed.mesh[OrderedPairs(pairs, side).probe]]
    for owner, rank in _spread(counts, _VERTICES_LOOKED_AT):
        probe, target = OrderedPairs(pairs, side[owner]).probe, OrderedPairs(pairs, side[owner]).target
        points = placed.world(
            probe, placed.mesh_set.vertices[placed.mesh_set.vertex_starts[placed.mesh[probe]] + rank].T
        )
        held = np.flatnonzero((yield from inside(placed, target, points)))
        sides, target, points = side[owner[held]], target[held], points[:, held]
        found = yield from nearest(
            placed, target, points, placed.solid[target], beyond=1.05 * deepest.length[sides >> 1]
        )
        wins = group_argmax(sides, np.nan_to_num(found.distance, posinf=0), 2 * len(pairs))
        wins = wins[wins >= 0][np.isfinite(found.distance[wins[wins >= 0]])]
        # The middle of a hole is a vertex too, but no point of a hollow body.
        on_probe = yield from onto_probe(OrderedPairs(pairs, sides[wins]), points[:, wins])
        wins = wins[norm(on_probe - points[:, wins]) <= 1e-3 * pairs.tolerance[sides[wins] >> 1]]
        deepest.deepen(
            OrderedPairs(pairs, sides[wins]), found.distance[wins], points[:, wins], found.points[:, wins]
        )


def _spread(counts: Ints, most: int) -> Iterator[tuple[Ints, Ints]]:
    """Batches of (list, member): up to `most` members, evenly spaced, of lists of these lengths."""
    looked = np.minimum(counts, most)
    for some in chunks_by_weight(looked, CHUNK):
        ranks, owners = expand_ranges(np.zeros_like(looked[some]), looked[some])
        for part in chunks(len(ranks), CHUNK):
            owner = some.start + owners[part]
            yield owner, ranks[part] * counts[owner] // looked[owner]


def _samples(pairs: MeshPairs) -> Ints:
    return np.clip(pairs.placed.face_count(pairs.bodies).min(axis=0) // 16, _FEWEST_SAMPLES, _MOST_SAMPLES)


def _below_crossings(pairs: MeshPairs, crossing: Crossings) -> list[tuple[Ints, Floats]]:
    """Points of each crossing face on the way to its corner deepest behind the other, at all scales."""
    triangles, count = pairs.triangles(crossing.pair, crossing.faces), len(crossing.pair)
    sorts = []
    for probe in 0, 1:
        height = dot(triangles[probe], area_vectors(triangles[1 - probe])[:, None])
        way = triangles[probe][:, height.argmin(axis=0), np.arange(count)] - crossing.points
        sorts.append((2 * crossing.pair + probe, crossing.points + way * (1 - low_discrepancy(count)) ** 3))
    return sorts


def _spread_over_probes(pairs: MeshPairs) -> Steps[tuple[Ints, Floats]]:
    """The middles of some of each probe's faces that lie in the target's box."""
    placed, probe = pairs.placed, pairs.bodies.T.ravel()
    parts = []
    for side, rank in _spread(placed.face_count(probe), _FACES_LOOKED_AT):
        face = placed.mesh_set.face_starts[placed.mesh[probe[side]]] + rank
        points = placed.triangles(probe[side], face).mean(axis=1)
        near = (placed.box_gap(OrderedPairs(pairs, side).target, points) == 0) & placed.is_of(REAL, face)
        parts.append((side[near], points[:, near]))
        yield
    side, points = (np.concatenate(column, axis=-1) for column in zip(*parts, strict=True))
    kept = group_ranks(side, low_discrepancy(len(side))) < _samples(pairs)[side >> 1]
    return side[kept], points[:, kept]

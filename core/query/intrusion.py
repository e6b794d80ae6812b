"""Does any point of one body lie deeper than the tolerance in the other's solid?

Either a whole shell is inside, which a point or two of it shows, or the probe crosses the target's surface
once that is shrunk by the tolerance. No candidate is taken on trust: each has its true depth measured.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..base import (
    FLUSH,
    VERDICT_SKIN,
    Bools,
    Floats,
    Ints,
    Steps,
    best_first,
    chunks,
    chunks_by_weight,
    dot,
    group_any,
    group_ranks,
    unit,
)
from ..mesh import CHUNK, area_vectors, crossings
from ..world import GUESSED, MeshPairs, OrderedPairs
from .depth import climb, measure, measure_inside
from .face_pairs import FacePairs, find_face_pairs
from .offset_surface import OffsetSurface
from .point import inside
from .proximity import Proximity
from .surfaces import entangle_surfaces

_SHARES = np.array([0.0, 0.06, 0.35, 1.0])  # Of the way from a crossing to the lowest corner of its face.
_CLIMBERS = 3  # For each ordered pair.
_DENSE = 400  # Faces of the smaller mesh, for an early out to pay.
_BEAM = 64
_TRIED = 3  # Crossings for each pair, in an early out.


def shell_probes(ordered: OrderedPairs) -> Iterator[tuple[OrderedPairs, Ints, Floats, Floats]]:
    """For each shell of each probe: its pair, the shell, a point on it, and the tolerance outward there."""
    placed = ordered.pairs.placed
    for some in map(ordered.keep, chunks_by_weight(placed.shell_count(ordered.probe), CHUNK)):
        shell, owner = placed.shells_of(some.probe)
        each = some.keep(owner)
        triangles = placed.triangles(each.probe, placed.mesh_set.shell_face[shell])
        yield each, shell, triangles.mean(axis=1), unit(area_vectors(triangles)) * each.tolerance


def probe_shells(pairs: MeshPairs, deepest: Proximity, wanted: Bools) -> Steps[None]:
    """Measure a point on each shell and, in case the surfaces coincide, two within it."""
    placed = pairs.placed
    for ordered, shell, on_skin, outward in shell_probes(pairs.both_ways(wanted).into_solids()):
        solid = np.flatnonzero(placed.bounds_inside(ordered.probe, placed.mesh_set.shell_face[shell]))
        centroids = placed.world(ordered.probe[solid], placed.mesh_set.shell_centroid[shell[solid]].T)
        inner, within = (
            ordered.keep(solid).tiled(2),
            np.hstack([(on_skin - VERDICT_SKIN * outward)[:, solid], centroids]),
        )
        # An inner point counts, for both bodies, if it is in both. Most are nowhere near the target.
        near = placed.box_gap(inner.target, within) == 0
        inner, within = inner.keep(near), within[:, near]
        asked, points = (
            OrderedPairs.joined([ordered, inner, inner.reversed()]),
            np.hstack([on_skin, within, within]),
        )
        held = yield from inside(placed, asked.target, points)
        held[len(ordered) :] = np.tile(held[len(ordered) :].reshape(2, -1).all(axis=0), 2)
        yield from measure_inside(asked.keep(held), deepest, points[:, held])


def early_out(pairs: MeshPairs, deepest: Proximity, wanted: Bools) -> Steps[Bools]:
    """A thin beam through two dense meshes usually proves their clash, and saves listing all their faces.

    It may miss anything, but what it finds is true. Returns the pairs proven with no guess about holes.
    """
    placed = pairs.placed
    near = yield from find_face_pairs(
        pairs, wanted & (placed.face_count(pairs.bodies).min(axis=0) >= _DENSE), _BEAM
    )
    near = near.keep((near.plane_gap < -pairs.tolerance[near.pair]) & near.real(placed).all(axis=0))
    if not len(near):
        return np.zeros(len(pairs), dtype=bool)
    triangles = pairs.triangles(near.pair, near.faces)
    crossed, segments = crossings(*triangles)
    best = group_ranks(near.pair[crossed], -near.plane_gap[crossed]) < _TRIED
    crossed, middles = crossed[best], segments[..., best].mean(axis=1)
    a, b = (each[..., crossed] for each in triangles)
    points = np.hstack([_points_below(middles, a, b)[:, 1:], _points_below(middles, b, a)[:, 1:]])
    ordered = OrderedPairs.joined(
        [pairs.ordered(near.pair[crossed], k).tiled(len(_SHARES) - 1) for k in (0, 1)]
    )
    depth, _ = yield from measure(ordered, deepest, points.reshape(3, -1))
    yield from entangle_surfaces(pairs, deepest, near.keep((deepest.length <= pairs.tolerance)[near.pair]))
    is_certain = (depth > ordered.tolerance) & (placed.solid[ordered.target] & GUESSED == 0)
    return group_any(ordered.pair[is_certain], len(pairs))


def cross_shrunken_solids(pairs: MeshPairs, deepest: Proximity, near: FacePairs) -> Steps[None]:
    placed, solid, flush = pairs.placed, near.solid(pairs), FLUSH * pairs.tolerance.take(near.pair)
    # A face that only stands on a solid shows no overlap that another face or a shell's point does not.
    stands_on_probe = solid & ((np.abs(near.lowest) <= flush) & (near.highest > flush))[::-1]
    tried = (near.lowest < -flush) & (solid | near.real(placed)) & ~stands_on_probe
    shrunk = yield from OffsetSurface.of(pairs, near, solid[::-1], tried)

    def unproven(pair: Ints, items: Ints) -> Bools:
        return (deepest.length <= pairs.tolerance).take(pair.take(items))

    doubts = []
    promise, pair = np.minimum(-shrunk.lowest, shrunk.highest), shrunk.ordered().pair
    for items in best_first(shrunk.index, promise, partial(unproven, pair), 32, 8 * CHUNK):
        found = []
        for part in chunks(len(items), CHUNK // 2):
            found.append(shrunk.crossings(items[part], -VERDICT_SKIN))
            yield
        crossed, segments, probes = (np.concatenate(column, axis=-1) for column in zip(*found, strict=True))
        middles, along = segments.mean(axis=1), segments[:, 1] - segments[:, 0]
        for best in best_first(shrunk.index[crossed], dot(along, along), partial(unproven, pair[crossed]), 1):
            ordered = shrunk.ordered(crossed[best])
            targets = placed.triangles(ordered.target, shrunk.target_face[crossed[best]])
            points = _points_below(middles[:, best], probes[..., best], targets)
            depth, _ = yield from measure(ordered.tiled(len(_SHARES)), deepest, points.reshape(3, -1))
            doubts.append((ordered.index, middles[:, best], depth[: len(ordered)]))
    if doubts:
        index, points, depths = (np.concatenate(column, axis=-1) for column in zip(*doubts, strict=True))
        yield from _look_closer(OrderedPairs(pairs, index), deepest, points, depths)


def _points_below(middles: Floats, probes: Floats, targets: Floats) -> Floats:
    """(axis, share, n): points on the way from each crossing's middle to the probe face's lowest corner."""
    corner = dot(probes, area_vectors(targets)[:, None]).argmin(axis=0)
    lowest = probes[:, corner, np.arange(len(corner))]
    return middles[:, None] + (lowest - middles)[:, None] * _SHARES[:, None]


def _look_closer(ordered: OrderedPairs, deepest: Proximity, points: Floats, depth: Floats) -> Steps[None]:
    """Along a thin or sharp part a solid shrinks too little, so a shallow crossing may lead deeper."""
    open_ = np.flatnonzero(deepest.length[ordered.pair] <= ordered.tolerance)
    if len(start := open_[group_ranks(ordered.index[open_], depth[open_]) < _CLIMBERS]):
        stride, enough = 4 * ordered.tolerance[start], ordered.pairs.tolerance
        yield from climb(ordered.keep(start), deepest, points[:, start], stride, enough, rounds=10)

"""Does any point of one body lie deeper than the tolerance in the other's solid?

Either a whole shell is inside, which a probe or two of it shows, or the probe crosses the target's
shrunken skin. No candidate is taken on trust: each has its true depth measured.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from ..base import Bools, Floats, Ints, Steps, best_first, chunks, chunks_by_weight, dot, group_ranks, unit
from ..mesh import CHUNK, area_vectors
from ..world import MeshPairs
from .depth import Proximity, climb, measure, measure_inside
from .face_pairs import FacePairs
from .offset_surface import OffsetSurface
from .point import inside

SHRINK = 1.1  # Of the tolerance. Corners then move by just under twice it, so nothing deeper is missed.
PROOF = 0.75  # A measured depth over this share of the tolerance is a clash.
SHARES = np.array([0.0, 0.06, 0.35, 1.0])
_CLIMBERS = 3  # Per side.


def shell_probes(pairs: MeshPairs, side: Ints) -> Iterator[tuple[Ints, Ints, Floats, Floats]]:
    """For each shell of each probe: the side, the shell, a point on it, and the tolerance outward there."""
    placed = pairs.placed
    for part in chunks_by_weight(placed.shell_count(pairs.probe(side)), CHUNK):
        shell, owner = placed.shells_of(pairs.probe(side[part]))
        sides = side[part][owner]
        triangles = placed.triangles(pairs.probe(sides), placed.mesh_set.shell_face[shell])
        outward = unit(area_vectors(triangles)) * pairs.tolerance[sides >> 1]
        yield sides, shell, triangles.mean(axis=1), outward


def probe_shells(pairs: MeshPairs, deepest: Proximity, wanted: Bools) -> Steps[None]:
    """Measure a point on each shell and, in case the skins coincide, two within it."""
    placed = pairs.placed
    side = np.flatnonzero(wanted.repeat(2))
    for sides, shell, on_skin, outward in shell_probes(pairs, side[placed.solid[pairs.target(side)] != 0]):
        probe = pairs.probe(sides)
        solid = np.flatnonzero(placed.bounds_inside(probe, placed.mesh_set.shell_face[shell]))
        centroids = placed.world(probe[solid], placed.mesh_set.shell_centroid[shell[solid]].T)
        within, within_side = (
            np.hstack([(on_skin - SHRINK * outward)[:, solid], centroids]),
            np.tile(sides[solid], 2),
        )
        # An inner point counts, for both bodies, if it is in both. Most are nowhere near the target.
        near = placed.box_gap(pairs.target(within_side), within) == 0
        within, within_side = within[:, near], within_side[near]
        asked, points = (
            np.concatenate([sides, within_side, within_side ^ 1]),
            np.hstack([on_skin, within, within]),
        )
        held = yield from inside(placed, pairs.target(asked), points)
        held[len(sides) :] = np.tile(held[len(sides) :].reshape(2, -1).all(axis=0), 2)
        yield from measure_inside(pairs, deepest, asked[held], points[:, held])


def cross_shrunken_skins(pairs: MeshPairs, deepest: Proximity, near: FacePairs) -> Steps[None]:
    placed, tolerance = pairs.placed, pairs.tolerance
    solid = placed.bounds_inside(pairs.bodies.take(near.pair, axis=1), near.faces)
    flush = 0.1 * tolerance.take(near.pair)
    # A face that only stands on a solid shows no overlap that another contact or a probe does not.
    stands_on_guest = solid & ((np.abs(near.lowest) <= flush) & (near.highest > flush))[::-1]
    tried = (near.lowest < -flush) & (solid | near.real(placed)) & ~stands_on_guest
    skin = yield from OffsetSurface.of(pairs, near, solid[::-1], tried)

    def unproven(side: Ints, items: Ints) -> Bools:
        return (deepest.length <= tolerance).take(side.take(items) >> 1)

    doubts = []
    for items in best_first(
        skin.side, np.minimum(-skin.lowest, skin.highest), partial(unproven, skin.side), 64, 8 * CHUNK
    ):
        found = []
        for part in chunks(len(items), CHUNK // 2):
            found.append(skin.crossings(items[part], -SHRINK))
            yield
        crossed, segments, probes = (np.concatenate(column, axis=-1) for column in zip(*found, strict=True))
        middles, along = segments.mean(axis=1), segments[:, 1] - segments[:, 0]
        for best in best_first(
            skin.side[crossed], dot(along, along), partial(unproven, skin.side[crossed]), 1
        ):
            side = skin.side[crossed[best]]
            targets = placed.triangles(pairs.target(side), skin.target_face[crossed[best]])
            points = points_below(middles[:, best], probes[..., best], targets, SHARES)
            depth, _ = yield from measure(pairs, deepest, np.tile(side, len(SHARES)), points.reshape(3, -1))
            doubts.append((side, middles[:, best], depth[: len(side)]))
    if doubts:
        sides, points, depths = (np.concatenate(column, axis=-1) for column in zip(*doubts, strict=True))
        yield from _look_closer(pairs, deepest, sides, points, depths)


def points_below(middles: Floats, probes: Floats, targets: Floats, shares: Floats) -> Floats:
    """(axis, share, n): points on the way from each crossing's middle to the probe face's lowest corner."""
    corner = dot(probes, area_vectors(targets)[:, None]).argmin(axis=0)
    lowest = probes[:, corner, np.arange(len(corner))]
    points: Floats = middles[:, None] + (lowest - middles)[:, None] * shares[:, None]
    return points


def _look_closer(
    pairs: MeshPairs, deepest: Proximity, side: Ints, points: Floats, depth: Floats
) -> Steps[None]:
    """Along a thin or sharp part the skin shrinks too little, so a shallow crossing may lead deeper."""
    open_ = np.flatnonzero((deepest.length <= pairs.tolerance)[side >> 1])
    start = open_[group_ranks(side[open_], depth[open_]) < _CLIMBERS]
    if len(start):
        stride = 4 * pairs.tolerance[side[start] >> 1]
        yield from climb(pairs, deepest, side[start], points[:, start], stride, pairs.tolerance, rounds=10)

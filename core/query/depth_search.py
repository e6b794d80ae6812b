"""The search for the deepest point of a clash. Still scans, animations and solvers all use this one.

1. Seeds are measured in every place of the overlap: on the faces that cross there, and at the inner vertices.
   The chords of the volume's rays add seeds in the middle of large faces, and inside both bodies.
2. Every other inner vertex is tried, since one spike among thousands may be the deepest.
3. The best few seeds that are well apart climb to where they are deepest (`depth.py`).

The bodies' boxes bound the depth from above. Where the first seeds reach that bound, as they mostly do in a
building, nothing more is sought.

The result is the depth of a point that was measured, so it is never too large. It depends on the pair alone.
"""

from typing import NamedTuple

import numpy as np

from ..base import (
    TINY,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks,
    dot,
    golden,
    group_argmax,
    group_limits,
    group_ranks,
    norm,
    ranks_in_runs,
)
from ..mesh import CHUNK, area_vectors, closest_points, overlap_depth
from ..world import MeshPairs, OrderedPairs
from .depth import climb, measure, onto_probe
from .intrusion import probe_shells
from .overlap import Crossings, Overlap
from .places import PlaceBoxes, find_places
from .point import nearest
from .proximity import Proximity
from .volume import Chords


class Effort(NamedTuple):
    samples: int  # For `Overlap.of`.
    seeds: int  # Of each sort, for a place.
    climbers: int  # For an ordered pair.
    rounds: int


_MOST_LESSER = 128
_SETTLED = 1.01  # The search ends when the boxes allow no more than this times the depth that was found.
QUICK, THOROUGH = Effort(256, 4, 1, 1), Effort(0, 12, 4, 9)


class Depths(NamedTuple):
    deepest: Proximity  # Of no length where nothing overlaps.
    places: PlaceBoxes
    place_depth: Floats  # The deepest seed of each.
    lesser: Floats  # (k, pairs): the deepest seed of each body in the other, then of crossing sheets.


def quick_depths(pairs: MeshPairs, effort: Effort = QUICK) -> Steps[Proximity]:
    """An estimate from samples, for work that needs many."""
    return (yield from find_depths((yield from Overlap.of(pairs, effort.samples)), None, effort)).deepest


def find_depths(overlap: Overlap, chords: Chords | None, effort: Effort = THOROUGH) -> Steps[Depths]:
    pairs, placed, inner = overlap.pairs, overlap.pairs.placed, overlap.inner
    deepest = Proximity.none(len(pairs))
    places, of_segment, of_vertex = find_places(overlap)
    deepest.points[..., places.pair[::-1]] = places.centre[:, ::-1]
    segment = _spread(of_segment, effort.seeds, overlap.crossings.length, 0.5)
    vertex = _spread(of_vertex, effort.seeds, np.ones(len(inner)), 0)
    # The middle of a hole is a vertex too, but no point of a hollow body.
    vertices = overlap.inner_pairs.keep(vertex)
    seeds = [
        *_below_crossings(pairs, overlap.crossings.keep(segment), ranks_in_runs(of_segment[segment])),
        (vertices, (yield from onto_probe(vertices, inner.points[:, vertex]))),
    ]
    place = np.concatenate([*[of_segment[segment]] * (len(seeds) - 1), of_vertex[vertex]])
    middles = OrderedPairs.joined([pairs.ordered(places.pair, k) for k in (0, 1)])
    seeds.append((middles, (yield from onto_probe(middles, np.tile(places.centre, 2)))))
    ordered, points = OrderedPairs.joined([each for each, _ in seeds]), np.hstack([each for _, each in seeds])
    depth, _ = yield from measure(ordered, deepest, points)
    place = np.append(place, np.tile(np.arange(len(places)), 2))
    place_depth = group_limits(place, depth[None, : len(place)], len(places))[1][0]

    both = pairs.both_ways()
    enough = placed.depth_limit(both.probe, both.target) * (placed.solid[both.target] != 0) / _SETTLED
    if chords:
        is_open = _each_way(ordered, depth) < enough
        seeds = _along_chords(pairs, chords, is_open.reshape(-1, 2).T, 4 * effort.seeds)
        more, at = OrderedPairs.joined([each for each, _ in seeds]), np.hstack([each for _, each in seeds])
        depth = np.append(depth, (yield from measure(more, deepest, at))[0])
        ordered, points = OrderedPairs.joined([ordered, more]), np.hstack([points, at])
    if not effort.samples:
        yield from probe_shells(pairs, deepest, np.ones(len(pairs), dtype=bool))
        yield from _try_every_vertex(overlap, deepest)
    yield from _climb_from_the_best(ordered, deepest, points, depth, enough, effort)
    lesser = yield from _part_surfaces(overlap, deepest, of_segment, place_depth)
    return Depths(
        deepest, places, place_depth, np.vstack([_each_way(ordered, depth).reshape(-1, 2).T, lesser])
    )


def _each_way(ordered: OrderedPairs, depth: Floats) -> Floats:
    """The greatest of the depths for each ordered pair."""
    return group_limits(ordered.index, depth[None], 2 * len(ordered.pairs))[1][0]


def _spread(group: Ints, most: int, weight: Floats, power: float) -> Ints:
    """Up to `most` items from all over each group, sorted by group. `power` favours the heavy ones."""
    order = np.argsort(group, kind="stable")
    draw = np.log(0.1 + golden(ranks_in_runs(group[order])))
    return order[group_ranks(group[order], draw + power * np.log(weight[order] + TINY)) < most]


def _below_crossings(pairs: MeshPairs, crossed: Crossings, rank: Ints) -> list[tuple[OrderedPairs, Floats]]:
    """Points of each crossing face on the way to its corner deepest behind the other, near and far."""
    triangles, middle = pairs.triangles(crossed.pair, crossed.faces), crossed.ends.mean(axis=1)
    seeds = []
    for probe in 0, 1:
        faces, ordered = triangles[probe], pairs.ordered(crossed.pair, probe)
        start = closest_points(faces, middle)
        lowest = dot(faces, area_vectors(triangles[1 - probe])[:, None]).argmin(axis=0)
        way = faces[:, lowest, np.arange(len(crossed))] - start
        near = np.minimum(
            np.maximum(crossed.length / 4, 4 * ordered.tolerance) / np.maximum(norm(way), TINY), 0.5
        )
        seeds += [(ordered, start + way * share) for share in (near, (1 - golden(rank)) ** 2)]
    return seeds


def _along_chords(
    pairs: MeshPairs, chords: Chords, wanted: Bools, most: int
) -> list[tuple[OrderedPairs, Floats]]:
    """The ends and middles of the chords that promise most. In a thin overlap an end's room is its depth."""
    chords = chords.keep(wanted.any(axis=0)[chords.pair])
    length = norm(chords.ends[:, 1] - chords.ends[:, 0])
    middle = _spread(chords.pair, most // 2, length, 2)
    seeds = []
    for probe in 0, 1:
        room = (chords.room[1 - probe] * wanted[probe].take(chords.pair)).ravel()
        ordered, has_room = pairs.ordered(chords.pair, probe).tiled(2), np.flatnonzero(room > 0)
        chosen = has_room[_spread(ordered.pair[has_room], most, room[has_room], 8)]
        seeds.append((ordered.keep(chosen), chords.ends.reshape(3, -1)[:, chosen]))
        chosen = middle[wanted[probe, chords.pair[middle]]]
        seeds.append((pairs.ordered(chords.pair[chosen], probe), chords.ends[..., chosen].mean(axis=1)))
    return seeds


def _try_every_vertex(overlap: Overlap, deepest: Proximity) -> Steps[None]:
    """Those that cannot beat the depth so far are dropped early."""
    placed, enough = overlap.pairs.placed, 1.03 * deepest.length
    ordered, points = overlap.inner_pairs, overlap.inner.points
    found = yield from nearest(
        placed, ordered.target, points, placed.solid[ordered.target], beyond=enough[ordered.pair]
    )
    deeper = np.flatnonzero(np.isfinite(found.distance))
    best = deeper[group_ranks(ordered.index[deeper], found.distance[deeper]) < 4]
    yield from measure(
        ordered.keep(best), deepest, (yield from onto_probe(ordered.keep(best), points[:, best]))
    )


def _climb_from_the_best(
    ordered: OrderedPairs, deepest: Proximity, points: Floats, depth: Floats, enough: Floats, effort: Effort
) -> Steps[None]:
    """An ordered pair is left alone once its pair is `enough` deep."""
    pairs, is_open = ordered.pairs, deepest.length.repeat(2) < enough
    stride, most = np.maximum(deepest.length, 2 * pairs.tolerance), enough.reshape(-1, 2).max(axis=1)
    depth, starts = depth * ((depth > 0.25 * deepest.length[ordered.pair]) & is_open[ordered.index]), []
    for _ in range(effort.climbers):
        best = group_argmax(ordered.index, depth, 2 * len(pairs))
        starts.append(best[best >= 0][depth[best[best >= 0]] > 0])
        depth[norm(points - points[:, best[ordered.index]]) <= 1.5 * stride[ordered.pair]] = 0
    start = np.concatenate(starts)
    ordered = ordered.keep(start)
    yield from climb(ordered, deepest, points[:, start], stride[ordered.pair], most, effort.rounds)
    if not effort.samples:  # The deepest point is in both bodies, and may lead deeper into the other one.
        both = pairs.both_ways(deepest.length > 0)
        both = both.keep(deepest.length[both.pair] < enough[both.index])
        points = yield from onto_probe(both, deepest.points[both.probe_is_b, :, both.pair].T)
        yield from climb(both, deepest, points, deepest.length[both.pair] / 2, most, effort.rounds // 2)


def _part_surfaces(overlap: Overlap, deepest: Proximity, place: Ints, place_depth: Floats) -> Steps[Floats]:
    """Two surfaces have no inside. Their depth is the move that would part their most entangled faces."""
    pairs, crossed = overlap.pairs, overlap.crossings
    is_sheets = ~pairs.placed.bounds_inside(pairs.bodies[:, crossed.pair], crossed.faces).any(axis=0)
    crossed, depth = crossed.keep(is_sheets), np.zeros(np.count_nonzero(is_sheets))
    for part in chunks(len(crossed), CHUNK):
        depth[part] = overlap_depth(*pairs.triangles(crossed.pair[part], crossed.faces[:, part]))
        yield
    np.maximum.at(place_depth, place[is_sheets], depth)
    middle = crossed.ends.mean(axis=1)
    deepest.deepen(pairs.ordered(crossed.pair, 0), depth, middle, middle)
    table, rank = np.zeros((_MOST_LESSER + 1, len(pairs))), group_ranks(crossed.pair, depth)
    table[np.minimum(rank, _MOST_LESSER), crossed.pair] = depth
    return table[:-1]

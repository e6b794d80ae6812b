"""How deep clashes are, found in a way that does not depend on what else is in the batch.

That is what lets a shot be cut into ranges anywhere and still give the same worst moments.
"""

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, group_argmax, norm, starts_of
from ..mesh import area_vectors, crossings, overlap_depth
from ..world import MeshPairs, OrderedPairs
from .depth import climb, measure, onto_probe
from .proximity import Proximity
from .traversal import candidate_faces


def find_depths(pairs: MeshPairs, may_cross: Bools, effort: int) -> Steps[Proximity]:
    """Measure points in the middle of each overlap and by `effort` of its crossings, then climb a little."""
    placed, count = pairs.placed, len(pairs)
    deepest, every_side = Proximity.none(count), np.arange(2 * count)
    pair, faces, on_both = yield from _crossings(pairs, np.flatnonzero(may_cross))
    crossed, starts, counts = np.unique(pair, return_index=True, return_counts=True)
    middle = placed.to_world[:, 3, pairs.bodies[1]]
    stride = placed.diagonal(pairs.bodies).min(axis=0) / 8
    if len(crossed):
        low, high = np.minimum.reduceat(on_both, starts, 1), np.maximum.reduceat(on_both, starts, 1)
        middle[:, crossed] = (low + high) / 2
        stride[crossed] = np.clip(norm(high - low) / 8, pairs.tolerance[crossed], stride[crossed])

    side = np.tile(every_side, 2)
    centres = np.hstack(
        [middle[:, every_side >> 1], placed.to_world[:, 3, OrderedPairs(pairs, every_side).target]]
    )
    sides, seeds = [side], [(yield from onto_probe(OrderedPairs(pairs, side), centres))]
    chosen = np.unique(starts_of(counts)[:, None] + np.arange(effort) * counts[:, None] // effort)
    pair, on_both, triangles = (
        pair[chosen],
        on_both[:, chosen],
        pairs.triangles(pair[chosen], faces[:, chosen]),
    )
    for probe in 0, 1:
        corner = dot(triangles[probe], area_vectors(triangles[1 - probe])[:, None]).argmin(axis=0)
        inward = triangles[probe][:, corner, np.arange(len(pair))] - on_both
        near = np.minimum(0.5, stride[pair] / np.maximum(norm(inward), pairs.tolerance[pair]))
        sides += [2 * pair + probe] * 2
        seeds += [on_both + inward, on_both + near * inward]
    side, points = np.concatenate(sides), np.hstack(seeds)
    depth, _ = yield from measure(OrderedPairs(pairs, side), deepest, points)
    best = group_argmax(side, depth, 2 * count)
    best = best[depth[best] > 0]
    if len(best):
        strides, never = np.maximum(stride[side[best] >> 1], depth[best]), np.full(count, np.inf)
        yield from climb(
            OrderedPairs(pairs, side[best]), deepest, points[:, best], strides, never, rounds=effort // 2
        )

    # Two surfaces have no inside. Their depth is the move that would part their most entangled faces.
    flat = deepest.length[pair] == 0
    overlap = overlap_depth(triangles[0][..., flat], triangles[1][..., flat])
    flat[flat] = sheets = (placed.solid[pairs.bodies[:, pair[flat]]] == 0).all(axis=0)
    deepest.deepen(OrderedPairs(pairs, 2 * pair[flat]), overlap[sheets], on_both[:, flat], on_both[:, flat])
    return deepest


def _crossings(pairs: MeshPairs, chosen: Ints) -> Steps[tuple[Ints, Ints, Floats]]:
    """Every pair of faces that cross, in a fixed order: pairs, (2, n) faces, and a point on both."""
    columns, points = [np.zeros((3, 0), dtype=np.intp)], [np.zeros((3, 0))]
    if len(chosen):
        for found in candidate_faces(pairs.placed, pairs.bodies[:, chosen], np.zeros(len(chosen))):
            found[0] = chosen.take(found[0])
            crossed, segments = crossings(*pairs.triangles(found[0], found[1:]))
            columns.append(found[:, crossed])
            points.append(segments.mean(axis=1))
            yield
    found = np.hstack(columns)
    order = np.lexsort(found[::-1])
    return found[0, order], found[1:, order], np.hstack(points)[:, order]

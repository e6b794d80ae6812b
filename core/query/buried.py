"""The share of the second body's area that is inside the first, or behind it where that is a surface.

Lines are drawn across its faces, each standing for a strip of area. The crossing curve cuts them into pieces
that are each wholly buried or not, so one point of each tells. The faces are taken in the order of their
distance from the overlap, so that on a dense mesh the few lines fall evenly on both sides of the curve.
"""

from dataclasses import replace

import numpy as np

from ..base import (
    NO_CLASH,
    TINY,
    Bools,
    Floats,
    Ints,
    Steps,
    cells_between,
    chunks,
    cross,
    dot,
    expand_ranges,
    golden,
    group_any,
    group_argmax,
    group_order,
    group_sums,
    norm,
    packed,
    ranks_in_runs,
    starts_of,
    take_last,
    unit,
)
from ..mesh import CHUNK, area_vectors
from ..world import REAL, MeshPairs
from .overlap import Crossings, Overlap, find_crossings, surface_fronts, surface_normals
from .point import cast_rays, inside

_FEWEST, _MOST = 24, 768  # Lines for each pair.
_ROUNDING = 1e-3  # As a share of a face.


def buried_shares(overlap: Overlap, is_rough: bool = False) -> Steps[Floats]:
    """From 0 to 1 for each pair. A rough share is right to about 0.1, and the overlap may be sampled."""
    most = _MOST // 6 if is_rough else _MOST
    pairs, placed, crossed = overlap.pairs, overlap.pairs.placed, overlap.crossings
    pair, corners = overlap.corners()
    middle = group_sums(pair, corners, len(pairs)) / np.maximum(np.bincount(pair, minlength=len(pairs)), 1)
    face, pair = placed.faces_of(pairs.bodies[1])
    face, pair = (each[placed.is_of(REAL, face)] for each in (face, pair))
    triangles = placed.triangles(pairs.bodies[1, pair], face)
    distance = norm(triangles.mean(axis=1) - take_last(middle, pair))
    order = group_order(pair, -distance)
    face, triangles = face[order], take_last(triangles, order)
    yield

    # Each face takes its share of the range from 0 to 1, from its first corner to its far edge.
    area = norm(area_vectors(triangles))
    shares = np.rint(area / np.maximum(group_sums(pair, area, len(pairs)), TINY)[pair] * 2**32).astype(
        np.int64
    )
    before = starts_of(shares)
    start, share = (before - before[np.searchsorted(pair, pair)]) / 2**32, shares / 2**32
    keys = pair.astype(np.int64) * len(placed.mesh_set.faces) + face
    coarse = np.flatnonzero(placed.face_count(pairs.bodies[1]) < most // 4)  # There each face counts.
    flush = yield from find_crossings(pairs.keep(coarse), side=-1)
    crossed = Crossings.joined([crossed, replace(flush, pair=coarse[flush.pair])])
    crossed = crossed.keep(placed.is_of(REAL, crossed.faces[1]))
    by_key = np.argsort(keys)
    row = by_key[
        np.searchsorted(
            keys, crossed.pair.astype(np.int64) * len(placed.mesh_set.faces) + crossed.faces[1], sorter=by_key
        )
    ]
    out, aside = _in_triangle(triangles.take(row, axis=2), crossed.ends)
    breaks = np.append(start, start[row] + share[row] * out**2)
    # No curve marks where a surface's rim ends what is behind it, so there the samples are finer.
    is_surface = placed.solid[pairs.bodies[0]] == 0
    fewest = np.where(is_surface, max(most // 4, _FEWEST), _FEWEST)
    line_pair, first, weight = cells_between(
        np.append(pair, np.tile(crossed.pair, 2)), breaks, len(pairs), fewest, most
    )
    line_row = np.searchsorted(packed(pair, start), packed(line_pair, first + weight / 2), side="right") - 1
    strip = (first + weight * np.array([[0], [0.5], [1]]) - start[line_row]) / np.maximum(
        share[line_row], TINY
    )
    near, level, far = np.sqrt(np.clip(strip, 0, 1))
    # Between breaks the buried length changes evenly, so the line halfway across such a strip is exact.
    level = np.where((strip[0] > -_ROUNDING) & (strip[2] < 1 + _ROUNDING), (near + far) / 2, level)
    yield

    lines = packed(line_row, level)
    low, high = (np.searchsorted(lines, packed(row, each)) for each in np.sort(out, axis=0))
    line, segment = expand_ranges(low, high - low)
    part = (level[line] - out[0, segment]) / (out[1] - out[0])[segment]
    cuts = (aside[0, segment] + part * (aside[1] - aside[0])[segment]) / np.maximum(level[line], TINY)
    extra = (is_surface * most // np.bincount(line_pair, minlength=len(pairs)).clip(1))[line_pair]
    step, finer = expand_ranges(np.zeros_like(extra), extra)
    cuts = np.append(cuts, (step + golden(ranks_in_runs(line_pair))[finer]) / extra[finer])
    line, first, length = cells_between(np.append(line, finer), cuts, len(lines), 1, _MOST)
    face, triangles, body = face[line_row], take_last(triangles, line_row), pairs.bodies[1, line_pair]
    a, b, c = triangles.swapaxes(0, 1)
    # Seen from just under it, a face that is flush with the other body is buried, unless it rests on it.
    under = placed.bounds_inside(body, face) * NO_CLASH * pairs.tolerance[line_pair]
    starts, ways = a + level * (b - a) - unit(area_vectors(triangles)) * under, level * (c - b)
    pair, is_buried = line_pair[line], np.zeros(len(line), dtype=bool)
    front, along = _viewing_directions(overlap), first + length / 2
    for part in chunks(len(line), 4 * CHUNK):
        points = take_last(starts, line[part]) + take_last(ways, line[part]) * along[part]
        is_buried[part] = yield from inside(placed, pairs.bodies[0].take(pair[part]), points)
        is_buried[part] |= yield from _behind_surfaces(pairs, front, pair[part], points)
    return np.minimum(group_sums(pair, np.where(is_buried, weight[line] * length, 0.0), len(pairs)), 1.0)


def _in_triangle(triangles: Floats, points: Floats) -> tuple[Floats, Floats]:
    """For (axis, end, n) points, as `first + out * (second - first) + aside * (third - second)`."""
    first, second, third = triangles.swapaxes(0, 1)
    normal, offset = area_vectors(triangles), points - first[:, None]
    normal /= np.maximum(dot(normal, normal), TINY)
    out, aside = (
        dot(offset, each[:, None]) for each in (cross(third - second, normal), cross(normal, second - first))
    )
    return np.clip(out, 0, 1), aside


def _viewing_directions(overlap: Overlap) -> Floats:
    """Towards the front of each pair's first body, (3, n). Zero where that is no surface."""
    pairs, placed, crossed = overlap.pairs, overlap.pairs.placed, overlap.crossings
    normals = surface_normals(pairs, crossed.pair, crossed.faces[0])
    longest = group_argmax(crossed.pair, crossed.length * norm(normals), len(pairs))
    front = surface_fronts(pairs, crossed)
    front = np.where(front.any(axis=0), front, np.hstack([normals, np.zeros((3, 1))])[:, longest])
    front[2, ~front.any(axis=0) & (placed.solid[pairs.bodies[0]] == 0)] = 1  # It is under a cover.
    return front


def _behind_surfaces(pairs: MeshPairs, front: Floats, pair: Ints, points: Floats) -> Steps[Bools]:
    """A point is behind if a ray towards the surface's front first meets its back. Past its rim, none is."""
    placed, asked = pairs.placed, np.flatnonzero(front.any(axis=0)[pair])
    body = pairs.bodies[0, pair[asked]]
    hits = yield from cast_rays(placed, body, take_last(points, asked), take_last(front, pair[asked]))
    hits = hits.keep(placed.is_of(REAL & ~placed.solid[body[hits.ray]], hits.face))
    hits = hits.keep(np.lexsort((hits.face, hits.ahead, hits.ray)))
    hits = hits.keep(ranks_in_runs(hits.ray) == 0)
    point = asked[hits.ray]
    return group_any(
        point[dot(surface_normals(pairs, pair[point], hits.face), front[:, pair[point]]) > 0], len(pair)
    )

"""The share of the second body's area that is inside the first, or behind it where that is a surface.

Lines are drawn across its faces, each standing for a strip of area. The crossing curve cuts them into pieces
that are each wholly buried or not, so one point of each tells. The faces are taken in the order of their
distance from the overlap, so that on a dense mesh the few lines fall evenly on both sides of the curve.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..base import (
    NO_CLASH,
    TINY,
    Floats,
    Ints,
    Steps,
    cells_between,
    chunks,
    cross,
    dot,
    expand_ranges,
    golden,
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
from ..world import REAL
from .behind import behind_surfaces, may_show_outline, viewing_directions
from .overlap import Crossings, Overlap, find_crossings
from .point import inside

_FEWEST, _MOST = 24, 768  # Lines for each pair.
_ROUNDING = 1e-3  # As a share of a face.


class _FaceRanges(NamedTuple):
    """Each face of a second body takes its share of the range from 0 to 1, from its first corner on."""

    pair: Ints
    face: Ints
    start: Floats
    share: Floats
    row_of: Callable[[Ints, Ints], Ints]  # From pairs and faces.

    @classmethod
    def of(cls, overlap: Overlap) -> Steps["_FaceRanges"]:
        pairs, placed, (pair, corners) = overlap.pairs, overlap.pairs.placed, overlap.corners()
        middle = group_sums(pair, corners, len(pairs)) / np.bincount(pair, minlength=len(pairs)).clip(1)
        face, pair = placed.faces_of(pairs.bodies[1])
        face, pair = (each[placed.is_of(REAL, face)] for each in (face, pair))
        distance, area = np.empty((2, len(face)))
        for part in chunks(len(face), CHUNK):
            a, b, c = placed.triangles(pairs.bodies[1].take(pair[part]), face[part]).swapaxes(0, 1)
            distance[part] = norm((a + b + c) / 3 - take_last(middle, pair[part]))
            area[part] = norm(cross(b - a, c - a))
        keys = pair.astype(np.int64) << 32 | face
        order, row = group_order(pair, -distance), np.empty_like(keys)
        row[order] = np.arange(len(order))
        yield

        def row_of(pair: Ints, face: Ints) -> Ints:
            return row[np.searchsorted(keys, pair.astype(np.int64) << 32 | face)]

        # In integers, so that one running sum serves all pairs and none depends on another.
        total = np.maximum(group_sums(pair, area, len(pairs)), TINY)
        shares = np.rint(area[order] / total[pair] * 2**32).astype(np.int64)
        before = starts_of(shares)
        before -= before[np.searchsorted(pair, np.arange(len(pairs)))][pair]
        return cls(pair, face[order], before / 2**32, shares / 2**32, row_of)


def buried_shares(overlap: Overlap, is_rough: bool = False) -> Steps[Floats]:
    """From 0 to 1 for each pair. A rough share is right to about 0.1, and the overlap may be sampled."""
    most = _MOST // 6 if is_rough else _MOST
    pairs, placed, crossed = overlap.pairs, overlap.pairs.placed, overlap.crossings
    pair, face, start, share, row_of = yield from _FaceRanges.of(overlap)
    coarse = np.flatnonzero(placed.face_count(pairs.bodies[1]) < most // 4)  # There each face counts.
    flush = yield from find_crossings(pairs.keep(coarse), side=-1)
    crossed = Crossings.joined([crossed, replace(flush, pair=coarse[flush.pair])])
    crossed = crossed.keep(placed.is_of(REAL, crossed.faces[1]))
    row = row_of(crossed.pair, crossed.faces[1])
    out, aside = _in_triangle(placed.triangles(pairs.bodies[1, crossed.pair], crossed.faces[1]), crossed.ends)
    breaks = np.append(start, start[row] + share[row] * out**2)
    # No curve marks where a surface's rim ends what is behind it, so there the samples are finer.
    front, has_rim = viewing_directions(overlap), placed.solid[pairs.bodies[0]] == 0
    has_rim[has_rim] = yield from may_show_outline(pairs.keep(has_rim), front[:, has_rim], most // 4)
    fewest = np.where(has_rim, max(most // 4, _FEWEST), _FEWEST)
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
    extra = (has_rim * most // np.bincount(line_pair, minlength=len(pairs)).clip(1))[line_pair]
    step, finer = expand_ranges(np.zeros_like(extra), extra)
    cuts = np.append(cuts, (step + golden(ranks_in_runs(line_pair))[finer]) / extra[finer])
    line, first, length = cells_between(np.append(line, finer), cuts, len(lines), 1, _MOST)
    face, body = face[line_row], pairs.bodies[1, line_pair]
    a, b, c = placed.triangles(body, face).swapaxes(0, 1)
    # Seen from just under it, a face that is flush with the other body is buried, unless it rests on it.
    under = placed.bounds_inside(body, face) * NO_CLASH * pairs.tolerance[line_pair]
    starts, ways = a + level * (b - a) - unit(cross(b - a, c - a)) * under, level * (c - b)
    pair, is_buried = line_pair[line], np.zeros(len(line), dtype=bool)
    along = first + length / 2
    for part in chunks(len(line), 4 * CHUNK):
        points = take_last(starts, line[part]) + take_last(ways, line[part]) * along[part]
        is_buried[part] = yield from inside(placed, pairs.bodies[0].take(pair[part]), points)
        is_buried[part] |= yield from behind_surfaces(pairs, front, pair[part], points)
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

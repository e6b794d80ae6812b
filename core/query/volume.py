"""The volume that two solids share, as the integral of the lengths that parallel rays spend in both.

Along a ray that length is exact. Across the rays it is linear between the shadows of the overlap's edges, so:

1. The overlap is cut into slabs at its corners, and each slab gets two slices, at the points of Gauss's rule.
2. Each slice is cut where the overlap's edges pass through it, and each piece gets a ray in its middle.

That is exact for an overlap with few edges, however thin it is. With many, the cuts are thinned. The rays are
oblique to the first body, so that they run along none of its faces. Unlike a Boolean operation, this needs
no consistent topology, so shells may overlap each other or lie flush.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base import (
    Batch,
    Floats,
    Ints,
    Steps,
    cells_between,
    chunks_by_weight,
    dot,
    expand_ranges,
    group_limits,
    group_sums,
    norm,
    packed,
    ranks_in_runs,
    take_last,
)
from ..mesh import CHUNK
from ..transforms import compose
from ..world import REAL, MeshPairs
from .overlap import Overlap
from .scanlines import ScanlineHits, Scanlines, scanline_hits

_OBLIQUE = compose(rotation=(0.83, 0.37, -0.29, 0.31))[:3, :3]
_GAUSS = 0.5 + np.array([-1, 1]) / np.sqrt(12)
_FEWEST, _MOST_SLABS, _MOST_RAYS = 3, 40, 72
_PADDING = 0.02  # Of the overlap's extent, since a corner that lies flush may have been missed.


@dataclass(frozen=True)
class Chords(Batch):
    """The stretches of rays that are in both bodies. A surface inside a solid gives one of no length."""

    pair: Ints
    ends: Floats  # (axis, end, n)
    area: Floats  # What the ray stands for.
    room: Floats  # (body, end, n): to the nearer of the planes by which the ray enters and leaves the body.

    def volumes(self, count: int) -> Floats:
        return group_sums(self.pair, norm(self.ends[:, 1] - self.ends[:, 0]) * self.area, count)


def shared_chords(overlap: Overlap) -> Steps[Chords]:
    pairs, placed = overlap.pairs, overlap.pairs.placed
    axes = (placed.axes(pairs.bodies[0])[:, :, None] * _OBLIQUE[..., None]).sum(axis=1)
    origin = placed.to_world[:, 3, pairs.bodies[1]]

    def seen(pair: Ints, points: Floats) -> Floats:
        """(2, ..., n): across the slices, and along them."""
        offset = points - np.expand_dims(origin.take(pair, axis=1), tuple(range(1, points.ndim - 1)))
        return np.array([dot(offset, axes[:, k].take(pair, axis=1)) for k in (0, 1)])

    pair, corners = overlap.corners()
    has_solid = placed.solid[pairs.bodies].any(axis=0)
    pair, corners = pair[has_solid[pair]], seen(pair, corners)[:, has_solid[pair]]
    low, high = group_limits(pair, corners, len(pairs))
    used = (high > low).all(axis=0)
    size = np.where(high > low, (1 + 2 * _PADDING) * (high - low), 1.0)
    low = np.where(high > low, low - _PADDING * (high - low), 0.0)

    slab, start, width = cells_between(
        pair, (corners[0] - low[0, pair]) / size[0, pair], len(pairs), _FEWEST, _MOST_SLABS
    )
    slab, start, width = slab[used[slab]], start[used[slab]], width[used[slab]]
    slice_pair, at = slab.repeat(2), (start[:, None] + width[:, None] * _GAUSS).ravel()
    pair, edges = yield from overlap.edges()
    pair, edges = np.append(pair, overlap.crossings.pair), np.dstack([edges, overlap.crossings.ends])
    across, along = (seen(pair, edges) - low[:, None, pair]) / size[:, None, pair]
    cut, where = _cuts(packed(slice_pair, at), at, pair, across, along)
    yield
    row, start, breadth = cells_between(cut, where, len(at), _FEWEST, _MOST_RAYS)
    origin = origin + axes[:, 0] * low[0] + axes[:, 1] * low[1]
    area = width[row // 2] / 2 * breadth * size.prod(axis=0)[slice_pair[row]]
    counts = np.bincount(slice_pair[row], minlength=len(pairs))
    parts = [Chords(np.zeros(0, np.intp), np.zeros((3, 2, 0)), np.zeros(0), np.zeros((2, 2, 0)))]
    for some in chunks_by_weight(counts, 2 * CHUNK):
        rays = slice(counts[: some.start].sum(), counts[: some.stop].sum())
        if len(chosen := some.start + np.flatnonzero(counts[some])):
            lines = Scanlines(origin, axes, size, slice_pair, at, row[rays], start[rays] + breadth[rays] / 2)
            hits = yield from _sorted_hits(pairs, chosen, lines)
            parts.append(_chords(pairs, hits, lines, area[rays]))
    return Chords.joined(parts)


def _cuts(slices: Ints, at: Floats, pair: Ints, across: Floats, along: Floats) -> tuple[Ints, Floats]:
    """Each slice that an edge passes through, and where along the slice it does."""
    first, last = (np.searchsorted(slices, packed(pair, each)) for each in np.sort(across, axis=0))
    cut, edge = expand_ranges(first, last - first)
    share = (at[cut] - across[0, edge]) / (across[1] - across[0])[edge]
    return cut, along[0, edge] + share * (along[1] - along[0])[edge]


def _sorted_hits(pairs: MeshPairs, chosen: Ints, lines: Scanlines) -> Steps[ScanlineHits]:
    """On both bodies of these pairs, by ray and then along it. Their `which` is 0 for a pair's first body."""
    placed, body = pairs.placed, pairs.bodies[:, chosen].T.ravel()
    kinds, first_face = REAL | placed.solid[body], placed.mesh_set.face_starts[placed.mesh[body]]
    span = 4 * placed.diagonal(body).reshape(-1, 2).sum(axis=1).repeat(2)
    parts, keys = [], []
    for hits in scanline_hits(placed, body, chosen.repeat(2), lines):
        if not (counted := placed.is_of(kinds.take(hits.which), hits.face)).all():
            hits = hits.keep(counted)
        # Flush faces tie. Their body and their number then decide, since the order that they come in may not.
        side, number = hits.which & 1, (hits.face - first_face.take(hits.which)) & 0x7FF
        keys.append(packed(hits.ray, 0.5 + hits.ahead / span.take(hits.which)) << 12 | side << 11 | number)
        parts.append(replace(hits, which=side))
        yield
    return ScanlineHits.joined(parts).keep(np.argsort(np.concatenate(keys), kind="stable"))


def _chords(pairs: MeshPairs, hits: ScanlineHits, lines: Scanlines, area: Floats) -> Chords:
    ray, pair = hits.ray, lines.group.take(lines.slice)
    is_solid = pairs.placed.bounds_inside(pairs.bodies.T.take(2 * pair.take(ray) + hits.which), hits.face)
    is_of = np.array([hits.which == 0, hits.which == 1])
    walls, order = is_solid & is_of, np.arange(len(ray))
    steps = (1 - 2 * (hits.slope > 0).view(np.int8)) * walls
    winding = np.cumsum(steps, axis=1, dtype=np.int32)
    # (body, hits): from each hit to the next.
    within = winding > take_last(winding - steps, order - ranks_in_runs(ray))
    is_span = within[0] & within[1] & (np.diff(ray, append=-1) == 0)
    spans, sheets = np.flatnonzero(is_span), np.flatnonzero(~is_solid & (within & ~is_of).any(axis=0))
    ends = np.hstack([[spans, spans + 1], [sheets, sheets]])
    first = ends[0]

    before = take_last(np.maximum.accumulate(walls * order, axis=1), ends[0])
    after = len(ray) - 1 - take_last(np.maximum.accumulate(walls[:, ::-1] * order, axis=1), ~ends[1])
    ahead, ray = hits.ahead.take(ends), ray.take(first)
    back, on = (
        np.abs((ahead - hits.ahead.take(wall)[:, None]) * hits.slope.take(wall)[:, None])
        for wall in (before, after)
    )
    room = np.minimum(back, on) * take_last(within, first)[:, None]
    pair, x, y = pair.take(ray), lines.x.take(lines.slice.take(ray)), lines.y.take(ray)
    axes, size = take_last(lines.axes, pair), take_last(lines.size, pair)
    origins = take_last(lines.origin, pair) + axes[:, 0] * (x * size[0]) + axes[:, 1] * (y * size[1])
    return Chords(pair, origins[:, None] + axes[:, 2:] * ahead, area.take(ray), room)

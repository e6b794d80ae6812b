"""The volume that two solids share, as the integral of the lengths that parallel rays spend in both.

Along a ray that length is exact. Across the rays it is linear between the shadows of the overlap's edges, so:

1. The overlap is cut into slabs at its corners, and each slab gets two slices, at the points of Gauss's rule.
2. Each slice is cut where the overlap's edges pass through it, and each piece gets a ray in its middle.

That is exact for an overlap with few edges, however thin it is. With many, the cuts are thinned. The rays are
oblique to the first body, so that they run along none of its faces. Unlike a Boolean operation, this needs
no consistent topology, so shells may overlap each other or lie flush.
"""

from dataclasses import dataclass

import numpy as np

from ..base import (
    Batch,
    Floats,
    Ints,
    Steps,
    cells_between,
    chunks,
    dot,
    expand_ranges,
    group_limits,
    group_sums,
    norm,
    packed,
    ranks_in_runs,
    unit,
)
from ..mesh import CHUNK, area_vectors
from ..transforms import compose
from ..world import REAL, MeshPairs
from .overlap import Overlap
from .point import cast_rays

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
    pair = slice_pair[row]
    place = low[:, pair] + size[:, pair] * [at[row], start + breadth / 2]
    origins = origin[:, pair] + axes[:, 0, pair] * place[0] + axes[:, 1, pair] * place[1]
    area = width[row // 2] / 2 * breadth * size[:, pair].prod(axis=0)
    parts = []
    for part in list(chunks(len(pair), 2 * CHUNK)) or [slice(0, 0)]:
        parts.append(
            (yield from _cast(pairs, pair[part], origins[:, part], axes[:, 2, pair[part]], area[part]))
        )
    return Chords.joined(parts)


def _cuts(slices: Ints, at: Floats, pair: Ints, across: Floats, along: Floats) -> tuple[Ints, Floats]:
    """Each slice that an edge passes through, and where along the slice it does."""
    first, last = (np.searchsorted(slices, packed(pair, each)) for each in np.sort(across, axis=0))
    cut, edge = expand_ranges(first, last - first)
    share = (at[cut] - across[0, edge]) / (across[1] - across[0])[edge]
    return cut, along[0, edge] + share * (along[1] - along[0])[edge]


def _cast(pairs: MeshPairs, pair: Ints, origins: Floats, directions: Floats, area: Floats) -> Steps[Chords]:
    placed, count = pairs.placed, len(pair)
    body = pairs.bodies[:, pair].ravel()
    hits = yield from cast_rays(placed, body, np.tile(origins, 2), np.tile(directions, 2), both_ways=True)
    hits = hits.keep(placed.is_of(REAL | placed.solid[body[hits.ray]], hits.face))
    hits = hits.keep(np.lexsort((hits.face, hits.ray, hits.ahead, hits.ray % max(count, 1))))
    side, ray = np.divmod(hits.ray, max(count, 1))
    is_solid, is_of = placed.bounds_inside(body[hits.ray], hits.face), side == np.arange(2)[:, None]
    steps = -hits.facing * is_solid * is_of
    winding = np.cumsum(steps, axis=1)
    first = np.arange(len(ray)) - ranks_in_runs(ray)
    within = winding - (winding - steps)[:, first] > 0  # (body, hits): from each hit to the next.
    spans = np.flatnonzero(within.all(axis=0)[:-1] & (np.diff(ray) == 0))
    sheets = np.flatnonzero(~is_solid & (within & ~is_of).any(axis=0))
    ends = np.hstack([[spans, spans + 1], [sheets, sheets]])
    ends = ends[:, np.argsort(ends[0], kind="stable")]

    walls, order = is_solid & is_of, np.arange(len(ray))
    before = np.maximum.accumulate(np.where(walls, order, 0), axis=1)[:, ends[0]]
    after = np.minimum.accumulate(np.where(walls, order, len(ray) - 1)[:, ::-1], axis=1)[:, ::-1][:, ends[1]]
    slope = np.abs(dot(unit(area_vectors(placed.triangles(body[hits.ray], hits.face))), directions[:, ray]))
    ahead, ray = hits.ahead[ends], ray[ends[0]]
    back, on = (ahead - hits.ahead[before][:, None]), (hits.ahead[after][:, None] - ahead)
    room = np.minimum(back * slope[before][:, None], on * slope[after][:, None])
    points = origins[:, None, ray] + directions[:, None, ray] * ahead
    return Chords(pair[ray], points, area[ray], room * within[:, None, ends[0]])

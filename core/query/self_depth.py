"""How deep a mesh passes through itself at each crossing curve, and which curves bound the same overlap.

One mesh has no "other body" to measure a point's depth in. So a depth is the greatest of four lengths, each
about the least that the two parts must be moved by to come apart:

1. The move that parts the two most entangled faces.
2. In a solid, the width of the largest ball that fits where the mesh is inside itself, or inside out. There
   the winding number is over 1, or under 0. Rays from the curve find that space, and a pattern search
   (Hooke and Jeeves, 1961) then moves the ball.
3. Where that space is long and narrow, as round a finger: how far its end lies under the outer surface.
4. On a surface, how far apart the two sheets get on both sides of the curve.
"""

from dataclasses import dataclass

import numpy as np

from ..base import (
    Batch,
    Bools,
    Floats,
    Ints,
    Steps,
    chunks,
    dot,
    group_any,
    group_argmax,
    group_ranks,
    group_sums,
    norm,
    ranks_in_runs,
    spread_directions,
    unit,
)
from ..mesh import CHUNK, Hits, area_vectors, components, overlap_depth
from ..world import PlacedMeshes
from .point import cast_rays, nearest
from .proximity import Proximity
from .self_crossings import SelfCrossings, resolution

_SEEDS, _CLIMBERS = 12, 2  # For each curve.
_ROUNDS, _TRIALS = 14, 4
_CLEAR_OF_FACES = 4  # Times the resolution: a ray from the curve has left the faces that cross there.
_NARROW = 1.8  # A space is narrow if it is this many ball widths long. A cube's diagonal is less.
_WAYS_OUT = 48
_GROWTH = 1.3  # From one look at two sheets to the next, further from the curve.
_WINDOW, _NEIGHBOURS = 32, 3  # Of the curves next in line, a curve may be joined to the nearest few.


@dataclass(frozen=True)
class _Seeds(Batch):
    """Points spread along the curves, sorted by curve."""

    body: Ints
    curve: Ints
    faces: Ints
    points: Floats
    normals: Floats  # (3, 2, n)


@dataclass(frozen=True)
class _Balls(Batch):
    """Each lies in an overlap that its curve bounds."""

    body: Ints
    curve: Ints
    centre: Floats
    touch: Floats  # The nearest point of the mesh.

    @property
    def radius(self) -> Floats:
        return norm(self.touch - self.centre)


def measure_self_crossings(
    placed: PlacedMeshes, crossed: SelfCrossings, tolerance: Floats
) -> Steps[tuple[Proximity, Ints]]:
    """For each curve: its depth, and the first curve of its overlap. `tolerance` is by body."""
    count = int(crossed.curve[-1]) + 1
    deepest = Proximity(np.zeros(count), np.zeros((2, 3, count)))

    def deepen(curve: Ints, centre: Floats, half: Floats) -> None:
        best = group_argmax(curve, length := 2 * norm(half), count)
        best = best[(best >= 0) & (length[best] > deepest.length)] if len(curve) else curve
        deepest.length[curve[best]] = length[best]
        deepest.points[..., curve[best]] = centre[:, best] + [half[:, best], -half[:, best]]

    for part in chunks(len(crossed), CHUNK):
        some = crossed.keep(part)
        first, second = (placed.triangles(some.body, face) for face in some.faces)
        half = unit(area_vectors(first)) * np.maximum(overlap_depth(first, second), 0) / 2
        deepen(some.curve, some.ends.mean(axis=1), half)
        yield
    seeds = _seeds(placed, crossed)
    is_solid = placed.bounds_inside(seeds.body, seeds.faces).all(axis=0)
    balls = yield from _balls(placed, seeds.keep(is_solid))
    largest = yield from _grown(placed, balls.keep(group_ranks(balls.curve, balls.radius) < _CLIMBERS))
    deepen(largest.curve, largest.centre, largest.touch - largest.centre)
    deepen(
        largest.curve, *(yield from _sunk_lengths(placed, largest, _curve_normals(crossed)[:, largest.curve]))
    )
    sheets = seeds.keep(~is_solid)
    least = np.maximum(deepest.length[sheets.curve], tolerance[sheets.body])
    deepen(sheets.curve, *(yield from _sheet_gaps(placed, sheets, least)))
    return deepest, (yield from _first_curves_of_overlaps(placed, balls, count))


def _seeds(placed: PlacedMeshes, crossed: SelfCrossings) -> _Seeds:
    rank, size = ranks_in_runs(crossed.curve), np.bincount(crossed.curve)[crossed.curve]
    some = crossed.keep(rank.astype(np.int64) * _SEEDS % size < _SEEDS)
    normals = np.stack([unit(area_vectors(placed.triangles(some.body, face))) for face in some.faces], axis=1)
    # Off the middle, or in a regular model the ray would run along an edge.
    points = some.ends[:, 0] + (some.ends[:, 1] - some.ends[:, 0]) * 0.47
    return _Seeds(some.body, some.curve, some.faces, points, normals)


def _solid_hits(
    placed: PlacedMeshes, body: Ints, origins: Floats, ways: Floats, both_ways: bool = False
) -> Steps[Hits]:
    hits = yield from cast_rays(placed, body, origins, ways, both_ways)
    return hits.keep(placed.bounds_inside(body[hits.ray], hits.face))


def _first_hits(hits: Hits, beyond: Floats, sign: int) -> Ints:
    """Each ray's first hit further off than `beyond`, or -1. A `sign` of -1 looks backward."""
    (past,) = (sign * hits.ahead > beyond[hits.ray]).nonzero()
    return np.append(past, -1)[group_argmax(hits.ray[past], -sign * hits.ahead[past], len(beyond))]


def _first_distances(hits: Hits, beyond: Floats, sign: int) -> Floats:
    """How far along each ray that hit is, or 0."""
    return np.append(hits.ahead, 0)[_first_hits(hits, beyond, sign)]


def _balls(placed: PlacedMeshes, seeds: _Seeds) -> Steps[_Balls]:
    """Behind both faces the winding number is 2 more than in front of both. One of those is the overlap."""
    inward = -unit(seeds.normals.sum(axis=1))
    seeds, inward = seeds.keep(inward.any(axis=0)), inward[:, inward.any(axis=0)]
    hits = yield from _solid_hits(placed, seeds.body, seeds.points, inward, both_ways=True)
    clear = _CLEAR_OF_FACES * resolution(placed)[seeds.body]
    behind, in_front = (
        group_sums(hits.ray, hits.facing * (hits.ahead > sign * clear[hits.ray]), len(seeds))
        for sign in (1, -1)
    )
    chord = np.where(behind > 1, _first_distances(hits, clear, 1), _first_distances(hits, clear, -1))
    kept = (behind - in_front == 2) & (chord != 0)
    seeds, centre = seeds.keep(kept), (seeds.points + inward * chord / 2)[:, kept]
    found = yield from nearest(placed, seeds.body, centre, placed.solid[seeds.body], np.abs(chord[kept]))
    return _Balls(seeds.body, seeds.curve, centre, found.points)


def _grown(placed: PlacedMeshes, balls: _Balls) -> Steps[_Balls]:
    """A step stays within the ball, so it cannot leave the overlap."""
    around = spread_directions(_TRIALS * _ROUNDS).reshape(3, _TRIALS, _ROUNDS)
    share, blocked = np.full(len(balls), 0.9), np.zeros((2, 3, len(balls)))
    for turn in range(_ROUNDS):
        if not len(going := np.flatnonzero(share > 0.03)):
            break
        some = balls.keep(going)
        away, (last, before) = unit(some.centre - some.touch), blocked[..., going]
        # Between two or three walls, the way up is away from all of them at once.
        ways = np.stack([away, away + last, away + last + before], axis=1)
        ways = unit(np.concatenate([ways, 0.5 * away[:, None] + around[..., turn, None]], axis=1))
        points = (some.centre[:, None] + ways * share[going] * some.radius).reshape(3, -1)
        body = np.tile(some.body, ways.shape[1])
        radius = np.tile(some.radius, ways.shape[1])
        # The first way is always measured, to learn what stops it.
        to_beat = radius * (np.arange(len(body)) >= len(some))
        found = yield from nearest(placed, body, points, placed.solid[body], 2 * radius, to_beat)
        found.distance[np.isinf(found.distance)] = 0
        best = found.distance.reshape(-1, len(some)).argmax(axis=0) * len(some) + np.arange(len(some))
        gained = found.distance[best] > 1.002 * some.radius
        balls.put(
            going[gained], _Balls(some.body, some.curve, points[:, best], found.points[:, best]).keep(gained)
        )
        wall = unit(points - found.points)[:, : len(some)]
        wall = np.where(gained, away, wall)
        blocked[..., going] = wall, np.where(dot(wall, last) < 0.9, last, before)
        share[going] *= np.where(gained, 1, 0.4)
    return balls


def _curve_normals(crossed: SelfCrossings) -> Floats:
    """Of the plane that fits each curve best."""
    curve, points = np.tile(crossed.curve, 2), crossed.ends.reshape(3, -1)
    sizes = np.bincount(curve)
    offsets = points - (group_sums(curve, points, len(sizes)) / sizes)[:, curve]
    spread = group_sums(curve, (offsets[:, None] * offsets).reshape(9, -1), len(sizes))
    normals: Floats = np.linalg.eigh(spread.T.reshape(-1, 3, 3))[1][..., 0].T
    return normals


def _sunk_lengths(placed: PlacedMeshes, balls: _Balls, axes: Floats) -> Steps[tuple[Floats, Floats]]:
    """The middle and half of the overlap's chord through each ball, cut to the depth of its deeper end."""
    hits = yield from _solid_hits(placed, balls.body, balls.centre, axes, both_ways=True)
    ends = np.array([_first_distances(hits, np.zeros(len(balls)), way) for way in (-1, 1)])
    length = ends[1] - ends[0]
    narrow = np.flatnonzero(length > _NARROW * 2 * balls.radius)
    way, side, ball = (
        each.ravel() for each in np.meshgrid(np.arange(_WAYS_OUT), (0, 1), narrow, indexing="ij")
    )
    origins = balls.centre[:, ball] + axes[:, ball] * 0.99 * ends[side, ball]
    hits = yield from _solid_hits(placed, balls.body[ball], origins, spread_directions(_WAYS_OUT)[:, way])
    hits = hits.keep(np.lexsort((-hits.ahead, hits.ray)))
    # The winding number past each hit, plus a constant for each ray.
    beyond = np.cumsum(hits.facing) - hits.facing
    hits = hits.keep(beyond <= beyond[np.searchsorted(hits.ray, hits.ray)])
    way_out = _first_distances(hits, np.zeros(len(ball)), 1)
    depth = np.zeros(len(balls))
    depth[narrow] = np.minimum(length[narrow], way_out.reshape(_WAYS_OUT, 2, -1).min(axis=0).max(axis=0))
    return balls.centre + axes * ends.mean(axis=0), axes * depth / 2


def _sheet_gaps(placed: PlacedMeshes, seeds: _Seeds, least: Floats) -> Steps[tuple[Floats, Floats]]:
    """The middle and half of each seed's gap: the widest on that side of the curve where it stays narrower.

    It is zero where the gap never gets much over `least`, or the sheets end first.
    """
    count, (first, second) = len(seeds), seeds.normals.swapaxes(0, 1)
    sign = np.where(dot(first, second) < 0, -1, 1)
    across, along = first + sign * second, first - sign * second
    cosine, sine = norm(across) / 2, np.maximum(norm(along) / 2, 1e-6)  # Of half the angle between them.
    across, along = unit(across), unit(along)
    shells = placed.mesh_set.face_shell[seeds.faces]
    widest, middle = np.zeros(2 * count), np.zeros((3, 2 * count))
    going, size = np.arange(2 * count), 1.1
    while len(going):
        side, seed = np.divmod(going, count)
        half = size * least[seed] / (2 * cosine[seed])  # Of the gap, if the sheets are flat.
        points = seeds.points[:, seed] + along[:, seed] * ((1 - 2 * side) * half * (cosine / sine)[seed])
        hits = yield from cast_rays(placed, seeds.body[seed], points, across[:, seed], both_ways=True)
        hits = hits.keep(
            (np.abs(hits.ahead) < 2 * half[hits.ray])
            & (placed.mesh_set.face_shell[hits.face] == shells[:, seed[hits.ray]]).any(axis=0)
        )
        above, below = (_first_hits(hits, np.zeros(len(seed)), way) for way in (1, -1))
        ahead, facing = np.append(hits.ahead, 0), np.append(hits.facing, 0)
        # Past the next crossing the two have changed places.
        is_between = (facing[below] == np.where(side, sign[seed], 1)) & (
            facing[above] == np.where(side, 1, sign[seed])
        )
        gap = (ahead[above] - ahead[below]) * cosine[seed] * is_between
        wider = gap > widest[going]
        widest[going[wider]] = gap[wider]
        middle[:, going[wider]] = (points + across[:, seed] * (ahead[above] + ahead[below]) / 2)[:, wider]
        going, size = going[wider], size * _GROWTH
        # A side that is already the wider of the two need not be followed once the other has ended.
        other = (going + count) % (2 * count)
        going = going[group_any(going, 2 * count)[other] | (widest[going] < widest[other])]
    narrower = widest.reshape(2, count).argmin(axis=0) * count + np.arange(count)
    return middle[:, narrower], across * widest[narrower] / 2


def _first_curves_of_overlaps(placed: PlacedMeshes, balls: _Balls, count: int) -> Steps[Ints]:
    """Two curves bound the same overlap if no face lies between a ball of one and a ball of the other."""
    curves, first, sizes = np.unique(balls.curve, return_index=True, return_counts=True)
    members = first + np.arange(_SEEDS)[:, None] % np.maximum(sizes, 1)
    centre, body = balls.centre[:, members].mean(axis=1), balls.body[first]
    order = np.lexsort((dot(centre, spread_directions(3)[:, 1:2]), body))
    step, place = np.nonzero(np.arange(len(order)) + np.arange(1, _WINDOW + 1)[:, None] < len(order))
    one, other = order[place], order[place + step + 1]
    one, other = np.array([one, other])[:, body[one] == body[other]]
    closeness = -norm(centre[:, one] - centre[:, other])
    is_near: Bools = group_ranks(np.append(one, other), np.tile(closeness, 2)) < _NEIGHBOURS
    one, other = np.array([one, other])[:, is_near.reshape(2, -1).any(axis=0)]
    is_open = np.zeros(len(one), dtype=bool)
    for part in chunks(len(one), CHUNK):
        ours, theirs = balls.centre[:, members[:, one[part]]], balls.centre[:, members[:, other[part]]]
        lengths = norm(theirs[:, None] - ours[:, :, None]).reshape(_SEEDS**2, -1)
        (row, column), each = np.divmod(lengths.argmin(axis=0), _SEEDS), np.arange(lengths.shape[1])
        start, way = ours[:, row, each], theirs[:, column, each] - ours[:, row, each]
        hits = yield from cast_rays(placed, body[one[part]], start, unit(way + 1e-100))
        is_open[part] = ~group_any(hits.ray[hits.ahead < norm(way)[hits.ray]], len(each))
    return components(count, curves[one[is_open]], curves[other[is_open]])

"""Penetration depth by the expanding polytope algorithm (van den Bergen, 2001), for a whole batch.

1. Start from GJK's tetrahedron within the Minkowski difference.
2. Take the support point along the normal of the face nearest to the origin. Stop if it lies on that face.
3. Replace the faces that the point sees by a cone from their horizon, and go back to 2.

Departures: support points are rounded to an integer grid on which visibility is exact, so the polytope stays
closed and convex whatever ties and slivers arise. And a face's distance is signed, so the first tetrahedron
need not hold the origin: the polytope grows towards it.
"""

from typing import NamedTuple

import numpy as np

from ..base import TINY, Floats, Ints, Job, Progress, cross, dot, norm, starts_of, unit
from .exact_predicates import REACH, is_above, planes_through
from .quickhull import MARGIN, TETRAHEDRON
from .supports import MinkowskiDifference, Witness, perpendicular

MAX_CURVED_VERTICES = 128
MAX_VERTICES = 2048
_SEEDS = 20  # Directions handed on for a pair that did not converge.

_SEEDS_APART = np.cos(0.6)  # Normals with a greater cosine count as one seed.
_MOST_FACES = 2**19  # Of all the polytopes that grow together.
_GONE = 1e30  # The offset of an empty slot, which nothing is above and which is never nearest.
_BITS = 16  # Of a vertex's number.


class Penetrations(NamedTuple):
    contact: Witness
    seeds: Floats  # (3, k, n): the normals near which the depth of a pair that did not converge may be least.


class _Polytopes(NamedTuple):
    """One polytope a pair, all with as many vertices, and two more face slots for each vertex added."""

    rows: Ints
    pairs: MinkowskiDifference
    vertices: Floats  # (6, v, n)
    corners: Ints  # (n, f, 3)
    planes: Floats  # (n, 4, f), on the grid.
    best: Floats  # (4, n): the normal with the widest gap so far, and that gap.

    def keep(self, kept: Ints) -> "_Polytopes":
        vertices, best = self.vertices.take(kept, axis=2), self.best.take(kept, axis=1)
        corners, planes = self.corners.take(kept, axis=0), self.planes.take(kept, axis=0)
        return _Polytopes(self.rows[kept], self.pairs.keep(kept), vertices, corners, planes, best)

    def points(self, owners: Ints, numbers: Ints, coordinates: int = 3) -> Floats:
        flat = self.vertices[:coordinates].reshape(coordinates, -1)
        return flat.take(numbers.astype(np.intp) * len(self.rows) + owners, axis=1)

    def expanded(self, support: Floats) -> "_Polytopes":
        """Replace the faces that each new point sees by a cone from their horizon."""
        count, slots, _ = self.corners.shape
        tips = _snap(support[:3])
        owners, faces = self._visible_faces(tips)
        horizon, starts, ends = _horizon(
            owners, self.corners.reshape(-1, 3).take(owners * slots + faces, axis=0)
        )

        corners = np.concatenate([self.corners, np.zeros((count, 2, 3), np.int16)], axis=1)
        planes = np.concatenate([self.planes, np.zeros((count, 4, 2))], axis=2)
        free = np.zeros((count, slots + 2), bool)
        free[owners, faces] = free[:, slots:] = True
        planes[:, 3][free] = _GONE
        spare = np.bincount(owners, minlength=count) + 2 - np.bincount(horizon, minlength=count)
        new = np.flatnonzero(free)[np.arange(len(horizon)) + starts_of(spare)[horizon]]
        corners.reshape(-1, 3)[new] = np.stack(
            [starts, ends, np.full_like(ends, len(self.vertices[0]))], axis=1
        )
        a, b = _snap(self.points(horizon, starts)), _snap(self.points(horizon, ends))
        places = new + (3 * horizon + np.arange(4)[:, None]) * (slots + 2)
        planes.reshape(-1)[places] = planes_through(a, b, tips.take(horizon, axis=1))
        return self._replace(
            vertices=np.hstack([self.vertices, support[:, None]]), corners=corners, planes=planes
        )

    def _visible_faces(self, tips: Floats) -> tuple[Ints, Ints]:
        probes = np.column_stack([*tips, np.full(len(self.rows), -1.0)])
        heights = (probes[:, None] @ self.planes).ravel()
        seen = np.flatnonzero(heights > -1)
        owners, faces = np.divmod(seen, self.planes.shape[2])
        unsure = np.flatnonzero(heights[seen] < 1)
        if not len(unsure):
            return owners, faces
        triangles = _snap(self.points(owners[unsure], self.corners[owners[unsure], faces[unsure]].T))
        a, b, c = triangles.swapaxes(0, 1)
        hidden = unsure[~is_above(a, b, c, tips[:, owners[unsure]])]
        return np.delete(owners, hidden), np.delete(faces, hidden)


def epa(pairs: MinkowskiDifference, tetrahedra: Floats) -> Job[Penetrations]:
    """Depths of pairs that overlap or touch. `tetrahedra` are used as starts where they have some volume.

    A witness is the origin's foot on the nearest triangle, and so misses if a coplanar one holds the foot.
    """
    count = pairs.size
    result = Penetrations(Witness.blank(count), np.zeros((3, _SEEDS, count)))
    limits = np.where(pairs.is_curved(), MAX_CURVED_VERTICES, MAX_VERTICES)
    waiting, finished = [_first_polytopes(pairs, tetrahedra, result.contact)], 0
    faces, has_face = np.zeros((6, 3, count)), np.zeros(count, bool)
    while waiting:
        front = waiting.pop()
        columns = np.arange(len(front.rows))
        if len(columns) > 1 and len(columns) * front.planes.shape[2] > _MOST_FACES:
            waiting += [front.keep(half) for half in np.array_split(columns, 2)]
            continue
        slots = front.planes[:, 3].argmin(axis=1)
        plane = np.ascontiguousarray(front.planes[columns, :, slots].T)
        support = front.pairs.support(plane[:3])
        gap = -dot(support, plane)
        settled = -gap * REACH - plane[3] <= MARGIN
        np.copyto(front.best, np.concatenate([plane[:3], gap[None]]), where=settled | (gap > front.best[3]))
        done = settled | (len(front.vertices[0]) >= limits[front.rows])
        if done.any():
            ended = np.flatnonzero(done)
            rows = front.rows[ended]
            result.contact.normal[:, rows] = front.best[:3, ended]
            result.contact.gap[rows] = front.best[3, ended]
            result.contact.converged[rows], has_face[rows] = settled[ended], True
            faces[..., rows] = front.points(ended, front.corners[ended, slots[ended]].T, coordinates=6)
            if len(spent := np.flatnonzero(done & ~settled)):
                result.seeds[..., front.rows[spent]] = _seed_directions(
                    front.planes[spent], front.best[:, spent]
                )
            going = np.flatnonzero(~done)
            front, support, finished = front.keep(going), support.take(going, axis=1), finished + len(ended)
        if len(front.rows):
            waiting.append(front.expanded(support))
        yield Progress("Penetrations", finished / count)
    rows = np.flatnonzero(has_face)
    _read_faces(pairs.keep(rows), faces[..., rows], rows, result.contact)
    return result


def _snap(points: Floats) -> Floats:
    return np.rint(points * REACH)


def _horizon(owners: Ints, triangles: Ints) -> tuple[Ints, Ints, Ints]:
    """The owner, start and end of every edge that just one of an owner's triangles has, sorted by owner."""
    starts = triangles.T.astype(np.int64)
    ends = starts[[1, 2, 0]]
    keys = (owners.astype(np.int64) << _BITS | np.minimum(starts, ends)) << _BITS | np.maximum(starts, ends)
    keys = np.sort((keys << 1 | (starts > ends)).ravel())
    differs = np.concatenate([[True], (keys[1:] ^ keys[:-1]) > 1, [True]])
    keys = keys[differs[1:] & differs[:-1]]
    low, high, falls = keys >> _BITS + 1 & 2**_BITS - 1, keys >> 1 & 2**_BITS - 1, keys & 1
    swap = (high - low) * falls
    return keys >> 2 * _BITS + 1, low + swap, high - swap


def _first_polytopes(pairs: MinkowskiDifference, tetrahedra: Floats, contact: Witness) -> _Polytopes:
    """A tetrahedron for each pair. A difference too flat to have one has no depth, and is answered here."""
    solid = np.ones(pairs.size, bool)
    if len(thin := np.flatnonzero(np.abs(_volumes(tetrahedra)) < 1e-8)):
        tetrahedra[..., thin], normal, height = _large_tetrahedra(pairs.keep(thin))
        is_flat = height * REACH < 2 * MARGIN
        flat, normal = thin[is_flat], normal[:, is_flat]
        gaps = [pairs.keep(flat).gap_along(side) for side in (normal, -normal)]
        contact.normal[:, flat] = np.where(gaps[0] >= gaps[1], normal, -normal)
        contact.gap[flat], contact.converged[flat], solid[flat] = np.maximum(*gaps), True, False
        contact.witness[:, flat] = np.inf
    rows = np.flatnonzero(solid)
    vertices = tetrahedra.take(rows, axis=2)
    vertices = np.where(is_above(*_snap(vertices[:3]).swapaxes(0, 1)), vertices, vertices[:, [1, 0, 2, 3]])
    planes = planes_through(*_snap(vertices[:3])[:, TETRAHEDRON.T].swapaxes(0, 1))
    corners = np.tile(TETRAHEDRON.astype(np.int16), (len(rows), 1, 1))
    best = np.full((4, len(rows)), -np.inf)
    return _Polytopes(rows, pairs.keep(rows), vertices, corners, planes.transpose(2, 0, 1).copy(), best)


def _volumes(tetrahedra: Floats) -> Floats:
    a, b, c = (tetrahedra[:3, 1:] - tetrahedra[:3, :1]).swapaxes(0, 1)
    return dot(cross(a, b), c)


def _large_tetrahedra(pairs: MinkowskiDifference) -> tuple[Floats, Floats, Floats]:
    """Each vertex as far as can be from the span of those before, the base's normal, and the height."""

    def farthest(axes: list[Floats]) -> Floats:
        directions = np.hstack([*axes, *np.negative(axes)])
        columns = np.arange(pairs.size)
        points = pairs.keep(np.tile(columns, 2 * len(axes))).support(directions)
        heights = dot(points - np.tile(a, 2 * len(axes)), directions).reshape(-1, pairs.size)
        picks: Ints = heights.argmax(axis=0) * pairs.size + columns
        return points.take(picks, axis=1)

    x, y, z = np.eye(3)[..., None].repeat(pairs.size, axis=2)
    a = pairs.support(x)
    b = farthest([x, y, z])
    along = unit((b - a)[:3])
    across = perpendicular(along)
    c = farthest([across, cross(along, across)])
    normal = unit(cross(along, (c - a)[:3] - along * dot(c - a, along)))
    normal = np.where(normal.any(axis=0), normal, across)
    d = farthest([normal])
    return np.stack([a, b, c, d], axis=1), normal, np.abs(dot(d - a, normal))


def _read_faces(pairs: MinkowskiDifference, faces: Floats, rows: Ints, contact: Witness) -> None:
    """Take each witness from the nearest face, and its normal too if that is better off the grid."""
    first, second = faces[:, 1] - faces[:, 0], faces[:, 2] - faces[:, 0]
    normal = cross(first, second)
    area = dot(normal, normal) + TINY
    u = np.clip(dot(cross(second, faces[:, 0]), normal) / area, 0.0, 1.0)
    v = np.clip(dot(cross(faces[:, 0], first), normal) / area, 0.0, 1.0 - u)
    contact.witness[:, rows] = faces[:, 0] + u * first + v * second
    normal = unit(normal)
    gap = pairs.gap_along(normal)
    better = (gap >= contact.gap[rows]) & (norm(normal) > 0.5)
    contact.gap[rows[better]], contact.normal[:, rows[better]] = gap[better], normal[:, better]


def _seed_directions(planes: Floats, best: Floats) -> Floats:
    """The best normal, then those of the nearest faces that point well away from the ones before."""
    seeds = [best[:3].T]
    offsets, columns = planes[:, 3].copy(), np.arange(len(planes))
    for _ in range(_SEEDS - 1):
        offsets[(seeds[-1][:, None] @ planes[:, :3])[:, 0] > _SEEDS_APART] += 4 * REACH
        seeds.append(planes[columns, :3, offsets.argmin(axis=1)])
    return np.transpose(seeds, (2, 0, 1))

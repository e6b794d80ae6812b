"""Quickhull (Barber, Dobkin and Huhdanpaa, 1996) for many clouds at once.

1. Start from a tetrahedron, and give each point outside it to a face that it is above.
2. For each face's farthest point, its eye, find all the faces that it sees.
3. Replace those by a cone from their horizon, hand their points on to the new faces, and go back to 2.

Departures: points lie on an integer grid and visibility is exact, so no facets need merging. And each round
inserts every point it can whose visible faces no other point of that round disturbs.

Half-edge `3 * face + k` runs from corner k of the face to the next corner.
"""

from typing import NamedTuple, cast

import numpy as np

from ..base import ArrayT, Bools, Floats, Ints, Job, Progress, chunks, dot, expand_ranges, finish, starts_of
from .exact_predicates import is_above, planes_through

MARGIN = 4.0  # A point must be this far outside to be inserted; less is the rounding to the grid.

# The faces of a tetrahedron whose last corner is above the first three, and their half-edges' twins.
TETRAHEDRON = np.array([[0, 2, 1], [0, 1, 3], [1, 2, 3], [2, 0, 3]])
_TETRAHEDRON_TWINS = np.array([9, 6, 3, 2, 8, 10, 1, 11, 4, 0, 5, 7])
_SIDES = np.arange(3)
_NOBODY = np.iinfo(np.intp).max
_CHUNK = 2**15  # Pairs of a point and a face.
_MOST_EYES = 2**15  # In one round, whose flood cannot pause.
STAGE = "Convex hull"


class _Horizon(NamedTuple):
    """Half-edges round the faces that eye points see, grouped by eye."""

    edges: Ints
    eyes: Ints  # The point that sees each edge's face.
    counts: Ints  # Edges per eye.


class Quickhull:
    """`points`, (3, n), holds the clouds end to end, and `tetrahedra`, (clouds, 4), starts each hull.

    `doubtful` points are inserted last, and only if they are still outside by then.
    """

    def __init__(self, points: Floats, counts: Ints, tetrahedra: Ints, doubtful: Bools) -> None:
        self._points, self._counts, self._doubtful = points, counts, doubtful
        self._random = np.random.default_rng(0)
        self._progress = Progress(STAGE, 0.0)
        self._used = 0
        self._corners: Ints = np.empty((0, 3), np.intp)
        self._twins: Ints = np.empty(0, np.intp)
        self._planes: Floats = np.empty((4, 0))
        self._alive: Bools = np.empty(0, bool)
        self._claims: Ints = np.empty(0, np.intp)  # The eye, by rank in this round, that sees each face.
        self._farthest: Ints = np.empty(0, np.intp)
        self._pending: Ints = np.empty(0, np.intp)  # Faces with points outside them.
        self._outside: Ints = np.empty(0, np.intp)
        self._homes: Ints = np.empty(0, np.intp)  # A face that each outside point sees.
        finish(self._add_faces(tetrahedra[:, TETRAHEDRON].reshape(-1, 3)))
        self._twins[: 3 * self._used] = (12 * np.arange(len(counts))[:, None] + _TETRAHEDRON_TWINS).ravel()

    def run(self) -> Job[Ints]:
        """The triangles of all the hulls, wound outward."""
        clouds = np.repeat(np.arange(len(self._counts)), self._counts)
        yield from self._assign(np.arange(len(clouds)), 4 * clouds, np.full(len(clouds), 4))
        while len(self._pending):
            horizon = self._clear_visible_faces()
            yield from self._pause_if_large()
            first_faces = self._used + starts_of(horizon.counts)
            yield from self._add_cones(horizon)
            yield from self._pause_if_large()
            orphaned = ~self._alive[self._homes]
            orphans, cones = self._outside[orphaned], self._claims[self._homes[orphaned]]
            self._outside, self._homes = self._outside[~orphaned], self._homes[~orphaned]
            self._pending = self._pending[self._alive[self._pending]]
            yield from self._assign(orphans, first_faces[cones], horizon.counts[cones])
        kept = []
        for part in chunks(self._used, 16 * _CHUNK):
            kept.append(self._corners[part][self._alive[part]])
            yield from self._pause_if_large()
        return np.concatenate(kept)

    def _pause_if_large(self) -> Job[None]:
        if len(self._doubtful) > _CHUNK:
            yield self._progress

    def _add_faces(self, corners: Ints) -> Job[Ints]:
        new = slice(self._used, self._used + len(corners))
        if new.stop > len(self._alive):
            room = 2 * new.stop + 256
            self._corners, self._alive = _grown(self._corners, room), _grown(self._alive, room)
            yield from self._pause_if_large()
            self._twins = _grown(self._twins, 3 * room)
            yield from self._pause_if_large()
            self._claims, self._farthest = _grown(self._claims, room), _grown(self._farthest, room)
            yield from self._pause_if_large()
            planes, self._planes = self._planes, np.empty((4, room))
            self._planes[:, : new.start] = planes[:, : new.start]
            yield from self._pause_if_large()
        self._corners[new], self._alive[new], self._claims[new] = corners, True, _NOBODY
        self._planes[:, new] = planes_through(*self._points.take(corners.T, axis=1).swapaxes(0, 1))
        self._used = new.stop
        return np.arange(new.start, new.stop)

    def _assign(self, points: Ints, first_faces: Ints, counts: Ints) -> Job[None]:
        """Give each point to the face in its range that it is highest above, or drop it as inside."""
        heights, homes = np.empty(len(points)), np.empty(len(points), np.intp)
        self._progress = Progress(STAGE, 1 - (len(self._outside) + len(points)) / len(self._doubtful))
        for part in chunks(len(points), 1 + _CHUNK * len(points) // max(int(counts.sum(dtype=np.int64)), 1)):
            faces, owner = expand_ranges(first_faces[part], counts[part])
            planes = self._planes.take(faces, axis=1)
            over = dot(planes, self._points.take(points[part], axis=1).repeat(counts[part], axis=1))
            over -= planes[3]
            heights[part] = np.maximum.reduceat(over, starts_of(counts[part]))
            highest = np.flatnonzero(over == heights[part][owner])
            homes[part][owner[highest]] = faces[highest]
            yield self._progress
        outside = np.flatnonzero(heights > MARGIN)
        points, homes = points[outside], homes[outside]
        heights = heights[outside] - 2.0**40 * self._doubtful[points]
        records = np.full(self._used - first_faces.min(initial=self._used), -np.inf)
        for part in chunks(len(points), 4 * _CHUNK):
            rows = homes[part] - self._used  # Counted from the end: only new faces get points.
            rising = np.flatnonzero(heights[part] > records[rows])
            rising = rising[np.argsort(heights[part][rising])]
            records[rows[rising]] = heights[part][rising]  # The last write wins.
            self._farthest[homes[part][rising]] = points[part][rising]
            yield from self._pause_if_large()
        self._pending = np.concatenate([self._pending, homes[self._farthest[homes] == points]])
        self._outside = np.concatenate([self._outside, points])
        self._homes = np.concatenate([self._homes, homes])

    def _sees(self, points: Floats, faces: Ints) -> Bools:
        planes = self._planes.take(faces, axis=1)
        heights = dot(planes, points) - planes[3]
        sees: Bools = heights > 0
        unsure = np.flatnonzero(np.abs(heights) < 1)
        if len(unsure):
            a, b, c = self._points.take(self._corners[faces[unsure]].T, axis=1).swapaxes(0, 1)
            sees[unsure] = is_above(a, b, c, points[:, unsure])
        return sees

    def _ends(self, edges: Ints) -> tuple[Ints, Ints]:
        corners = self._corners.reshape(-1)
        return corners[edges], corners[self._twins[edges]]

    def _nominate(self) -> Ints:
        """The faces whose farthest points compete in this round, in order of rank."""
        certain = self._pending[~self._doubtful[self._farthest[self._pending]]]
        faces = certain if len(certain) else self._pending
        if len(faces) > _MOST_EYES:
            return self._random.choice(faces, _MOST_EYES, replace=False)
        return self._random.permutation(faces)

    def _clear_visible_faces(self) -> _Horizon:
        """Flood the faces that each eye sees, where a better rank wins, and remove those of the winners."""
        faces = self._nominate()
        eyes = self._farthest[faces]
        places = self._points.take(eyes, axis=1)
        claims, ranks = self._claims, np.arange(len(faces))
        is_winning = np.ones(len(faces), bool)
        claims[faces] = ranks
        claimed, horizons, horizon_ranks = [faces], [], []
        while len(faces):
            edges, ranks = (3 * faces[:, None] + _SIDES).ravel(), ranks.repeat(3)
            faces = self._twins[edges] // 3
            sees = self._sees(places.take(ranks, axis=1), faces)
            horizons.append(edges[~sees])
            horizon_ranks.append(ranks[~sees])
            holders = claims[faces]
            is_winning[ranks[sees & (holders < ranks)]] = False
            taking = np.flatnonzero(sees & (holders > ranks) & is_winning[ranks])
            taking = taking[np.argsort(-ranks[taking])]
            faces, ranks, holders = faces[taking], ranks[taking], holders[taking]
            is_winning[holders[holders != _NOBODY]] = False
            claims[faces] = order = np.arange(len(faces))  # The last write wins: one taker a face.
            last = claims[faces]
            is_winning[ranks[ranks[last] != ranks]] = False
            claims[faces] = ranks
            going = (last == order) & is_winning[ranks]
            claimed.append(faces)
            faces, ranks = faces[going], ranks[going]

        edges, ranks = np.concatenate(horizons), np.concatenate(horizon_ranks)
        # Cones that share a horizon edge must meet convexly.
        across = claims[self._twins[edges] // 3]
        shared = np.flatnonzero(is_winning[ranks] & (across < ranks))
        shared = shared[is_winning[across[shared]]]
        a, b = (self._points.take(end, axis=1) for end in self._ends(edges[shared]))
        folded = is_above(a, b, places[:, ranks[shared]], places[:, across[shared]])
        is_winning[ranks[shared[folded]]] = False

        faces = np.concatenate(claimed)
        holders, cones = claims[faces], np.cumsum(is_winning) - 1
        self._alive[faces] = ~is_winning[holders]
        claims[faces] = np.where(is_winning[holders], cones[holders], _NOBODY)
        kept = np.flatnonzero(is_winning[ranks])
        kept = kept[np.argsort(ranks[kept])]
        return _Horizon(edges[kept], eyes[ranks[kept]], np.bincount(cones[ranks[kept]]))

    def _add_cones(self, horizon: _Horizon) -> Job[None]:
        starts, ends = self._ends(horizon.edges)
        bases = 3 * (yield from self._add_faces(np.stack([starts, ends, horizon.eyes], axis=1)))
        twins = self._twins
        # In this order, so that two new cones that share a horizon edge find each other.
        twins[twins[horizon.edges]] = bases
        twins[bases] = twins[horizon.edges]
        cone = horizon.eyes * len(self._doubtful)
        rising, falling = bases[np.argsort(cone + ends)] + 1, bases[np.argsort(cone + starts)] + 2
        twins[rising], twins[falling] = falling, rising


def _grown(array: ArrayT, length: int) -> ArrayT:
    """The new rows are left unwritten, so they cost nothing until they are used."""
    grown = np.empty((length, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return cast(ArrayT, grown)

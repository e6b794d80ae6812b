"""Keeping a move from taking the garment through itself, as in position-based dynamics (Müller et al. 2007).

1. Find the faces that cross or nearly do after the move, share no vertex, and were apart with no correction.
2. Each such pair had a plane between its faces before the move. Push the corners back to their own sides of
   such a plane, both faces alike. Go back to 1.
3. If that does not settle, take back the move of the faces that still cross, which always ends.

Departure: only where the move ends is tested, not its path.
"""

import numpy as np

from ...base import OF_DIAGONAL, SEAM, Bools, Floats, Ints, Steps, dot, group_any, group_sums, norm, unit
from ...mesh import closest_pairs, crossings, gap_by_planes, weld
from ...world import BoxIndex
from .garment import Garment
from .nearby import boxes_of, weights_round

_SEARCHES, _PROJECTIONS = 8, 24
_ROOM, _MOST_ROOM = 0.5, 2e-3  # Left between two faces: of what they had, and of the garment's size.
_TIGHT = 0.5  # Of that room: faces with less are parted, though they do not cross yet.
_GRAZE = 0.05 * OF_DIAGONAL  # Of the garment's size: faces with no more room were touching already.


class SelfContact:
    """Offsets are (3, n), and are measured from `garment`, whose own crossings are left as they are."""

    def __init__(self, garment: Garment) -> None:
        images, self._follow = garment.images, garment.follow
        self._count, rows = images.shape[1], images.reshape(-1, 3)
        self._points, self._faces = rows.T.copy(), garment.faces
        self._size = float(norm(np.ptp(self._points, axis=1)))
        self._welded = weld(rows, SEAM * self._size)[self._faces]
        self._first_copy = weld(images[0], SEAM * self._size)
        self._tangled: Bools | None = None

    def crossing(self, offsets: Floats, moved: Bools | None = None, share: float = 0.0) -> Steps[Ints]:
        """The (2, k) pairs of faces that the offsets make cross, or leave under this share of their room.

        Only faces with a vertex that `moved` are looked at.
        """
        moved, points = offsets.any(axis=0) if moved is None else moved, self._placed(offsets)
        asked = moved[self._faces % self._count].any(axis=0)
        pairs = yield from self._near(points, asked, share * _MOST_ROOM * self._size)
        if pairs.size:
            room = self._room(pairs)
            close = norm(self._apart(points, pairs)) <= share * room if share else True
            pairs = pairs[:, close & (room > _GRAZE * self._size)]
        if not pairs.size:
            return pairs
        if self._tangled is None:
            old = yield from self._near(self._points, np.ones_like(asked), 0.0)
            self._tangled = group_any(self._welded[:, old], self._points.shape[1])[self._welded].any(axis=0)
        # A crossing that was there before shifts to the next faces with the least move.
        return pairs[:, ~self._tangled[pairs].all(axis=0)]

    def parted(self, safe: Floats, wanted: Floats) -> Steps[Floats]:
        """Offsets near `wanted` with which no faces cross. There must be none with `safe`."""
        offsets, pairs, before = wanted, np.zeros((2, 0), dtype=np.intp), self._placed(safe)
        for _ in range(_SEARCHES):
            if not (found := (yield from self.crossing(offsets, (offsets != safe).any(axis=0), _TIGHT))).size:
                return offsets
            pairs = np.unique(np.hstack([pairs, found]), axis=1)
            offsets = yield from self._projected(offsets, pairs, unit(self._apart(before, pairs)))
        while (found := (yield from self.crossing(offsets, (offsets != safe).any(axis=0)))).size:
            stuck = group_any(self._first_copy[self._faces[:, found] % self._count], self._count)
            offsets = np.where(stuck[self._first_copy], safe, offsets)
        return offsets

    def around(self, pairs: Ints, share: float) -> Steps[Floats]:
        """For each vertex: 1 at these pairs of faces, fading to 0 at this share of the garment's size."""
        seeds = self._points[:, np.unique(self._faces[:, pairs] % self._count)]
        return (yield from weights_round(self._points[:, : self._count], seeds, share * self._size))

    def _room(self, pairs: Ints) -> Floats:
        return np.minimum(_ROOM * norm(self._apart(self._points, pairs)), _MOST_ROOM * self._size)

    def _placed(self, offsets: Floats) -> Floats:
        moves: Floats = np.einsum("knij,jn->ikn", self._follow, offsets)
        return self._points + moves.reshape(3, -1)

    def _apart(self, points: Floats, pairs: Ints) -> Floats:
        """The shortest vector from the second face of each pair to the first."""
        first, second = closest_pairs(*(points[:, self._faces[:, face]] for face in pairs))
        return first - second

    def _near(self, points: Floats, asked: Bools, reach: float) -> Steps[Ints]:
        """The pairs that may be within reach. At 0, those that cross."""
        parts, faces = [np.zeros((2, 0), dtype=np.intp)], np.flatnonzero(asked)
        if not len(faces):
            return parts[0]
        triangles = points.take(self._faces, axis=1)
        centre, half = boxes_of(triangles)
        index = yield from BoxIndex.of(centre[:, faces], half[:, faces] + reach)
        for other, place in index.overlaps(centre, half):
            pairs = np.array([faces[place], other])
            pairs = pairs[:, (pairs[0] < other) | ~asked[other]]
            ours, theirs = (self._welded.take(face, axis=1) for face in pairs)
            pairs = pairs[:, (ours[:, None] != theirs).all(axis=(0, 1))]
            first, second = (triangles.take(face, axis=2) for face in pairs)
            parts.append(
                pairs[:, _may_be_within(first, second, reach) if reach else crossings(first, second)[0]]
            )
            yield
        return np.hstack(parts)

    def _projected(self, offsets: Floats, pairs: Ints, normal: Floats) -> Steps[Floats]:
        room = self._room(pairs)
        corners = self._faces[:, pairs]  # (corner, face, k)
        image, vertex = np.divmod(corners, self._count)
        ways = np.einsum("cfkij,ik->jcfk", self._follow[image, vertex], normal)
        loaded = self._first_copy[vertex].ravel()
        for _ in range(_PROJECTIONS):
            height = dot(self._placed(offsets)[:, corners], normal[:, None, None])
            over, under = height[:, 0], height[:, 1]
            plane = (over.min(axis=0) + under.max(axis=0)) / 2
            push = np.stack(
                [np.maximum(plane + room / 2 - over, 0), np.minimum(plane - room / 2 - under, 0)], axis=1
            )
            if (np.abs(push) <= room / 8).all():
                break
            pushes = group_sums(loaded, (push != 0).ravel().astype(float), self._count)
            total = group_sums(loaded, (ways * push).reshape(3, -1), self._count)
            offsets = offsets + (total / np.maximum(pushes, 1))[:, self._first_copy]
            yield
        return offsets


def _may_be_within(first: Floats, second: Floats, reach: float) -> Bools:
    """By each one's plane, and for faces of one sheet by the line between their middles."""
    along = unit(first.mean(axis=1) - second.mean(axis=1))[:, None]
    beside = dot(first, along).min(axis=0) - dot(second, along).max(axis=0)
    return np.maximum(beside, gap_by_planes(first, second)) <= reach

"""What a bound is fitted to, without its position, rotation and even scale, so that fits can be kept."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from .... import core
from ....core.base import Floats, Job, Progress, chunks, finish
from ....core.bounds import box_between, point_bounds_job
from ....core.convex import convex_hull_job, convex_hulls_job
from ..geometry import Geometry
from .kinds import Bound, Kind, fit_job

_ALIKE = 2.0**-20  # Matrices that differ by less differ by float32 rounding.
_MANY_POINTS = 20_000
_MOST_POINTS = 300_000  # To hold at once, when gathering many instances.


class Piece:
    """The points of one mesh or loose part, shared by everything that shows it."""

    def __init__(self, points: Floats) -> None:
        self.points = points
        self.hull_points: Floats | None = None

    @property
    def fewest_points(self) -> Floats:
        """Points that have the same bounds as all of them."""
        return self.points if self.hull_points is None else self.hull_points

    @cached_property
    def box(self) -> core.AABB:
        return finish(point_bounds_job(self.points, np.eye(4)))

    @cached_property
    def reach(self) -> float:
        return float(np.abs(self.points).max())


_pieces: WeakKeyDictionary[Geometry | core.Mesh, Piece] = WeakKeyDictionary()


def piece_of(source: Geometry | core.Mesh) -> Piece:
    if source not in _pieces:
        _pieces[source] = Piece(source.points if isinstance(source, Geometry) else source.vertices)
    return _pieces[source]


class Arrangement:
    """Pieces under `matrices`, (n, 4, 4), and the bounds that have been fitted to them."""

    def __init__(self, pieces: tuple[Piece, ...], matrices: Floats) -> None:
        self.pieces, self.matrices = pieces, matrices
        self.fits: dict[tuple[Kind, int | None], Bound] = {}
        self._gathered: Floats | None = None

    def is_like(self, pieces: tuple[Piece, ...], matrices: Floats, distance: float) -> bool:
        """Whether only rounding differs, for pieces whose world coordinates are up to `distance`."""
        if pieces != self.pieces:
            return False
        change = np.abs(matrices - self.matrices)
        stretch = np.abs(matrices[:, :3, :3]).max(axis=(1, 2))
        reach = distance + float(np.abs(matrices[:, :3, 3]).max()) + pieces[0].reach
        is_stretched = (change[:, :3, :3].max(axis=(1, 2)) > _ALIKE * stretch).any()
        return bool(not is_stretched and change[:, :3, 3].max() <= _ALIKE / 2 * reach)

    def fit_job(self, kind: Kind, max_vertices: int | None) -> Job[Bound]:
        if (kind, max_vertices) not in self.fits:
            self.fits[kind, max_vertices] = yield from fit_job(
                kind, (yield from self._points()), max_vertices
            )
        return self.fits[kind, max_vertices]

    def _points(self) -> Job[Floats]:
        if len(self.pieces) == 1:
            return _placed(self.pieces[0].points, self.matrices)
        if self._gathered is None:
            if sum(len(piece.points) for piece in self.pieces) > _MANY_POINTS:
                yield from _find_hulls([piece for piece in set(self.pieces) if piece.hull_points is None])
            self._gathered = yield from self._gather()
        return self._gathered

    def _gather(self) -> Job[Floats]:
        gathered: list[Floats] = []
        added = 0
        for piece, matrices in by_piece(self.pieces, self.matrices):
            for part in chunks(len(matrices), 1 + _MOST_POINTS // len(piece.fewest_points)):
                if added > _MOST_POINTS:
                    gathered, added = [(yield from convex_hull_job(np.concatenate(gathered)))[0]], 0
                gathered.append(_placed(piece.fewest_points, matrices[part]))
                added += len(gathered[-1])
                yield Progress("Gathering points", 0.0)
        return np.concatenate(gathered)


_arrangements: WeakValueDictionary[tuple[tuple[Piece, ...], bytes], Arrangement] = WeakValueDictionary()


def arrangement_of(pieces: tuple[Piece, ...], matrices: Floats) -> Arrangement:
    """The same object for all copies of a thing, while any is in use."""
    steps = np.rint(matrices / _ALIKE * 2) + 0.0
    steps[:, :3, 3] = matrices[:, :3, 3] + 0.0
    return _arrangements.setdefault((pieces, steps.tobytes()), Arrangement(pieces, matrices))


def split_motion(matrices: Floats) -> tuple[Floats, Floats]:
    """A motion that keeps shapes, taken from the first matrix, and what is left of each without it."""
    left, stretches, right = np.linalg.svd(matrices[0, :3, :3])
    turn, scale = left @ right, stretches[0] or 1.0
    motion, rest = matrices[0].copy(), matrices.copy()
    motion[:3, :3] = turn * scale
    rest[:, :3, 3] -= motion[:3, 3]
    rest[:, :3] = turn.T / scale @ rest[:, :3]
    return motion, rest


def by_piece(pieces: Sequence[Piece], matrices: Floats) -> Iterator[tuple[Piece, Floats]]:
    rows = defaultdict(list)
    for row, piece in enumerate(pieces):
        rows[piece].append(row)
    return ((piece, matrices[picks]) for piece, picks in rows.items())


def box_around(boxes: Sequence[core.AABB]) -> core.AABB:
    """Around batches of boxes."""
    low = np.concatenate([box.minimum for box in boxes]).min(axis=0)
    return box_between(low, np.concatenate([box.maximum for box in boxes]).max(axis=0))


def _placed(points: Floats, matrices: Floats) -> Floats:
    placed: Floats = points @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]
    return placed.reshape(-1, 3)


def _find_hulls(pieces: list[Piece]) -> Job[None]:
    """A few at a time: together they are quicker, and what is done is kept if the job is dropped."""
    while pieces:
        totals = np.cumsum([len(piece.points) for piece in pieces[:200]])
        count = max(int(np.searchsorted(totals, _MOST_POINTS)), 1)
        batch, pieces = pieces[:count], pieces[count:]
        hulls = yield from convex_hulls_job([piece.points for piece in batch])
        for piece, (vertices, _) in zip(batch, hulls, strict=True):
            piece.hull_points = vertices

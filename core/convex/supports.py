"""Support points of many shapes at once, however the kinds are mixed, and of their Minkowski differences.

The difference A - B holds the origin exactly when A and B overlap.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import numpy as np

from ..base import Batch, Bools, Floats, Ints, Job, chunks, cross, dot, norm, unit
from .climbing import ClimbedHulls, prepare_hulls
from .shapes import Cone, ConvexShape, Hull, Primitive, primitive_support

# Preparing a hull for climbing costs as much as scanning it for a few hundred pairs.
_ALWAYS_SCANNED = 128
_NEVER_SCANNED = 1024
_PAIRS_WORTH_PREPARING = 256

_HEIGHTS_AT_ONCE = 2**15
_ROUND = 4e-7  # An ellipsoid this near to a ball is one: a float32 rotation distorts it as much.


class _Group(Protocol):
    def support(self, members: Ints, directions: Floats, /) -> Floats: ...


class _Primitives(NamedTuple):
    terms: Floats  # (2, 3, members)
    pointed: Bools

    def support(self, members: Ints, directions: Floats) -> Floats:
        box, radii = self.terms.take(members, axis=2)
        return primitive_support(box, radii, self.pointed[members], directions)


class _ScannedHulls:
    """Small hulls of about the same size, padded to one length by repeating points."""

    def __init__(self, hulls: Sequence[Hull]) -> None:
        slots = np.arange(max(len(hull.points) for hull in hulls))
        padded = [hull.points.take(slots, axis=0, mode="clip") - hull._bounds[0] for hull in hulls]
        self._table = np.ascontiguousarray(np.swapaxes(padded, 1, 2))
        self._points = np.ascontiguousarray(np.concatenate(padded).T)

    def support(self, hulls: Ints, directions: Floats) -> Floats:
        count, _, width = self._table.shape
        farthest = hulls * width
        for part in chunks(len(hulls), _HEIGHTS_AT_ONCE // width):
            rows = directions[:, part].T
            heights = (
                rows @ self._table[0] if count == 1 else (rows[:, None] @ self._table[hulls[part]])[:, 0]
            )
            farthest[part] += heights.argmax(axis=1)
        return self._points.take(farthest, axis=1)


class ShapeTable:
    """Shapes by number, each about its own centre. Build it with `shape_table`.

    A primitive has a second number, its first plus `len(shapes)`, for what is left without its ellipsoid.
    """

    def __init__(self, shapes: Sequence[ConvexShape], climbed: Sequence[int]) -> None:
        count = len(shapes)
        self.centres = np.zeros((3, count))
        self.terms = np.zeros((2, 3, 2 * count))  # A box grown by an ellipsoid. For a hull, its bounds.
        kinds = np.zeros(2 * count, np.intp)
        for number, shape in enumerate(shapes):
            if isinstance(shape, Hull):
                self.centres[:, number], self.terms[0, :, number] = shape._bounds
                kinds[number] = max(len(shape.points) - 1, 15).bit_length()
            elif isinstance(shape, Primitive):
                self.terms[..., number] = shape._terms()
        self.terms[0, :, count:] = self.terms[0, :, :count]
        kinds[list(climbed)] = -1
        self._kinds = kinds
        self._members = np.arange(2 * count)
        self._groups: dict[int, _Group] = {}
        for kind in set(kinds[:count].tolist()):
            numbers = np.flatnonzero(kinds == kind)
            if kind:
                hulls = [shape for number in numbers if isinstance(shape := shapes[number], Hull)]
                self._groups[kind] = ClimbedHulls(hulls) if kind < 0 else _ScannedHulls(hulls)
                self._members[numbers] = np.arange(len(numbers))
            else:
                pointed = np.array([isinstance(shape, Cone) for shape in shapes] * 2)
                self._groups[kind] = _Primitives(self.terms, pointed)

    def place(self, numbers: Ints, matrices: Floats) -> tuple["SupportMaps", Floats]:
        """These shapes under these matrices, (n, 4, 4), and where their centres go."""
        entries = matrices.transpose(1, 2, 0)
        linear = entries[:3, :3].copy()
        centres = np.einsum("ijn,jn->in", linear, self.centres.take(numbers, axis=1)) + entries[:3, 3]
        return SupportMaps(self, numbers, linear), centres

    def support(self, numbers: Ints, directions: Floats) -> Floats:
        members = self._members[numbers]
        if len(self._groups) == 1:
            return next(iter(self._groups.values())).support(members, directions)
        points, kinds = np.empty(directions.shape), self._kinds[numbers]
        for kind, group in self._groups.items():
            if len(rows := np.flatnonzero(kinds == kind)):
                points[:, rows] = group.support(members[rows], directions.take(rows, axis=1))
        return points


def shape_table(shapes: Sequence[ConvexShape], uses: Ints) -> Job[ShapeTable]:
    """A table of distinct shapes, given how many pairs each takes part in."""
    limits = np.where(uses < _PAIRS_WORTH_PREPARING, _NEVER_SCANNED, _ALWAYS_SCANNED)
    large = {i: s for i, s in enumerate(shapes) if isinstance(s, Hull) and len(s.points) > limits[i]}
    yield from prepare_hulls(list(large.values()))
    return ShapeTable(shapes, list(large))


@dataclass(frozen=True)
class SupportMaps(Batch):
    """One side of a batch of pairs: shapes under linear maps, each about its own centre."""

    table: ShapeTable
    numbers: Ints
    linear: Floats  # (3, 3, n): row, column, pair.

    def support(self, directions: Floats) -> Floats:
        local = self.table.support(self.numbers, np.einsum("ijn,in->jn", self.linear, directions))
        return np.einsum("ijn,jn->in", self.linear, local)

    def reach(self) -> Floats:
        """No point of a shape is farther than this from its centre."""
        extents = self.table.terms.sum(axis=0).take(self.numbers, axis=1)
        return norm(np.einsum("ijn,jn->in", np.abs(self.linear), extents))

    def is_curved(self) -> Bools:
        return self.table.terms[1].any(axis=0)[self.numbers]

    def ellipsoids(self) -> Floats:
        """The maps, (3, 3, n), that take the unit ball to each shape's curved term."""
        return self.linear * self.table.terms[1].take(self.numbers, axis=1)

    def cores(self) -> tuple["SupportMaps", Floats]:
        """Spheres as points and capsules as segments, where they are still round, and the radii removed."""
        if not self.table.terms[1].any():
            return self, np.zeros(len(self.numbers))
        maps = self.ellipsoids()
        gram = dot(maps[:, None], maps[:, :, None])
        square = np.trace(gram) / 3
        is_round = np.abs(gram - np.eye(3)[..., None] * square).max(axis=(0, 1)) < _ROUND * square
        numbers = self.numbers + is_round * self.table.centres.shape[1]
        return replace(self, numbers=numbers), np.sqrt(square) * is_round


class MinkowskiDifference(NamedTuple):
    """A batch of pairs, each with A's centre at the origin and scaled to lie within the unit ball."""

    a: SupportMaps
    b: SupportMaps
    offset: Floats  # B's centre.

    @property
    def size(self) -> int:
        return self.offset.shape[1]

    def keep(self, rows: Ints) -> "MinkowskiDifference":
        return MinkowskiDifference(self.a.keep(rows), self.b.keep(rows), self.offset.take(rows, axis=1))

    def support(self, directions: Floats) -> Floats:
        """Shape (6, n): the difference's farthest point, then the point of A that it comes from."""
        on_a = self.a.support(directions)
        return np.concatenate([on_a - self.b.support(-directions) - self.offset, on_a])

    def gap_along(self, normals: Floats) -> Floats:
        """Never more than the signed distance, and equal to it along the right normal."""
        return -dot(self.support(normals), normals)

    def is_curved(self) -> Bools:
        return self.a.is_curved() | self.b.is_curved()


@dataclass(frozen=True)
class Witness(Batch):
    """The answers for a batch of pairs, filled in as each finishes."""

    gap: Floats  # Along `normal`.
    normal: Floats
    witness: Floats  # (6, n): a point of the difference, ideally -gap * normal, and its point of A.
    converged: Bools

    @classmethod
    def blank(cls, count: int) -> "Witness":
        return cls(np.zeros(count), np.zeros((3, count)), np.zeros((6, count)), np.zeros(count, bool))


def perpendicular(vectors: Floats) -> Floats:
    """A unit vector square to each, even to a zero one."""
    across = cross(vectors, np.eye(3)[:, np.abs(vectors).argmin(axis=0)])
    across[0] += ~across.any(axis=0)
    return unit(across)

"""The nearest point to the origin on a point, segment or triangle that has just gained a vertex."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import TINY, Batch, Bools, Floats, Ints, cross

_NOISE = 1e-14
_SHORTEST = 1e-30  # Stands in for a length of zero, without letting any square overflow.


@dataclass(frozen=True)
class Simplex(Batch):
    """Up to three support points a pair, (6, k, n), newest first. A segment repeats its last."""

    vertices: Floats
    weights: Floats  # (k - 1, n): the shares of all but the first vertex in the nearest point.
    distance: Floats
    direction: Floats  # Unit, from the nearest point to the origin.

    def nearest(self) -> Floats:
        """Shape (6, n), like a support point."""
        first = self.vertices[:, :1]
        return first[:, 0] + ((self.vertices[:, 1:] - first) * self.weights).sum(axis=1)

    def grown(self, support: Floats) -> tuple["Simplex", Bools]:
        """The nearest edge or triangle at the new vertex, and whether a tetrahedron now holds the origin.

        Every candidate is measured by a point that really lies on it, so rounding in a sliver can make
        it lose but never win.
        """
        _, held, count = self.vertices.shape
        columns = np.arange(count)
        tip = support[:3, None]
        edges = self.vertices[:3] - tip
        lengths = _dot(edges, edges) + _SHORTEST**2
        toward = _dot(edges, -tip) / lengths  # Where the origin's foot is along each edge's line.
        shares = np.minimum(np.maximum(toward, 0.0), 1.0)
        feet = tip + shares * edges
        squares = _dot(feet, feet)
        best, square = _least(squares)
        picks = best * count + columns
        share, edge, foot = shares.take(picks), _pick(edges, picks), _pick(feet, picks)
        # Close to the origin, the foot's rounding along the edge would swamp its direction.
        away = foot - edge * (_dot(foot, edge) / lengths.take(picks) * ((share > 0) & (share < 1)))
        encloses = np.zeros(count, bool)
        if held == 1:
            vertices, weights = np.stack([support, self.vertices[:, 0]], axis=1), share[None]
        else:
            faces = _TipTriangles.at(tip, edges, lengths, toward)
            face, face_square = _least(faces.squares)
            face_picks = face * count + columns
            wins = face_square <= square * (1 + _NOISE)
            normal = _pick(faces.normals, face_picks) * np.copysign(1.0, faces.heights.take(face_picks))
            away, square = np.where(wins, normal, away), np.where(wins, face_square, square)
            weights = np.array(
                [np.where(wins, faces.u.take(face_picks), share), faces.v.take(face_picks) * wins]
            )
            vertices = np.empty((6, 3, count))
            vertices[:, 0] = support
            vertices[:, 1] = _pick(self.vertices, np.where(wins, face_picks, picks))
            vertices[:, 2] = _pick(self.vertices, np.where(wins, (face_picks + count) % (3 * count), picks))
            if held == 3:
                inward = faces.heights * np.copysign(1.0, -_dot(faces.normals[:, 0], edges[:, 2]))
                encloses = (inward > _NOISE * faces.spans).all(axis=0)
        direction = away / -np.maximum(np.sqrt(_dot(away, away)), TINY)
        return Simplex(vertices, weights, np.sqrt(square), direction), encloses


class _TipTriangles(NamedTuple):
    """The triangles between neighbouring edges at the new vertex."""

    normals: Floats
    spans: Floats  # The scale of the rounding in a normal.
    heights: Floats
    u: Floats  # The origin's foot is u of the one edge and v of the next.
    v: Floats
    squares: Floats  # Its squared distance, or a great one if it misses the triangle.

    @classmethod
    def at(cls, tip: Floats, edges: Floats, lengths: Floats, toward: Floats) -> "_TipTriangles":
        these, following = (slice(1), [1]) if len(lengths) == 2 else (slice(3), [1, 2, 0])
        first, second = edges[:, these], edges.take(following, axis=1)
        # Squaring the second edge to the first keeps a sliver's normal square to its long side.
        lean = _dot(first, second) / lengths[these]
        upright = second - lean * first
        width = _dot(upright, upright)
        v = _dot(-tip, upright) / (width + _SHORTEST**2)
        u = toward[these] - v * lean
        feet = tip + u * first + v * second
        other = lengths[following]
        misses = (u < 0) | (v < 0) | (u + v > 1) | (width <= _NOISE**2 * other)
        normals = cross(first, upright)
        spans = np.sqrt(lengths[these] * other)
        return cls(normals, spans, _dot(normals, tip), u, v, _dot(feet, feet) + misses * 1e9)


def _dot(u: Floats, v: Floats) -> Floats:
    """`base.dot` in one call, which matters for the many short fronts that end a batch."""
    return np.einsum("i...,i...->...", u, v)


def _least(values: Floats) -> tuple[Ints, Floats]:
    """`argmin` and `min` over a few rows, which NumPy's own `argmin` is slow at."""
    rows, least = np.zeros(values.shape[1], np.intp), values[0]
    for row in range(1, len(values)):
        rows = np.maximum(rows, (values[row] < least) * row)
        least = np.minimum(least, values[row])
    return rows, least


def _pick(vectors: Floats, picks: Ints) -> Floats:
    return vectors.reshape(len(vectors), -1).take(picks, axis=1)

"""How concave a part of the solid is, by chords between its points, and the plane that best cuts it.

A chord's *depth* is the furthest that it gets from the solid. Every chord lies in the part's hull, so the
deepest tells how far that hull would bulge, and none has to be built. The best plane severs the most depth.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ..base import TINY, Floats, Ints, cross, dot, golden, norm, spread_directions, unit
from ..mesh import area_vectors
from .pieces import Cell
from .solid import Solid

_DIRECTIONS = spread_directions(48)
_NORMALS = np.hstack([np.eye(3), spread_directions(48)[:, :24]])
_OVER_FACES, _MOST_LOOKED_AT = 40, 1500
_FOR_A_FACE = 1.1  # A cut along a face leaves no sliver, so it is preferred by this much.


def chord_depths(solid: Solid, starts: Floats, ends: Floats, count: int = 5) -> Floats:
    """At `count` points of each chord, (count, ...). The ends broadcast to (3, ...)."""
    along = ((np.arange(count) + 0.5) / count).astype(np.float32).reshape(-1, *[1] * (starts.ndim - 1))
    starts, ends = starts.astype(np.float32)[:, None], ends.astype(np.float32)[:, None]
    return solid.rough_distances(starts + (ends - starts) * along)


def extremes(points: Floats) -> Ints:
    """Some corners of the points' hull, spread all round it however thin it is."""
    offsets = points - points.mean(axis=1, keepdims=True)
    spread, axes = np.linalg.eigh(np.einsum("in,jn->ij", offsets, offsets))
    directions = axes @ (_DIRECTIONS / np.sqrt(spread.clip(1e-4 * spread[2] + TINY))[:, None])
    return np.unique(np.einsum("id,in->dn", directions, offsets).argmax(axis=1))


class Cluster:
    """Pieces that are to share a hull."""

    def __init__(self, pieces: Sequence[Cell], seed: int = 0) -> None:
        self.pieces, self.solid, self._seed = list(pieces), pieces[0].solid, seed
        triangles = np.concatenate([each.triangles for each in pieces], axis=2)
        normals = np.hstack([each.normals for each in pieces])
        areas = area_vectors(triangles)
        self.area = float(norm(areas).sum())
        # Points are drawn a hair into their piece, so that they have a side of a plane along a face.
        drawn = (
            triangles + 1e-3 * (triangles.mean(axis=1, keepdims=True) - triangles) - 1e-4 * normals[:, None]
        )
        drawn = drawn[..., :: 1 + drawn.shape[2] // _MOST_LOOKED_AT].reshape(3, -1)
        drawn = np.hstack([drawn, *(each.corners for each in pieces)])
        self.outline = drawn[:, extremes(drawn)]

        count = _OVER_FACES if triangles.size else 0
        ranks = np.arange(count) + _OVER_FACES * seed
        face = np.searchsorted(
            norm(areas).cumsum(), (np.arange(count) + golden(ranks)) / _OVER_FACES * self.area
        )
        face = face.clip(max=triangles.shape[2] - 1)
        (a, b, c), out = triangles[..., face].swapaxes(0, 1), np.sqrt(golden(7 * ranks + 3))
        on_faces = a + out * (b - a + golden(ranks**2) * (c - b))
        self._faces = np.vstack([unit(areas[:, face]), dot(unit(areas[:, face]), a)])
        self._points = np.hstack([self.outline, on_faces - 1e-4 * normals[:, face]])

    @cached_property
    def _chords(self) -> tuple[Ints, Floats]:
        ends = np.array(np.triu_indices(self._points.shape[1], 1))
        return ends, chord_depths(self.solid, self._points[:, ends[0]], self._points[:, ends[1]], 7)

    @cached_property
    def concavity(self) -> float:
        return float(self._chords[1].max(initial=0))

    def halves(self, plane: Floats | None = None) -> list["Cluster"]:
        """Cut by the best plane. There is only one if that misses."""
        plane = self.best_planes(1)[:, 0] if plane is None else plane
        sides = zip(*(piece.cut(plane) for piece in self.pieces), strict=True)
        return [Cluster(kept, self._seed) for side in sides if (kept := list(filter(None, side)))]

    def best_planes(self, count: int) -> Floats:
        """(4, count), best first. A convex part is cut across its length."""
        (first, second), along = self._chords
        points, depth = self._points, along.max(axis=0, initial=0)
        offsets = points - points.mean(axis=1, keepdims=True)
        axes = np.linalg.eigh(np.einsum("in,jn->ij", offsets, offsets))[1]
        if self.concavity < 1e-4:
            return np.append(axes[:, 2], axes[:, 2] @ points.mean(axis=1))[:, None]
        normals = np.hstack([axes, _NORMALS])
        heights = np.einsum("id,in->dn", normals, points)
        levels = heights.min(axis=1)[:, None] + np.ptp(heights, axis=1)[:, None] * np.arange(1, 8) / 8
        regular = np.vstack([normals.repeat(7, axis=1), levels.ravel()])
        planes = np.hstack([self._faces, self._through_notches(), regular])

        weights = np.zeros((points.shape[1],) * 2, np.float32)
        weights[first, second] = weights[second, first] = (depth / self.concavity) ** (2 + self._seed % 2)
        above = (np.einsum("ip,in->pn", planes[:3], points) > planes[3, :, None]).astype(np.float32)
        severed = (np.einsum("pn,nm->pm", above, weights) * (1 - above)).sum(axis=1)
        severed[: self._faces.shape[1]] *= _FOR_A_FACE
        return planes[:, np.argsort(-severed, kind="stable")[:count]]

    def _through_notches(self) -> Floats:
        """For deep chords, planes from their deepest point to the nearest point of the surface."""
        ends, along = self._chords
        deep = np.argsort(-along.max(axis=0), kind="stable")[: 3 * 40 : 3]
        start, end = self._points[:, ends[:, deep]].swapaxes(0, 1)
        point = start + (end - start) * (along[:, deep].argmax(axis=0) + 0.5) / len(along)
        away = self.solid.planes[self.solid.grid.node_at(point), :3].T.astype(float)
        foot = point - away * along[:, deep].max(axis=0)
        normals = unit(np.hstack([cross(away, cross(end - start, away)), end - start, away]))
        return np.vstack([normals, dot(normals, np.tile(foot, 3))])

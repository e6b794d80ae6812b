"""How concave a part of the solid is, by chords between its points, and the plane that best cuts it.

A chord's *depth* is the furthest that it gets from the solid. Every chord lies in the part's hull, so the
deepest tells how far that hull would bulge, and none has to be built. The best plane leaves the least depth.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..base import TINY, Floats, Ints, cross, dot, golden, norm, spread_directions, unit
from ..mesh import area_vectors
from .pieces import SolidPiece
from .solid import Solid

_DIRECTIONS = spread_directions(48)
_NORMALS = np.hstack([np.eye(3), _DIRECTIONS[:, :24]])
_OVER_FACES = 40  # Sample points on a part's faces, besides its extreme points.
_MOST_LOOKED_AT = 1500  # Triangles, to find those extreme points in.
_PLANES_TRIED = 40
_NOTCHES = 40  # Deep chords that give planes. Every third is taken, as the next deepest are much alike.
_INSET = 1e-4  # Points are drawn this far into their piece, so that they have a side of a plane along a face.
_FOR_BALANCE = 1.5  # The norm of the two sides' depths. Over 1, it favours even halves.


class CutRule(NamedTuple):
    """How planes are ranked, by the share of the chords' depth that they leave."""

    power: int  # Of each chord's depth.
    for_a_face: float  # A cut along a large face leaves no sliver, so its share counts only this much.
    indifference: float  # It is added to each share first, so that a face beats a slightly better plane.
    large: int = 1  # A face is large if so many of the part's sample points lie in its plane.


# No one rule suits all meshes. The first is for boxy ones, and the third for round ones.
CUT_RULES = (
    CutRule(3, 0.9, 1.0),
    CutRule(2, 0.5, 0.04, large=2),
    CutRule(4, 1.0, 0.0),
    CutRule(5, 0.5, 0.02, large=2),
)


def chord_depths(solid: Solid, starts: Floats, ends: Floats, count: int = 5) -> Floats:
    """At `count` points of each chord, (count, ...). The ends broadcast to (3, ...)."""
    along = ((np.arange(count) + 0.5) / count).astype(np.float32).reshape(-1, *[1] * (starts.ndim - 1))
    starts, ends = starts.astype(np.float32)[:, None], ends.astype(np.float32)[:, None]
    return solid.rough_distances(starts + (ends - starts) * along)


def points_on(triangles: Floats, outward: Floats, across: Floats) -> Floats:
    """A point of each triangle. Two numbers that fall evenly from 0 to 1 give points that fall evenly."""
    a, b, c = triangles.swapaxes(0, 1)
    return a + np.sqrt(outward) * (b - a + across * (c - b))


def _principal_axes(points: Floats) -> tuple[Floats, Floats, Floats]:
    """The points about their mean, their spread along each axis, least first, and the axes as columns."""
    offsets = points - points.mean(axis=1, keepdims=True)
    spread, axes = np.linalg.eigh(np.einsum("in,jn->ij", offsets, offsets))
    return offsets, spread, axes


def _extremes(points: Floats) -> Ints:
    """Some corners of the points' hull, spread all round it however thin it is."""
    offsets, spread, axes = _principal_axes(points)
    directions = axes @ (_DIRECTIONS / np.sqrt(spread.clip(1e-4 * spread[2] + TINY))[:, None])
    return np.unique(np.einsum("id,in->dn", directions, offsets).argmax(axis=1))


class Cluster:
    """Pieces that are to share a hull. The `rule` ranks its cuts, and varies the points sampled."""

    def __init__(self, pieces: Sequence[SolidPiece], rule: CutRule = CUT_RULES[1]) -> None:
        self.pieces, self.solid, self._rule = list(pieces), pieces[0].solid, rule
        triangles = np.concatenate([each.triangles for each in pieces], axis=2)
        normals = np.hstack([each.normals for each in pieces])
        areas = area_vectors(triangles)
        self.area = float(norm(areas).sum())
        drawn = (
            triangles + 1e-3 * (triangles.mean(axis=1, keepdims=True) - triangles) - _INSET * normals[:, None]
        )
        drawn = drawn[..., :: 1 + drawn.shape[2] // _MOST_LOOKED_AT].reshape(3, -1)
        drawn = np.hstack([drawn, *(each.corners for each in pieces)])
        self.outline = drawn[:, _extremes(drawn)]

        count = _OVER_FACES if triangles.size else 0
        ranks = np.arange(count) + _OVER_FACES * rule.power
        face = np.searchsorted(
            norm(areas).cumsum(), (np.arange(count) + golden(ranks)) / _OVER_FACES * self.area
        )
        face = face.clip(max=triangles.shape[2] - 1)
        on_faces = points_on(triangles[..., face], golden(7 * ranks + 3), golden(ranks**2))
        facing = unit(areas[:, face])
        self._face_planes = np.vstack([facing, dot(facing, triangles[:, 0, face])])
        self._points = np.hstack([self.outline, on_faces - _INSET * normals[:, face]])

    @cached_property
    def _chords(self) -> tuple[Ints, Floats]:
        ends = np.array(np.triu_indices(self._points.shape[1], 1))
        return ends, chord_depths(self.solid, self._points[:, ends[0]], self._points[:, ends[1]], 7)

    @cached_property
    def concavity(self) -> float:
        return float(self._chords[1].max(initial=0))

    def halves(self) -> list["Cluster"]:
        """Cut by the best plane that has some of the solid on each side. If none has, it is left whole."""
        for plane in self._best_planes().T:
            sides = zip(*(piece.cut(plane) for piece in self.pieces), strict=True)
            if all(kept := [list(filter(None, side)) for side in sides]):
                return [Cluster(side, self._rule) for side in kept]
        return [self]

    def _best_planes(self) -> Floats:
        """(4, k), best first. A convex part is cut across its length."""
        (first, second), along = self._chords
        points, depth = self._points, along.max(axis=0, initial=0)
        _, _, axes = _principal_axes(points)
        if self.concavity < 1e-4:
            return np.append(axes[:, 2], axes[:, 2] @ points.mean(axis=1))[:, None]
        normals = np.hstack([axes, _NORMALS])
        heights = np.einsum("id,in->dn", normals, points)
        levels = heights.min(axis=1)[:, None] + np.ptp(heights, axis=1)[:, None] * np.arange(1, 8) / 8
        regular = np.vstack([normals.repeat(7, axis=1), levels.ravel()])
        planes = np.hstack([self._face_planes, self._through_notches(), regular])

        weights = np.zeros((points.shape[1],) * 2, np.float32)
        weights[first, second] = weights[second, first] = (depth / self.concavity) ** self._rule.power
        heights = np.einsum("ip,in->pn", planes[:3], points) - planes[3, :, None]
        sides = np.array([heights > -_INSET / 4, heights < _INSET / 4], np.float32)
        shares = (np.einsum("spn,nm->spm", sides, weights) * sides).sum(axis=2) / weights.sum()
        left = np.linalg.norm(shares, _FOR_BALANCE, axis=0) + self._rule.indifference
        faces = self._face_planes
        samples = (np.abs(faces[:, None] - faces[..., None]).max(axis=0) < _INSET).sum(axis=1)
        left[np.flatnonzero(samples >= self._rule.large)] *= self._rule.for_a_face
        return planes[:, np.argsort(left, kind="stable")[:_PLANES_TRIED]]

    def _through_notches(self) -> Floats:
        """For deep chords, planes from their deepest point to the nearest point of the surface."""
        ends, along = self._chords
        deep = np.argsort(-along.max(axis=0), kind="stable")[: 3 * _NOTCHES : 3]
        start, end = self._points[:, ends[:, deep]].swapaxes(0, 1)
        point = start + (end - start) * (along[:, deep].argmax(axis=0) + 0.5) / len(along)
        away = self.solid.planes[self.solid.grid.node_at(point), :3].T.astype(float)
        foot = point - away * along[:, deep].max(axis=0)
        normals = unit(np.hstack([cross(away, cross(end - start, away)), end - start, away]))
        return np.vstack([normals, dot(normals, np.tile(foot, 3))])

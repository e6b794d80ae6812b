"""A mesh's own plane of symmetry, by fitting its mirror image onto it (Zabrodsky et al. 1995).

1. If most vertices have an exact partner across X = 0, or they balance about it, that is the plane.
2. Otherwise, from a few first guesses, pair a sample of mirrored vertices with their nearest ones, and take
   the plane that mirrors those pairs best. Repeat, as in iterative closest points. The worst pairs are left
   out, so that a parting or a pouch does not count.
3. A sample of a dense mesh lacks the exact partners. So go on with every vertex in a few columns across the
   best plane.

Departure: only planes within 45 degrees of X = 0 count, since the user asked for left and right.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ..base import SEAM, Floats, Ints
from .falloff import FALLOFFS

_ASKED, _AMONG = 400, 4000  # Vertices that are mirrored, and those that their partners are sought in.
_KEPT_AT_FIRST, _KEPT = 0.97, 0.7  # The share of the pairs that counts.
_ROUNDS = 30
_TILTS = np.linspace(-0.7, 0.7, 11)
_CELLS = 24  # Along the diagonal, in the grid of columns.
_LIKELY = 3  # The guesses that are tried even after a close fit.
_EXACT, _CLOSE, _LOPSIDED = 20 * SEAM, 0.004, 0.012  # Of the diagonal: the mean miss of a fit.
_BALANCED = 1e-4
_BETTER = 0.8  # A plane must miss by less than this share of what X = 0 does.
_X = np.array([1.0, 0.0, 0.0])


class SymmetryPlane(NamedTuple):
    """In the mesh's own space. The side of positive X is its left, as in Blender's rigs."""

    normal: Floats  # (3,), of unit length.
    offset: float
    thickness: float = 0.0  # A scan's centre line strays this far from it.

    def heights(self, points: Floats) -> Floats:
        return points @ self.normal - self.offset

    def mirrored(self, points: Floats) -> Floats:
        return points - 2 * self.heights(points)[:, None] * self.normal


def symmetry_plane(points: Floats, beside: Sequence[Floats] = ()) -> SymmetryPlane:
    """The plane of (n, 3) vertices, or X = 0 if they have none. Those that are not finite are left out.

    X = 0 is also kept if the vertices have their partners in meshes `beside` them, as one shoe does.
    """
    plane = SymmetryPlane(_X, 0.0)
    sample = _sample(points, _AMONG)
    if not len(sample := sample[np.isfinite(sample).all(axis=1)]):
        return plane
    size = float(np.linalg.norm(np.ptp(sample, axis=0)))
    if not size:
        return plane
    own, *others = (_columns(each, plane, size, len(points)) for each in (points, *beside))
    if len(own) and _pairs(_sample(own, _ASKED), np.vstack([own, *others]), plane)[2] <= _EXACT * size:
        return plane

    if _is_balanced(points):
        return plane

    best = plane._replace(thickness=_pairs(_sample(sample, _ASKED), sample, plane)[2])
    clearly_better = min(_BETTER * best.thickness, _LOPSIDED * size)
    for number, guess in enumerate(_guesses(sample)):
        if best.thickness <= (_EXACT * size if number < _LIKELY else _CLOSE * size):
            break
        fit = _fitted(sample, guess, size)
        if fit.normal[0] > 0.5**0.5 and fit.thickness < best.thickness:
            best = fit
    if len(points) > _AMONG and len(dense := _columns(points, best, size, len(points))):
        exact = _fitted(dense, best, size)
        best = exact if exact.thickness <= _EXACT * size else best
    return best if best.thickness < clearly_better else plane


def left_shares(heights: Floats, width: float) -> Floats:
    """From 0 on the right to 1 on the left, smoothly within a band of this width round the plane."""
    across = np.clip(heights / width + 0.5, 0, 1) if width else (np.sign(heights) + 1) / 2
    return FALLOFFS["SMOOTH"](across)


def _is_balanced(points: Floats) -> bool:
    """As an icosphere is about X = 0, though its vertices have their partners across other planes."""
    points = points[np.isfinite(points).all(axis=1)].astype(np.float64)
    x, *others = (points - points.mean(axis=0) * (1 - _X)).T
    return all(
        abs(x @ each) <= _BALANCED * np.sqrt((x @ x) * (each @ each)) for each in (np.ones_like(x), *others)
    )


def _guesses(points: Floats) -> Iterator[SymmetryPlane]:
    def halving(direction: Floats) -> SymmetryPlane:
        heights = points @ (normal := direction / np.linalg.norm(direction))
        return SymmetryPlane(normal, float(heights.min() + heights.max()) / 2)

    axes = np.linalg.eigh(np.cov(points.T))[1]
    axis = axes[:, np.abs(axes[0]).argmax()]
    yield from (SymmetryPlane(_X, float(points[:, 0].mean())), halving(_X), halving(axis * np.sign(axis[0])))
    tilted, few = [halving(np.array([1, y, z])) for y in _TILTS for z in _TILTS], _sample(points, _ASKED // 8)
    yield from sorted(tilted, key=lambda plane: _pairs(few, points, plane)[2])[:_LIKELY]


def _sample(points: Floats, count: int) -> Floats:
    """Every nth would follow the columns of a grid."""
    if len(points) > count:
        points = points[np.random.default_rng(0).choice(len(points), count, replace=False)]
    return points.astype(np.float64)


def _columns(points: Floats, plane: SymmetryPlane, size: float, total: int) -> Floats:
    """About `_AMONG` in every `total` vertices, chosen so that partners across the plane stay together."""
    share = _AMONG / total
    if share < 1:
        for axis in np.linalg.svd(plane.normal[None])[2][1:]:
            with np.errstate(invalid="ignore"):
                points = points[(points @ (axis * _CELLS / size) + share**0.5 / 2) % 1 < share**0.5]
    return _sample(points[np.isfinite(points).all(axis=1)], 4 * _AMONG)


def _pairs(
    asked: Floats, among: Floats, plane: SymmetryPlane, share: float = _KEPT
) -> tuple[Floats, Floats, float]:
    """The asked vertices that fit best, their partners, and how far those are from the images on average."""
    images = plane.mirrored(asked)
    partners = among[_nearest(images, among)]
    misses = np.linalg.norm(partners - images, axis=1)
    kept = np.argsort(misses)[: int(share * len(asked)) + 1]
    return asked[kept], partners[kept], float(misses[kept].mean())


def _nearest(points: Floats, among: Floats) -> Ints:
    middle = among[0]
    points, among = points - middle, among - middle
    # The squared distances, less each point's own square, in one matrix product.
    factors = np.vstack([-2 * among.T, (among**2).sum(axis=1)])
    return (np.column_stack([points, np.ones(len(points))]) @ factors).argmin(axis=1)


def _fitted(points: Floats, plane: SymmetryPlane, size: float) -> SymmetryPlane:
    asked = _sample(points, _ASKED)
    for share in _KEPT_AT_FIRST, _KEPT:  # From afar, the worst pairs are those that say most.
        last = np.inf
        for _ in range(_ROUNDS):
            ours, theirs, miss = _pairs(asked, points, plane, share)
            plane = plane._replace(thickness=miss)
            if miss <= SEAM * size or miss > 0.998 * last:
                break
            middle, last = (ours.mean(axis=0) + theirs.mean(axis=0)) / 2, miss
            spread = (ours - middle).T @ (theirs - middle)
            normal = np.linalg.eigh(spread + spread.T)[1][:, 0]
            normal = normal * np.copysign(1, normal[0])
            plane = SymmetryPlane(normal, float(normal @ middle), miss)
    return plane

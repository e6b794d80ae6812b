"""A capsule of small volume around a set of points.

An axis and a radius determine the ends, which leaves five numbers to choose. The volume has creases and
several minima, so they are found by the cross-entropy method (Rubinstein 1999).

1. Try many directions on the cloud's extreme points, and start from the best few that differ.
2. Draw trials round each start, fit a normal distribution to the best of them, and draw again.
3. After each round, drop the worse starts, and take in the points that stick out farthest.

Departures: the best trial so far is always kept, and the spread is measured from the previous mean.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints, Job, Progress, cross, dot, finish, read_only, unit
from .cloud import cloud_job, frames_around, outline_job
from .extremes import hemisphere
from .sphere import bounding_sphere_job, padded

_OUTLINE = 120
_DIRECTIONS = hemisphere(96)
_SWELLS = np.array([0.0, 0.01, 0.03, 0.07, 0.15, 0.3])  # Of the least radius: a fatter capsule is shorter.
_STARTS_BY_ROUND = (4, 2, 1, 1, 1)
_GENERATIONS, _POPULATION, _ELITE = 8, 64, 12
_WORTHWHILE = 1 - 1e-4  # A smaller gain does not justify leaving an exact start, such as a lathe's axis.


@dataclass(frozen=True, eq=False)
class BoundingCapsule:
    """What `bounding_capsule` returns: every point within `radius` of `center ± half_height * axis`.

    `center` and the unit `axis` are (3,).
    """

    center: Floats
    axis: Floats
    radius: float
    half_height: float

    @property
    def volume(self) -> float:
        return np.pi * self.radius**2 * (2 * self.half_height + 4 / 3 * self.radius)


class _Trials(NamedTuple):
    """Axes through `anchors` along unit `directions`, each (n, 3), with a swell for each."""

    anchors: Floats
    directions: Floats
    swells: Floats

    def keep(self, picks: Ints) -> "_Trials":
        return _Trials(self.anchors[picks], self.directions[picks], self.swells[picks])

    def volumes(self, points: Floats) -> Floats:
        along = self.directions @ points.T - (self.directions * self.anchors).sum(axis=1)[:, None]
        squares = (points**2).sum(axis=1) - 2 * self.anchors @ points.T - along**2
        squares += (self.anchors**2).sum(axis=1)[:, None]
        radius, bottom, top = _ends(along, np.maximum(squares, 0.0), self.swells)
        return np.pi * radius**2 * (np.maximum(top - bottom, 0.0) + 4 / 3 * radius)


def bounding_capsule(points: ArrayLike) -> BoundingCapsule:
    """A tight capsule around the points, (n, 3). It is never larger than their smallest sphere.

    Raises ValueError if there are no points, or they are not finite numbers of that shape.
    """
    return finish(bounding_capsule_job(points))


def bounding_capsule_job(points: ArrayLike) -> Job[BoundingCapsule]:
    cloud = yield from cloud_job(points)
    trials = _Trials(np.zeros((1, 3)), np.eye(3)[:1], np.zeros(1))
    if cloud.dimensions > 1:
        trials = yield from _search(cloud.local)
    best = None
    for anchor, direction, swell in zip(*trials, strict=True):
        capsule, _ = _around(cloud.local, anchor, direction, swell)
        if best is None or capsule.volume < best.volume * _WORTHWHILE:
            best = capsule
        yield Progress("Capsule", 1.0)
    assert best
    center, axis = read_only(cloud.to_world(best.center)), read_only(cloud.axes @ best.axis)
    length = cloud.size * best.half_height
    radius = padded(cloud.size * best.radius, np.abs(center) + length) if cloud.dimensions else 0.0
    capsule = BoundingCapsule(center, axis, radius, length)
    sphere = yield from bounding_sphere_job(cloud.points)
    if sphere.volume * _WORTHWHILE < capsule.volume:
        return BoundingCapsule(sphere.center, axis, sphere.radius, 0.0)
    return capsule


def _ends(along: Floats, squares: Floats, swells: Floats) -> tuple[Floats, Floats, Floats]:
    """Radius and segment, from each point's place along the axis and its squared distance from it."""
    radius_squared = squares.max(axis=-1) * (1 + swells) ** 2
    within_cap = np.sqrt(radius_squared[..., None] - squares)
    return np.sqrt(radius_squared), (along + within_cap).min(axis=-1), (along - within_cap).max(axis=-1)


def _around(points: Floats, anchor: Floats, direction: Floats, swell: Floats) -> tuple[BoundingCapsule, Ints]:
    """The capsule on this axis that holds every point, and the points that set its radius and its ends."""
    offsets = np.subtract(points.T, anchor[:, None], order="C")
    along, aside = direction @ offsets, cross(offsets, direction)
    squares = dot(aside, aside)
    radius, bottom, top = _ends(along, squares, swell)
    center = anchor + direction * (bottom + top) / 2
    capsule = BoundingCapsule(center, direction, float(radius), max(float(top - bottom) / 2, 0.0))
    squares += (along - np.clip(along, min(bottom, top), top)) ** 2
    return capsule, np.argpartition(-squares, min(24, len(points) - 1))[:24]


def _search(local: Floats) -> Job[_Trials]:
    """The best start, and the best that was made of any start."""
    working = np.arange(len(local)) if len(local) <= _OUTLINE else (yield from outline_job(local, _OUTLINE))
    starts = yield from _starts(local, local[working])
    frames = frames_around(starts.directions)
    radii = np.array([np.ptp(local[working] @ frame[:, :2], axis=0).max() / 2 for frame in frames])
    # A flat cloud has no length along its normal, and the axis must not vanish with it.
    lengths = np.maximum(np.ptp(starts.directions @ local[working].T, axis=1) / 2, 1e-3 * radii)

    def decode(start: Ints, parameters: Floats) -> _Trials:
        """Parameters, (starts, n, 5), shift and tilt the axis, in radii, and change the swell."""
        sideways = frames[start, :, :2].swapaxes(1, 2) * radii[start, None, None]
        anchors = starts.anchors[start, None] + parameters[..., :2] @ sideways
        directions = (starts.directions * lengths[:, None])[start, None] + parameters[..., 2:4] @ sideways
        swells = np.abs(starts.swells[start, None] + parameters[..., 4] / 2)
        return _Trials(anchors.reshape(-1, 3), unit(directions.reshape(-1, 3).T).T, swells.ravel())

    random = np.random.default_rng(0)
    alive = np.arange(len(frames))
    means, best = np.zeros((2, len(alive), 1, 5))
    spreads = np.tile(0.2**2 * np.eye(5), (len(alive), 1, 1))
    for done, count in enumerate(_STARTS_BY_ROUND):
        order = np.argsort(decode(alive, best).volumes(local[working]))[:count]
        alive, means, best, spreads = alive[order], means[order], best[order], spreads[order]
        for _ in range(_GENERATIONS):
            steps = random.normal(size=(_POPULATION, 5)) @ np.linalg.cholesky(spreads).swapaxes(1, 2)
            parameters = np.concatenate([best, means + steps], axis=1)
            volumes = decode(alive, parameters).volumes(local[working]).reshape(len(alive), -1)
            elite = np.take_along_axis(parameters, volumes.argsort(axis=1)[:, :_ELITE, None], axis=1)
            # Measured from the old mean, the spread stretches along a crease, and does not shrink to nothing.
            moves = elite - means
            spreads = 0.3 * spreads + 0.7 / _ELITE * moves.swapaxes(1, 2) @ moves + 1e-16 * np.eye(5)
            means, best = elite.mean(axis=1, keepdims=True), elite[:, :1]
        if len(working) < len(local):
            for anchor, direction, swell in zip(*decode(alive, best), strict=True):
                working = np.union1d(working, _around(local, anchor, direction, swell)[1])
                yield Progress("Capsule", done / len(_STARTS_BY_ROUND))
        yield Progress("Capsule", done / len(_STARTS_BY_ROUND))
    first = starts.keep(starts.volumes(local[working]).argmin(keepdims=True))
    return _Trials(*(np.concatenate(pair) for pair in zip(first, decode(alive, best), strict=True)))


def _starts(local: Floats, outline: Floats) -> Job[_Trials]:
    """The best of many directions that differ from each other, each through the middle of its projection."""
    principal = np.linalg.eigh(local.T @ local)[1].T
    directions = np.concatenate([principal, np.eye(3)[:1], _DIRECTIONS])
    across = frames_around(directions)[:, :, :2]
    projections = outline @ across
    anchors = (across @ (projections.min(axis=1) + projections.max(axis=1))[..., None])[..., 0] / 2
    volumes = _Trials(anchors, directions, np.full(len(directions), _SWELLS[2])).volumes(outline)
    volumes[:3] *= 0.95  # An axis of symmetry is worth a closer look.
    picks = []
    for _ in range(_STARTS_BY_ROUND[0]):
        picks.append(pick := volumes.argmin())
        volumes[np.abs(directions @ directions[pick]) > 0.95] = np.inf
        projection = outline - np.outer(outline @ directions[pick], directions[pick])
        anchors[pick] = (yield from bounding_sphere_job(projection)).center
    trials = _Trials(anchors, directions, volumes).keep(np.repeat(picks, len(_SWELLS)))
    trials = trials._replace(swells=np.tile(_SWELLS, len(picks)))
    best_swells = trials.volumes(outline).reshape(len(picks), -1).argmin(axis=1)
    return trials.keep(np.arange(len(picks)) * len(_SWELLS) + best_swells)

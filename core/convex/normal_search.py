"""A direct search for the normal of curved shapes that overlap almost equally in many directions.

EPA would have to tile all those directions. They form a ring round an axis of one of the shapes, or cover a
sphere, so this searches in latitude and longitude about such an axis.

1. Start from each of EPA's best normals, about each shape's axis and one oblique one.
2. On that meridian and some on either side, descend to the nearest least depth.
3. Keep the best few that differ, narrow the spread of meridians, and go back to 2.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..base import Batch, Floats, Ints, Job, Progress, cross, dot, norm, unit
from .supports import MinkowskiDifference, SupportMaps, perpendicular

_ODD_AXIS = np.array([0.48, 0.6, 0.64])  # For a ring round a polytope's edge, which may lie any way.
_STEPS = 5e-4 * 3.0 ** np.arange(8)
_PROBES = np.concatenate([-_STEPS[::-1], [0.0], _STEPS])
_TURNS = np.array([0.0, -0.5, 0.5, -1.0, 1.0])
_WIDEST_TURN = 0.8
_SHRINK = 0.4
_SAME_LATITUDE = 0.02
_CHORD_STEPS = 12
_SURVIVORS = (12, 8, 6, 5, 4, 4, 3, 3, 2, 2, 2, 1, 1, 1, 1, 1)  # Searches a pair, level by level.


@dataclass(frozen=True)
class _Meridians(Batch):
    """Great circles of directions, and a place on each as an angle from its pole."""

    owners: Ints
    poles: Floats
    equators: Floats
    angles: Floats

    def repeated(self, times: int) -> "_Meridians":
        return self.keep(np.arange(len(self)).repeat(times))

    def directions(self, angles: Floats) -> Floats:
        return np.cos(angles) * self.poles + np.sin(angles) * self.equators

    def probe(self, pairs: MinkowskiDifference, angles: Floats) -> Floats:
        """Rows: the angle, the support point in the meridian's plane, the depth, and the depth's slope."""
        cos, sin = np.cos(angles), np.sin(angles)
        support = pairs.support(cos * self.poles + sin * self.equators)
        x, y = dot(support, self.poles), dot(support, self.equators)
        return np.array([angles, x, y, x * cos + y * sin, y * cos - x * sin])


def least_depth(pairs: MinkowskiDifference, seeds: Floats) -> Job[Floats]:
    """The best normal for each pair that a search from its `seeds`, (3, k, n), finds."""
    count = pairs.size
    axes = np.stack([_axis(pairs.a), _axis(pairs.b), np.tile(_ODD_AXIS[:, None], count)], axis=2)
    axes *= np.copysign(1.0, dot(axes, _ODD_AXIS))
    poles = axes.repeat(seeds.shape[1], axis=2).reshape(3, -1)
    starts = np.tile(seeds.swapaxes(1, 2), 3).reshape(3, -1)
    east = cross(poles, starts)
    sines = norm(east)
    equators = np.where(sines > 1e-6, unit(cross(east, poles)), perpendicular(poles))
    owners = np.arange(count).repeat(len(sines) // count)
    searches = _Meridians(owners, poles, equators, np.arctan2(sines, dot(poles, starts)))
    for level, survivors in enumerate(_SURVIVORS):
        width = _WIDEST_TURN * _SHRINK**level
        turns = np.tile(_TURNS * width, len(searches))
        trials = searches.repeated(len(_TURNS))
        equators = np.cos(turns) * trials.equators + np.sin(turns) * cross(trials.poles, trials.equators)
        trials, depths = _descend(pairs, replace(trials, equators=equators))
        best = depths.reshape(-1, len(_TURNS)).argmin(axis=1) + np.arange(0, len(depths), len(_TURNS))
        searches = _best_distinct(trials.keep(best), depths[best].reshape(count, -1), width / 2, survivors)
        yield Progress("Penetrations", level / len(_SURVIVORS))
    return searches.directions(searches.angles)


def _best_distinct(searches: _Meridians, depths: Floats, turn: float, survivors: int) -> _Meridians:
    """Each pair's searches of least depth, passing over any that a better one would cover anyway."""
    order = depths.argsort(axis=1) + np.arange(0, depths.size, depths.shape[1])[:, None]
    poles, equators, angles = searches.poles[:, order], searches.equators[:, order], searches.angles[order]
    alike = (
        (dot(poles[..., None], poles[:, :, None]) > np.cos(_SAME_LATITUDE))
        & (dot(equators[..., None], equators[:, :, None]) > np.cos(turn))
        & (np.abs(angles[..., None] - angles[:, None]) < _SAME_LATITUDE)
    )
    covered = np.tril(alike, -1).any(axis=2)
    kept = covered.argsort(axis=1, kind="stable")[:, :survivors]
    return searches.keep(np.take_along_axis(order, kept, axis=1).ravel())


def _axis(side: SupportMaps) -> Floats:
    """The axis that a shape's curved term is most nearly round about."""
    maps = side.ellipsoids().transpose(2, 0, 1)
    vectors, sizes, _ = np.linalg.svd(maps)
    is_long = sizes[:, 0] - sizes[:, 1] > sizes[:, 1] - sizes[:, 2]
    axes = np.where(is_long, vectors[..., 0].T, vectors[..., 2].T)
    own_z = unit(side.linear[:, 2])
    return np.where((sizes[:, 2] >= 0.99 * sizes[:, 0]) & own_z.any(axis=0), own_z, axes)


def _descend(pairs: MinkowskiDifference, meridians: _Meridians) -> tuple[_Meridians, Floats]:
    """Go down each meridian to the nearest least depth."""
    count, middle = len(meridians), len(_STEPS)
    wide, columns = meridians.repeated(len(_PROBES)), np.arange(count)
    probes = wide.probe(pairs.keep(wide.owners), wide.angles + np.tile(_PROBES, count))
    probes = probes.reshape(5, count, -1)
    rising = probes[4] > 0
    rising[:, 0], rising[:, -1] = False, True
    above = np.where(
        rising[:, middle],
        middle + 1 - rising[:, middle::-1].argmin(axis=1),
        middle + rising[:, middle:].argmax(axis=1),
    )
    low, high = probes[:, columns, above - 1], probes[:, columns, above]
    best = np.where(low[3] < high[3], low, high)
    best = np.where(probes[3, :, middle] < best[3], probes[..., middle], best)
    pairs = pairs.keep(meridians.owners)
    for _ in range(_CHORD_STEPS):
        # The normal of the chord between the two support points lands on a crease, or halves a curve.
        width, x, y = (high - low)[:3]
        cos, sin = np.cos(low[0]), np.sin(low[0])
        step = np.arctan2(-(x * cos + y * sin), y * cos - x * sin)
        trial = meridians.probe(pairs, low[0] + np.where((step > 0) & (step < width), step, width / 2))
        best = np.where(trial[3] < best[3], trial, best)
        low, high = np.where(trial[4] > 0, low, trial), np.where(trial[4] > 0, trial, high)
    return replace(meridians, angles=best[0]), best[3]

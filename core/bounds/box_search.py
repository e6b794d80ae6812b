"""The search for the orientation of the smallest box around a convex hull.

O'Rourke (1985, "Finding minimal enclosing boxes") shows that two adjacent sides of that box each hold an
edge of the hull. So one of its axes lies on an arc of the hull's Gauss map, and given that axis, calipers
find the other two exactly.

1. Try every face's normal, unless a quick lower bound rules it out.
2. Sample every arc, and note the dips: the local minima of the volume.
3. Close in on the most promising dips.

Departure: he solves for every pair of edges, which is exact but takes cubic time.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..base import Batch, Bools, Floats, Ints, Job, Progress, expand_ranges, norm, starts_of
from .calipers import VolumeBound, flush_boxes, least_volumes_job, view_chunks
from .hull_surface import HullSurface

_FLAT = 1e-5  # Radians between faces that count as one.
_ALIKE = 1e-6


class GaussMap:
    """The normals of the planes that rest on a crease form an arc between those of its two faces.

    Creases that a symmetry of the hull swaps are twins, and one stands for all.
    `face_marks` is a number for each face, of order 1, that such a symmetry leaves unchanged.
    """

    def __init__(self, hull: HullSurface, face_marks: Floats) -> None:
        chords = norm((hull.normals[hull.left] - hull.normals[hull.right]).T)
        creases = np.flatnonzero(chords > _FLAT)
        self.hull = hull
        self.left, self.right = hull.left[creases], hull.right[creases]
        self.angles = 2 * np.arcsin(np.minimum(chords[creases] / 2, 1))

        tails, heads = ((hull.vertices[end[creases]] - hull.center).T for end in (hull.tails, hull.heads))
        marks = [self.angles, norm(tails), norm(heads), norm(heads - tails)]
        for faces in self.left, self.right:
            marks += [face_marks[faces], (hull.real_normals(hull.normals[faces]).T * tails).sum(axis=0)]
        rounded = np.rint(np.array(marks) / _ALIKE + 0.123)  # Offset, to keep round numbers off a border.
        self._by_family = np.lexsort(rounded)
        is_new = np.diff(rounded[:, self._by_family], prepend=np.inf).any(axis=0)
        self._family_sizes = np.diff(np.flatnonzero(is_new), append=len(creases))
        self.distinct: Ints = self._by_family[is_new]

    def directions(self, arcs: Ints, shares: Floats) -> Floats:
        angles, normals = self.angles[arcs, None], self.hull.normals
        from_left = np.sin(angles * (1 - shares[:, None])) * normals[self.left[arcs]]
        return self.hull.real_normals(
            from_left + np.sin(angles * shares[:, None]) * normals[self.right[arcs]]
        )

    def twins(self, families: Ints) -> tuple[Ints, Ints]:
        """Every arc that these entries of `distinct` stand for, and the entry that each came from."""
        members, owners = expand_ranges(starts_of(self._family_sizes)[families], self._family_sizes[families])
        return self._by_family[members], owners


_SPACING = (0.02, 0.1)  # Radians between samples on the whitened hull: the fewer its arcs, the closer.
_HOPELESS = 1.15  # No sample this far above the best has a better box beside it.
_MOST_WORK = 1e6  # Silhouette edges to spend on long arcs.
_DIPS, _MOST_DIPS = 24, 96
# Dips often bottom out at an end or in the very middle, which the close samples show at once.
_ZOOM = np.union1d(np.linspace(0.0, 1.0, 9), (1e-4, 0.5 - 1e-4, 0.5 + 1e-4, 1 - 1e-4))
_SETTLED = 1e-10  # Of the volume.
_MOST_ZOOMS = 18


class FirstAxes(NamedTuple):
    directions: Floats
    volumes: Floats


@dataclass(frozen=True)
class _Dips(Batch):
    """Stretches of arcs, from share `starts` to share `ends`, that hold a local minimum."""

    families: Ints
    starts: Floats
    ends: Floats
    lowest: Floats  # The share at which the volume was least.
    volumes: Floats
    bounds: Floats  # How low each could go, were it as steep as it looks.


def search_job(hull: HullSurface, tie: float) -> Job[FirstAxes]:
    """Directions for a box's first axis. Volumes within the fraction `tie` count as equal."""
    faces, planes = hull.distinct_planes()
    lower_bound = VolumeBound(hull)
    directions = hull.real_normals(hull.normals[faces])
    likeliest = directions[np.argsort(lower_bound(directions))[:16]]
    best = (yield from least_volumes_job(hull, likeliest)).min()
    volumes, is_exact = yield from _screen(hull, lower_bound, directions, best)
    on_faces = FirstAxes(directions[is_exact], volumes[is_exact])
    best = on_faces.volumes.min()
    to_beat = best * (1 - tie)  # A box that lies on a face is exact, and is what people expect.
    if to_beat <= hull.volume:
        return on_faces

    gauss_map = GaussMap(hull, np.where(is_exact, volumes / best, 0.0)[planes])
    dips = yield from _sample(gauss_map, lower_bound, volumes[planes], is_exact[planes], best)
    # Equal dips stay or go together, so that rounding does not pick among equal boxes.
    dips = dips.keep(np.argsort(dips.bounds)[:_MOST_DIPS])
    last_bound = dips.bounds[:_DIPS].max(initial=-np.inf)
    dips = dips.keep((dips.bounds <= last_bound + 4 * tie * best) & (dips.bounds < to_beat))
    found = [on_faces.directions[:0]]
    for zoom in range(_MOST_ZOOMS):
        if not len(dips):
            break
        dips = yield from _zoom(gauss_map, dips)
        best = min(best, dips.volumes.min())
        done = (dips.volumes - dips.bounds < _SETTLED * best) | (zoom == _MOST_ZOOMS - 1)
        done |= (dips.lowest == dips.starts) | (dips.lowest == dips.ends)  # It just climbs from there.
        better = dips.keep(done & (dips.volumes < to_beat))
        twins, dip = gauss_map.twins(better.families)
        found.append(gauss_map.directions(twins, better.lowest[dip]))
        dips = dips.keep(~done & (dips.bounds < min(to_beat, best * (1 + tie))))
    on_edges = np.concatenate(found)
    volumes = yield from least_volumes_job(hull, on_edges)
    return FirstAxes(np.concatenate([on_faces.directions, on_edges]), np.append(on_faces.volumes, volumes))


def smallest_boxes_job(hull: HullSurface, directions: Floats, limits: Floats) -> Job[tuple[Floats, Floats]]:
    """Axes, (n, 3, 3), and volumes of the boxes along these directions that are within each one's limit."""
    axes, volumes = [], []
    for part in view_chunks(hull, len(directions)):
        boxes = flush_boxes(hull, directions[part])
        picks = np.flatnonzero(boxes.volumes <= limits[part][boxes.views])
        axes.append(boxes.axes(picks))
        volumes.append(boxes.volumes[picks])
        yield Progress("Oriented box", 1.0)
    return np.concatenate(axes), np.concatenate(volumes)


def _screen(
    hull: HullSurface, lower_bound: VolumeBound, directions: Floats, best: float
) -> Job[tuple[Floats, Bools]]:
    """Volumes, and which are exact. The others are lower bounds, and hopeless."""
    volumes = lower_bound(directions)
    hopeful = volumes < best * _HOPELESS
    volumes[hopeful] = yield from least_volumes_job(hull, directions[hopeful])
    return volumes, hopeful


def _sample(
    gauss_map: GaussMap, lower_bound: VolumeBound, face_volumes: Floats, exact_faces: Bools, best: float
) -> Job[_Dips]:
    spacing = np.clip(np.sqrt(len(gauss_map.angles)) / 400, *_SPACING)
    steps = np.ceil(gauss_map.angles[gauss_map.distinct] / spacing).astype(np.intp)
    # A lathed shape with hundreds of sides has as many long arcs, all much alike, and long silhouettes too.
    long = np.flatnonzero(steps > 4)
    stride = 1 + int(steps[long].sum() * gauss_map.angles.sum() / np.pi / _MOST_WORK)
    steps[long[np.arange(len(long)) % stride > 0]] = 1
    step, families = expand_ranges(np.zeros_like(steps), steps + 1)
    arc, shares = gauss_map.distinct[families], step / steps[families]
    is_first, is_last = shares == 0, shares == 1
    face, inner = np.where(is_first, gauss_map.left[arc], gauss_map.right[arc]), ~(is_first | is_last)
    volumes, is_exact = face_volumes[face], exact_faces[face]
    directions = gauss_map.directions(arc[inner], shares[inner])
    volumes[inner], is_exact[inner] = yield from _screen(gauss_map.hull, lower_bound, directions, best)

    index = np.arange(len(step))
    before, after = index - ~is_first, index + ~is_last
    # A long arc that was passed over has samples only at its ends, which say nothing of its middle.
    is_exact &= (steps[families] > 1) | (gauss_map.angles[arc] <= spacing)
    bounds = 2 * volumes - np.maximum(volumes[before], volumes[after])
    is_dip = is_exact & (volumes <= np.minimum(volumes[before], volumes[after]))
    return _Dips(families, shares[before], shares[after], shares, volumes, bounds).keep(is_dip)


def _zoom(gauss_map: GaussMap, dips: _Dips) -> Job[_Dips]:
    """Sample each dip, and narrow it to the neighbours of its lowest sample."""
    shares = dips.starts[:, None] + _ZOOM * (dips.ends - dips.starts)[:, None]
    directions = gauss_map.directions(gauss_map.distinct[dips.families].repeat(len(_ZOOM)), shares.ravel())
    volumes = (yield from least_volumes_job(gauss_map.hull, directions)).reshape(shares.shape)
    rows, lowest = np.arange(len(volumes)), volumes.argmin(axis=1)
    sides = np.clip(lowest + [[-1], [1]], 0, len(_ZOOM) - 1)
    least, steps = volumes[rows, lowest], np.abs(_ZOOM[sides] - _ZOOM[lowest])
    slopes = (volumes[rows, sides] - least) / np.maximum(steps, 1e-4)
    bounds = least - slopes.max(axis=0) * steps.max(axis=0)
    starts, ends = shares[rows, sides]
    return _Dips(dips.families, starts, ends, shares[rows, lowest], least, bounds)

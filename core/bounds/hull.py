"""The convex hull as a bound, with an optional cap on its vertices."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints, Job, checked_count, checked_points, finish, norm, read_only, unit
from ..convex import CORNER_SIGNS, convex_hull_job
from ..mesh import area_vectors
from .cloud import Cloud, cloud_job, outline_job
from .extremes import spans_job
from .hull_surface import HullSurface, volume_job
from .obb import box_axes_job
from .plane_cutting import plane_cutting_job, poles_job
from .progressive_hull import progressive_hulls_job

FEWEST_VERTICES = 4

_OUTLINE = 1_500  # Extreme points, at most. Their hull gives the planes to cut by.
_DENSE = 20_000  # Points whose whole hull is worth avoiding.
_MOST_FACES = 600  # That plane cutting makes.
# The normals of the polytopes that plane cutting starts from, in terms of the smallest box's.
_BOX = [np.concatenate([np.eye(3), -np.eye(3)])]
_TETRAHEDRA = [CORNER_SIGNS[CORNER_SIGNS.prod(axis=1) == sign] for sign in (-1, 1)]
_TETRAHEDRA += [np.vstack([np.diag(corner), -corner]) for corner in CORNER_SIGNS]


@dataclass(frozen=True, eq=False)
class BoundingHull:
    """What `bounding_hull` returns: `vertices`, (v, 3), and `triangles`, (m, 3), wound outward.

    A flat hull has one side, and a line or a point has no triangles.
    """

    vertices: Floats
    triangles: Ints
    volume: float

    @property
    def is_flat(self) -> bool:
        """Whether it has no thickness, to a millionth of its size."""
        area = norm(area_vectors(self.vertices[self.triangles].T)).sum() / 2
        return bool(self.volume <= 1e-6 * np.linalg.norm(np.ptp(self.vertices, axis=0)) * area)


def thickened(hull: BoundingHull, thickness: float, max_vertices: int | None) -> BoundingHull:
    """The hull, grown to about this thickness along each of its axes where it has less."""
    offsets = hull.vertices - hull.vertices.mean(axis=0)
    points = hull.vertices
    for axis in np.linalg.eigh(offsets.T @ offsets)[1].T:
        if (missing := thickness - np.ptp(offsets @ axis)) > 0:
            points = np.vstack([points - missing / 2 * axis, points + missing / 2 * axis])
    return hull if points is hull.vertices else bounding_hull(points, max_vertices)


def bounding_hull(points: ArrayLike, max_vertices: int | None = None) -> BoundingHull:
    """The convex hull of the points, (n, 3). If that has over `max_vertices`, a larger one that has not.

    Raises ValueError if there are no points, if they are not finite numbers of that shape, or if
    `max_vertices` is not a whole number from 4 up.
    """
    return finish(bounding_hull_job(points, max_vertices))


def bounding_hull_job(points: ArrayLike, max_vertices: int | None = None) -> Job[BoundingHull]:
    if max_vertices is not None:
        max_vertices = checked_count(max_vertices, "max_vertices", FEWEST_VERTICES)
    vertices = checked_points(points)
    if max_vertices is None or not (yield from _is_clearly_over(vertices, max_vertices)):
        vertices, triangles = yield from convex_hull_job(vertices)
    if max_vertices is not None and len(vertices) > max_vertices:
        cloud = yield from cloud_job(vertices, ignore_noise=False)
        corners, triangles = yield from _capped(cloud, max_vertices)
        vertices = cloud.to_world(corners)
    return BoundingHull(
        read_only(vertices), read_only(triangles), (yield from volume_job(vertices, triangles))
    )


def _is_clearly_over(points: Floats, cap: int) -> Job[bool]:
    """Whether a dense cloud shows more extreme points than the cap, without its hull being built."""
    if len(points) <= _DENSE or cap > _MOST_FACES:
        return False
    cloud = yield from cloud_job(points)
    return len((yield from outline_job(cloud.local, 4 * cap))) > cap


def _capped(cloud: Cloud, cap: int) -> Job[tuple[Floats, Ints]]:
    """In the cloud's own frame."""
    if cloud.dimensions < 2:
        ends = cloud.local[[cloud.local[:, 0].argmin(), cloud.local[:, 0].argmax()]]
        return ends, np.empty((0, 3), np.intp)
    axes = yield from box_axes_job(cloud)
    if cloud.dimensions == 3:
        return (yield from _capped_solid(cloud.local, axes, cap, is_prism=False))
    # A prism on the flat points has each of their corners twice.
    prism = np.concatenate([cloud.local * (1, 1, 0) + (0, 0, height) for height in (-1, 1)])
    corners, _ = yield from _capped_solid(prism, axes, 2 * cap, is_prism=True)
    return (yield from convex_hull_job(corners[corners[:, 2] > 0] * (1, 1, 0)))


def _capped_solid(local: Floats, axes: Floats, cap: int, is_prism: bool) -> Job[tuple[Floats, Ints]]:
    """The smaller of two tries: plane cutting suits flat sides and tiny caps, a progressive hull the rest."""
    is_whole = len(local) <= max(_OUTLINE, 3 * cap) or cap > _MOST_FACES
    outline = local if is_whole else local[(yield from outline_job(local, min(200 + 3 * cap, _OUTLINE)))]
    hull = HullSurface(*(yield from convex_hull_job(outline)))
    points = (local - hull.center) @ hull.stretch
    unstretch = np.linalg.inv(hull.stretch)
    sides = unit(unstretch @ axes).T
    normals = hull.normals[hull.distinct_planes()[0]]
    poles = yield from poles_job(points, normals[:: 1 + len(normals) // (4 * _OUTLINE)])

    tries = []
    for shape in _BOX if cap >= 8 else _TETRAHEDRA:
        start = yield from poles_job(points, shape @ sides)
        tries.append((yield from plane_cutting_job(start, poles, min(cap // 2 + 2, _MOST_FACES))))
    if not is_prism:
        finer = hull.whitened
        if not is_whole or (len(finer) > 4 * cap and cap <= _MOST_FACES):
            finer = yield from plane_cutting_job(start, poles, min(cap + 8, _MOST_FACES))
        if (simpler := (yield from progressive_hulls_job([finer], cap))[0]) is not None:
            tries.append(simpler)
    surfaces = []
    for corners in tries:
        surfaces.append(HullSurface(*(yield from convex_hull_job(corners))))
    best = min(surfaces, key=lambda surface: surface.volume)
    return (yield from _grown_to_hold(best, points)) @ unstretch + hull.center, best.triangles


def _grown_to_hold(hull: HullSurface, points: Floats) -> Job[Floats]:
    """The vertices, moved out from the center by whatever rounding has left outside."""
    normals = hull.normals @ hull.stretch.T
    reach = (yield from spans_job(points, normals))[1] - normals @ hull.center
    room = (hull.normals * hull.whitened[hull.triangles[:, 0]]).sum(axis=1)
    return hull.center + (hull.vertices - hull.center) * max((reach / room).max(), 1.0)

"""Convex hulls of point clouds, which may be flat, repeated, full of coplanar points or far off.

1. Stretch each cloud to fill a cube, and round it to the integer grid of `exact_predicates.py`.
2. Run `quickhull.py`. A flat cloud is first given an apex, which is dropped afterwards.
3. If many vertices turn out to lie within flat faces, build the hull again with those inserted last.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ..base import (
    Bools,
    Floats,
    Ints,
    Job,
    Progress,
    checked_points,
    chunks,
    cross,
    dot,
    finish,
    group_any,
    group_sums,
    starts_of,
    unit,
)
from .exact_predicates import REACH, planes_through
from .quickhull import MARGIN, STAGE, Quickhull

_THINNEST = 1e-12  # Of the cloud's length: anything thinner is flat.
_SPARE_VERTICES = 0.02  # A hull is built again if a greater share of its vertices are not corners.
_CHUNK = 2**16  # Points or triangles between pauses.
_STARTING, _FINISHING = Progress(STAGE, 0.0), Progress(STAGE, 1.0)


class Polytope(NamedTuple):
    """A hull whose vertices are picked from a cloud."""

    picks: Ints  # Ascending.
    triangles: Ints  # Indices into `picks`.
    snapped: Floats  # The vertices, (3, v), stretched to fill a cube and rounded: these are exactly convex.
    steps: Floats  # One step along each axis of the grid, as rows.


class _Frame(NamedTuple):
    """A cloud stretched to fill the grid. A flat one has gained a last point, to make a pyramid."""

    snapped: Floats
    simplex: list[int]  # A point, the ends of a line, or a tetrahedron.
    steps: Floats


def convex_hull(points: ArrayLike) -> tuple[Floats, Ints]:
    """The hull's vertices, (v, 3), which are some of the points, and its triangles, wound outward.

    A flat cloud gives one side of its polygon. A line or a point gives its ends and no triangles.
    """
    return finish(convex_hull_job(points))


def convex_hull_job(points: ArrayLike) -> Job[tuple[Floats, Ints]]:
    return (yield from convex_hulls_job([points]))[0]


def convex_hulls_job(clouds: Sequence[ArrayLike]) -> Job[list[tuple[Floats, Ints]]]:
    """`convex_hull` of each cloud. Small clouds are much quicker together than one by one."""
    checked = [checked_points(cloud) for cloud in clouds]
    hulls = yield from polytopes_job(checked)
    return [(cloud[hull.picks], hull.triangles) for cloud, hull in zip(checked, hulls, strict=True)]


def polytopes_job(clouds: Sequence[Floats]) -> Job[list[Polytope]]:
    first_tries = yield from _build(clouds, [np.zeros(len(cloud), bool) for cloud in clouds])
    hulls = [hull for hull, _ in first_tries]
    # A point inserted early can end up in the middle of a flat face or a straight edge.
    untidy = [i for i, (_, spare) in enumerate(first_tries) if spare.mean() > _SPARE_VERTICES]
    second_tries = yield from _build(
        [clouds[i][hulls[i].picks] for i in untidy], [first_tries[i][1] for i in untidy]
    )
    for i, (hull, _) in zip(untidy, second_tries, strict=True):
        hulls[i] = hull._replace(picks=hulls[i].picks[hull.picks])
    return hulls


def _build(clouds: Sequence[Floats], doubtful: Sequence[Bools]) -> Job[list[tuple[Polytope, Bools]]]:
    """Each hull, and which of its vertices may not be corners."""
    frames = []
    for cloud, doubts in zip(clouds, doubtful, strict=True):
        frames.append((yield from _fit_frame(cloud, doubts)))
        yield _STARTING
    solid = [i for i, frame in enumerate(frames) if len(frame.simplex) == 4]
    built = {}
    if solid:
        counts = np.array([frames[i].snapped.shape[1] for i in solid])
        starts = starts_of(counts)
        snapped = np.concatenate([frames[i].snapped for i in solid], axis=1)
        tetrahedra = np.array([frames[i].simplex for i in solid]) + starts[:, None]
        doubts = np.concatenate([np.resize(doubtful[i], n) for i, n in zip(solid, counts, strict=True)])
        triangles = yield from Quickhull(snapped, counts, tetrahedra, doubts).run()
        spare = yield from _may_not_be_corners(snapped, triangles)
        groups = [triangles]
        if len(solid) > 1:
            owners = np.repeat(np.arange(len(solid), dtype=np.min_scalar_type(len(solid))), counts)
            owners = owners[triangles[:, 0]]  # Narrow integers sort in linear time.
            ends = np.cumsum(np.bincount(owners))
            groups = np.split(triangles[np.argsort(owners, kind="stable")], ends[:-1])
        for i, start, group in zip(solid, starts, groups, strict=True):
            yield _FINISHING
            hull = yield from _polytope(frames[i], group - start, len(clouds[i]))
            built[i] = hull, spare[start + hull.picks]
    return [built.get(i) or _ends_only(frame) for i, frame in enumerate(frames)]


def _polytope(frame: _Frame, triangles: Ints, count: int) -> Job[Polytope]:
    """Of triangles that index the frame, whose first `count` points are the cloud's."""
    if frame.snapped.shape[1] > count:
        triangles = triangles[(triangles < count).all(axis=1)]
    used = group_any(triangles, count)
    if count > _CHUNK:
        yield _FINISHING
    picks = np.flatnonzero(used)
    return Polytope(picks, (np.cumsum(used) - 1)[triangles], frame.snapped.take(picks, axis=1), frame.steps)


def _ends_only(frame: _Frame) -> tuple[Polytope, Bools]:
    picks = np.sort(frame.simplex)
    hull = Polytope(picks, np.empty((0, 3), np.intp), frame.snapped[:, picks], frame.steps)
    return hull, np.zeros(len(picks), bool)


def _fit_frame(cloud: Floats, doubtful: Bools) -> Job[_Frame]:
    """Find a large simplex, and stretch the cloud along its axes so that even a wafer becomes fat."""
    weights = 1.0 - 0.5 * doubtful
    offsets = np.subtract(cloud.T, cloud[0][:, None], order="C")
    size = np.abs(offsets).max() or 1.0
    offsets /= size
    simplex = [int((dot(offsets, offsets) * weights).argmax())]
    offsets -= offsets[:, simplex]
    noise = _THINNEST + 4 * np.spacing(np.abs(cloud[0]).max()) / size
    axes = np.zeros((3, 3))
    rest = offsets
    for axis in axes:
        if len(cloud) > _CHUNK:
            yield _STARTING
        squares = dot(rest, rest)
        if squares.max() <= noise**2:
            break
        simplex.append(int((squares * weights).argmax()))
        leaning = rest[:, simplex[-1]]
        axis[:] = unit(leaning - axes.T @ (axes @ leaning))
        rest = rest - axis[:, None] * (axis @ rest)

    if len(cloud) > _CHUNK:
        yield _STARTING
    local = axes @ offsets
    low, high = local.min(axis=1), local.max(axis=1)
    middle, step = (low + high) / 2, np.where(high > low, high - low, 1.0) / (2 * REACH)
    snapped = np.rint((local - middle[:, None]) / step[:, None])
    if len(simplex) == 3:
        snapped = np.concatenate([snapped, [[0.0], [0.0], [REACH]]], axis=1)
        simplex.append(len(cloud))
    elif dot(cross(axes[0], axes[1]), axes[2]) < 0:  # A mirrored frame would turn the faces inward.
        snapped[2], axes[2] = -snapped[2], -axes[2]
        simplex[:2] = simplex[1], simplex[0]
    return _Frame(snapped, simplex, size * step[:, None] * axes)


def _may_not_be_corners(snapped: Floats, triangles: Ints) -> Job[Bools]:
    """Vertices that do not stand clear of all their neighbours along their mean normal."""
    sums = np.zeros_like(snapped)
    for part in chunks(len(triangles), _CHUNK):
        normals = planes_through(*snapped.take(triangles[part].T, axis=1).swapaxes(0, 1))[:3]
        sums += group_sums(triangles[part].ravel(), normals.repeat(3, axis=1), snapped.shape[1])
        yield _FINISHING
    spare = np.zeros(snapped.shape[1], bool)
    for part in chunks(len(triangles), _CHUNK):
        starts, ends = triangles[part].ravel(), triangles[part][:, [1, 2, 0]].ravel()
        outward = unit(sums.take(starts, axis=1))
        level = dot(outward, snapped.take(starts, axis=1) - snapped.take(ends, axis=1)) < MARGIN
        spare[starts[level]] = True
        yield _FINISHING
    return spare

"""The hull of each part, and how far that bulges."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base import Floats, Ints, Job, Steps, golden, group_argmax, group_ranks, group_sums, norm, reporting
from ..bounds import bounding_hull_job, progressive_hulls_job
from ..convex import convex_hulls_job
from ..mesh import area_vectors
from .chords import Cluster, points_on
from .solid import Solid

_SAMPLES, _CLIMBERS, _ROUNDS = 500, 8, 4  # For each hull: points measured, those that climb, and their steps.
_TRIALS = 6  # In a step: a long and a short move towards each corner of the face.
# A narrow peak can lie between the samples. So the grid looks at more, and its highest are measured too.
_MORE_LOOKED_UP, _LIKELY = 11, 60
_FEWEST_TOGETHER, _MOST_TOGETHER = 12, 600  # Vertices. Beyond these, cutting planes do better.


class FittedHull(NamedTuple):
    vertices: Floats  # (v, 3)
    triangles: Ints
    bulge: float
    worst_point: Floats
    total: float  # The bulge, summed over the hull's area.


def fitted(parts: Sequence[Cluster], max_vertices: int | None) -> Steps[list[FittedHull]]:
    """Without a cap on the vertices, the bulges are quick estimates."""
    clouds = [np.hstack([piece.points for piece in part.pieces]).T for part in parts]
    hulls = yield from reporting(convex_hulls_job(clouds), None)
    if max_vertices:
        hulls = yield from reporting(_capped(hulls, max_vertices), None)
    return (yield from _measured(parts[0].solid, hulls, is_exact=max_vertices is not None))


def _capped(hulls: list[tuple[Floats, Ints]], cap: int) -> Job[list[tuple[Floats, Ints]]]:
    """Progressive hulls are quick together. What they cannot do, such as a flat hull, is done alone."""
    clouds = [vertices for vertices, _ in hulls]
    over = [
        number
        for number, (vertices, triangles) in enumerate(hulls)
        if _FEWEST_TOGETHER <= cap < len(vertices) <= _MOST_TOGETHER
        if len(triangles) == 2 * len(vertices) - 4
    ]
    simpler = yield from progressive_hulls_job([clouds[number] for number in over], cap)
    for number, fewer in zip(over, simpler, strict=True):
        clouds[number] = clouds[number] if fewer is None else fewer
    for number, cloud in enumerate(clouds):
        if len(cloud) > cap:
            clouds[number] = (yield from bounding_hull_job(cloud, cap)).vertices
    return (yield from convex_hulls_job(clouds))


def _measured(solid: Solid, hulls: Sequence[tuple[Floats, Ints]], is_exact: bool) -> Steps[list[FittedHull]]:
    """Points all over each hull are measured, and the worst few climb across their faces."""

    def distances(points: Floats) -> Steps[Floats]:
        return (yield from solid.distances(points)) if is_exact else solid.rough_distances(points)

    count = _SAMPLES * (_MORE_LOOKED_UP if is_exact else 1)
    # A line or a point stands as a triangle with no area.
    corners = [vertices[faces if len(faces) else [[0, -1, -1]]].T for vertices, faces in hulls]
    counts = np.array([each.shape[2] for each in corners])
    corners, hull = np.concatenate(corners, axis=2), np.arange(len(hulls)).repeat(counts)
    areas = norm(area_vectors(corners)) / 2 + 1e-12
    hull_areas, ranks = group_sums(hull, areas, len(hulls)), np.arange(len(hulls) * count)
    face = np.searchsorted((areas / hull_areas[hull]).cumsum(), (ranks + 0.5) / count)
    points = points_on(corners[..., face], golden(ranks), np.mod(ranks * 0.7548776662, 1.0))
    rough = solid.rough_distances(points).reshape(len(hulls), -1)
    kept = (ranks % (count // _SAMPLES) == 0).reshape(rough.shape)
    np.put_along_axis(kept, np.argpartition(rough, -_LIKELY)[:, -_LIKELY:], True, axis=1)
    face = np.append(face[kept.ravel()], np.arange(len(hull)).repeat(2))
    ends = np.stack([corners[:, 0], (corners[:, 1] + corners[:, 2]) / 2], axis=2).reshape(3, -1)
    points = np.hstack([points[:, kept.ravel()], ends])
    bulge, integrals = (yield from distances(points)), rough.mean(axis=1) * hull_areas

    best = np.flatnonzero(group_ranks(hull[face], bulge) < _CLIMBERS)
    points, bulge, face, each = points[:, best], bulge[best], face[best], np.arange(len(best))
    for turn in range(_ROUNDS):
        shares = np.array([[0.3], [0.08]]) / 2**turn
        trials = points[:, None, None] + (corners[:, :, None, face] - points[:, None, None]) * shares
        trials = trials.reshape(3, _TRIALS, -1)
        found = (yield from distances(trials.reshape(3, -1))).reshape(_TRIALS, -1)
        points = np.where(found.max(axis=0) > bulge, trials[:, found.argmax(axis=0), each], points)
        bulge = np.maximum(bulge, found.max(axis=0))
    worst = group_argmax(hull[face], bulge, len(hulls))
    return [
        FittedHull(*shape, float(bulge[at]), points[:, at], float(total))
        for shape, at, total in zip(hulls, worst, integrals, strict=True)
    ]

"""What stands in the way of a ray, or of a ball that is moved along a straight line."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..base import Floats, Job, Progress, chunks, norm, unit
from ..mesh import AXES, CHUNK, area_vectors, closest_pairs, closest_points, ray_frames, ray_hits
from ..world import Body, as_mesh
from .swept.tracks import box_of

_GRAZE = 1e-5  # Of the path's length, or of its distance from the origin: so little overlap does not block.
_HALVINGS = 40


class Blocker(NamedTuple):
    name: str
    distance: float  # How far along the path the ray or the ball's centre gets.
    point: Floats  # Where it meets the body.


def find_blockers(
    bodies: Sequence[Body], start: Floats, end: Floats, radius: float = 0.0
) -> Job[list[Blocker]]:
    """The bodies whose faces are in the way, nearest first. A path along a face is not blocked by it."""
    length = float(norm(end - start))
    if not length:
        raise ValueError("the two ends of the path are at the same place")
    graze = _GRAZE * max(length, float(np.abs([start, end]).max()) / 10)
    axes = np.linalg.svd((end - start)[None])[2]
    axes[0] = (end - start) / length
    low, high = np.full(3, -radius - graze), np.array([length, 0, 0]) + radius + graze  # In the path's frame.
    blockers = []
    for number in _near_the_path(bodies, axes, start, low, high):
        body = bodies[number]
        mesh, matrix, _ = as_mesh(body.shape, body.matrix, graze)
        vertices = axes @ (matrix[:3, :3] @ mesh.vertices.T + (matrix[:3, 3] - start)[:, None])
        hits = []
        for part in chunks(len(mesh.triangles), 8 * CHUNK):
            triangles = vertices.take(mesh.triangles[part].T, axis=1)
            is_close = ((high >= triangles.min(axis=1).T) & (low <= triangles.max(axis=1).T)).all(axis=1)
            if (close := triangles[..., is_close]).size:
                hits.append(
                    _ball_hits(close, length, radius, graze)
                    if radius > graze
                    else _ray_hits(close, length, graze)
                )
            yield Progress("Following the path", number / len(bodies))
        if (found := np.hstack([np.zeros((4, 0)), *hits])).size:
            distance, *point = found[:, found[0].argmin()]
            blockers.append(Blocker(body.name, float(distance), start + np.array(point) @ axes))
    return sorted(blockers, key=lambda blocker: (blocker.distance, blocker.name))


def _near_the_path(
    bodies: Sequence[Body], axes: Floats, start: Floats, low: Floats, high: Floats
) -> list[int]:
    boxes = np.array([box_of(body.shape) for body in bodies]).reshape(-1, 2, 3)
    matrices = np.array([body.matrix for body in bodies]).reshape(-1, 4, 4)
    linear = axes @ matrices[:, :3, :3]
    centre = (linear @ boxes.mean(axis=1)[..., None])[..., 0] + (matrices[:, :3, 3] - start) @ axes.T
    half = (np.abs(linear) * np.diff(boxes, axis=1)).sum(axis=2) / 2
    return np.flatnonzero(((centre - half <= high) & (centre + half >= low)).all(axis=1)).tolist()


def _on_path(distance: Floats) -> Floats:
    return np.array([distance, 0 * distance, 0 * distance])


def _ray_hits(triangles: Floats, length: float, graze: float) -> Floats:
    """A column for each hit: its distance, then its point. Both ends must be well off the face's plane."""
    hit, _, ahead = ray_hits(triangles, ray_frames(AXES[0]))
    passes = np.minimum(ahead, length - ahead) * np.abs(unit(area_vectors(triangles[..., hit]))[0]) > graze
    return np.vstack([ahead, _on_path(ahead)])[:, passes]


def _ball_hits(triangles: Floats, length: float, radius: float, graze: float) -> Floats:
    """The distance from a triangle is convex along the path, so it falls all the way to its least."""
    path = np.zeros_like(triangles)
    path[0, 1:] = length
    on_path, on_triangle = closest_pairs(path, triangles)
    hit = norm(on_path - on_triangle) < radius - graze
    triangles, late = triangles[..., hit], on_path[0, hit]
    early = np.zeros_like(late)
    for _ in range(_HALVINGS):
        middle = _on_path((early + late) / 2)
        meets = norm(closest_points(triangles, middle) - middle) < radius
        early, late = np.where(meets, early, middle[0]), np.where(meets, middle[0], late)
    return np.vstack([early, closest_points(triangles, _on_path(early))])

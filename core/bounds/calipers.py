"""Rotating calipers (Toussaint 1983) on a hull's silhouettes, for many viewing directions at once.

1. A silhouette is the edges between faces that look towards the viewer and faces that look away.
2. Sort them by angle. The rectangle of least area has a side on one of them.
3. For each edge, find the corners that the other three sides touch.

Departure: step 3 is one binary search for all edges, in place of turning the calipers from edge to edge.
"""

from typing import NamedTuple

import numpy as np

from ..base import Floats, Ints, Job, Progress, chunks, starts_of, unit
from ..mesh import area_vectors
from .cloud import ASKEW, frames_around
from .extremes import hemisphere
from .hull_surface import HullSurface

_TILT = 1e-8 * ASKEW[2]  # Keeps faces that are seen edge-on from facing either way at random.
_SPREAD = hemisphere(48)
_CHUNK = 2**18
_ROW = 8.0  # More than a full turn, so that one sort orders the edges by view and then by angle.


class Boxes(NamedTuple):
    """For each view, the boxes that have one axis along it and one side on an edge of its silhouette."""

    volumes: Floats
    views: Ints  # Ascending.
    sides: Floats  # The edge's direction in the view's frame, (2, n).
    frames: Floats  # One for each view.

    def axes(self, picks: Ints) -> Floats:
        frames = self.frames[self.views[picks]]
        x, y, z = frames.T
        cosine, sine = self.sides[:, picks]
        return np.array([cosine * x + sine * y, cosine * y - sine * x, z]).T


class VolumeBound:
    """A quick lower bound on `least_volumes_job`: the hull's projected area times its height.

    Leaving out vertices and summing faces that look the same way can only lower it.
    """

    def __init__(self, hull: HullSurface) -> None:
        heights = _SPREAD @ hull.whitened.T
        self._vertices = hull.vertices[np.union1d(heights.argmin(axis=1), heights.argmax(axis=1))]
        areas = area_vectors(hull.vertices[hull.triangles].T)
        groups = np.abs(hull.normals @ _SPREAD.T).argmax(axis=1)
        sides = np.sign((hull.normals * _SPREAD[groups]).sum(axis=1))
        self._areas = np.array([np.bincount(groups, row * sides) for row in areas]).T / 4

    def __call__(self, directions: Floats) -> Floats:
        projected = np.abs(self._areas @ directions.T).sum(axis=0)
        return projected * np.ptp(self._vertices @ directions.T, axis=0)


def least_volumes_job(hull: HullSurface, directions: Floats) -> Job[Floats]:
    """The volume of the smallest box that has an axis along each unit direction, (n, 3)."""
    volumes = np.empty(len(directions))
    for part in view_chunks(hull, len(directions)):
        boxes = flush_boxes(hull, directions[part])
        volumes[part] = np.minimum.reduceat(boxes.volumes, starts_of(np.bincount(boxes.views)))
        yield Progress("Oriented box", part.stop / len(directions))
    return volumes


def view_chunks(hull: HullSurface, count: int) -> list[slice]:
    return list(chunks(count, min(1 + _CHUNK // len(hull.tails), 1024)))


def flush_boxes(hull: HullSurface, directions: Floats) -> Boxes:
    facing = hull.normals @ (unit((directions @ hull.stretch).T) + _TILT[:, None]) > 0
    edges, views = np.divmod(np.flatnonzero(facing[hull.left] != facing[hull.right]), len(directions))
    frames = frames_around(directions)
    along = (hull.vertices[hull.heads] - hull.vertices[hull.tails]).T.take(edges, axis=1)
    along *= np.where(facing[hull.left[edges], views], 1.0, -1.0)
    x, y = ((axis.take(views, axis=1) * along).sum(axis=0) for axis in frames.T[:2])

    # Laid end to end in order of angle, the edges are the silhouette. Each closes, so one sum serves all.
    angles = np.arctan2(y, x)
    order = np.argsort(views * _ROW + angles)
    views, angles = views[order], angles[order]
    keys = views * _ROW + angles
    corners = np.concatenate([[0.0], np.cumsum((x + 1j * y)[order])])

    def touched(quarter_turns: int) -> Floats:
        turned = angles + quarter_turns * np.pi / 2
        turned -= 2 * np.pi * (turned > np.pi)
        return corners[np.searchsorted(keys, views * _ROW + turned)]

    cosine, sine = np.cos(angles), np.sin(angles)
    length, width = touched(1) - touched(3), touched(2) - corners[1:]
    areas = (length.real * cosine + length.imag * sine) * (width.imag * cosine - width.real * sine)
    heights = np.ptp(directions @ hull.vertices.T, axis=1)
    return Boxes(areas * heights[views], views, np.array([cosine, sine]), frames)

"""Geometry about the Z axis, in which every turn is worked out.

A turning point stays on its *ring*, the circle of its radius and height. So two things can only meet where
they share rings, and a box of radii and heights bounds a thing throughout a turn. Such a *ring box* is
(low or high, radius or height, n). Along a ring, any dot product is a sinusoid of the angle.
"""

from typing import NamedTuple

import numpy as np

from ...base import TINY, Bools, Floats, dot, unit
from ...mesh import area_vectors, edges, ray_frames

FULL_TURN = 2 * np.pi
LEVEL = 1e-3  # The sine of a slope that counts as level.
STEEP = 0.27  # A face that meets its rings at a greater sine is met head on. A 12-gon's sides are just under.


class Hit(NamedTuple):
    """Where a turn is stopped."""

    angle: float  # Zero or more. A full turn if nothing is hit.
    pair: int  # Or -1.
    point: Floats


def axis_frame(origin: Floats, axis: Floats) -> Floats:
    """The rigid 4x4 matrix from the world to a frame whose Z is this unit axis."""
    frame = np.eye(4)
    frame[:3, :3] = ray_frames(axis[:, None])[..., 0].T
    frame[:3, 3] = -frame[:3, :3] @ origin
    return frame


def turned(points: Floats, angle: Floats) -> Floats:
    """(3, ..., n) points, each by its own angle."""
    cos, sin, (x, y, z) = np.cos(angle), np.sin(angle), points
    return np.array([x * cos - y * sin, x * sin + y * cos, z])


def radius(points: Floats) -> Floats:
    return np.sqrt(points[0] * points[0] + points[1] * points[1])


def moment(points: Floats, directions: Floats) -> Floats:
    """How fast turning points go along these directions, for each radian."""
    return points[0] * directions[1] - points[1] * directions[0]


def normal_speeds(triangles: Floats) -> Floats:
    """How fast each corner goes out along its face's normal, (corner, n)."""
    return moment(triangles, unit(area_vectors(triangles))[:, None])


def are_tangential(triangles: Floats) -> Bools:
    """The faces that lie along their rings at every corner, so that they can rub but not meet head on."""
    return (np.abs(normal_speeds(triangles)) <= STEEP * radius(triangles)).all(axis=0)


def sinusoid(still: Floats, turning: Floats) -> Floats:
    """Their dot product, as the factors of the angle's cosine and sine, and a constant."""
    return np.array(
        [still[0] * turning[0] + still[1] * turning[1], moment(turning, still), still[2] * turning[2]]
    )


def roots(wave: Floats) -> Floats:
    """The angles at which a sinusoid falls through zero and rises through it. NaN if it never does."""
    amplitude, phase = radius(wave), np.arctan2(wave[1], wave[0])
    has_roots = np.abs(wave[2]) < amplitude
    apart = np.arccos(np.where(has_roots, -wave[2], np.nan) / np.maximum(amplitude, TINY))
    return np.array([phase + apart, phase - apart])


def ring_boxes(corners: Floats) -> Floats:
    """Of (axis, corner, n) triangles, segments or points."""
    least = radius(corners[:, 0])
    if count := corners.shape[1] - 1:
        along = edges(corners) if count == 2 else corners[:, ::-1] - corners
        along[2] = 0
        share = np.clip(-dot(corners, along) / np.maximum(dot(along, along), TINY), 0, 1)
        least = radius(corners + along * share).min(axis=0)
        if count == 2:
            side = moment(corners, along)
            least[(side > 0).all(axis=0) | (side < 0).all(axis=0)] = 0  # The axis goes through it.
    return np.array([[least, corners[2].min(axis=0)], [radius(corners).max(axis=0), corners[2].max(axis=0)]])


def ring_overlap(first: Floats, second: Floats) -> Floats:
    """How far two ring boxes reach into each other, in radius and in height. Negative if they are apart."""
    return np.minimum(first[1] - second[0], second[1] - first[0])


def shared_rings(first: Floats, second: Floats) -> Floats:
    return np.array([np.maximum(first[0], second[0]), np.minimum(first[1], second[1])])


def holds(outer: Floats, inner: Floats) -> Bools:
    return ((outer[0] <= inner[0]) & (inner[1] <= outer[1])).all(axis=0)

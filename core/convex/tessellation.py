"""Convex shapes as triangle meshes."""

import math

import numpy as np

from ..base import Floats, Ints, checked_length
from .hull import convex_hull
from .shapes import CORNER_SIGNS, Box, Capsule, Cone, ConvexShape, Cylinder, Ellipsoid, Hull, Sphere

MAX_SEGMENTS_OF_BALL = 512  # 262,144 triangles, within 4e-5 of the largest radius.
MAX_SEGMENTS_OF_CIRCLE = 4096  # 16,384 triangles, within 3e-7 of the radius.

_BOX_QUADS = np.array([[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]])


def tessellate(shape: ConvexShape, error: float) -> tuple[Floats, Ints]:
    """Vertices on the shape, and closed triangles wound outward, within `error` of it up to the caps above.

    Boxes and hulls are exact. A hull with no volume comes out as `convex_hull` gives it.
    """
    error = checked_length(error, "error")
    if isinstance(shape, Hull):
        return convex_hull(shape.points)
    if isinstance(shape, Box):
        return CORNER_SIGNS * shape.half_extents, _split(_BOX_QUADS)
    if isinstance(shape, Cylinder | Cone):
        radius, height = shape.radius, shape.half_height
        rim = [(radius, -height)] if isinstance(shape, Cone) else [(radius, -height), (radius, height)]
        segments = _segments(radius, error, MAX_SEGMENTS_OF_CIRCLE)
        return _revolve(np.array([(0.0, -height), *rim, (0.0, height)]), segments)
    if isinstance(shape, Ellipsoid):
        vertices, triangles = _capsule(1.0, 0.0, error / (shape.radii.max() or 1.0))
        return vertices * shape.radii, triangles
    if isinstance(shape, Sphere | Capsule):
        return _capsule(shape.radius, shape.half_height if isinstance(shape, Capsule) else 0.0, error)
    raise ValueError(f"shape must be one of the seven convex shapes, not {type(shape).__name__}")


def _segments(radius: float, error: float, most: int) -> int:
    """Chords that stay within `error` of a circle: a multiple of 4, so that the bounds are exact."""
    half_angle = math.acos(max(1 - error / radius, 0.0)) if radius else math.pi
    return min(4 * math.ceil(math.pi / max(half_angle, math.pi / most) / 4), most)


def _capsule(radius: float, half_height: float, error: float) -> tuple[Floats, Ints]:
    segments = _segments(radius, error / 2, MAX_SEGMENTS_OF_BALL)  # It sags both round and along.
    angles = np.linspace(0, np.pi / 2, segments // 4 + 1)
    top = np.stack([radius * np.sin(angles), half_height + radius * np.cos(angles)], axis=1)
    bottom = top * (1, -1)
    return _revolve(np.concatenate([bottom if half_height else bottom[:-1], top[::-1]]), segments)


def _revolve(profile: Floats, segments: int) -> tuple[Floats, Ints]:
    """Turn (radius, z) points about Z. They run upward, and the first and last are on the axis."""
    angles = np.arange(segments) * (2 * np.pi / segments)
    radii, heights = profile[1:-1].T[..., None]
    rings = np.stack(np.broadcast_arrays(radii * np.cos(angles), radii * np.sin(angles), heights), axis=-1)
    vertices = np.concatenate([[(0, 0, profile[0, 1])], rings.reshape(-1, 3), [(0, 0, profile[-1, 1])]])
    here = np.arange(-segments + 1, len(vertices) + segments - 1).reshape(-1, segments)
    here = here.clip(0, len(vertices) - 1)  # The first and last rings close to the poles.
    ahead = np.roll(here, -1, axis=1)
    triangles = _split(np.stack([here[:-1], ahead[:-1], ahead[1:], here[1:]], axis=-1).reshape(-1, 4))
    return vertices, triangles[(triangles != triangles[:, [1, 2, 0]]).all(axis=1)]


def _split(quads: Ints) -> Ints:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)

"""The kinds of bound, and one record that can stand for any of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from .... import core
from ....core.base import Floats, Job
from ....core.bounds import (
    bounding_capsule_job,
    bounding_hull_job,
    bounding_sphere_job,
    frames_around,
    oriented_bounds_job,
)

Kind = Literal["AABB", "LOCAL", "EIGHT_CORNER", "OBB", "SPHERE", "CAPSULE", "HULL"]

LABELS: dict[Kind, str] = {
    "AABB": "AABB",
    "LOCAL": "Local Box",
    "EIGHT_CORNER": "Eight-Corner",
    "OBB": "OBB",
    "SPHERE": "Sphere",
    "CAPSULE": "Capsule",
    "HULL": "Hull",
}
FIXED_AXES: tuple[Kind, ...] = ("AABB", "LOCAL", "EIGHT_CORNER")  # They are measured, and need no search.
BOXES: tuple[Kind, ...] = (*FIXED_AXES, "OBB")
ONLY_SHOWN: tuple[Kind, ...] = ("LOCAL", "EIGHT_CORNER")  # Add Bounds makes no objects of these.

UNITY_VERTICES = 129  # A hull has at most 2 V - 4 triangles, and Unity takes 255.


@dataclass(frozen=True, eq=False)
class Bound:
    """A box, a sphere or a capsule along Z, under a rigid `matrix`; or a hull, under any.

    The axes of a local box have unit length, but are mirrored and sheared if its object is.
    """

    kind: Kind
    matrix: Floats
    half_sizes: Floats  # Along the matrix's axes. Unused by a hull.
    hull: core.BoundingHull | None = None

    @property
    def center(self) -> Floats:
        return self._hull_box.center if self.hull else self.matrix[:3, 3]

    @property
    def extents(self) -> Floats:
        """A hull's are along the world's axes."""
        return self._hull_box.extents if self.hull else self.half_sizes

    @property
    def radius(self) -> float:
        return float(self.half_sizes[0])

    @property
    def half_height(self) -> float:
        return float(self.half_sizes[2] - self.half_sizes[0])

    @property
    def volume(self) -> float:
        if self.hull:
            return self.hull.volume * abs(float(np.linalg.det(self.matrix)))
        if self.kind in BOXES:
            return 8 * float(self.half_sizes.prod() * abs(np.linalg.det(self.matrix[:3, :3])))
        return core.BoundingCapsule(self.center, self.matrix[:3, 2], self.radius, self.half_height).volume

    @property
    def is_flat(self) -> bool:
        """Whether its volume is nothing, or only float32 rounding."""
        _, width, length = np.sort(2 * self.extents)
        return bool(self.volume <= 2e-7 * length * length * width)

    def to_world(self, points: Floats) -> Floats:
        placed: Floats = points @ self.matrix[:3, :3].T + self.matrix[:3, 3]
        return placed

    def moved(self, motion: Floats) -> "Bound":
        """After a move that may turn, mirror and scale evenly. A hull can follow any."""
        matrix = motion @ self.matrix
        if self.hull:
            return replace(self, matrix=matrix)
        scale = np.cbrt(np.linalg.det(motion))
        matrix[:3, :3] = np.eye(3) if self.kind == "SPHERE" else matrix[:3, :3] / scale
        return Bound(self.kind, matrix, self.half_sizes * abs(scale))

    @cached_property
    def _hull_box(self) -> core.AABB:
        assert self.hull
        return core.AABB.from_points(self.to_world(self.hull.vertices))


def box_bound(kind: Kind, box: core.AABB, axes: Floats | None = None) -> Bound:
    """`box` is given along the columns of `axes`, or along the world's."""
    axes = np.eye(3) if axes is None else axes
    return Bound(kind, _rigid(axes @ box.center, axes), box.extents)


def fit_job(kind: Kind, points: Floats, max_vertices: int | None) -> Job[Bound]:
    """Any kind that turns with the points."""
    if kind == "OBB":
        box = yield from oriented_bounds_job(points)
        return Bound(kind, _rigid(box.center, box.axes), box.extents)
    if kind == "SPHERE":
        sphere = yield from bounding_sphere_job(points)
        return Bound(kind, _rigid(sphere.center, np.eye(3)), np.full(3, sphere.radius))
    if kind == "CAPSULE":
        capsule = yield from bounding_capsule_job(points)
        half_sizes = capsule.radius + np.array([0.0, 0.0, capsule.half_height])
        return Bound(kind, _rigid(capsule.center, frames_around(capsule.axis[None])[0]), half_sizes)
    return Bound(kind, np.eye(4), np.zeros(3), (yield from bounding_hull_job(points, max_vertices)))


def excess_of(loose: Bound, tight: Bound) -> tuple[float, str]:
    """The share by which one world-aligned box is larger, and the measure: a flat box has no volume."""
    solid = tight.half_sizes > 1e-6 * tight.half_sizes.max()
    measure = ("size", "length", "area", "volume")[int(solid.sum())]
    return max(float((loose.half_sizes[solid] / tight.half_sizes[solid]).prod()) - 1, 0.0), measure


def _rigid(center: Floats, axes: Floats) -> Floats:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = axes, center
    return matrix


def without_noise(lengths: Floats, bound: Bound) -> Floats:
    """For display: zero where a length is only the float32 rounding of the bound's size."""
    return np.where(np.abs(lengths) > 1e-6 * bound.extents.max(), lengths, 0.0)

"""Points seen in a frame of their own, so that a fit comes out the same wherever they are put."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Ints, Job, Progress, checked_points, cross, dot, unit
from .extremes import extremes_job, hemisphere

# A rotation that lines up with no symmetry that a model is likely to have. It breaks ties.
ASKEW = np.linalg.qr(np.array([[0.83, -0.31, 0.47], [0.41, 0.89, -0.23], [-0.37, 0.29, 0.79]]))[0]

_NEARLY_FARTHEST = 0.998
_THINNEST = 1e-10  # Of the cloud's radius.
_NOISIEST = 1e-5  # A greater thickness is never put down to rounding.


@dataclass(frozen=True)
class Cloud:
    """`points` is `origin + size * local @ axes.T`. Its longest reach is along local X, its least along Z."""

    points: Floats
    local: Floats  # (n, 3), within the unit ball.
    origin: Floats
    axes: Floats  # A rotation.
    size: float
    dimensions: int  # 0 for a point, 1 for a line, 2 for a plane.
    noise: float  # The rounding that the coordinates carry, in local units.

    def to_world(self, local: Floats) -> Floats:
        return self.origin + self.size * local @ self.axes.T


def cloud_job(given: ArrayLike, *, ignore_noise: bool = True) -> Job[Cloud]:
    """With `ignore_noise`, a thickness that is only the rounding of the coordinates is no dimension."""
    points = checked_points(given)
    yield Progress("Centering", 0.0)
    offsets = np.subtract(points.T, points[0][:, None], order="C")
    middle = offsets.mean(axis=1)
    offsets -= middle[:, None]
    largest = float(np.abs(points).max())
    is_single = largest < 1e38 and np.array_equal(points, points.astype(np.float32))
    size = 2 * float(np.abs(offsets).max()) or 1.0
    offsets /= size
    noise = largest * float(np.finfo(np.float32 if is_single else np.float64).eps) / size
    thinnest = np.clip(2 * noise, _THINNEST, _NOISIEST) if ignore_noise else _THINNEST

    found: list[Floats] = []
    rest = offsets
    while len(found) < 3:
        yield Progress("Centering", len(found) / 3)
        squares = dot(rest, rest)
        if squares.max() <= thinnest**2:
            break
        # Among equals the first wins, so that rounding does not choose.
        axis = rest[:, (squares >= _NEARLY_FARTHEST * squares.max()).argmax()]
        found.append(unit(axis - sum(earlier * dot(earlier, axis) for earlier in found)))
        rest = rest - found[-1][:, None] * (found[-1] @ rest)
    axes = _completed(found)
    return Cloud(points, offsets.T @ axes, points[0] + middle, axes, size, len(found), noise)


def _completed(found: list[Floats]) -> Floats:
    if not found:
        return np.eye(3)
    second = found[1] if len(found) > 1 else frames_around(found[0][None])[0, :, 0]
    return np.array([found[0], second, cross(found[0], second)]).T


def frames_around(directions: Floats) -> Floats:
    """Rotations, (n, 3, 3), whose last column is each unit direction. They are smooth almost everywhere."""
    z = directions.T
    helper = np.where(np.abs(ASKEW[0] @ z) < 0.9999, ASKEW[0][:, None], ASKEW[1][:, None])
    x = unit(cross(helper, z))
    return np.array([x, cross(z, x), z]).T


def outline_job(local: Floats, count: int) -> Job[Ints]:
    """At most `count` extreme points of a `Cloud.local`, spread over its hull however thin that is."""
    widths = np.maximum([np.ptp(column) for column in local.T], _THINNEST)
    return np.unique((yield from extremes_job(local, hemisphere(count // 2) / widths)))

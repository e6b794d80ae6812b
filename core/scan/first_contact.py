"""The first contact of two moving bodies, for scripts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Steps, checked_length, checked_matrices, finish, unit
from ..transforms import compose, decompose
from ..world import AnimatedScene, Body, Moment, RetimedScene, Samples, index_by_name
from .frame_sampler import FrameSampler
from .still import scan
from .time_search import TimeSearch

Motion = ArrayLike | Callable[[float], ArrayLike] | None

_PRECISION = 2.0**-20
_FUNCTION_STRETCHES = 8  # A motion given as a function is first looked at in this many stretches.


@dataclass(frozen=True, eq=False)
class FirstContact:
    time: float  # From 0 at the start of the motion to 1 at its end.
    point: Floats  # Where the two meet then, in the world.


def first_contact(
    body_a: Body, motion_a: Motion, body_b: Body, motion_b: Motion, tolerance: float | None = None
) -> FirstContact | None:
    """When two moving bodies first clash, or None. Resting and sliding within the tolerance do not count.

    A motion starts at the body's own matrix. It is None for standing still, the matrix at the end, or
    (n, 4, 4) matrices reached at even intervals. Between two of them the origin moves in a straight line
    while the body turns steadily the shorter way. It can also be a function from the time to a matrix.

    Raises ValueError if no clash is found but one cannot be ruled out.
    """
    index_by_name([body_a]), index_by_name([body_b])
    tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
    stage = _TwoBodies([replace(body_a, name="a"), replace(body_b, name="b")], [motion_a, motion_b])
    retimed = RetimedScene(stage, 0, stage.frames)
    sampler = FrameSampler(Samples(retimed), tolerance, 0.0)
    search = TimeSearch(
        sampler, np.repeat([[0], [1]], retimed.end, axis=1), np.arange(retimed.end, dtype=float)
    )
    finish(search.run(_PRECISION, first_only=True))
    if (time := search.first_clash()) == np.inf:
        if search.unproven.any():
            raise ValueError("the bodies move too fast in contact to be proven clear; raise the tolerance")
        return None
    frame = retimed.frame_at(time)
    found = scan(stage.bodies_at(frame), tolerance)[0]
    return FirstContact(frame / stage.frames, (found.point_a + found.point_b) / 2)


class _TwoBodies(AnimatedScene):
    def __init__(self, bodies: list[Body], motions: list[Motion]) -> None:
        self.names, self.rest, self._bodies = [body.name for body in bodies], list(bodies), bodies
        self._paths, self._counts = zip(*map(_path, bodies, motions), strict=True)
        self.frames = int(max(self._counts))

    def key_times(self, first: int, last: int) -> Floats:
        return np.concatenate([np.arange(count, dtype=float) * self.frames / count for count in self._counts])

    def bodies_at(self, frame: float) -> list[Body]:
        moving = zip(self._bodies, self._paths, strict=True)
        return [replace(body, matrix=path(frame / self.frames)) if path else body for body, path in moving]

    def at(self, frame: float) -> Steps[Moment]:
        yield
        return dict(enumerate(self.bodies_at(frame)))


def _path(body: Body, motion: Motion) -> tuple[Callable[[float], ArrayLike] | None, int]:
    """The motion as a function of time, and the number of stretches in it."""
    if motion is None:
        return None, 1
    if callable(motion):
        return motion, _FUNCTION_STRETCHES
    ends = checked_matrices(motion, f"motion_{body.name}").reshape(-1, 4, 4)
    if not len(ends):
        raise ValueError(f"motion_{body.name} must have at least one matrix")
    place, rotation, scale, shear = decompose(np.concatenate([body.matrix[None], ends]))
    if (scale[:, 0] * scale[0, 0] < 0).any():
        raise ValueError(f"motion_{body.name} mirrors the body, which no motion can do")
    axes, angles = _turns(rotation[1:] @ rotation[:-1].swapaxes(1, 2))

    def matrix_at(time: float) -> Floats:
        key = min(int(time * len(ends)), len(ends) - 1)
        share = time * len(ends) - key
        where, size, skew = (
            part[key] + share * (part[key + 1] - part[key]) for part in (place, scale, shear)
        )
        half = share * angles[key] / 2
        turn = compose(rotation=(np.cos(half), *np.sin(half) * axes[key]))[:3, :3]
        return compose(where, turn @ rotation[key], size, skew)

    return matrix_at, len(ends)


def _turns(rotations: Floats) -> tuple[Floats, Floats]:
    """The axis and angle of each of (n, 3, 3) rotations. The axis is its eigenvector, even at half a turn."""
    axes = np.linalg.eigh(rotations + rotations.swapaxes(1, 2))[1][..., -1]
    sines = (rotations - rotations.swapaxes(1, 2))[:, [2, 0, 1], [1, 2, 0]] / 2
    cosine = (np.trace(rotations, axis1=1, axis2=2) - 1) / 2
    axes = np.where(cosine[:, None] > 0, unit(sines.T).T, axes)
    return axes, np.arctan2((sines * axes).sum(axis=1), cosine)

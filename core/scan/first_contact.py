"""The first contact of two moving bodies, for scripts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from ..base import Floats, Steps, checked_length, checked_matrices, finish
from ..world import AnimatedScene, Body, Moment, Motion, RetimedScene, Samples, index_by_name
from .frame_sampler import FrameSampler
from .still import scan
from .time_search import TimeSearch

MotionLike = Motion | ArrayLike | Callable[[float], ArrayLike] | None

_PRECISION = 2.0**-20


@dataclass(frozen=True, eq=False)
class FirstContact:
    time: float  # From 0 at the start of the motion to 1 at its end.
    point: Floats  # Where the two meet then, in the world.


def first_contact(
    body_a: Body, motion_a: MotionLike, body_b: Body, motion_b: MotionLike, tolerance: float | None = None
) -> FirstContact | None:
    """When two moving bodies first clash, or None. Resting and sliding within the tolerance do not count.

    A motion starts at the body's own matrix. It is None for standing still, the matrix at the end, or
    (n, 4, 4) matrices reached at even intervals. Between two of them the origin moves in a straight line
    while the body turns steadily the shorter way. It can also be a function from the time to a matrix.

    Raises:
        ValueError: A matrix is not affine, has zero scale, or mirrors the body. Or no clash is found, but
            one cannot be ruled out.
    """
    index_by_name([body_a]), index_by_name([body_b])
    tolerance = None if tolerance is None else checked_length(tolerance, "tolerance")
    scene = _TwoBodies([replace(body_a, name="a"), replace(body_b, name="b")], [motion_a, motion_b])
    retimed = RetimedScene(scene, 0, scene.frames)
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
    found = scan(scene.bodies_at(frame), tolerance)[0]
    return FirstContact(frame / scene.frames, (found.point_a + found.point_b) / 2)


class _TwoBodies(AnimatedScene):
    def __init__(self, bodies: list[Body], motions: list[MotionLike]) -> None:
        self.names, self.rest, self._bodies = [body.name for body in bodies], list(bodies), bodies
        self._motions = list(map(_as_motion, bodies, motions))
        self.frames = max(motion.spans for motion in self._motions)

    def key_times(self, first: int, last: int) -> Floats:
        return np.concatenate(
            [np.arange(m.spans, dtype=float) * self.frames / m.spans for m in self._motions]
        )

    def bodies_at(self, frame: float) -> list[Body]:
        moving = zip(self._bodies, self._motions, strict=True)
        return [replace(body, matrix=motion.matrix_at(frame / self.frames)) for body, motion in moving]

    def at(self, frame: float) -> Steps[Moment]:
        yield
        return dict(enumerate(self.bodies_at(frame)))


def _as_motion(body: Body, motion: MotionLike) -> Motion:
    if motion is None:
        return Motion(lambda _: body.matrix, 1)
    if isinstance(motion, Motion):
        return motion
    if callable(motion):
        return Motion(motion)
    ends = checked_matrices(motion, f"motion_{body.name}").reshape(-1, 4, 4)
    if not len(ends):
        raise ValueError(f"motion_{body.name} must have at least one matrix")
    return Motion.through(np.concatenate([body.matrix[None], ends]), f"motion_{body.name}")

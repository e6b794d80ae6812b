"""A scene on the search's own clock, on which every keyframe is at a whole number and time has no steps.

The search always measures at whole numbers and samples between them, so it cannot step over a key.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np

from ..base import Bools, Floats, Ints, Steps
from ..mesh import Mesh
from .animated_scene import AnimatedScene, Moment
from .body import Body

_NEGLIGIBLE_STEP = 2.0**-13  # Of a frame. Rounding a sample's time by more makes smooth motion look rough.
_JUMP = 4.0  # A change of this many times those in the steps on either side is not motion.
_REMEMBERED = 8  # Moments, for the samples that fall within one step.


class RetimedScene(AnimatedScene):
    """Its time runs from 0 to `end` while that of `scene` runs from `first` to `last`."""

    def __init__(self, scene: AnimatedScene, first: int, last: int) -> None:
        self.names, self.rest, self.finest = scene.names, scene.rest, scene.finest
        keys = scene.key_times(first, last)
        self._scene, self._recent = scene, dict[float, Moment]()
        knots = np.union1d(np.arange(first, last + 1, dtype=float), keys[(keys > first) & (keys < last)])
        self._knots: list[float] = [*knots.tolist(), last + 1.0]
        self.end = len(knots) - 1

    def frame_at(self, time: float) -> float:
        whole, share = divmod(time, 1)
        start, end = self._knots[int(whole) : int(whole) + 2]
        return start + share * (end - start)

    def frames_at(self, times: Floats) -> Floats:
        return np.interp(times, np.arange(len(self._knots)), self._knots)

    def at(self, frame: float) -> Steps[Moment]:
        time, frame = frame, self.frame_at(frame)
        step = self._scene.time_step(frame)
        # Samples come from halving, so the denominator says how far this one is from its neighbours.
        spacing = (self._knots[int(time) + 1] - self._knots[int(time)]) / time.as_integer_ratio()[1]
        if not step or frame % step == 0 or step <= min(spacing, _NEGLIGIBLE_STEP):
            return (yield from self._scene.at(frame))
        before = math.floor(frame / step) * step
        moments = []
        for each in before - step, before, before + step, before + 2 * step:
            if each not in self._recent:
                self._recent[each] = yield from self._scene.at(each)
            moments.append(self._recent[each])
        self._recent = dict(list(self._recent.items())[-_REMEMBERED:])
        return _Interpolated(moments, self.rest, (frame - before) / step)

    def wanted(self, pairs: Ints) -> Bools:
        return self._scene.wanted(pairs)

    def checks_itself(self, body_id: Ints) -> Bools:
        return self._scene.checks_itself(body_id)

    def movable(self, body_id: Ints) -> Bools:
        return self._scene.movable(body_id)


class _Interpolated(Mapping[int, Body | None]):
    """A `share` of the way from the second to the third of four moments that are one step apart."""

    def __init__(self, moments: Sequence[Moment], rest: Sequence[Body | None], share: float) -> None:
        self._moments, self._rest, self._share = moments, rest, share
        self._body_ids = set[int]().union(*moments)
        self._bodies: dict[int, Body | None] = {}

    def __getitem__(self, body_id: int) -> Body | None:
        if body_id not in self._body_ids:
            raise KeyError(body_id)
        if body_id not in self._bodies:
            poses = [moment.get(body_id, self._rest[body_id]) for moment in self._moments]
            self._bodies[body_id] = _body_between(poses, self._share)
        return self._bodies[body_id]

    def __iter__(self) -> Iterator[int]:
        return iter(self._body_ids)

    def __len__(self) -> int:
        return len(self._body_ids)


def _body_between(poses: list[Body | None], share: float) -> Body | None:
    start = poses[1]
    if start is None or poses[2] is None:
        return start
    bodies = [start if pose is None else pose for pose in poses]
    shape = start.shape
    if isinstance(shape, Mesh) and bodies[2].shape is not shape:
        points = [body.shape.vertices for body in bodies if isinstance(body.shape, Mesh)]
        if [len(each) for each in points] == [len(shape.vertices)] * len(bodies):
            shape = Mesh(_between(np.array(points), share), shape.triangles)
    with suppress(ValueError):  # Its scale passes through zero.
        return replace(start, shape=shape, matrix=_between(np.array([b.matrix for b in bodies]), share))
    return None


def _between(values: Floats, share: float) -> Floats:
    before, during, after = np.abs(np.diff(values, axis=0)).max(axis=(1, 2))
    return values[1] + share * (during <= _JUMP * max(before, after)) * (values[2] - values[1])

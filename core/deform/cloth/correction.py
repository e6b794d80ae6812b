"""A garment's correction through time: its offsets at some whole frames, the knots, and straight between.

1. What a moment lacks is added in full to the frames on both sides of it, and fades out toward the next
   knots, which were solved before and stay as they are. With no knot near, it fades over the whole fade.
2. Where that is too abrupt, the frames further out change too, to limit the speed.
3. Each knot becomes a shape, unless a share of another shape will do.

Knots are at whole frames because exporters sample there, and so lose nothing.
"""

import copy
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from itertools import pairwise
from math import ceil, floor, inf
from typing import NamedTuple

import numpy as np

from ...base import TINY, Bools, Floats, Steps

_MOST_PASSES = 50


class Corrective(NamedTuple):
    """One shape key."""

    frame: int  # Where it is first at its fullest.
    offsets: Floats  # (n, 3)
    weights: dict[int, float]  # By frame, in order. Straight between them, and level beyond.

    def spans(self) -> list[tuple[int, int]]:
        """From each keyed frame to the next, where it is on between them."""
        steps = list(pairwise(self.weights)) or [(self.frame, self.frame)]
        return [(start, end) for start, end in steps if self.weights[start] or self.weights[end]]


class Correction:
    """Offsets are (count, 3). No vertex's changes in a frame by more than the longest offset over `fade`.

    There are no knots before frame `low` or after frame `high`: there it stays as it is at those.
    """

    def __init__(self, count: int, fade: int, low: float = -inf, high: float = inf) -> None:
        self._fade, self._low, self._high = fade, low, high
        self._nothing = np.zeros((count, 3), dtype=np.float32)
        self._knots: dict[int, Floats] = {}  # The arrays are shared, and never changed.
        self._longest = 0.0

    def copy(self) -> "Correction":
        other = copy.copy(self)
        other._knots = dict(self._knots)
        return other

    def at(self, moment: float) -> Floats:
        frames = sorted(self._knots)
        if not frames:
            return self._nothing
        before = frames[max(bisect_right(frames, moment) - 1, 0)]
        after = frames[min(bisect_left(frames, moment), len(frames) - 1)]
        if before == after:
            return self._knots[before]
        share = (moment - before) / (after - before)
        return self._knots[before] + share * (self._knots[after] - self._knots[before])

    def add(self, moment: float, offsets: Floats) -> tuple[int, int]:
        """Add to the offsets at this moment. Returns the frames at which the change starts and ends."""
        first, last = floor(moment), ceil(moment)
        start = max([first - self._fade, *(frame for frame in self._knots if frame < first)])
        end = min([last + self._fade, *(frame for frame in self._knots if frame > last)])
        frames = {int(min(max(frame, self._low), self._high)) for frame in (start, first, last, end)}
        shapes = {frame: self.at(frame) for frame in frames}
        for frame, shape in shapes.items():
            share = np.interp(frame, [start, first, last, end], [0, 1, 1, 0])
            self._knots[frame] = (shape + share * offsets).astype(np.float32) if share else shape
            self._longest = max(self._longest, float(_lengths(self._knots[frame]).max()))
        return self._limit_speed(first, -1, min(frames)), self._limit_speed(last, 1, max(frames))

    def take_back(self, shares: Mapping[int, Floats]) -> tuple[int, int]:
        """Remove these shares of each vertex's offset, by frame, and as much round them as a fade needs.

        Returns the frames at which the change may start and end.
        """
        frames = range(min(*self._knots, *shares), max(*self._knots, *shares) + 1)
        shapes = {
            frame: self.at(frame) * (1 - shares[frame][:, None]) if frame in shares else self.at(frame)
            for frame in frames
        }
        steps = [*pairwise(frames), *pairwise(reversed(frames))]
        for _ in range(_MOST_PASSES):  # Each lowers the longest offset, and with it the speed.
            self._longest, settled = max(float(_lengths(each).max()) for each in shapes.values()), True
            for leader, follower in steps:
                held, is_fast = self._clamped(shapes[leader], shapes[follower])
                is_fast &= (_lengths(shapes[follower]) >= _lengths(shapes[leader]))[:, None]
                if is_fast.any():
                    shapes[follower], settled = np.where(is_fast, held, shapes[follower]), False
            if settled:
                break
        self._knots = shapes
        return frames[0], frames[-1]

    def _clamped(self, leader: Floats, follower: Floats) -> tuple[Floats, Bools]:
        """The follower's offsets, kept within a frame's speed of the leader's, and (n, 1) which were not."""
        most, lengths = self._longest / self._fade, _lengths(follower - leader)[:, None]
        is_fast = lengths > 1.001 * most
        slowed = leader + (follower - leader) * (most / np.where(is_fast, lengths, 1))
        return np.where(is_fast, slowed, follower), is_fast

    def _limit_speed(self, frame: int, step: int, until: int) -> int:
        """Limit the speed from this frame on, at least `until` that one. Returns where that ends."""
        while self._low <= frame + step <= self._high:
            leader = self.at(frame)
            held, is_fast = self._clamped(leader, self.at(frame + step))
            if is_fast.any():
                if self._low <= frame + 2 * step <= self._high:
                    self._knots[frame + 2 * step] = self.at(frame + 2 * step)
                self._knots[frame], self._knots[frame + step] = leader, held
                until = max(until * step, frame * step + 2) * step
            elif (frame - until) * step >= 0:
                break
            frame += step
        return frame

    def correctives(self, error: float) -> Steps[list[Corrective]]:
        """In the order of their frames. Together they are within `error` of the correction."""
        frames, found = sorted(self._knots), list[Corrective]()
        for frame in sorted(frames, key=lambda frame: -float(np.square(self._knots[frame]).sum())):
            shape = self._knots[frame]
            if shape.any():
                if not (match := next(_matches(shape, found, error), None)):
                    found.append(Corrective(frame, shape, dict.fromkeys(frames, 0.0)))
                corrective, weight = match or (found[-1], 1.0)
                corrective.weights[frame] = weight
            yield
        found.sort(key=lambda each: each.frame)
        return [each._replace(weights=_without_level_keys(each.weights)) for each in found]


def _lengths(offsets: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", offsets, offsets))


def _matches(shape: Floats, others: list[Corrective], error: float) -> Iterator[tuple[Corrective, float]]:
    for other in others:
        share = float(np.vdot(shape, other.offsets)) / max(float(np.vdot(other.offsets, other.offsets)), TINY)
        for weight in 1.0, share:
            if 0 < weight <= 1 and _lengths(shape - weight * other.offsets).max() <= error:
                yield other, weight


def _without_level_keys(weights: dict[int, float]) -> dict[int, float]:
    """Without the frames that say nothing, as they lie in a level stretch."""
    values = list(weights.values())
    around = zip(weights.items(), [values[0], *values], [*values[1:], values[-1]], strict=False)
    corners = {frame: value for (frame, value), before, after in around if not before == value == after}
    return corners or {min(weights): values[0], max(weights): values[0]}

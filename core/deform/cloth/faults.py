"""The moments of an animation at which a garment needs easing, and the orders in which to see to them."""

from collections.abc import Sequence
from math import ceil, floor
from typing import NamedTuple

import numpy as np

LOOKS = 4  # In a frame, where every moment is looked at in turn.
_AT_FRAMES, _BETWEEN = 0.98, 0.5  # The shares of the gap that are enough.


class Fault(NamedTuple):
    moment: float
    gap: float  # Minus the depth, in a clash.
    other: str  # Empty where the garment crosses itself.


def faults_in(curve: Sequence[tuple[float, float]], frames: range, gap: float, other: str) -> list[Fault]:
    """From a curve of (moment, gap): the frames that lack `gap`, and the worst moment between each two."""
    at_frames = dict(zip(frames, np.interp(frames, *np.array(curve).T).tolist(), strict=True))
    faults = [Fault(frame, room, other) for frame, room in at_frames.items() if room < _AT_FRAMES * gap]
    between: dict[int, Fault] = {}
    for moment, room in sorted(curve, key=lambda point: point[1]):
        if room < min(_BETWEEN * gap, at_frames[floor(moment)], at_frames[ceil(moment)]):
            between.setdefault(floor(moment), Fault(moment, room, other))
    return faults + list(between.values())


def badness(faults: Sequence[Fault]) -> tuple[int, int, int]:
    """The lesser of two is the better. To cross itself is worse than any clipping."""
    return sum(not each.other for each in faults), sum(each.gap <= 0 for each in faults), len(faults)


def worst_first(faults: Sequence[Fault], fade: int) -> list[float]:
    """Led by frames that are a fade apart. Those between often need no more, so few shapes are made."""
    moments = [each.moment for each in sorted(faults, key=lambda each: each.gap)]
    frames = list(dict.fromkeys(moment for moment in moments if not moment % 1))
    ordered = np.sort(frames)
    stretches = np.cumsum(np.diff(ordered, prepend=0) > fade)  # A gap of over a fade starts a new one.
    stretch_of = dict(zip(ordered.tolist(), stretches.tolist(), strict=True))
    worst = {stretch_of[frame]: frame for frame in reversed(frames)}
    leading = [frame for frame in frames if not (frame - worst[stretch_of[frame]]) % fade]
    return list(dict.fromkeys(leading + frames + moments))


def in_small_steps(faults: Sequence[Fault], frames: range) -> list[float]:
    """In time order, so that cloth stays on the side of a thin obstacle that it was first met on."""
    moments = {each.moment for each in faults}
    near = {frame + step for frame in map(floor, moments) for step in (-1, 0, 1)}
    moments |= {frame + look / LOOKS for frame in near for look in range(LOOKS + 1)}
    return sorted(moment for moment in moments if frames[0] <= moment <= frames[-1])

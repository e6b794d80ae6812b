"""The moments between whole frames at which a keyframe takes effect.

Any F-curve may move any object, through a parent, constraint, driver or node, so all of them count.
"""

import math
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np

from ....core.base import Floats
from ..fields import read
from .curves import animations, curves_of, playing_strips

_ON_THE_FRAME = 1e-3  # Of the time to the next key. Importers leave baked keys about this far off, at most.
_MOST_REPEATED = 5_000_000
_TIME_SAMPLES = 64  # To a frame, of a strip whose time is itself animated.


def key_times(first: int, last: int) -> Floats:
    """In the scene's frames, as Blender can hold them. Some may lie outside the range."""
    assert bpy.context.scene
    render = bpy.context.scene.render
    speed = render.frame_map_old / render.frame_map_new
    low, high = (first - 1) * speed, (last + 1) * speed
    found = [np.zeros(0)]
    for _, _, animation in animations():
        found += [_off_the_frame(times / speed) for times in _played(animation, low, high)]
    return np.unique(np.concatenate(found).astype(np.float32)).astype(float)


def keyed_span() -> tuple[float, float]:
    """The frames before and after which no keyframe changes anything. Infinite where that is not known."""
    assert bpy.context.scene
    render, times = bpy.context.scene.render, list[float]()
    for _, _, animation in animations():
        for curve in curves_of(animation):
            is_endless = len(curve.modifiers) or curve.extrapolation != "CONSTANT"
            times += [-math.inf, math.inf] if is_endless else curve.range()[:]
        for strip in playing_strips(animation):
            times += [strip.frame_start, strip.frame_end]
    speed = render.frame_map_old / render.frame_map_new
    return min(times, default=-math.inf) / speed, max(times, default=math.inf) / speed


def _off_the_frame(times: Floats) -> Floats:
    times = np.unique(times.astype(np.float32))
    apart = np.minimum(np.diff(times, prepend=-np.inf, append=np.inf), 1)
    slack = np.minimum(apart[:-1], apart[1:]) * np.maximum(_ON_THE_FRAME, 2 * np.spacing(np.abs(times)))
    return times.compress(np.abs(times - np.round(times)) > slack)


def _played(animation: Any, low: float, high: float) -> Iterator[Floats]:
    yield _keys(curves_of(animation), low, high)
    by_frame = [curve for curve in animation.drivers if curve.driver.expression.strip() == "frame"]
    yield _keys(by_frame, low, high)
    for strip in playing_strips(animation):
        start, end = strip.frame_start, strip.frame_end
        if strip.mute or start > high or end < low:
            continue
        yield np.array([start, start + strip.blend_in, end - strip.blend_out, end, *_marks(strip)])
        yield _keys(list(strip.fcurves), low, high)
        if strip.action:
            yield _strip_keys(strip, max(start, low), min(end, high))


def _strip_keys(strip: Any, low: float, high: float) -> Floats:
    first, last = strip.action_frame_start, strip.action_frame_end
    if strip.use_animated_time and (clock := strip.fcurves.find("strip_time")):
        return _retimed_keys(strip, clock, low, high)
    keys = _keys(curves_of(strip), first, last)
    keys = np.append(keys[(keys > first) & (keys < last)], [first, last])
    offsets = (last - keys if strip.use_reverse else keys - first) * strip.scale
    times = _repeated(strip.frame_start + offsets, ((last - first) or 1) * strip.scale, low, high)
    return times[(times >= low) & (times <= high)]


def _retimed_keys(strip: Any, clock: Any, low: float, high: float) -> Floats:
    """Where the strip's time passes each key of its action."""
    turns = _keys([clock], low, high)
    grid = np.arange(math.floor(low) * _TIME_SAMPLES, math.ceil(high) * _TIME_SAMPLES + 1) / _TIME_SAMPLES
    frames = np.union1d(grid, turns[(turns > low) & (turns < high)])
    times = np.array(list(map(clock.evaluate, frames.tolist())))
    first, last = strip.action_frame_start, strip.action_frame_end
    if strip.use_animated_time_cyclic and last > first:
        keys = _keys(curves_of(strip), first, last)
        keys = np.append(keys[(keys > first) & (keys < last)], first)
        keys = np.unique(_repeated(keys, last - first, times.min(), times.max()))
    else:
        keys = _keys(curves_of(strip), times.min(), times.max())
    passed = np.searchsorted(keys, times)
    counts = np.abs(np.diff(passed))
    span = np.repeat(np.arange(len(counts)), counts)
    key = np.minimum(passed[span], passed[span + 1]) + np.arange(len(span)) - np.searchsorted(span, span)
    share = (keys[key] - times[span]) / np.diff(times)[span]
    crossings: Floats = frames[span] + share * np.diff(frames)[span]
    return crossings


def _keys(curves: list[Any], low: float, high: float) -> Floats:
    """In the curves' own time. Cycles are followed from `low` to `high`."""
    found = [np.zeros(0)]
    for curve in curves:
        if curve.mute:
            continue
        points = curve.keyframe_points or curve.sampled_points
        times = np.sort(read(points, "co", np.float32, 2)[:, 0]).astype(float)
        found += [times, np.array(_marks(curve))]
        for modifier in curve.modifiers:
            if modifier.type == "CYCLES" and not modifier.mute and len(times) and times[-1] > times[0]:
                found += _cycled(times, modifier, low, high)
    return np.unique(np.concatenate(found))


def _cycled(times: Floats, cycles: Any, low: float, high: float) -> Iterator[Floats]:
    first, last = times[0], times[-1]
    period = last - first
    for mode, start, end in (
        (cycles.mode_before, max(low, first - (cycles.cycles_before or math.inf) * period), min(high, first)),
        (cycles.mode_after, max(low, last), min(high, last + (cycles.cycles_after or math.inf) * period)),
    ):
        if mode == "MIRROR":
            yield _repeated(np.append(times, 2 * last - times), 2 * period, start, end)
        elif mode != "NONE":
            yield _repeated(times, period, start, end)


def _repeated(times: Floats, period: float, low: float, high: float) -> Floats:
    """Every copy, a whole number of periods on or back, that lies from `low` to `high`."""
    start, end = math.floor((low - times.max()) / period), math.ceil((high - times.min()) / period)
    if (end - start) * len(times) > _MOST_REPEATED:
        raise ValueError(
            f"an animation repeats every {period:g} frames, which makes over {_MOST_REPEATED:,} keyframes; "
            "scan fewer frames at a time"
        )
    copies: Floats = (times + period * np.arange(start, end + 1)[:, None]).ravel()
    return copies[(copies >= low) & (copies <= high)]


def _marks(owner: Any) -> list[float]:
    """The frames that the modifiers of a curve or a strip name."""
    marks = []
    for modifier in owner.modifiers:
        if modifier.use_restricted_range:
            start, end = modifier.frame_start, modifier.frame_end
            marks += [start, start + modifier.blend_in, end - modifier.blend_out, end]
        marks += [point.frame for point in getattr(modifier, "control_points", ())]
    return marks

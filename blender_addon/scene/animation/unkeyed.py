"""Keeping changes that have not been keyed. A change of frame overwrites every animated property."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

import bpy

from .curves import animations, curves_of, data_blocks, split_path, strips_in

Values = dict[int, dict[str, Any]]  # By a data-block's `session_uid`, then by the path within it.

_PASSES = 3  # Setting one property can change or limit another, as a slider's range does its value.


def animated_values() -> Values:
    paths_of = defaultdict[Any, list[str]](list)
    for block, prefix, animation in animations():
        strips = list(strips_in(animation.nla_tracks))
        paths = [curve.data_path for player in (animation, *strips) for curve in curves_of(player)]
        paths += [f"{strip.path_from_id()}.{curve.data_path}" for strip in strips for curve in strip.fcurves]
        paths_of[block] += (prefix + path for path in dict.fromkeys(paths))
    return read_values(paths_of)


def read_values(paths_of: Mapping[Any, Iterable[str]]) -> Values:
    values: Values = {}
    for block, paths in paths_of.items():
        for path in paths:
            with suppress(ValueError):  # A curve outlives the bone or modifier that it was for.
                values.setdefault(block.session_uid, {})[path] = _read(block, path)
    return values


def put_back(values: Values) -> None:
    """Only what differs is written, so a scene with nothing unkeyed is not touched."""
    for _ in range(_PASSES):
        if not write_values(values):
            return
        bpy.context.evaluated_depsgraph_get()


def write_values(values: Values) -> bool:
    """Returns whether any differed."""
    written = False
    for block in [block for block in data_blocks() if block.session_uid in values] if values else []:
        for path, value in values[block.session_uid].items():
            # One that is gone, or is locked by a library, must not cost the others.
            with suppress(ValueError, AttributeError, TypeError):
                if _read(block, path) != value:
                    _write(block, path, value)
                    written = True
    return written


def _read(block: Any, path: str) -> Any:
    return _copied(block.path_resolve(path))


def _copied(value: Any) -> Any:
    is_array = hasattr(value, "__len__") and not isinstance(value, str | set)
    return tuple(map(_copied, value)) if is_array else value


def _write(block: Any, path: str, value: Any) -> None:
    if not (steps := split_path(path)):
        return
    start, attribute, custom, index = steps
    owner = block.path_resolve(start) if start else block
    if attribute:
        setattr(owner, attribute, value)
        return
    if isinstance(value, tuple):
        block.path_resolve(path)[:] = value
    else:
        owner[int(index) if index else custom] = value
    block.update_tag()  # Blender does not notice a custom property's change by itself.

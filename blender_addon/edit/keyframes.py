"""The keyframes of shape keys. They outlive their key, and would take over the next one of its name."""

from contextlib import ExitStack
from typing import Any

import bpy

from ..scene.animation.curves import curve_collections


def is_keyframed(owner: bpy.types.Key | None, name: str) -> bool:
    return bool(owner and _curves(owner, name))


def remove_keyframes(owner: bpy.types.Key, name: str) -> None:
    """They are left if another mesh plays them too, or if they are linked from another file."""
    action, _ = playing = _playing(owner)
    if action and not action.library and list(map(_playing, bpy.data.shape_keys)).count(playing) == 1:
        _remove(owner, name)


def animate(key: bpy.types.ShapeKey, values: list[float], first_frame: int, undo: ExitStack) -> None:
    """Give a key that has no keyframes one for each value. `undo` learns how to take them back."""
    owner: Any = key.id_data
    if (action := _playing(owner)[0]) and action.library:
        raise ValueError(f"The action {action.name} is linked from another file. Make it local to add to it")
    old_actions = set(bpy.data.actions)
    undo.callback(lambda: bpy.data.batch_remove(set(bpy.data.actions) - old_actions))
    undo.callback(_remove, owner, key.name)
    for frame, value in enumerate(values, start=first_frame):
        key.value = value
        key.keyframe_insert("value", frame=frame)


def _playing(owner: bpy.types.Key) -> tuple[Any, Any]:
    """The action and its slot. Either may be None, and before Blender 4.4 the slot always is."""
    return getattr(owner.animation_data, "action", None), getattr(owner.animation_data, "action_slot", None)


def _curves(owner: bpy.types.Key, name: str) -> list[tuple[Any, Any]]:
    """Each curve of the named key, after the collection that holds it."""
    path = f'key_blocks["{bpy.utils.escape_identifier(name)}"]'
    collections = curve_collections(owner.animation_data)
    return [(curves, curve) for curves in collections for curve in curves if curve.data_path.startswith(path)]


def _remove(owner: bpy.types.Key, name: str) -> None:
    for curves, curve in _curves(owner, name):
        curves.remove(curve)

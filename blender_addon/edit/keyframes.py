"""The keyframes of shape keys. They outlive their key, and would take over the next one of its name."""

from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy


class _Playing(NamedTuple):
    action: Any
    slot: Any  # None before Blender 4.4.

    def curves_of(self, name: str) -> Iterator[tuple[Any, Any]]:
        """Each curve of the named key, after the collection that holds it."""
        holders = [self.action] if bpy.app.version < (4, 4) else []
        if self.slot:
            holders = [strip.channelbag(self.slot) for layer in self.action.layers for strip in layer.strips]
        path = f'key_blocks["{bpy.utils.escape_identifier(name)}"]'
        for curves in (holder.fcurves for holder in holders if holder):
            yield from ((curves, curve) for curve in curves if curve.data_path.startswith(path))

    def remove(self, name: str) -> None:
        for curves, curve in list(self.curves_of(name)):
            curves.remove(curve)


def is_keyframed(owner: bpy.types.Key | None, name: str) -> bool:
    playing = _playing(owner)
    return bool(playing and any(playing.curves_of(name)))


def remove_keyframes(owner: bpy.types.Key, name: str) -> None:
    """They are left if another mesh plays them too, or if they are linked from another file."""
    playing = _playing(owner)
    if (
        playing
        and not playing.action.library
        and list(map(_playing, bpy.data.shape_keys)).count(playing) == 1
    ):
        playing.remove(name)


def animate(key: bpy.types.ShapeKey, values: list[float], first_frame: int, undo: ExitStack) -> None:
    """Give a key that has no keyframes one for each value. `undo` learns how to take them back."""
    owner: Any = key.id_data
    if (playing := _playing(owner)) and playing.action.library:
        raise ValueError(
            f"The action {playing.action.name} is linked from another file. Make it local to add to it"
        )
    old_actions = set(bpy.data.actions)
    undo.callback(lambda: bpy.data.batch_remove(set(bpy.data.actions) - old_actions))
    for frame, value in enumerate(values, start=first_frame):
        key.value = value
        key.keyframe_insert("value", frame=frame)
        if frame == first_frame and (playing := _playing(owner)):
            undo.callback(playing.remove, key.name)


def _playing(owner: bpy.types.Key | None) -> _Playing | None:
    animation = owner.animation_data if owner else None
    if animation is None or animation.action is None:
        return None
    return _Playing(animation.action, getattr(animation, "action_slot", None))

"""Corrective shape keys and their keyframes, which belong to the clip that the garment's rig is playing.

From Blender 4.4 they go into a slot of the rig's own action, so that an export has both in one animation.
Each function tells `undo` how to take back what it did.
"""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import count
from typing import Any

import bpy

from ...core.base import Steps
from ...core.deform import Corrective
from ..scene.animation.curves import curves_of, strips_in
from ..scene.animation.frames import go_to
from ..ui.wording import shortened
from . import shape_keys as keys
from .clipping import KEY_NAME
from .mesh_data import mesh_of
from .mesh_edit import Edit

_HAS_SLOTS = bpy.app.version >= (4, 4)


def unused_name(obj: bpy.types.Object, stem: str, frame: int) -> str:
    owner = mesh_of(obj).shape_keys
    stem = shortened(stem, keys.LONGEST_NAME - 16)
    names = (f"{stem} {frame}" + (f".{number:03}" if number else "") for number in count())
    taken = set(owner.key_blocks.keys()) if owner else set()
    return next(name for name in names if name not in taken and not keys.is_keyframed(owner, name))


def add_correctives(
    obj: bpy.types.Object, correctives: list[Corrective], stem: str, undo: ExitStack
) -> Steps[None]:
    assert bpy.context.scene
    render, active = bpy.context.scene.render, obj.active_shape_key_index
    speed = render.frame_map_old / render.frame_map_new
    for frame, offsets, weights in correctives:
        edit = Edit(obj, unused_name(obj, stem, frame))
        undo.callback(edit.cancel)
        moved = offsets.any(axis=1).nonzero()[0]
        edit.write(moved, offsets[moved])
        assert edit.key
        edit.key.slider_min = 0.0
        join_clip(obj, stem, undo)
        keys.animate(edit.key, {at * speed: weight for at, weight in weights.items()}, undo, "LINEAR")
        yield
    obj.active_shape_key_index = active  # The next grab is not meant for these.
    if correctives:
        _check_that_it_plays(obj, weights)


def _check_that_it_plays(obj: bpy.types.Object, weights: dict[int, float]) -> None:
    """The last key stands for all."""
    for frame, weight in weights.items():
        go_to(frame)
        if abs(keys.sliders(obj)[-1].value - weight) > 1e-3:
            raise ValueError(
                f"The shape keys of {obj.name} do not play as keyed. In the NLA, leave Solo and Tweak Mode"
            )


def join_clip(obj: bpy.types.Object, stem: str, undo: ExitStack) -> list[bpy.types.ShapeKey]:
    """Have the shape keys play the action that goes with the rig's, unless they play one of the user's.

    The fix of another clip is stashed in the NLA. Returns its keys, which are set to 0.
    """
    owner: Any = mesh_of(obj).shape_keys
    clip = _clip_of(obj)
    if owner is None or clip is None:
        return []
    if owner.animation_data is None:
        owner.animation_data_create()
        undo.callback(owner.animation_data_clear)
    animation, silenced = owner.animation_data, []
    if animation.action:
        if _goes_with(animation.action, clip) or not (silenced := _keys_of_a_fix(owner, stem)):
            return []
        _stash(animation, animation.action.name.removesuffix(f" {KEY_NAME}"), undo)
        for key in silenced:
            undo.callback(setattr, key, "value", key.value)
            key.value = 0.0
    stashed = (
        each for each in strips_in(animation.nla_tracks) if each.action and _goes_with(each.action, clip)
    )
    if strip := next(stashed, None):
        action, slot = strip.action, getattr(strip, "action_slot", None)
    else:
        action, slot = _new_channels(owner, clip, undo)
    undo.callback(_play, animation, *keys.playing(owner))
    _play(animation, action, slot)
    return silenced


def _new_channels(owner: Any, clip: Any, undo: ExitStack) -> tuple[Any, Any]:
    """An action and its slot, with no curves that another garment or a removed fix has left."""
    action, slot = clip, None
    if not _HAS_SLOTS or clip.library or clip.override_library:
        action = bpy.data.actions.new(_name_beside(clip))
        undo.callback(bpy.data.actions.remove, action)
    if _HAS_SLOTS:
        slot = action.slots.new("KEY", owner.name)
        undo.callback(action.slots.remove, slot)
    return action, slot


def _goes_with(action: bpy.types.Action, clip: bpy.types.Action) -> bool:
    return action == clip or action.name.startswith(_name_beside(clip))


def list_with_clip(obj: bpy.types.Object, undo: ExitStack) -> None:
    """An imported clip is the NLA tracks of one name. Give the shape keys such a track too."""
    owner: Any = mesh_of(obj).shape_keys
    clip, animation = _clip_of(obj), owner.animation_data
    if clip and _goes_with(animation.action, clip):
        tracks = (
            track for each in _movers(obj) if each.animation_data for track in each.animation_data.nla_tracks
        )
        if track := next(
            (each for each in tracks if [strip.action for strip in each.strips] == [clip]), None
        ):
            _stash(animation, track.name, undo)


def _name_beside(clip: bpy.types.Action) -> str:
    return f"{shortened(clip.name, 44)} {KEY_NAME}"


def _clip_of(obj: bpy.types.Object) -> Any:
    """The action that poses or carries the object, if there is one."""
    actions = (each.animation_data.action for each in _movers(obj) if each.animation_data)
    return next(filter(None, actions), None)


def _movers(obj: bpy.types.Object) -> Iterator[bpy.types.Object]:
    for modifier in obj.modifiers:
        if isinstance(modifier, bpy.types.ArmatureModifier) and modifier.object:
            yield modifier.object
    if obj.parent:
        yield from _movers(obj.parent)
    yield obj


def _keys_of_a_fix(owner: Any, stem: str) -> list[bpy.types.ShapeKey]:
    """The keys that are being played, if all of them are correctives."""
    pattern = rf"({KEY_NAME}|{re.escape(stem)}) -?\d+(\.\d+)?"
    ours = {key.path_from_id("value"): key for key in owner.key_blocks if re.fullmatch(pattern, key.name)}
    paths = [curve.data_path for curve in curves_of(owner.animation_data)]
    return [ours[path] for path in paths] if ours.keys() >= set(paths) else []


def _stash(animation: Any, name: str, undo: ExitStack) -> None:
    """Exporters look for clips in the NLA, and it keeps the action from being dropped on saving."""
    action = animation.action
    if any(strip.action == action for track in animation.nla_tracks for strip in track.strips):
        return
    track = animation.nla_tracks.new()
    undo.callback(animation.nla_tracks.remove, track)
    track.name, track.mute = name, True
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    if _HAS_SLOTS:
        strip.action_slot = animation.action_slot


def _play(animation: Any, action: Any, slot: Any) -> None:
    animation.action = action
    if slot:
        animation.action_slot = slot

"""Keys for a move, and whether the animation will take the move back."""

from collections.abc import Collection, Mapping
from contextlib import ExitStack
from typing import Any

import bpy

from ..scene.animation.curves import curves_of, strips_in

# With these on, a move of no length would still rewrite meshes or other objects.
_OPTIONS_OF_MOVE = (
    "use_transform_data_origin",
    "use_transform_skip_children",
    "use_transform_pivot_point_align",
)


def key_moves(moved: Mapping[Any, Collection[int]], path: str) -> list[Any]:
    """Key each object if Auto Keying says so. Given the axes that changed, returns those left unkeyed.

    `path` is the location, or one of the forms of the rotation.
    """
    assert bpy.context.scene
    before = {obj: _keys(obj, path) for obj in moved}
    if bpy.context.scene.tool_settings.use_keyframe_insert_auto:
        # Blender's Move passes over a child that is selected with its ancestor.
        for depth in sorted(set(map(depth_of, moved))):
            _move_by_nothing([obj for obj in moved if depth_of(obj) == depth], path)
    return [
        obj
        for obj, axes in moved.items()
        if any(_keys(obj, path).get(axis) == before[obj].get(axis) for axis in _animated(obj, path) & {*axes})
    ]


def depth_of(obj: Any) -> int:
    """How many ancestors it has."""
    depth = 0
    while obj := obj.parent:
        depth += 1
    return depth


def _move_by_nothing(objects: list[Any], path: str) -> None:
    """Blender's own Move knows the keying sets and preferences of each version, and no other call does."""
    context: Any = bpy.context
    with ExitStack() as restore:

        def switch_off(owner: Any, name: str) -> None:
            if getattr(owner, name):
                restore.callback(setattr, owner, name, True)
                setattr(owner, name, False)

        for name in _OPTIONS_OF_MOVE:
            switch_off(context.scene.tool_settings, name)
        for obj in objects:
            switch_off(obj, "hide_select")
        for obj in set(context.view_layer.objects.selected) ^ set(objects):
            restore.callback(obj.select_set, obj.select_get())
            obj.select_set(not obj.select_get())
        # In another editor, or in local view, Move would act on something else.
        with context.temp_override(area=None, region=None):
            if path == "location":
                bpy.ops.transform.translate(value=(0, 0, 0), use_proportional_edit=False, snap=False)
            else:
                bpy.ops.transform.rotate(value=0, use_proportional_edit=False, snap=False)


def _keys(obj: Any, path: str) -> dict[int, list[tuple[float, ...]]]:
    """The keys of each axis, in the action that takes new ones."""
    curves = _curves(obj.animation_data, path)
    return {curve.array_index: [point.co[:] for point in curve.keyframe_points] for curve in curves}


def _animated(obj: Any, path: str) -> set[int]:
    """The axes of the property that a change of frame sets."""
    animation = obj.animation_data
    if animation is None:
        return set()
    tracks = [track for track in animation.nla_tracks if animation.use_nla and not track.mute]
    players = [animation, *(strip for strip in strips_in(tracks) if not strip.mute)]
    return {curve.array_index for player in players for curve in _curves(player, path)}


def _curves(player: Any, path: str) -> list[Any]:
    return [each for each in curves_of(player) if each.data_path == path and not (each.mute or each.is_empty)]

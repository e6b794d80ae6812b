"""Shape keys as sliders. A carried mesh's key follows by a plain driver, which needs no add-on or script.

Keyframes outlive their key, and would take over the next one of its name, so they go with it."""

import random
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any, cast

import bpy

from ..scene.animation.curves import curve_collections
from ..ui.wording import listed
from . import mesh_data

LONGEST_NAME = 63


def refusal(obj: bpy.types.Object | None) -> str:
    """Why an object's shape cannot be changed, or nothing if it can."""
    if obj is None or not isinstance(obj.data, bpy.types.Mesh):
        return "The active object must be a mesh"
    if obj.mode != "OBJECT" or obj.data.is_editmode:
        return f"{obj.name} must be in Object Mode"
    if obj.library or obj.data.library or obj.data.override_library:
        return f"The mesh of {obj.name} is linked from another file. Make it local to change it"
    return ""


def sharing_note(obj: bpy.types.Object) -> str:
    mesh = mesh_data.mesh_of(obj)
    if mesh.users - mesh.use_fake_user < 2:
        return ""
    names = [other.name for other in bpy.data.objects if other.data == mesh and other != obj]
    return f"{obj.name} shares its mesh with {listed(names, 3)}: they change together" if names else ""


def sliders(obj: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    """Every relative shape key but the basis, whoever made it."""
    keys = mesh_data.mesh_of(obj).shape_keys
    return list(keys.key_blocks)[1:] if keys and keys.use_relative else []


def active_key(obj: bpy.types.Object) -> bpy.types.ShapeKey | None:
    """The key of the highlighted row, whatever its value. An absolute key counts only while it is pinned."""
    key = obj.active_shape_key
    if key is None or obj.active_shape_key_index == 0:
        return None
    return key if obj.show_only_shape_key or owner_of(key).use_relative else None


def add_slider(obj: bpy.types.Object, name: str) -> bpy.types.ShapeKey:
    """A new key, switched on and active, that holds no offsets whatever other keys are on."""
    mesh = mesh_data.mesh_of(obj)
    rest = mesh_data.rest_points(mesh)
    if mesh.shape_keys is None:
        obj.shape_key_add(name="Basis", from_mix=False)
    elif not mesh.shape_keys.use_relative:
        raise ValueError(f"The shape keys of {obj.name} are absolute. Sliders need relative ones")
    key = obj.shape_key_add(name=name, from_mix=False)
    mesh_data.set_key_points(key, rest)
    key.slider_min, key.value = -1.0, 1.0
    obj.active_shape_key_index = len(owner_of(key).key_blocks) - 1
    return key


def followers_of(key: bpy.types.ShapeKey) -> list[tuple[bpy.types.Object, str]]:
    """The keys that copy this one's value, by name, each with an object that shows it."""
    followers = {
        follower.data: (follower, each.name)
        for follower in bpy.data.objects
        if not refusal(follower)
        for each in sliders(follower)
        if each != key and leader_of(each) == key
    }
    return list(followers.values())


def remove_slider(obj: bpy.types.Object, key: bpy.types.ShapeKey) -> None:
    """Remove a key from this mesh and from those that it drives."""
    for holder, name in [*followers_of(key), (obj, key.name)]:
        keys = mesh_data.mesh_of(holder).shape_keys
        assert keys
        doomed = keys.key_blocks[name]
        doomed.driver_remove("value")
        remove_keyframes(keys, name)
        # Blender would hand the keys that are relative to this one to the basis, with its offsets in them.
        for each in keys.key_blocks[1:]:
            if each != doomed and each.relative_key == doomed:
                offsets = mesh_data.key_points(each) - mesh_data.key_points(doomed)
                mesh_data.set_key_points(each, mesh_data.key_points(doomed.relative_key) + offsets)
                each.relative_key = doomed.relative_key
        holder.shape_key_remove(doomed)


def reset_sliders(obj: bpy.types.Object) -> None:
    for key in _free_sliders(obj):
        key.value = 0.0


def randomize_sliders(obj: bpy.types.Object, seed: int, amount: float) -> None:
    """A slider's value depends on the seed and its name, so adding another does not change it."""
    for key in _free_sliders(obj):
        key.value = amount * random.Random(f"{seed} {key.name}").uniform(key.slider_min, key.slider_max)


def owner_of(key: bpy.types.ShapeKey) -> bpy.types.Key:
    return cast(bpy.types.Key, key.id_data)


def driver_of(key: bpy.types.ShapeKey) -> bpy.types.Driver | None:
    animation = owner_of(key).animation_data
    curve = animation.drivers.find(key.path_from_id("value")) if animation else None
    return curve.driver if curve and not curve.mute else None


def leader_of(key: bpy.types.ShapeKey) -> bpy.types.ShapeKey:
    """The key whose value this one copies, or itself."""
    driver = driver_of(key)
    if driver and driver.type == "AVERAGE" and len(driver.variables) == 1:
        target = driver.variables[0].targets[0]
        if isinstance(target.id, bpy.types.Key):
            blocks = target.id.key_blocks
            return next((each for each in blocks if each.path_from_id("value") == target.data_path), key)
    return key


def counterpart_name(obj: bpy.types.Object, key: bpy.types.ShapeKey) -> str:
    """The key of `obj` that belongs to the same slider, even if one of the two has been renamed."""
    leader = leader_of(key)
    return next((each.name for each in sliders(obj) if leader_of(each) == leader), key.name)


def follow(key: bpy.types.ShapeKey, leader: bpy.types.ShapeKey) -> None:
    """Drive one key's value by another's, unless it is driven already or is what drives the other."""
    leader = leader_of(leader)
    if driver_of(key) or key == leader:
        return
    key.slider_min = min(key.slider_min, leader.slider_min)
    key.slider_max = max(key.slider_max, leader.slider_max)
    source = owner_of(leader), leader.path_from_id("value")
    key.driver_remove("value")  # A muted one.
    driver = cast(bpy.types.FCurve, key.driver_add("value")).driver
    assert driver
    driver.type = "AVERAGE"
    target = driver.variables.new().targets[0]
    target.id_type, target.id, target.data_path = "KEY", *source


def _free_sliders(obj: bpy.types.Object) -> list[bpy.types.ShapeKey]:
    return [key for key in map(leader_of, sliders(obj)) if not driver_of(key) and not key.mute]


def is_keyframed(owner: bpy.types.Key | None, name: str) -> bool:
    return bool(owner and _curves(owner, name))


def remove_keyframes(owner: bpy.types.Key, name: str) -> None:
    """They are left if another mesh plays them too, or if they are linked from another file."""
    action, _ = played = playing(owner)
    if action and not action.library and list(map(playing, bpy.data.shape_keys)).count(played) == 1:
        _remove(owner, name)


def animate(
    key: bpy.types.ShapeKey, values: Mapping[float, float], undo: ExitStack, interpolation: str = ""
) -> None:
    """Give a key that has no keyframes these values, by frame. `undo` learns how to take them back."""
    owner: Any = key.id_data
    if (action := playing(owner)[0]) and action.library:
        raise ValueError(f"The action {action.name} is linked from another file. Make it local to add to it")
    if owner.animation_data is None:
        undo.callback(owner.animation_data_clear)
    old_actions = set(bpy.data.actions)
    undo.callback(lambda: bpy.data.batch_remove(set(bpy.data.actions) - old_actions))
    undo.callback(_remove, owner, key.name)
    for frame, value in values.items():
        key.value = value
        key.keyframe_insert("value", frame=frame)
    for _, curve in _curves(owner, key.name) if interpolation else ():
        for point in curve.keyframe_points:
            point.interpolation = interpolation


def playing(owner: bpy.types.Key) -> tuple[Any, Any]:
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

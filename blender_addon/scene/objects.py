"""Finding objects by `session_uid`, and what their marks and roles mean to a scan."""

import re
from collections.abc import Collection, Iterable
from fnmatch import fnmatchcase

import bpy

from .colliders import is_collider

BOUNDS_MARK = "elbowroom_bounds"
HOLLOW_MARK = "elbowroom_hollow"  # A custom property, so that it is read with the add-on off too.
PRIM_MARK = "elbowroom_prim"  # A USD prim's path. It stands in for a name, which could not be so long.

# Modifiers that only move vertices.
MOVING = {
    *("ARMATURE", "CAST", "CORRECTIVE_SMOOTH", "CURVE", "DISPLACE", "HOOK", "LAPLACIANDEFORM"),
    *("LAPLACIANSMOOTH", "LATTICE", "MESH_CACHE", "MESH_DEFORM", "SHRINKWRAP", "SIMPLE_DEFORM", "SMOOTH"),
    *("SURFACE_DEFORM", "WARP", "WAVE"),
}


def find_objects(uids: Collection[int]) -> dict[int, bpy.types.Object]:
    """Those of the objects that still exist. Valid for the current event only."""
    return {obj.session_uid: obj for obj in bpy.data.objects if obj.session_uid in uids}


def unique_name(obj: bpy.types.Object) -> str:
    """The plain name, with the library's added if another object has it too."""
    if path := obj.get(PRIM_MARK):
        return str(path)
    if obj.library is None or bpy.data.objects.get(obj.name) == obj:
        return obj.name
    return obj.name_full


def known_names(obj: bpy.types.Object) -> set[str]:
    """What a user may call it: a USD's object also by the name that Blender gave it."""
    return {unique_name(obj), obj.name} if obj.get(PRIM_MARK) else {unique_name(obj)}


def matches(name: str, pattern: str) -> bool:
    """With * and ? as wildcards. Brackets are common in names, so they are not."""
    return fnmatchcase(name, pattern.replace("[", "[[]"))


def with_metaball_families(objects: Iterable[bpy.types.Object]) -> frozenset[int]:
    """The objects and their metaball kin: "Ball" carries the one surface that "Ball.001" adds to."""

    def family(obj: bpy.types.Object) -> str | None:
        return re.sub(r"\.\d+$", "", obj.name) if obj.type == "META" else None

    members = list(objects)
    if families := set(map(family, members)) - {None}:
        members += [obj for obj in bpy.data.objects if family(obj) in families]
    return frozenset(obj.session_uid for obj in members)


def hidden_by_collection() -> set[int]:
    """Objects whose collections all have a closed eye. The dependency graph still lists those."""
    assert bpy.context.view_layer
    hidden: set[bpy.types.Object] = set()
    shown = []
    layers = [bpy.context.view_layer.layer_collection]
    for layer in layers:
        assert layer and layer.collection
        if layer.hide_viewport or layer.collection.hide_viewport:
            hidden.update(layer.collection.all_objects)
            continue
        layers += layer.children
        if not layer.exclude:
            shown.append(layer.collection)
    if hidden:
        hidden.difference_update(*(collection.objects for collection in shown))
    # A viewport with local collections can show one all the same.
    return {obj.session_uid for obj in hidden if not obj.visible_get()}


def helper_objects(among: Iterable[bpy.types.Object] | None = None) -> set[int]:
    """Objects that are tools and not things: bone shapes, wire Boolean cutters, bounds and colliders.

    With `among`, the answer holds only for those objects, and is quicker.
    """
    candidates = bpy.data.objects if among is None else among
    helpers = {obj.session_uid for obj in candidates if obj.get(BOUNDS_MARK) or is_collider(obj.name)}
    for obj in bpy.data.objects:
        if obj.pose:
            helpers.update(bone.custom_shape.session_uid for bone in obj.pose.bones if bone.custom_shape)
        for modifier in obj.modifiers:
            if isinstance(modifier, bpy.types.BooleanModifier):
                helpers.update(
                    cutter.session_uid
                    for cutter in _cutters(modifier)
                    if cutter.display_type in {"WIRE", "BOUNDS"}
                )
    return helpers


def _cutters(modifier: bpy.types.BooleanModifier) -> list[bpy.types.Object]:
    if modifier.operand_type == "COLLECTION":
        return list(modifier.collection.all_objects) if modifier.collection else []
    return [modifier.object] if modifier.object else []


def find_instancers() -> dict[int, set[int]]:
    """For each object, those that show copies of it. Blender does not tell them when it moves."""

    def shown_by(obj: bpy.types.Object, seen: set[int]) -> set[int]:
        if obj.instance_type == "COLLECTION":
            members = list(obj.instance_collection.all_objects) if obj.instance_collection else []
        else:
            members = list(obj.children) if obj.instance_type != "NONE" else []
        for member in members:
            if member.session_uid not in seen:
                seen.add(member.session_uid)
                shown_by(member, seen)
        return seen

    assert bpy.context.view_layer
    instancers: dict[int, set[int]] = {}
    for obj in bpy.context.view_layer.objects:
        for uid in shown_by(obj, set()) if obj and obj.instance_type != "NONE" else ():
            instancers.setdefault(uid, set()).add(obj.session_uid)
    return instancers

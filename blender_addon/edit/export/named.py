"""FBX or glTF for Unreal and Unity, where a collider is a mesh that is known by its name."""

import re
from collections.abc import Sequence
from itertools import count
from typing import Any

import bpy

from ....core.formats import pack_gltf, unpack_glb
from ...scene.bounds.engines import Naming
from ...scene.objects import BOUNDS_MARK
from ...ui.wording import shortened
from ..collider_names import Names, folded
from .copies import temporary_copies
from .props import Prop

_MOST_BYTES = 52  # Blender 4 has room for 63, and a collider's name adds a prefix and a number.


def settle_names(props: Sequence[Prop]) -> dict[str, str]:
    """Rename the props that an engine would confuse, or whose names are too long. Gives new names by old."""
    taken: set[str] = set()
    renamed = {}
    given = {folded(prop.name) for prop in props}
    for prop in props:
        # In an FBX, what comes before a colon is a namespace. It is dropped, and "UCX_" would go with it.
        stem = re.sub(r"[:|,/`%\x00-\x1f]", "_", prop.name)
        for number in count():
            ending = f"_v{number + 1}" if number else ""
            name = shortened(stem, _MOST_BYTES - len(ending)) + ending
            if folded(name) not in taken and (name == prop.name or folded(name) not in given):
                break
        taken.add(folded(name))
        if name != prop.name:
            renamed[prop.name] = name
            prop.name = name
    return renamed


def named_file(props: Sequence[Prop], naming: Naming, suffix: str) -> bytes:
    """Call `settle_names` first. This deletes every object in the open file, to free their names."""
    assert bpy.context.scene and bpy.context.scene.unit_settings
    with temporary_copies() as copies:
        meshes = copies.displayed_meshes(props)
        bpy.data.batch_remove(list(bpy.data.objects))
        bpy.context.scene.unit_settings.system, bpy.context.scene.unit_settings.scale_length = "METRIC", 1.0
        objects: dict[Prop | None, Any] = {None: None}
        for prop in props:
            place = objects[prop.parent], prop.pose_in(prop.parent)
            objects[prop] = copies.add(prop.name, meshes.get(prop), *place)
        names = Names(naming, "HULL")
        for prop in props:
            for hull in prop.hulls:
                collider = copies.add(names.claim(prop.name), copies.hull_mesh(hull), objects[prop])
                collider[BOUNDS_MARK] = "HULL"
                collider.data.name = collider.name
        if suffix.lower() != ".fbx":
            return pack_gltf(*unpack_glb(copies.as_glb()), suffix)
        # Unreal takes an FBX to be in centimetres. Unity reads its unit, and then shows a scale of 1.
        return copies.as_fbx("FBX_SCALE_NONE" if naming == "UNREAL" else "FBX_SCALE_ALL")

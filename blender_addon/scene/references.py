"""References to objects and collections that a scene can store without keeping them alive.

A pointer in a custom property counts as a user, so a deleted object would stay in the file. The target of a
keying set's path does not count, and Blender keeps it right through renames, undo and copies of the scene.
The references are therefore the paths of a keying set, which keys nothing.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import bpy

KEYING_SET = "elbowroom_review"

Reference = Mapping[str, Any]  # `kind`, `name` and `library`, as they were when it was stored.

_KINDS = {"OBJECT": "objects", "COLLECTION": "collections"}


def store_references(scene: Any, targets: Iterable[Any]) -> list[Reference]:
    """Replace the scene's references. A target is a data block, or the reference of one that is away."""
    keying_set, references = _keying_set(scene), []
    if keying_set:
        keying_set.paths.clear()
    for number, target in enumerate(targets):
        if not isinstance(target, bpy.types.ID):
            references.append(dict(target))
            continue
        keying_set = keying_set or _new_keying_set(scene)
        keying_set.paths.add(target, _path(number), group_method="NONE")
        references.append({"kind": target.id_type, "name": target.name, "library": _library(target)})
    if keying_set and not references:
        _remove(scene, keying_set)
    return list(references)


def follow_references(scene: Any, references: Iterable[Reference]) -> list[Any]:
    """For each, its data block, or None if that is deleted or away."""
    keying_set = _keying_set(scene)
    targets = {path.data_path: path.id for path in keying_set.paths} if keying_set else {}
    blocks = [targets.get(_path(number)) for number, _ in enumerate(references)]
    by_name: dict[tuple[str, str, str], Any] = {}
    for number, reference in enumerate(references):
        # What is linked can come back as another data block. And a user may have removed the keying set.
        if blocks[number] is None and (reference["library"] or _path(number) not in targets):
            by_name = by_name or {
                (kind, each.name, _library(each)): each
                for kind, listed in _KINDS.items()
                for each in getattr(bpy.data, listed)
            }
            blocks[number] = by_name.get((reference["kind"], reference["name"], reference["library"]))
    return blocks


def _path(number: int) -> str:
    return f'["elbowroom_reference_{number}"]'


def _library(block: Any) -> str:
    """The file's name alone, since its folder changes when either file is moved."""
    return bpy.path.basename(block.library.filepath.replace("\\", "/")) if block.library else ""


def _keying_set(scene: Any) -> Any:
    return next((each for each in scene.keying_sets if each.bl_idname == KEYING_SET), None)


def _new_keying_set(scene: Any) -> Any:
    active = scene.keying_sets_all.active_index
    keying_set = scene.keying_sets.new(idname=KEYING_SET, name="Elbow Room Review (keys nothing)")
    keying_set.bl_description = "Keeps track of the objects that are accepted or ignored"
    scene.keying_sets_all.active_index = active
    return keying_set


def _remove(scene: Any, keying_set: Any) -> None:
    """Only an operator can, and it takes the active one."""
    active, own = scene.keying_sets_all.active_index, list(scene.keying_sets).index(keying_set)
    scene.keying_sets.active_index = own
    with bpy.context.temp_override(scene=scene):
        bpy.ops.anim.keying_set_remove()
    scene.keying_sets_all.active_index = -1 if active == own else active - (active > own)

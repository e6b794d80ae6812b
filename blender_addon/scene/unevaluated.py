"""Objects that Blender could not evaluate as their author saw them, though it displays something.

First the data blocks at fault are found, which are usually none. Then each fault is passed on to whatever
uses that block, as a missing cache passes from an empty to its children.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain
from typing import Any

import bpy

from .external_files import missing_files
from .objects import find_objects, hidden_by_collection

NEEDS_PYTHON = "that needs Python, and was not evaluated"

# The collections of `bpy.data` whose drivers can shape or move something, or feed a driver that does.
_DRIVEN = (
    *("objects", "meshes", "shape_keys", "armatures", "curves", "hair_curves", "lattices", "metaballs"),
    *("pointclouds", "volumes", "node_groups", "textures", "particles", "cache_files", "scenes"),
    *("cameras", "lights", "materials", "worlds"),
)
_LOOKS = (bpy.types.Material, bpy.types.Light, bpy.types.Camera, bpy.types.World)
_PATHS_OF_LOOKS = ("color", "pass_index", "hide_render", "hide_select", "show_", "display_", "visible_")
_PATHS_OF_PHYSICS = ("gravity", "use_gravity", "rigidbody_world")
_WITH_SURFACE = {"MESH", "CURVE", "SURFACE", "FONT", "META"}


def unevaluated(owners: Collection[int] | None = None) -> list[tuple[Any, str]]:
    """Each such object, with a reason that completes a sentence about it. Evaluate the scene first.

    Without `owners`, the scene's missing collections are listed too.
    """
    if owners is not None and all(map(_stands_alone, find_objects(owners).values())):
        return []
    faults = dict(chain(_failed_drivers(), _failed_nodes(), missing_files(), _missing_links()))
    if not faults:
        return []
    causes = _passed_on(faults)
    scene: Any = bpy.context.scene
    hidden = hidden_by_collection()
    shown = [
        obj
        for obj in scene.objects
        if obj in causes and _may_have_faces(obj) and obj.session_uid not in hidden and obj.visible_get()
    ]
    if owners is None:
        shown += [each for each in scene.collection.children_recursive if each.is_missing]
    else:
        shown = [obj for obj in shown if obj.session_uid in owners]
    return [
        (
            each,
            faults[each]
            if each in faults
            else f"depends on {causes[each].name}, which {faults[causes[each]]}",
        )
        for each in shown
    ]


def _stands_alone(obj: Any) -> bool:
    """Whether it is a mesh that depends on nothing. That saves a search of the file on most live updates."""
    mesh = obj.data
    return obj.type == "MESH" and not (
        (obj.parent or obj.modifiers or obj.constraints or obj.animation_data or obj.rigid_body)
        or (obj.instance_type != "NONE" or mesh.library or mesh.shape_keys or mesh.animation_data)
    )


def _may_have_faces(obj: Any) -> bool:
    return bool(obj.type in _WITH_SURFACE or obj.instance_type != "NONE" or obj.modifiers or obj.is_missing)


def _drivers(block: Any) -> Iterable[Any]:
    animation = getattr(block, "animation_data", None)
    return [curve for curve in animation.drivers if not curve.mute] if animation else ()


def _failed_drivers() -> Iterator[tuple[Any, str]]:
    """A driver that Python may not run, or that raises an error, gives 0 and not its saved value."""
    for block in chain.from_iterable(getattr(bpy.data, name) for name in _DRIVEN):
        for curve in _drivers(block):
            driver, path = curve.driver, curve.data_path
            if driver.is_valid or driver.type != "SCRIPTED" or driver.is_simple_expression:
                continue
            if not driver.expression.strip() or path.startswith(_PATHS_OF_LOOKS):
                continue
            fault = f"has a driver on {path} {NEEDS_PYTHON}"
            yield block, fault
            if isinstance(block, bpy.types.Scene) and path.startswith(_PATHS_OF_PHYSICS):
                yield from ((obj, f"is simulated in a scene that {fault}") for obj in _simulated(block))


def _simulated(scene: Any) -> list[Any]:
    kinds = {"CLOTH", "SOFT_BODY", "PARTICLE_SYSTEM", "FLUID"}
    return [
        obj for obj in scene.objects if obj.rigid_body or any(each.type in kinds for each in obj.modifiers)
    ]


def _failed_nodes() -> Iterator[tuple[Any, str]]:
    for tree in bpy.data.node_groups:
        if tree.type == "GEOMETRY" and any(
            node.bl_idname == "NodeUndefined" and any(socket.is_linked for socket in node.outputs)
            for node in tree.nodes
        ):
            yield tree, "has a node that this version of Blender does not know"


def _missing_links() -> Iterator[tuple[Any, str]]:
    for block in bpy.data.user_map() if bpy.data.libraries else ():
        if block.is_missing and block.library:
            yield block, f"is linked from {block.library.filepath}, and was not found"


def _passed_on(faults: Iterable[Any]) -> dict[Any, Any]:
    """For each block that a fault reaches, the block that has the fault."""
    users = bpy.data.user_map()
    causes = {block: block for block in faults}
    reached = list(causes)
    for block in reached:
        for user in sorted(users.get(block, ()), key=lambda each: each.name_full):
            if user not in causes and _shapes(block, user):
                causes[user] = causes[block]
                reached.append(user)
    return causes


def _shapes(block: Any, user: Any) -> bool:
    """Whether a block bears on the shape or place of one that uses it."""
    is_only_shown = isinstance(block, bpy.types.Image) and getattr(user, "data", None) == block
    if not (is_only_shown or isinstance(block, _LOOKS) or isinstance(user, (*_LOOKS, bpy.types.Scene))):
        return True
    variables = (variable for curve in _drivers(user) for variable in curve.driver.variables)
    return any(target.id == block for variable in variables for target in variable.targets)

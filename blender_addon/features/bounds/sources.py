"""What the selection means to the operators. A selected collider stands for the object that it belongs to."""

from typing import Any

import bpy

from ....core.base import Job
from ...edit.bound_objects import can_be_parent
from ...scene.bounds.records import members_of, source_of
from ...scene.bounds.selected_faces import selected_faces
from ...scene.bounds.subjects import read_measurable, why_unmeasurable
from ...scene.instances import Instance
from ...scene.objects import BOUNDS_MARK
from ...scene.reading import Skipped


def refusal(context: bpy.types.Context) -> str:
    """Why bounds cannot be added now, or nothing if they can."""
    if context.mode == "EDIT_MESH":
        return "" if _edited(context) else "Select faces of the object that needs a collider"
    if context.mode != "OBJECT":
        return "Switch to Object Mode"
    return "" if any(map(source_of, context.selected_objects or ())) else "Select the objects to enclose"


def sources_of(context: bpy.types.Context, *, whole_sets: bool = False) -> list[Any]:
    """The active one comes first. With `whole_sets`, a collider stands for all that it was made round."""
    assert context.scene
    selected = context.selected_objects or ()
    sources = set(_edited(context) if context.mode == "EDIT_MESH" else map(source_of, selected))
    if whole_sets and context.mode == "OBJECT":
        sources.update(map(context.scene.objects.get, {name for obj in selected for name in members_of(obj)}))
    active = context.active_object and source_of(context.active_object)
    return sorted(sources - {None}, key=lambda obj: (obj != active, obj.name))


def read_sources(
    context: bpy.types.Context, *, as_whole: bool, needs_faces: bool
) -> Job[tuple[dict[int, list[Instance]], list[int], list[Skipped]]]:
    """What to enclose by owner, the owners that can be parents, and what was left out.

    Raises ValueError if that leaves nothing.
    """
    sources = sources_of(context, whole_sets=True)
    if context.mode == "EDIT_MESH":
        faces = [(each, why_unmeasurable(each)) for each in map(selected_faces, sources)]
        found = {each.owner: [each] for each, why in faces if not why}
        skipped = [why for _, why in faces if why]
    else:
        found, skipped = yield from read_measurable({obj.session_uid for obj in sources})
    parents = []
    for obj in sources:
        if (uid := obj.session_uid) not in found:
            continue
        if needs_faces:
            found[uid] = [each for each in found[uid] if len(each.geometry.triangles)]
        if not found[uid]:
            skipped.append(Skipped(obj.name, "has no faces", is_broken=False))
            del found[uid]
        elif can_be_parent(obj):
            parents.append(uid)
    can_be_parents = set(parents)
    for obj in () if as_whole and parents else sources:
        if obj.session_uid in found and obj.session_uid not in can_be_parents:
            del found[obj.session_uid]
            skipped.append(Skipped(obj.name, "has zero scale", is_broken=True))
    if not found:
        cause = f"{skipped[0].name} {skipped[0].reason}" if skipped else "the selection has no geometry"
        if not skipped and not all(obj.visible_get() for obj in sources):
            cause = "the object that these colliders belong to is hidden"
        elif not skipped and any(obj.children for obj in sources):  # As the root of an import does.
            cause += " of its own. Select its children too, with Select > Select Grouped > Children"
        raise ValueError(f"Nothing to enclose: {cause}")
    return found, parents, skipped


def _edited(context: bpy.types.Context) -> list[Any]:
    objects: Any = context.objects_in_mode or ()
    return [obj for obj in objects if obj.data.total_face_sel and not obj.get(BOUNDS_MARK)]

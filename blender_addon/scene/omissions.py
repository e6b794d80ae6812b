"""What a reading must own up to: objects that could not be evaluated, and colliders that it left out."""

from collections.abc import Callable, Collection
from typing import Any

import bpy
import numpy as np

from .colliders import is_collider
from .geometry import no_geometry
from .instances import Instance
from .objects import BOUNDS_MARK, helper_objects, unique_name
from .reading import Skipped
from .unevaluated import unevaluated

COLLIDER = "is a collider, by its name"


def read_omissions(
    owners: Collection[int] | None = None,
    chosen: Collection[int] = (),
    admits: Callable[[Instance], bool] | None = None,
    *,
    is_physics: bool = False,
) -> list[Skipped]:
    """The arguments are those of `read_bodies`. In the physics view, just the rigid bodies count."""
    listed: list[tuple[Any, str]] = unevaluated(owners)
    if is_physics:
        listed = [(each, why) for each, why in listed if each.is_missing or each.rigid_body]
    else:
        helpers = helper_objects().difference(chosen) if listed else set()
        listed = [(each, why) for each, why in listed if each.session_uid not in helpers]
        listed += [(obj, COLLIDER) for obj in _foreign_colliders(owners) if obj.session_uid not in chosen]
    instances = [(_placeholder(each), why) for each, why in listed]
    return [
        Skipped(each.name, why, is_broken=why != COLLIDER)
        for each, why in instances
        if not admits or admits(each)
    ]


def _foreign_colliders(owners: Collection[int] | None) -> list[bpy.types.Object]:
    """Those that Add Bounds made in this file are known to the user, and need no word."""
    assert bpy.context.scene
    return [
        obj
        for obj in bpy.context.scene.objects
        if (owners is None or obj.session_uid in owners)
        and is_collider(obj.name)
        and obj.type == "MESH"
        and not obj.get(BOUNDS_MARK)
        and obj.visible_get()
    ]


def _placeholder(block: Any) -> Instance:
    """What is missing has no instance of its own, by which it could be admitted."""
    name = unique_name(block) if isinstance(block, bpy.types.Object) else block.name
    return Instance(name, block.session_uid, block.session_uid, no_geometry(), np.eye(4), False)

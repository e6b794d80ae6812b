"""The IFC GUIDs that objects store, and the origin of their building model."""

import math
import sys
from collections.abc import Iterable
from typing import Any

import bpy
import numpy as np

from ...core.base import Floats
from ...core.results import IfcLink, ifc_guid, object_names
from .objects import unique_name

_PROPERTIES = ("globalid", "ifcglobalid", "ifcguid")  # In any case, with or without spaces and underscores.


def read_ifc_link(scene: bpy.types.Scene, bodies: Iterable[str]) -> IfcLink:
    """For the bodies of these names. Bonsai is asked only if it is running and has a model open."""
    bonsai: Any = getattr(sys.modules.get("bonsai.tool"), "Ifc", None)
    model = bonsai.get() if bonsai else None
    objects = {unique_name(obj): obj for obj in bpy.data.objects}

    def stored_by(obj: bpy.types.Object) -> str | None:
        values = [getattr(bonsai.get_entity(obj), "GlobalId", None)] if model is not None else []
        values += [obj[key] for key in list(obj.keys()) if _plain(key) in _PROPERTIES]
        return next(filter(None, (ifc_guid(value) for value in values if isinstance(value, str))), None)

    guids = {}
    for body in bodies:
        candidates = (objects[name] for name in dict.fromkeys(object_names(body)) if name in objects)
        if guid := next(filter(None, map(stored_by, candidates)), None):
            guids[body] = guid
    return IfcLink(guids, np.eye(4) if model is None else _bonsai_offset(scene, model))


def _plain(key: str) -> str:
    return key.lower().replace("_", "").replace(" ", "")


def _bonsai_offset(scene: bpy.types.Scene, model: Any) -> Floats:
    """Bonsai moves a far-off building to the origin. It keeps the offset as text, in the model's units."""
    matrix, offset = np.eye(4), getattr(scene, "BIMGeoreferenceProperties", None)
    if offset and offset.has_blender_offset:
        metres = sys.modules["ifcopenshell.util.unit"].calculate_unit_scale(model)
        angle = math.atan2(float(offset.blender_x_axis_ordinate), float(offset.blender_x_axis_abscissa))
        matrix[:2, :2] = (math.cos(angle), -math.sin(angle)), (math.sin(angle), math.cos(angle))
        matrix[:3, 3] = [metres * float(getattr(offset, f"blender_offset_{axis}")) for axis in "xyz"]
    return matrix

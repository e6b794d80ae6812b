"""The settings, which are saved with the scene. The operator takes the same as arguments."""

from typing import Any

import bpy
from bpy.props import FloatProperty

NAME = "elbowroom_clipping"

_LENGTH: dict[str, Any] = {"subtype": "DISTANCE", "min": 0.0, "precision": 4, "step": 0.1}
GAP: dict[str, Any] = _LENGTH | {
    "name": "Gap",
    "description": "The room to leave between the active mesh and the other selected objects",
    "default": 0.002,
}
FALLOFF: dict[str, Any] = _LENGTH | {
    "name": "Falloff",
    "description": "How far from the clipping the mesh may move. At 0, it is chosen to suit the depth",
}


class ELBOWROOM_PG_clipping(bpy.types.PropertyGroup):
    gap: FloatProperty(**GAP)  # type: ignore[valid-type]
    falloff_distance: FloatProperty(**FALLOFF)  # type: ignore[valid-type]


def settings_of(context: bpy.types.Context) -> Any:
    return getattr(context.scene, NAME)

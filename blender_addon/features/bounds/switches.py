"""The overlay's switches. They are not saved, so that no handler has to wait for a file that has them on."""

from typing import Any

import bpy

from ...scene.bounds.kinds import LABELS, Kind
from . import live
from .settings import DESCRIPTIONS


def _switch(kind: Kind) -> Any:
    return bpy.props.BoolProperty(
        name=LABELS[kind],
        description=f"{DESCRIPTIONS[kind]}. Show it in the viewport",
        get=lambda _self: live.is_shown(kind),
        set=lambda _self, state: live.show(kind, state),
    )


class ELBOWROOM_PG_bounds_switches(bpy.types.PropertyGroup):
    aabb: _switch("AABB")  # type: ignore[valid-type]
    obb: _switch("OBB")  # type: ignore[valid-type]
    sphere: _switch("SPHERE")  # type: ignore[valid-type]
    capsule: _switch("CAPSULE")  # type: ignore[valid-type]
    hull: _switch("HULL")  # type: ignore[valid-type]
    local: _switch("LOCAL")  # type: ignore[valid-type]
    eight_corner: _switch("EIGHT_CORNER")  # type: ignore[valid-type]


def switches_of(context: bpy.types.Context) -> Any:
    return context.window_manager.elbowroom_show_bounds  # type: ignore[union-attr]

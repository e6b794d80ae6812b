"""Live and Measure Gap: answers that follow the scene. Off, they have no handler and no timer."""

from typing import Any

import bpy

from ..clashes.panels import ELBOWROOM_PT_clashes
from . import operators, panels, ruler

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [operators.ELBOWROOM_OT_live, operators.ELBOWROOM_OT_measure_gap, operators.ELBOWROOM_OT_clear_gap]
)
_HOST: Any = ELBOWROOM_PT_clashes


def register() -> None:
    _register_classes()
    _HOST.append(panels.draw)


def unregister() -> None:
    ruler.clear()
    _HOST.remove(panels.draw)
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    for name in "live", "measure_gap", "clear_gap":
        layout.operator(f"elbowroom.{name}")

"""Bounds: draw them live, show their sizes, and make objects of them."""

import bpy

from . import live, operators, panels, settings, switches

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [
        settings.ELBOWROOM_PG_bounds_settings,
        switches.ELBOWROOM_PG_bounds_switches,
        operators.ELBOWROOM_OT_add_bounds,
        panels.ELBOWROOM_MT_show_bounds,
        panels.ELBOWROOM_PT_bounds,
        panels.ELBOWROOM_PT_bounds_of_active,
    ]
)
_PROPERTIES = [
    (bpy.types.Scene, "elbowroom_bounds", settings.ELBOWROOM_PG_bounds_settings),
    (bpy.types.WindowManager, "elbowroom_show_bounds", switches.ELBOWROOM_PG_bounds_switches),
]


def register() -> None:
    _register_classes()
    for owner, name, group in _PROPERTIES:
        setattr(owner, name, bpy.props.PointerProperty(type=group))


def unregister() -> None:
    live.stop()
    for owner, name, _ in _PROPERTIES:
        delattr(owner, name)
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    layout.operator_menu_enum("elbowroom.add_bounds", "kind")
    layout.menu(panels.ELBOWROOM_MT_show_bounds.__name__)

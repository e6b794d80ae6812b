"""Fix Clipping: reshape a garment, in a shape key, until it clears what it is worn on."""

import bpy

from . import operator, panel, settings

_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    [settings.ELBOWROOM_PG_clipping, operator.ELBOWROOM_OT_fix_clipping, panel.ELBOWROOM_PT_clipping]
)


def register() -> None:
    _register_classes()
    setattr(bpy.types.Scene, settings.NAME, bpy.props.PointerProperty(type=settings.ELBOWROOM_PG_clipping))


def unregister() -> None:
    delattr(bpy.types.Scene, settings.NAME)
    _unregister_classes()


def draw_menu(layout: bpy.types.UILayout) -> None:
    layout.operator("elbowroom.fix_clipping")

"""Which object is reshaped, and round which others."""

import bpy

from ...edit import shape_keys as keys


def garment_of(context: bpy.types.Context) -> bpy.types.Object | None:
    return context.view_layer.objects.active if context.view_layer else None


def obstacles_of(context: bpy.types.Context) -> list[bpy.types.Object]:
    assert context.view_layer
    garment = garment_of(context)
    return [obj for obj in context.view_layer.objects.selected if obj != garment and obj.visible_get()]


def refusal(context: bpy.types.Context) -> str:
    """Why there is nothing to do with this selection, or nothing if there is."""
    garment = garment_of(context)
    if reason := keys.refusal(garment):
        return reason
    assert garment
    if not garment.visible_get():
        return f"{garment.name} is hidden"
    return "" if obstacles_of(context) else "Select the body, then Shift-click the garment"

"""See-through colours for hulls. They are materials, since those are what a new viewport shows."""

import colorsys
from typing import Any

import bpy

from ..scene.objects import BOUNDS_MARK

_COLORS = 16
_OPACITY = 0.45


def paint(obj: Any, number: int, made: list[bpy.types.ID]) -> None:
    """Give a collider the colour of its number. A material that has to be made is added to `made`."""
    number %= _COLORS
    # Seven steps round the wheel at a time, so that hulls with near numbers differ most.
    color = (*colorsys.hsv_to_rgb(number * 7 % _COLORS / _COLORS, 0.9, 0.75 if number & 1 else 1.0), _OPACITY)
    ours = (each for each in bpy.data.materials if each.get(BOUNDS_MARK) == number + 1 and not each.library)
    material: Any = next(ours, None)
    if not material:
        made.append(material := bpy.data.materials.new(f"Collider {number + 1:02}"))
        material[BOUNDS_MARK], material.diffuse_color = number + 1, color
        if not material.node_tree:  # Material Preview reads the nodes.
            material.use_nodes = True
        inputs = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
        inputs["Base Color"].default_value, inputs["Alpha"].default_value = color, _OPACITY
    obj.data.materials.append(material)
    obj.color, obj.display_type = color, "TEXTURED"
    obj.show_in_front = True  # Or else a face that lies in one of the source's would flicker with it.

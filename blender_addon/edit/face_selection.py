"""Selecting, in Edit Mode, the faces of a mesh that some of its displayed triangles come from."""

from typing import Any

import bpy
import numpy as np

from ... import core
from ...core.base import Ints
from ...core.mesh import weld
from ..scene.fields import read
from ..scene.geometry import mesh_geometry
from ..scene.reading import Shape

_ATTRIBUTE = "elbowroom_face"


def select_faces(obj: Any, shape: Shape, triangles: Ints) -> int:
    """Returns how many. Raises ValueError, with nothing selected, if they cannot be.

    Args:
        obj: The active mesh object, in Object Mode.
        shape: What it displays now, or a loose part of that.
        triangles: Rows of the shape's.
    """
    mesh = obj.data
    if obj.library or mesh.library or mesh.override_library:
        raise ValueError(f"{obj.name} is linked, so it cannot be edited here")
    if not obj.select_get():
        raise ValueError(f"{obj.name} is hidden or cannot be selected")
    assert isinstance(shape, core.Mesh)
    faces = _own_faces(obj, shape, triangles)
    if not len(faces):
        raise ValueError(f"The modifiers of {obj.name} make these faces anew. Apply them, and scan again")
    is_chosen = np.isin(np.arange(len(mesh.polygons)), faces)
    corners = np.repeat(is_chosen, read(mesh.polygons, "loop_total", np.int32))
    ends = (read(mesh.loops, name, np.int32)[corners] for name in ("vertex_index", "edge_index"))
    for items, chosen in zip((mesh.vertices, mesh.edges, mesh.polygons), (*ends, faces), strict=True):
        flags = np.isin(np.arange(len(items)), chosen)
        items.foreach_set("hide", read(items, "hide", np.bool_) & ~flags)
        items.foreach_set("select", flags)
    tools: Any = bpy.context.tool_settings
    tools.mesh_select_mode = False, False, True
    bpy.ops.object.mode_set(mode="EDIT")
    return len(faces)


def _own_faces(obj: Any, shape: core.Mesh, triangles: Ints) -> Ints:
    """Faces are numbered in an attribute, which modifiers hand on to whatever they make of them."""
    mesh = obj.data
    numbers = mesh.attributes.new(_ATTRIBUTE, "INT", "FACE")
    name = numbers.name
    try:
        numbers.data.foreach_set("value", np.arange(1, len(mesh.polygons) + 1, dtype=np.int32))
        mesh.update()
        shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        if name not in shown.attributes or shown.attributes[name].domain != "FACE":
            return triangles[:0]
        whole = mesh_geometry(shown).mesh
        if len(whole.triangles) != len(shape.triangles):  # A part has the very same coordinates.
            centres = [each.vertices[each.triangles].mean(axis=1) for each in (whole, shape)]
            triangles = weld(np.vstack([centres[0], centres[1][triangles]]), 0.0)[len(centres[0]) :]
            triangles = triangles[triangles < len(centres[0])]
        polygons = read(shown.loop_triangles, "polygon_index", np.int32)[triangles]
        faces = np.unique(read(shown.attributes[name].data, "value", np.int32)[polygons]) - 1
        return faces[faces >= 0]
    finally:
        mesh.attributes.remove(mesh.attributes[name])
        mesh.update()

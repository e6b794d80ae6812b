"""An object as a garment: offsets go into a shape key, and Blender's own modifiers show the result."""

import re

import bpy
import numpy as np

from ...core import Mesh
from ...core.base import Floats
from ...core.deform import Garment
from ..scene.fields import read
from ..scene.geometry import geometry_of
from . import mesh_data
from . import shape_keys as keys
from .cage import Cage
from .mesh_edit import Edit

KEY_NAME = "Fix Clipping"


def default_key(obj: bpy.types.Object) -> str:
    """An earlier fix is added to while it is fully on. One that is not may be meant for another pose."""
    earlier = [key for key in keys.sliders(obj) if re.fullmatch(rf"{KEY_NAME}(\.\d+)?", key.name)]
    for key in reversed(earlier):
        if key.value == 1 and not (key.mute or key.lock_shape or key.vertex_group):
            return key.name
    taken = {key.name for key in earlier}
    names = [KEY_NAME, *(f"{KEY_NAME}.{number:03}" for number in range(1, len(taken) + 1))]
    return next(name for name in names if name not in taken)


def as_garment(edit: Edit) -> Garment:
    obj, gain = edit.obj, edit.gain()
    cage, mesh = Cage(obj), mesh_data.mesh_of(obj)
    triangles = read(mesh.loop_triangles, "vertices", np.int32, 3)
    images = np.array([cage.world_points(image) for image in range(len(cage.images))])
    if not len(triangles):
        raise ValueError(f"{obj.name} has no faces of its own to reshape")
    if not np.isfinite(images).all():
        raise ValueError(f"{obj.name} has a NaN or infinite vertex")
    every = np.arange(len(cage.rest))
    to_mesh = cage.to_mesh(every)
    follow = np.array([cage.to_world(every, image) @ to_mesh for image in range(len(images))])

    def show(offsets: Floats) -> Mesh:
        moved = np.flatnonzero(offsets.any(axis=1))
        edit.write(moved, np.einsum("nij,nj->ni", to_mesh[moved], offsets[moved]) / gain)
        shown = geometry_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        return Mesh(shown.points @ cage.matrix[:3, :3].T + cage.matrix[:3, 3], shown.triangles)

    return Garment(images, triangles, follow, show)

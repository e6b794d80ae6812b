"""An object as core's `Garment`, which tries out offsets and sees what Blender's modifiers make of them."""

from collections.abc import Callable

import bpy
import numpy as np

from ...core import Mesh
from ...core.base import Floats, Ints
from ...core.deform import Garment
from ..scene.fields import read
from ..scene.geometry import geometry_of
from ..scene.objects import MOVING
from . import mesh_data
from .cage import Cage
from .mesh_edit import Edit
from .proxy_object import evaluated_mesh, modifier_types


def as_garment(edit: Edit) -> Garment:
    gain = edit.gain()
    return posed_garment(Cage(edit.obj), lambda moved, offsets: edit.write(moved, offsets / gain))


def posed_garment(cage: Cage, write: Callable[[Ints, Floats], object]) -> Garment:
    """`write` offsets some vertices of the mesh, in local space, in place of what it was given last."""
    obj = cage.obj
    # A pose can change the diagonal along which a quad is split.
    mesh = evaluated_mesh(obj) if modifier_types(obj) <= MOVING else mesh_data.mesh_of(obj)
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
        write(moved, np.einsum("nij,nj->ni", to_mesh[moved], offsets[moved]))
        shown = geometry_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))
        return Mesh(shown.points @ cage.matrix[:3, :3].T + cage.matrix[:3, 3], shown.triangles)

    return Garment(images, triangles, follow, show)

"""A short-lived copy of an object that shows where its modifiers put each vertex of its cage.

Modifiers that only move vertices are kept. So are Mirror and Array, set to add whole images of the cage.
Those that make new vertices, such as Subdivision, are switched off. The user's object is never touched.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, cast

import bpy
import numpy as np

from ...core.base import Bools, Floats
from ..scene.fields import positions, read
from ..scene.objects import MOVING
from . import mesh_data

REPEATING = {"MIRROR", "ARRAY"}
_WEIGHTING = {"VERTEX_WEIGHT_EDIT", "VERTEX_WEIGHT_MIX", "VERTEX_WEIGHT_PROXIMITY", "DATA_TRANSFER"}
_TAG = "elbowroom_vertex"


def modifier_types(obj: bpy.types.Object) -> set[str]:
    """Of the modifiers in effect, counting those that a parent implies."""
    types: set[str] = {modifier.type for modifier in obj.modifiers if modifier.show_viewport}
    if obj.parent and obj.parent_type in ("ARMATURE", "LATTICE"):
        types.add(obj.parent_type)
    return types


def hides_vertices(modifier: Any) -> bool:
    cuts = modifier.type == "MIRROR" and any(np.logical_and(modifier.use_axis, modifier.use_bisect_axis))
    return bool(modifier.show_viewport and (cuts or modifier.type == "MASK"))


def evaluated_mesh(obj: bpy.types.Object) -> bpy.types.Mesh:
    return mesh_data.mesh_of(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()))


@contextmanager
def proxy_of(obj: bpy.types.Object) -> Iterator["ProxyObject"]:
    assert bpy.context.scene
    with ExitStack() as cleanup:
        mesh = cast(bpy.types.Mesh, mesh_data.mesh_of(obj).copy())
        cleanup.callback(bpy.data.meshes.remove, mesh)
        copy = cast(bpy.types.Object, obj.copy())
        cleanup.callback(bpy.data.objects.remove, copy)
        copy.data = mesh
        # Its values are those of this moment, unkeyed changes included, and must stay so.
        copy.animation_data_clear()
        if mesh.shape_keys:
            mesh.shape_keys.animation_data_clear()
        copy.hide_viewport = False
        bpy.context.scene.collection.objects.link(copy)
        yield ProxyObject(copy)


class ProxyObject:
    def __init__(self, copy: bpy.types.Object) -> None:
        self._copy, self._mesh = copy, mesh_data.mesh_of(copy)
        self._key = None
        if self._mesh.shape_keys:
            self._key = copy.shape_key_add(from_mix=True)
            copy.active_shape_key_index = len(self._mesh.shape_keys.key_blocks) - 1
            copy.show_only_shape_key = True
        self.mix = mesh_data.key_points(self._key) if self._key else positions(self._mesh)

        modifiers: list[Any] = [modifier for modifier in copy.modifiers if modifier.show_viewport]
        self._hiding = [(m, tuple(getattr(m, "use_bisect_axis", ()))) for m in modifiers if hides_vertices(m)]
        for modifier in modifiers:
            modifier.show_viewport = modifier.type in MOVING | REPEATING | _WEIGHTING
            if modifier.type == "MIRROR":
                modifier.use_mirror_merge, modifier.use_bisect_axis = False, (False, False, False)
            elif modifier.type == "ARRAY":
                modifier.use_merge_vertices, modifier.start_cap, modifier.end_cap = False, None, None
        for modifier in modifiers:
            if modifier.type == "NODES":  # Kept if it turns out to add and remove no vertex.
                count = len(evaluated_mesh(copy).vertices)
                modifier.show_viewport = True
                modifier.show_viewport = len(evaluated_mesh(copy).vertices) == count

    def images(self, shift: Floats | None = None) -> Floats:
        """Local positions, (images, n, 3). `shift` moves the whole mesh before the modifiers see it."""
        if shift is not None and self._key:
            mesh_data.set_key_points(self._key, self.mix + shift)
            self._mesh.update()
        elif shift is not None:
            mesh_data.set_positions(self._mesh, self.mix + shift)
        return positions(evaluated_mesh(self._copy)).reshape(-1, len(self.mix), 3)

    def unhidden(self) -> Bools | None:
        """The vertices that no Mask or bisecting Mirror removes; None for all. Ask this last."""
        if not self._hiding:
            return None
        # A cut makes vertices with blended tags. The random half of a tag shows those up.
        count = len(self.mix)
        tags = np.stack([np.arange(count), np.random.default_rng(0).random(count)], axis=1).astype(np.float32)
        name = self._mesh.attributes.new(_TAG, "FLOAT2", "POINT").name
        mesh_data.attribute_data(self._mesh, name).foreach_set("vector", tags.ravel())
        for modifier, bisect in self._hiding:
            modifier.show_viewport = True
            if bisect:
                modifier.use_bisect_axis = bisect
        left = np.zeros(count, dtype=bool)
        mesh = evaluated_mesh(self._copy)
        if len(mesh.vertices) and name in mesh.attributes:
            found = read(mesh_data.attribute_data(mesh, name), "vector", np.float32, 2)
            vertices = np.clip(found[:, 0].round().astype(int), 0, count - 1)
            left[vertices[(found == tags[vertices]).all(axis=1)]] = True
        return left

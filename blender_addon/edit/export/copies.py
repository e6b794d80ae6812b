"""Temporary objects, and the bytes that Blender's exporters make of them."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ....core.base import Floats, Ints
from ....core.bounds import BoundingHull
from ...scene.geometry import Geometry, geometry_of
from ..custom_normals import corner_normals
from ..mesh_data import faces_of
from .props import Prop


class Copies:
    """A collection of its own in the current scene. `temporary_copies` makes one."""

    def __init__(self) -> None:
        assert bpy.context.scene and bpy.context.scene.collection
        self._collection = bpy.data.collections.new("Export")
        self.made: list[Any] = [self._collection]
        self._hull_meshes: dict[bytes, bpy.types.Mesh] = {}
        bpy.context.scene.collection.children.link(self._collection)

    def add(self, name: str, mesh: Any, parent: Any, pose: Floats | None = None) -> Any:
        """`pose` is in the parent's coordinates. With no mesh, the object is an empty."""
        self.made.append(obj := bpy.data.objects.new(name, mesh))
        obj.parent = parent
        if pose is not None:
            obj.matrix_basis = Matrix(pose.tolist())
        self._collection.objects.link(obj)
        return obj

    def hull_mesh(self, hull: BoundingHull) -> bpy.types.Mesh:
        key = hull.vertices.astype(np.float32).tobytes()
        if key not in self._hull_meshes:
            self.made.append(mesh := bpy.data.meshes.new("Hull"))
            mesh.from_pydata(hull.vertices.tolist(), [], hull.triangles.tolist())
            self._hull_meshes[key] = mesh
        return self._hull_meshes[key]

    def displayed_meshes(self, props: Sequence[Prop]) -> dict[Prop, bpy.types.Mesh]:
        """Each prop's mesh as it is displayed, stretched, with its materials. Those alike share one."""
        wanted: dict[tuple[int, Geometry, bytes], list[Prop]] = {}
        for prop in props:
            if each := prop.instance:
                wanted.setdefault((each.source, each.geometry, each.matrix.tobytes()), []).append(prop)
        geometries: dict[int, Geometry] = {}
        shared: dict[object, bpy.types.Mesh] = {}
        meshes = {}
        entries: Any = bpy.context.evaluated_depsgraph_get().object_instances
        for entry in entries:
            if (obj := entry.object).type != "MESH":
                continue
            if (address := obj.data.as_pointer()) not in geometries:
                geometries[address] = geometry_of(obj)
            place = np.array(entry.matrix_world, np.float64).tobytes()
            for prop in wanted.pop((obj.original.session_uid, geometries[address], place), ()):
                materials = tuple(slot.material and slot.material.original for slot in obj.material_slots)
                size = np.abs(prop.stretch).max()
                key = address, materials, f"{size:.5e}", *np.round(prop.stretch / size, 5).flat
                if key not in shared:
                    shared[key] = self._stretched(obj, prop.stretch, materials)
                meshes[prop] = shared[key]
        if wanted:
            raise ValueError(f"{next(iter(wanted.values()))[0].name} changed during the export")
        return meshes

    def _stretched(self, evaluated: Any, stretch: Floats, materials: Sequence[Any]) -> bpy.types.Mesh:
        mesh: Any = bpy.data.meshes.new_from_object(evaluated)
        self.made.append(mesh)
        for slot, material in enumerate(materials[: len(mesh.materials)]):  # The object's own come first.
            mesh.materials[slot] = material
        normals = corner_normals(mesh)
        mesh.transform(Matrix(stretch.tolist()).to_4x4())
        if np.linalg.det(stretch) < 0:
            mesh.flip_normals()
            normals = normals[_corners_before_flip(mesh)]
        if mesh.has_custom_normals:
            normals = normals @ np.linalg.inv(stretch)
            normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-30)
            mesh.normals_split_custom_set(normals.tolist())
        return mesh

    def as_glb(self) -> bytes:
        options = {"export_animations": False, "export_current_frame": True, "use_active_scene": True}
        return self._exported(bpy.ops.export_scene.gltf, "model.glb", export_extras=True, **options)

    def as_fbx(self, scale_options: str) -> bytes:
        """The scene's unit must be the metre."""
        return self._exported(
            bpy.ops.export_scene.fbx,
            "model.fbx",
            apply_scale_options=scale_options,
            bake_anim=False,
            mesh_smooth_type="FACE",
            use_custom_props=True,
            path_mode="COPY",
            embed_textures=True,
        )

    def _exported(self, exporter: Any, name: str, **options: object) -> bytes:
        bpy.context.evaluated_depsgraph_get()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, name)
            exporter(filepath=str(path), collection=self._collection.name, **options)
            return path.read_bytes()


@contextmanager
def temporary_copies() -> Iterator[Copies]:
    copies = Copies()
    try:
        yield copies
    finally:
        bpy.data.batch_remove(copies.made)


def _corners_before_flip(mesh: bpy.types.Mesh) -> Ints:
    """Flipping keeps each face's first corner, and reverses the others."""
    faces = faces_of(mesh)
    first = faces.starts[faces.owners]
    return first + (first - np.arange(len(first))) % faces.sizes[faces.owners]

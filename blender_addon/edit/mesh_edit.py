"""Writing offsets to the right shape key, or to the mesh, in a way that can be taken back exactly."""

from contextlib import ExitStack
from types import TracebackType
from typing import Self

import bpy
import numpy as np

from ...core.base import Floats, Ints
from ..scene.fields import positions
from . import mesh_data
from . import shape_keys as keys
from .custom_normals import NewNormals, set_corner_normals, turn_normals
from .mirror_planes import mirror_planes

_MESH = ""  # Among the names of keys, the mesh's own vertices.


class Edit:
    """One change to an object's shape. As a context manager it finishes, or on an exception cancels.

    It goes to the key named, which is made if new. With an empty name it goes to the active key, and if that
    is the basis, or with None, to the mesh and its basis. The key is made active, unmuted and raised to 1,
    so measure a `Cage` after opening the edit. Raises ValueError, with nothing changed, where it cannot.
    """

    def __init__(self, obj: bpy.types.Object, shape_key: str | None = "") -> None:
        if reason := keys.refusal(obj):
            raise ValueError(reason)
        self.obj, self._mesh = obj, mesh_data.mesh_of(obj)
        self.warnings = [note] if (note := keys.sharing_note(obj)) else []
        self.remarks: list[str] = []
        self.changed_display = False
        self.vertices: Ints = np.empty(0, dtype=np.intp)
        self._saved: dict[str, Floats] = {}  # What each layer held at `vertices`.
        with ExitStack() as self._undo:
            self.key_name = self._open(shape_key)  # Empty for the mesh.
            self._layers = {name: self._read(name) for name in self._layer_names()}
            self._planes = mirror_planes(obj, next(iter(self._layers.values())))
            self._undo = self._undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error:
            self.cancel()
        else:
            self.finish()

    @property
    def key(self) -> bpy.types.ShapeKey | None:
        return self._block(self.key_name) if self.key_name else None

    def gain(self, vertex: int | None = None) -> float:
        """How much of an offset shows: under 1 where a driver or, at a vertex, a vertex group holds it."""
        key = self.key
        if key is None:
            return 1.0
        gain = 1.0
        if not self.obj.show_only_shape_key:
            if keys.owner_of(key).animation_data:
                bpy.context.evaluated_depsgraph_get()  # Runs the drivers.
            gain = key.value
            if abs(gain) < 1e-3:
                raise ValueError(f"A driver holds the shape key {key.name} of {self.obj.name} at 0")
        group = self.obj.vertex_groups.get(key.vertex_group)
        if group and vertex is not None:
            gain *= sum(
                each.weight for each in self._mesh.vertices[vertex].groups if each.group == group.index
            )
            if abs(gain) < 1e-3:
                raise ValueError(
                    f"The shape key {key.name} is limited to {group.name}, which lacks this vertex"
                )
        return gain

    def write(self, vertices: Ints, offsets: Floats) -> Floats:
        """Offset these vertices, in local space, in place of any earlier write.

        Returns the offsets as written, which Mirror modifiers may have held back.
        """
        if vertices is not self.vertices:
            self._put_back()
            self.vertices = vertices
            self._saved = {name: points[vertices] for name, points in self._layers.items()}
        for plane in self._planes:
            offsets = plane.hold(next(iter(self._saved.values())), offsets)
        if not np.abs(offsets).max(initial=0.0) < 1e30:
            raise ValueError("The move is too large for Blender to store")
        for name, points in self._layers.items():
            points[vertices] = self._saved[name] + offsets
        self._store()
        return offsets

    def finish(self) -> None:
        finish_together([self])

    def cancel(self) -> None:
        if self._saved:
            self._put_back()
            self._store()
        self.vertices, self._saved = self.vertices[:0], {}
        self._undo.close()

    def _turned_normals(self) -> NewNormals | None:
        if self.key_name or not len(self.vertices):
            return None
        basis = next(iter(self._layers))
        after = self._layers[basis]
        before = after.copy()
        before[self.vertices] = self._saved[basis]
        if basis != _MESH:  # Scripts can leave the two apart, and it is the basis that shows.
            mesh_data.set_positions(self._mesh, after)
        return turn_normals(self._mesh, before, after, self.vertices)

    def _set_normals(self, normals: NewNormals) -> None:
        if not self._mesh.has_custom_normals:
            self.remarks.append(f"{self.obj.name} was given custom normals, to keep a split seam smooth")
        set_corner_normals(self._mesh, *normals)

    def _open(self, name: str | None) -> str:
        obj, owner = self.obj, self._mesh.shape_keys
        if name == "":
            key = keys.active_key(obj)
        elif name is None or name == (owner.reference_key.name if owner else "Basis"):
            key = None
        elif owner and name in owner.key_blocks:
            key = owner.key_blocks[name]
        else:
            return self._add_key(name)

        if owner and (locked := key or owner.reference_key).lock_shape:
            raise ValueError(f"The shape key {locked.name} of {obj.name} is locked")
        if key:
            self._show(key)
        return key.name if key else _MESH

    def _add_key(self, name: str) -> str:
        obj, had_keys = self.obj, bool(self._mesh.shape_keys)
        self._undo.callback(setattr, obj, "active_shape_key_index", obj.active_shape_key_index)
        name = keys.add_slider(obj, name).name
        self._undo.callback(
            lambda: obj.shape_key_remove(self._block(name)) if had_keys else obj.shape_key_clear()
        )
        self.changed_display = obj.show_only_shape_key
        return name

    def _show(self, key: bpy.types.ShapeKey) -> None:
        obj, owner = self.obj, keys.owner_of(key)
        pinned = obj.show_only_shape_key
        if not pinned and not owner.use_relative:
            raise ValueError(f"The shape keys of {obj.name} are absolute. Pin {key.name} to sculpt it")
        if not pinned and key.relative_key == key:
            raise ValueError(f"The shape key {key.name} is relative to itself, so it can never show")
        index = owner.key_blocks.find(key.name)
        if index != obj.active_shape_key_index:
            self._undo.callback(setattr, obj, "active_shape_key_index", obj.active_shape_key_index)
            obj.active_shape_key_index = index
            self.changed_display |= pinned
        self._set(key, "mute", False)
        leader = keys.leader_of(key)
        if (
            not pinned
            and not keys.driver_of(leader)
            and not keys.owner_of(leader).library
            and leader.value != 1
        ):
            self.remarks.append(f"The shape key {leader.name} was raised from {leader.value:.3g} to 1")
            self._set(leader, "slider_max", max(leader.slider_max, 1.0))
            self._set(leader, "value", 1.0)

    def _set(self, key: bpy.types.ShapeKey, field: str, value: float | bool) -> None:
        owner, name, old = keys.owner_of(key), key.name, getattr(key, field)
        if old != value:
            self._undo.callback(lambda: setattr(owner.key_blocks[name], field, old))
            setattr(key, field, value)
            self.changed_display = True

    def _layer_names(self) -> list[str]:
        """What is sculpted comes first. Whatever is measured from it moves too, and so keeps its offsets."""
        owner = self._mesh.shape_keys
        if owner is None:
            return [_MESH]
        if not self.key_name:
            return [*owner.key_blocks.keys(), _MESH]
        names = [self.key_name]
        for name in names if owner.use_relative else ():
            dependents = (key for key in owner.key_blocks[1:] if key.relative_key.name == name)
            names.extend(
                key.name
                for key in dependents
                if key.name not in names and key != self._block(names[0]).relative_key
            )
        return names

    def _block(self, name: str) -> bpy.types.ShapeKey:
        assert self._mesh.shape_keys
        return self._mesh.shape_keys.key_blocks[name]

    def _read(self, name: str) -> Floats:
        return mesh_data.key_points(self._block(name)) if name else positions(self._mesh)

    def _put_back(self) -> None:
        for name, saved in self._saved.items():
            self._layers[name][self.vertices] = saved

    def _store(self) -> None:
        for name, points in self._layers.items():
            if name:
                mesh_data.set_key_points(self._block(name), points)
            else:
                mesh_data.set_positions(self._mesh, points)
        if self.key_name:
            self._mesh.update_tag()


def finish_together(edits: list[Edit]) -> None:
    """Do what is too slow for every write. After an error, all the edits have been cancelled."""
    with ExitStack() as undo:
        for edit in edits:
            undo.callback(edit.cancel)
        # Normals cannot be put back exactly, so none are set until all are known.
        for edit, normals in [(edit, edit._turned_normals()) for edit in edits]:
            if normals:
                edit._set_normals(normals)
        undo.pop_all()

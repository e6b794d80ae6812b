"""Where a mesh's own vertices are displayed, and how a move in the world maps back into the mesh."""

from functools import cached_property
from typing import NamedTuple

import bpy
import numpy as np

from ...core.base import Bools, Floats, Ints, unit
from ...core.deform import Faces, Surface, group_normals
from ...core.transforms import inverse
from ..scene.fields import positions
from ..scene.objects import MOVING
from . import mesh_data
from .proxy_object import REPEATING, evaluated_mesh, modifier_types, proxy_of

# A modifier that flattens a direction more than this, as Shrinkwrap does, is not fought along it.
_FLATTENED, _COLLAPSED = 0.02, 1e-3


class Pick(NamedTuple):
    vertex: int
    image: int = 0  # Mirror and Array show the cage several times over.


class Cage:
    """A snapshot of an object's vertices under its shape keys, pose and deforming modifiers.

    Raises ValueError for an object with no vertices or no volume of space to move them in.
    """

    def __init__(self, obj: bpy.types.Object) -> None:
        mesh = mesh_data.mesh_of(obj)
        if not len(mesh.vertices):
            raise ValueError(f"{obj.name} has no vertices")
        bpy.context.evaluated_depsgraph_get()  # Brings the matrix up to date.
        self.obj = obj
        self.matrix: Floats = np.array(obj.matrix_world, dtype=np.float64)
        try:
            self._to_local = inverse(self.matrix)[:3, :3]
        except ValueError as error:
            raise ValueError(f"{obj.name} cannot be reshaped: its {error}") from error
        self.rest = self._keyed = mesh_data.rest_points(mesh)
        self.unhidden: Bools | None = None
        self._topology = mesh_data.Topology(mesh, self.rest)

        types = modifier_types(obj)
        self.is_bent = bool(types & {*MOVING, "NODES"})
        if not mesh.shape_keys and not self.is_bent and not types & {*REPEATING, "MASK"}:
            self.images = [self.rest]
        elif types <= MOVING and not (types and mesh.shape_keys) and not obj.hide_viewport:
            self.images = [positions(evaluated_mesh(obj))]
            self._keyed = self.images[0] if mesh.shape_keys else self.rest
        else:
            with proxy_of(obj) as copy:
                self.images, self.unhidden, self._keyed = list(copy.images()), copy.unhidden(), copy.mix
        self.surfaces = [self._surface(points, self.matrix) for points in self.images]

    def world_points(self, image: int = 0) -> Floats:
        return self.surfaces[image].world(np.arange(len(self.rest)))

    def position(self, pick: Pick) -> Floats:
        return self.surfaces[pick.image].world(pick.vertex)

    def nearest(self, point: Floats) -> Pick:
        found = [surface.nearest(point, self.unhidden) for surface in self.surfaces]
        image = int(np.argmin([distance for _, distance in found]))
        vertex, distance = found[image]
        if not np.isfinite(distance):
            raise ValueError(f"{self.obj.name} shows no vertex")
        return Pick(vertex, image)

    def normal(self, pick: Pick) -> Floats:
        """In world space, and across any seam. A vertex with no face gets the object's Z axis."""
        surface = self.surfaces[pick.image]
        copies, _ = surface.within(self.position(pick), surface.tolerance * surface.stretch)
        faces = Faces.of_triangles(surface.triangles_around(copies))
        normal = group_normals(surface.points, faces, np.isin(faces.corners, copies).astype(int), 2)[1]
        if pick.image and np.linalg.det(self._bending(np.array([pick.vertex]), pick.image))[0] < 0:
            normal = -normal
        return unit((normal if normal.any() else np.array([0.0, 0.0, 1.0])) @ self._to_local)

    def to_world(self, vertices: Ints, image: int = 0) -> Floats:
        """For each vertex, the 3x3 map from a small offset in the mesh to its move in the world."""
        return self.matrix[:3, :3] @ self._bending(vertices, image)

    def to_mesh(self, vertices: Ints, image: int = 0) -> Floats:
        """The opposite of `to_world`. It is exact for a pose, and right to first order for other bending.

        Ask once before the mesh is changed, since the modifiers are probed on first use.
        """
        if not self.is_bent and not image:
            return np.broadcast_to(self._to_local, (len(vertices), 3, 3))
        bending = self._bending(vertices, image)
        size = np.linalg.norm(bending, axis=(1, 2))
        sound = (np.abs(np.linalg.det(bending)) > _FLATTENED * size**3) & (size > _COLLAPSED)
        flat = ~sound & (size > _COLLAPSED)
        undone = np.zeros_like(bending)
        undone[sound] = np.linalg.inv(bending[sound])
        undone[flat] = np.linalg.pinv(bending[flat], _FLATTENED)
        maps: Floats = undone @ self._to_local
        return maps

    def rest_surface(self, matrix: Floats) -> Surface:
        """The shape before keys and pose, which is the one that is symmetric."""
        return self._surface(self.rest, matrix)

    def _surface(self, points: Floats, matrix: Floats) -> Surface:
        return Surface(points, matrix, self._topology.triangles_around, self.rest, self._keyed)

    def _bending(self, vertices: Ints, image: int) -> Floats:
        if not self.is_bent and not image:
            return np.broadcast_to(np.eye(3), (len(vertices), 3, 3))
        step, shifted = self._probes
        start = self.images[image][vertices].astype(np.float64)
        # An Array that fits a length can lose its last image when the mesh is shifted.
        columns = [images[min(image, len(images) - 1), vertices] - start for images in shifted]
        bending: Floats = np.nan_to_num(np.stack(columns, axis=-1) / step)
        return bending

    @cached_property
    def _probes(self) -> tuple[float, list[Floats]]:
        """The cage as displayed after a step along each local axis. A power of two adds without rounding."""
        surface = self.surfaces[0]
        step = float(2 ** np.round(np.log2(max(surface.diagonal / 64, surface.tolerance * 1e3) or 1.0)))
        with proxy_of(self.obj) as copy:
            return step, [copy.images(shift) for shift in step * np.eye(3)]

"""The 3D viewport under the mouse, and the vertex that the mouse points at in it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector

from ....core.base import Floats, unit
from ...edit.cage import Cage, Pick
from ...ui.drawing.view import View, ui_scale

_REACH = 24  # In pixels: how near to a vertex the mouse must be when it is off the surface.
_MOST_TRIED = 48  # Each costs a ray or two.
_MOST_COPIES = 8  # On average, in a mesh of loose triangles.


@dataclass(frozen=True)
class Viewport:
    """Valid for one event only."""

    space: bpy.types.SpaceView3D
    region: bpy.types.Region
    mouse: Vector  # In the region's pixels.

    @classmethod
    def at(
        cls, context: bpy.types.Context, place: tuple[int, int], event: bpy.types.Event
    ) -> "Viewport | None":
        """The viewport that is uncovered at `place`, in the window's pixels."""
        for area in context.screen.areas if context.screen else ():
            under = [
                region
                for region in area.regions
                if 0 <= place[0] - region.x < region.width and 0 <= place[1] - region.y < region.height
            ]
            main = next((region for region in under if region.type == "WINDOW"), None)
            space = area.spaces.active
            covered = any(region.type in ("UI", "HUD", "HEADER", "TOOL_HEADER") for region in under)
            if isinstance(space, bpy.types.SpaceView3D) and main and not covered:
                return cls(space, main, Vector((event.mouse_x - main.x, event.mouse_y - main.y)))
        return None

    @property
    def camera(self) -> bpy.types.RegionView3D:
        camera: Any = self.region.data
        assert isinstance(camera, bpy.types.RegionView3D)
        return camera

    @property
    def axes(self) -> Floats:
        """Rows: right, up, and toward the viewer."""
        return unit(np.array(self.camera.view_matrix)[:3, :3].T).T

    def mouse_at_depth_of(self, point: Floats, pixel: Vector | None = None) -> Floats:
        """The world point under the mouse, or under `pixel`, that is as far away as `point`."""
        matrix = np.array(self.camera.perspective_matrix, dtype=np.float64)
        screen = (
            np.array(self.mouse if pixel is None else pixel) * 2 / (self.region.width, self.region.height) - 1
        )
        rows = matrix[:2] - screen[:, None] * matrix[3]
        shift = np.linalg.solve([*rows[:, :3], self.axes[2]], [*-(rows[:, :3] @ point + rows[:, 3]), 0.0])
        return point + shift

    def nearest_visible(self, cage: Cage) -> Pick | None:
        """The vertex nearest the mouse on screen that the object itself does not hide."""
        evaluated = cage.obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        to_local = evaluated.matrix_world.inverted_safe()
        origin = view3d_utils.region_2d_to_origin_3d(self.region, self.camera, self.mouse[:])
        heading = view3d_utils.region_2d_to_vector_3d(self.region, self.camera, self.mouse[:])
        on_surface, spot, _, _ = evaluated.ray_cast(to_local @ origin, to_local.to_3x3() @ heading)

        shading = self.space.shading
        x_ray = shading.show_xray_wireframe if shading.type == "WIREFRAME" else shading.show_xray
        x_ray = x_ray and shading.type in ("WIREFRAME", "SOLID")
        for pick in self._candidates(cage, np.inf if on_surface else _REACH * ui_scale()):
            if x_ray or self._sees(evaluated, cage, pick):
                return pick
        # A broad face can hide any number of small ones.
        return cage.nearest(np.array(evaluated.matrix_world @ spot)) if on_surface else None

    def _candidates(self, cage: Cage, reach: float) -> Iterator[Pick]:
        """Nearest on screen first, and one of each set of copies."""
        matrix = np.array(self.camera.perspective_matrix, dtype=np.float64) @ cage.matrix
        points = np.concatenate(cage.images)
        pixels, in_view = View(matrix, self.region.width, self.region.height, 1.0).project(points)
        if cage.unhidden is not None:
            in_view &= np.tile(cage.unhidden, len(cage.images))
        misses = np.hypot(pixels[:, 0] - self.mouse.x, pixels[:, 1] - self.mouse.y)
        near = np.flatnonzero(in_view & (misses <= reach))
        if len(near) > (most := _MOST_TRIED * _MOST_COPIES):
            near = np.sort(near[np.argpartition(misses[near], most)[:most]])
        near = near[np.unique(points[near], axis=0, return_index=True)[1]]
        depths = -points[near] @ (self.axes[2] @ cage.matrix[:3, :3])
        for index in near[np.lexsort((depths, misses[near].round(1)))][:_MOST_TRIED].tolist():
            yield Pick(index % len(cage.rest), index // len(cage.rest))

    def _sees(self, evaluated: bpy.types.Object, cage: Cage, pick: Pick) -> bool:
        """Subdivision can bury a vertex of the cage, so the surface nearest to it may be seen instead."""
        vertex = Vector(cage.images[pick.image][pick.vertex])
        to_eye = evaluated.matrix_world.inverted_safe() @ self.camera.view_matrix.inverted()
        clear = 100 * cage.surfaces[0].tolerance

        def is_clear(point: Vector) -> bool:
            way = (
                to_eye.translation - point
                if self.camera.is_perspective
                else to_eye.to_3x3() @ Vector((0, 0, 1))
            )
            length = way.length if self.camera.is_perspective else 1e30
            return not evaluated.ray_cast(point + way.normalized() * clear, way, distance=length)[0]

        if is_clear(vertex):
            return True
        found, nearest, _, _ = evaluated.closest_point_on_mesh(vertex)
        return bool(found and (nearest - vertex).length > clear and is_clear(nearest))

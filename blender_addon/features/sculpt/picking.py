"""The vertex that the mouse points at."""

from collections.abc import Iterator

import bpy
import numpy as np
from bpy_extras import view3d_utils
from mathutils import Vector

from ...edit.cage import Cage, Pick
from ...ui.drawing.view import Projection, ui_scale
from ...ui.viewport import Viewport

_REACH = 24  # In pixels: how near to a vertex the mouse must be when it is off the surface.
_MOST_TRIED = 48  # Each costs a ray or two.
_MOST_COPIES = 8  # On average, in a mesh of loose triangles.


def nearest_visible(viewport: Viewport, cage: Cage) -> Pick | None:
    """The vertex nearest the mouse on screen that the object itself does not hide."""
    evaluated = cage.obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    to_local = evaluated.matrix_world.inverted_safe()
    origin = view3d_utils.region_2d_to_origin_3d(viewport.region, viewport.camera, viewport.mouse[:])
    heading = view3d_utils.region_2d_to_vector_3d(viewport.region, viewport.camera, viewport.mouse[:])
    on_surface, spot, _, _ = evaluated.ray_cast(to_local @ origin, to_local.to_3x3() @ heading)

    shading = viewport.space.shading
    x_ray = shading.show_xray_wireframe if shading.type == "WIREFRAME" else shading.show_xray
    x_ray = x_ray and shading.type in ("WIREFRAME", "SOLID")
    for pick in _candidates(viewport, cage, np.inf if on_surface else _REACH * ui_scale()):
        if x_ray or _sees(viewport, evaluated, cage, pick):
            return pick
    # A broad face can hide any number of small ones.
    return cage.nearest(np.array(evaluated.matrix_world @ spot)) if on_surface else None


def _candidates(viewport: Viewport, cage: Cage, reach: float) -> Iterator[Pick]:
    """Nearest on screen first, and one of each set of copies."""
    matrix = np.array(viewport.camera.perspective_matrix, dtype=np.float64) @ cage.matrix
    points = np.concatenate(cage.images)
    pixels, in_view = Projection(matrix, viewport.region.width, viewport.region.height, 1.0).project(points)
    if cage.unhidden is not None:
        in_view &= np.tile(cage.unhidden, len(cage.images))
    misses = np.hypot(pixels[:, 0] - viewport.mouse.x, pixels[:, 1] - viewport.mouse.y)
    near = np.flatnonzero(in_view & (misses <= reach))
    if len(near) > (most := _MOST_TRIED * _MOST_COPIES):
        near = np.sort(near[np.argpartition(misses[near], most)[:most]])
    near = near[np.unique(points[near], axis=0, return_index=True)[1]]
    depths = -points[near] @ (viewport.axes[2] @ cage.matrix[:3, :3])
    for index in near[np.lexsort((depths, misses[near].round(1)))][:_MOST_TRIED].tolist():
        yield Pick(index % len(cage.rest), index // len(cage.rest))


def _sees(viewport: Viewport, evaluated: bpy.types.Object, cage: Cage, pick: Pick) -> bool:
    """Subdivision can bury a vertex of the cage, so the surface nearest to it may be seen instead."""
    vertex = Vector(cage.images[pick.image][pick.vertex])
    to_eye = evaluated.matrix_world.inverted_safe() @ viewport.camera.view_matrix.inverted()
    clear = 100 * cage.surfaces[0].tolerance

    def is_clear(point: Vector) -> bool:
        way = (
            to_eye.translation - point
            if viewport.camera.is_perspective
            else to_eye.to_3x3() @ Vector((0, 0, 1))
        )
        length = way.length if viewport.camera.is_perspective else 1e30
        return not evaluated.ray_cast(point + way.normalized() * clear, way, distance=length)[0]

    if is_clear(vertex):
        return True
    found, nearest, _, _ = evaluated.closest_point_on_mesh(vertex)
    return bool(found and (nearest - vertex).length > clear and is_clear(nearest))

"""The faces that are selected in Edit Mode, as something to fit a collider to."""

from typing import Any

import numpy as np

from ..fields import read
from ..geometry import Geometry
from ..instances import Instance


def selected_faces(obj: Any) -> Instance:
    """As they are being edited, without modifiers. The object must be a mesh in Edit Mode."""
    obj.update_from_editmode()
    mesh, key = obj.data, obj.active_shape_key
    points = read(key.data if key else mesh.vertices, "co", np.float32, 3)  # Edit Mode hides the attributes.
    is_chosen = read(mesh.polygons, "select", bool)[read(mesh.loop_triangles, "polygon_index", np.int32)]
    corners = read(mesh.loop_triangles, "vertices", np.int32, 3)[is_chosen]
    used, triangles = np.unique(corners.ravel(), return_inverse=True)
    geometry = Geometry(points[used], triangles.reshape(-1, 3))
    matrix = np.array(obj.matrix_world, dtype=np.float64)
    return Instance(obj.name, obj.session_uid, obj.session_uid, geometry, matrix, False)

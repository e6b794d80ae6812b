"""Whether a face is a floor or a ceiling to a mover."""

from typing import NamedTuple

import numpy as np

from ..base import Bools, Floats, dot, unit
from ..mesh import area_vectors
from ..query import BlockingFaces
from ..world import PlacedMeshes
from .movers import Movers


class Levels(NamedTuple):
    height: Floats  # Of the face over the mover's centre.
    facing: Floats  # 1 if the face looks straight up, and -1 if down. A room's faces look into it.
    is_sheet: Bools


def levels(
    movers: Movers, placed: PlacedMeshes, blocking: BlockingFaces, centre: Floats, up: Floats
) -> Levels:
    """Of the still face of each blocking pair. `centre` and `up` have a column for each pose."""
    body, face = blocking.bodies[0], blocking.faces[0]
    up = up[:, blocking.pose]
    corners = placed.triangles(body, face) - centre[:, None, blocking.pose]
    normal = unit(area_vectors(corners))
    facing, heights = dot(normal, up), dot(corners, up[:, None])
    # A large face may slope, so its plane is taken where the mover is.
    on_plane = dot(normal, corners[:, 0]) / np.where(np.abs(facing) > 1e-9, facing, 1e-9)
    is_sheet = ~placed.bounds_inside(body, face)
    has_no_front = is_sheet & ~placed.mesh_set.shell_has_front[placed.mesh_set.face_shell[face]]
    facing = np.where(movers.is_room[body], -facing, np.where(has_no_front, np.abs(facing), facing))
    return Levels(np.clip(on_plane, heights.min(axis=0), heights.max(axis=0)), facing, is_sheet)

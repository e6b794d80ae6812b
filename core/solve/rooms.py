"""Which closed meshes are rooms round a mover, and not solids that it is stuck in."""

import numpy as np

from ..base import Bools, Floats, Ints, Steps, dot, norm
from ..mesh import Mesh
from ..query import inside
from ..world import CERTAIN, PlacedMeshes, World

UP = np.array([0.0, 0.0, 1.0])

_LARGER = 1.3  # The least ratio of a room's diagonal to that of a mover in it.
_FLAT = 0.25  # The greatest ratio of height to width in a slab of ground.
_ROUND_THE_TOP = 0.6 * np.hstack([np.eye(3), -np.eye(3)])  # Of a mover's half size.


def closed_rooms(
    world: World, placed: PlacedMeshes, target: Ints, centre: Floats, half: Floats, down: Floats | None
) -> Steps[Ints]:
    """The rooms among the bodies `target`, each of which is given with the box, (3, n), of a mover near it.

    A mesh whose faces look inward is a room if it holds the mover. In a fall along `down`, so is one whose
    faces look outward, since the only way up out of that is through its ceiling.
    """
    fits = (half <= world.half[:, target]).all(axis=0) & (world.diagonal[target] > _LARGER * 2 * norm(half))
    fits &= placed.solid[target] & CERTAIN != 0
    target, centre, half = target[fits], centre[:, fits], half[:, fits]
    up = np.broadcast_to(UP[:, None], centre.shape) if down is None else -down[:, fits]
    rise = up * dot(half, np.abs(up))
    top = centre + 0.98 * rise

    def holds(points: Floats) -> Steps[Bools]:
        return inside(placed, target, points)

    held = (yield from holds(centre)) | (yield from holds(top))
    candidates = np.unique(target[held])
    rooms: Ints = candidates[
        np.array([faces_inward(world.shapes[world.shape[body]]) for body in candidates.tolist()], bool)
    ]
    if down is None or not len(candidates):
        return rooms

    for offset in _ROUND_THE_TOP.T:
        aside = offset[:, None] * half
        held &= yield from holds(top + aside - up * dot(aside, up))
    # Just under the top of a slab, with more of it below, a mover is buried in the ground.
    size = world.half[:, target]
    is_slab = dot(size, np.abs(up)) < _FLAT * np.where(np.abs(up) < 0.7, size, np.inf).min(axis=0)
    depth_below = dot(centre - rise - world.centre[:, target], up) + dot(size, np.abs(up))
    is_buried = is_slab & ~(yield from holds(top + up * np.minimum(2 * norm(half), depth_below)))
    return np.union1d(rooms, target[held & ~is_buried])


def faces_inward(shape: object) -> bool:
    """By the sign of its volume. A mirrored object's faces look the way that its mesh's do."""
    if not isinstance(shape, Mesh):
        return False
    corners = (shape.vertices - shape.vertices.mean(axis=0))[shape.triangles]
    return bool((np.cross(corners[:, 0], corners[:, 1]) * corners[:, 2]).sum() < 0)

"""Is one body lost inside the other's open shells, as in a crate whose unseen bottom was deleted?

Such shells have no inside, so this goes by sight. Rays are cast from six points of the inner body, upward and
all round as far down as the horizon. If the shells stop nearly all of them, it is taken to be enclosed. Fruit
in an open-topped crate can be seen from above, and a book in a bookcase from the side. The lowest rays
must end on walls, since what lies under a hill of a terrain sheet may be meant as a cellar or a cave.
"""

import numpy as np

from ..base import Bools, Floats, Ints, Steps, chunks, group_any, spread_directions, unit
from ..mesh import SURFACE, area_vectors, ray_cast
from ..world import REAL, MeshPairs, PlacedMeshes
from .point import nearest
from .proximity import Proximity

INSET = 0.2  # Of the way from its outermost points to its centre, so that a body may be a little sunk.
_POINTS, _RAYS = 6, 40  # Rays for each point.
_FIRST = 6  # Of those. The lowest escape most often, and then the others need not be cast.
_MOST_ESCAPING = 0.05  # Through cracks and handle holes.
_LOW, _STEEP = 0.2, 0.6  # The upward part of a low ray, and of a wall's normal, is under this.
_SKY = spread_directions(2 * _POINTS * _RAYS)[:, : _POINTS * _RAYS].reshape(3, _RAYS, _POINTS)
_ZENITH = np.broadcast_to(np.array([0.0, 0.0, 1.0])[:, None, None], (3, 1, _POINTS))


def enclosed(pairs: MeshPairs, deepest: Proximity, wanted: Bools, inset: float = INSET) -> Steps[Bools]:
    """Which of the wanted pairs are so. Their depth is that of the point furthest from the shells."""
    placed, both = pairs.placed, pairs.both_ways(wanted)
    if not len(both := both.keep(placed.has_open_shells[both.target])):
        return np.zeros(len(pairs), dtype=bool)
    probe, target = both.probe, both.target
    points = (1 - inset) * placed.outermost(probe) + inset * placed.to_world[:, 3:, probe]
    local = placed.local(target, points)
    held = np.flatnonzero((np.abs(local) < placed.half_size(target)[:, None]).all(axis=(0, 1)))
    held = held[(yield from _escaping(placed, target[held], local[..., held], _ZENITH)) == 0]
    escaped = np.zeros(len(both))
    for directions in _SKY[:, -_FIRST:], _SKY[:, :-_FIRST]:
        escaped[held] += yield from _escaping(placed, target[held], local[..., held], directions)
        held = held[escaped[held] <= _MOST_ESCAPING * _POINTS * _RAYS]

    both, points = both.keep(held).tiled(_POINTS), points[..., held].reshape(3, -1)
    found = yield from nearest(placed, both.target, points, REAL)
    deep = found.distance > both.tolerance
    deepest.deepen(both.keep(deep), found.distance[deep], points[:, deep], found.points[:, deep])
    return group_any(both.pair[deep], len(pairs))


def _escaping(placed: PlacedMeshes, body: Ints, origins: Floats, directions: Floats) -> Steps[Floats]:
    """How many rays meet no open shell. `origins` are (3, points, n), in each body's frame."""
    mesh_set, counts = placed.mesh_set, np.empty(len(body))
    if not len(body):
        return counts
    # Up is the body's own axis that is nearest to the world's, so a crate may stand on a slope.
    upward = unit(placed.to_world[:, :3, body])[2]
    axis = np.abs(upward).argmax(axis=0)
    sign = np.sign(upward[axis, np.arange(len(body))])
    for part in chunks(len(body), 256):
        turned = directions[(np.arange(3)[:, None] + 2 - axis[part]) % 3].transpose(0, 2, 3, 1) * sign[part]
        starts = np.broadcast_to(origins[:, None, :, part], turned.shape).reshape(3, -1)
        target, is_low = np.tile(body[part], directions[0].size), directions[2].repeat(turned.shape[3]) < _LOW
        mesh, escapes = placed.mesh[target], np.ones(len(target), dtype=bool)
        for hits in ray_cast(
            mesh_set.tree, mesh_set.vertices, mesh_set.faces, mesh, starts, turned.reshape(3, -1)
        ):
            is_wall = np.abs(unit(area_vectors(placed.triangles(target[hits.ray], hits.face)))[2]) < _STEEP
            escapes[hits.ray[placed.is_of(1 << SURFACE, hits.face) & (is_wall | ~is_low[hits.ray])]] = False
            yield
        counts[part] = escapes.reshape(directions[0].size, -1).sum(axis=0)
    return counts

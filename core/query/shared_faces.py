"""A sheet on the faces that two abutting shells share: it is in neither, yet deep in their union."""

import numpy as np

from ..base import FACE_REACH, VERDICT_SKIN, Steps, dot, group_any, norm, spread_directions, unit
from ..mesh import area_vectors, closest_points
from ..world import REAL, MeshPairs
from .face_pairs import FacePairs
from .point import inside
from .proximity import Proximity

_BALL = spread_directions(20)


def probe_shared_faces(pairs: MeshPairs, deepest: Proximity, near: FacePairs) -> Steps[None]:
    """Where a face has the target flush on both sides, see whether a small ball there is all target."""
    placed = pairs.placed
    has_shells = (placed.shell_count(pairs.bodies) > 1) & (placed.solid[pairs.bodies] != 0)
    lies_flat = np.maximum(-near.lowest, near.highest) < FACE_REACH * pairs.tolerance.take(near.pair)
    probe, contact = np.divmod(
        np.flatnonzero(lies_flat & has_shells[::-1].take(near.pair, axis=1)), len(near)
    )
    ordered, faces = pairs.ordered(near.pair[contact], probe), near.faces[[probe, 1 - probe], contact]
    counts = placed.bounds_inside(ordered.target, faces[1]) & placed.is_of(REAL, faces[0])
    ordered, faces = ordered.keep(counts), faces.compress(counts, axis=1)
    if not len(ordered):
        return
    probes, targets = placed.triangles(ordered.probe, faces[0]), placed.triangles(ordered.target, faces[1])
    agrees = dot(area_vectors(probes), area_vectors(targets)) > 0
    keys, face = np.unique(
        ordered.index.astype(np.int64) * len(placed.mesh_set.faces) + faces[0], return_inverse=True
    )
    between = np.flatnonzero((group_any(face[agrees], len(keys)) & group_any(face[~agrees], len(keys)))[face])

    probes, targets = probes.take(between, axis=2), targets.take(between, axis=2)
    points = np.hstack([closest_points(probes, targets.mean(axis=1)), probes.mean(axis=1)])
    ordered, normals = ordered.keep(between).tiled(2), np.tile(unit(area_vectors(targets)), 2)
    radius = VERDICT_SKIN * ordered.tolerance
    # Mostly the probe is only beside the shared faces. It must lie on them, with the target to each side.
    buried = np.flatnonzero(norm(closest_points(np.tile(targets, 2), points) - points) < radius)
    for directions in (
        np.stack([normals, -normals], axis=1),
        np.broadcast_to(_BALL[..., None], (*_BALL.shape, len(ordered))),
    ):
        around = points[:, None, buried] + directions[..., buried] * radius[buried]
        held = yield from inside(
            placed, np.tile(ordered.target[buried], around.shape[1]), around.reshape(3, -1)
        )
        buried = buried[held.reshape(around.shape[1:]).all(axis=0)]
    deepest.deepen(ordered.keep(buried), radius[buried], points[:, buried], points[:, buried])

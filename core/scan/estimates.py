"""Quick figures for a clash at each of its moments: enough to draw its curve and tell its worst moment.

Each pair is first put in a standard pose: as its first body sees it, and rounded to a grid. Bodies that move
together, such as two props in one hand, then have one pose throughout and are measured once. Their figures
depend only on that pose, so they are the same wherever a range of frames is cut.
"""

import numpy as np

from ..base import (
    POSE_GRID,
    TINY,
    Bools,
    Floats,
    Steps,
    chunks_by_weight,
    distinct_rows,
    group_any,
    inverted_matrices,
    reporting,
)
from ..query import QUICK, Overlap, buried_shares, find_depths
from ..world import MeshPairs, Pairs, PlacedMeshes

_BATCH_FACES, _PAIR_WEIGHT = 400_000, 600  # A buried share looks at every face of the second body.


def estimates(pairs: Pairs, with_buried: Bools) -> Steps[tuple[Floats, Floats]]:
    """Depths without margins, and buried shares. A share that is not asked for is 0."""
    meshes, _ = yield from reporting(pairs.as_meshes(np.inf), None)
    meshes = _in_standard_poses(meshes, pairs.world.hollow[pairs.bodies])
    placed = meshes.placed
    poses = np.vstack([placed.to_world.reshape(12, -1), placed.mesh, placed.solid])
    first, like = distinct_rows(np.vstack([*poses[:, meshes.bodies].swapaxes(0, 1), meshes.tolerance]).T)
    yield

    (depth, buried), any_with_buried = np.zeros((2, len(first))), group_any(like[with_buried], len(first))
    for is_wanted in False, True:
        chosen = np.flatnonzero(any_with_buried == is_wanted)
        chosen = chosen[np.argsort(first[chosen])]
        weights = _PAIR_WEIGHT + is_wanted * placed.face_count(meshes.bodies[1, first[chosen]])
        for rows in (chosen[part] for part in chunks_by_weight(weights, _BATCH_FACES)):
            overlap = yield from Overlap.of(meshes.keep(first[rows]), QUICK.samples)
            depth[rows] = (yield from find_depths(overlap, None, QUICK)).deepest.length
            if is_wanted:
                buried[rows] = yield from buried_shares(overlap, is_rough=True)
    return np.maximum(depth[like], pairs.tolerance), buried[like] * with_buried


def _in_standard_poses(pairs: MeshPairs, hollow: Bools) -> MeshPairs:
    placed, count = pairs.placed.keep(pairs.bodies.ravel()), len(pairs)
    poses = placed.to_world.transpose(2, 0, 1).reshape(2, count, 3, 4).copy()
    poses[..., 3] -= poses[0, ..., 3].copy()
    turn, upper = np.linalg.qr(poses[0, ..., :3])
    turn *= np.sign(upper.diagonal(axis1=1, axis2=2))[:, None]
    turn[_knows_up(placed.keep(np.arange(count)))] = np.eye(3)
    poses = turn.swapaxes(1, 2) @ poses

    # No point moves by more than a few steps, and no body is flattened, however thin it is.
    step = POSE_GRID * pairs.tolerance[:, None]
    half = placed.half_size(np.arange(2 * count)).T.reshape(2, count, 3)
    steps = np.minimum(step / np.maximum(half, TINY), np.linalg.norm(poses[..., :3], axis=2) / 4096)
    grid = _power_of_two(np.dstack([steps, [step, step]]))[:, :, None]
    matrices = np.tile(np.eye(4), (2 * count, 1, 1))
    matrices[:, :3] = (np.rint(poses / grid) * grid + 0.0).reshape(-1, 3, 4)  # The sum leaves no -0.
    matrices = matrices @ inverted_matrices(placed.mesh_set.frame[placed.mesh])
    placed = PlacedMeshes.of(placed.mesh_set, placed.mesh, matrices, hollow.ravel(), placed.margins)
    grid = _power_of_two(POSE_GRID * pairs.tolerance)
    return MeshPairs(placed, np.arange(2 * count).reshape(2, -1), np.rint(pairs.tolerance / grid) * grid)


def _knows_up(placed: PlacedMeshes) -> Bools:
    """The bodies for which what is behind them can depend on which way is up, as `buried.py` decides it."""
    shell, body = placed.shells_of(np.arange(len(placed)))
    return (placed.solid == 0) | group_any(body[~placed.mesh_set.shell_has_front[shell]], len(placed))


def _power_of_two(values: Floats) -> Floats:
    """The nearest below."""
    return np.ldexp(0.5, np.frexp(values)[1])

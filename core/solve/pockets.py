"""Where a narrow pocket of free space may be, such as the one pose at which a ring sits round a peg.

Thousands of translations are too many to test on the triangles. On coarse voxels they are cheap to
rank by overlap, and only the best are then tested. So a bad guess costs time, and never a wrong push.
"""

from typing import NamedTuple

import numpy as np

from ..base import (
    Bools,
    Floats,
    Ints,
    Steps,
    chunks,
    fill_ball,
    low_discrepancy,
    spread_directions,
    starts_of,
)
from ..mesh import AXES, ray_cast
from ..world import PlacedMeshes

_HOOKED = 2.0  # A way out that is this many times the depth suggests shapes that interlock.
_GUESSES = 32
CELLS = 36  # Along each axis.
_TOGETHER = 4  # Pairs.
_SAMPLES = 2048
_ROUNDS = ((32, 256), (256, 48))  # Points of each body that are looked up, and translations that go on.
_POINTS = 768  # In the last round, where each translation has been copied and nudged.
_COPIES, _NUDGE = 5, 0.06


class _Voxels(NamedTuple):
    """A grid for each body, over the part of it that its partner can reach. Still bodies come first."""

    filled: Bools  # (bodies, x, y, z), with a border of empty cells.
    to_cells: Floats  # (bodies, 3, 3), for translations.
    partner: Floats  # (bodies, 3, points): in cells, points just inside the partner, in no order.

    def best(self, shifts: Floats, reach: Floats, points: int, kept: int) -> Floats:
        """Those of (pairs, 3, k) translations that overlap least for what they would gain."""
        moves = self.to_cells @ np.concatenate([shifts, -shifts])
        overlap = np.add(*np.split(_count_filled(self.filled, self.partner[..., :points], moves), 2))
        gain = np.maximum(1 - np.linalg.norm(shifts, axis=1) / reach[:, None], 1e-9)
        order = np.argsort((overlap + 0.5) ** 2 / gain, axis=1, kind="stable")
        return np.take_along_axis(shifts, order[:, None, :kept], axis=2)


def are_hooked(placed: PlacedMeshes, bodies: Ints, way_out: Floats, depth: Floats) -> Bools:
    """Which (2, n) pairs seem to interlock, and are solid throughout. Voxels do not see a surface."""
    solid: Bools = (placed.mesh_set.kinds[placed.mesh[bodies]] & ~placed.solid[bodies] == 0).all(axis=0)
    return solid & (way_out > _HOOKED * depth)


def guess_pockets(placed: PlacedMeshes, bodies: Ints, reach: Floats) -> Steps[Floats]:
    """For (2, n) pairs that `are_hooked`: (3, k, n) translations, within `reach`, that may be free."""
    guesses, finalists = np.empty((3, _GUESSES, len(reach))), _ROUNDS[-1][1]
    nudges = (
        _NUDGE * spread_directions(_COPIES * finalists)[:, np.argsort(low_discrepancy(_COPIES * finalists))]
    )
    nudges[:, :finalists] = 0
    for part in chunks(len(reach), _TOGETHER):
        voxels = yield from _voxelize(placed, bodies[:, part], reach[part])
        shifts = fill_ball(_SAMPLES) * reach[part, None, None]
        for points, kept in _ROUNDS:
            shifts = voxels.best(shifts, reach[part], points, kept)
        shifts = np.tile(shifts, _COPIES) + nudges * reach[part, None, None]
        guesses[..., part] = voxels.best(shifts, reach[part], _POINTS, _GUESSES).transpose(1, 2, 0)
        yield
    return guesses


def _count_filled(filled: Bools, points: Floats, moves: Floats) -> Ints:
    """For each grid and each of its moves, how many of its points then fall in a filled cell."""
    size = filled.shape[1]
    cell = np.arange(len(filled), dtype=np.int32)[:, None, None]
    for point, move in zip(
        *(each.astype(np.float32).swapaxes(0, 1) for each in (points, moves)), strict=True
    ):
        cell = cell * size + np.clip(point[..., None] + move[:, None], 0, size - 1).astype(np.int32)
    return filled.take(cell).sum(axis=1)


def _voxelize(placed: PlacedMeshes, bodies: Ints, reach: Floats) -> Steps[_Voxels]:
    body, partner, reach = bodies.ravel(), bodies[::-1].ravel(), np.tile(reach, 2)
    relative, half = placed.relative(body, partner), placed.half_size(body)
    span = (np.abs(relative[:, :3]) * placed.half_size(partner)).sum(axis=1) + reach / placed.scale[:, body]
    low, high = (np.clip(relative[:, 3] + sign * span, -half, half) for sign in (-1, 1))
    step = np.maximum(high - low, 1e-6 * half) / CELLS

    owner, x, y = np.indices((len(body), CELLS, CELLS)).reshape(3, -1)
    starts = low[:, owner] + step[:, owner] * (np.array([x, y, 0 * x]) + 0.5)
    mesh_set, exits = placed.mesh_set, np.zeros(len(owner) * CELLS)
    for hits in ray_cast(
        mesh_set.tree, mesh_set.vertices, mesh_set.faces, placed.mesh[body[owner]], starts, AXES[2]
    ):
        below = np.minimum(hits.ahead / step[2, owner[hits.ray]], CELLS - 1).astype(np.intp)
        facing = hits.facing * placed.bounds_inside(body[owner[hits.ray]], hits.face)
        exits += np.bincount(hits.ray * CELLS + below, facing, len(exits))
        yield
    winding = np.cumsum(exits.reshape(-1, CELLS, CELLS, CELLS)[..., ::-1], axis=3)[..., ::-1]
    filled = np.pad(winding > 0, [(0, 0), (1, 1), (1, 1), (1, 1)])

    corner = low - step  # Of the border.
    from_world = placed.to_local[..., body].copy()
    from_world[:, 3] -= corner
    cells = _skin_cells(filled, _POINTS)
    skin = placed.world(body, corner[:, None] + step[:, None] * (cells + 0.5))
    to_cells, origin = np.split((from_world / step[:, None]).transpose(2, 0, 1), [3], axis=2)
    return _Voxels(filled, to_cells, to_cells @ np.roll(skin.transpose(2, 0, 1), len(body) // 2, 0) + origin)


def _skin_cells(filled: Bools, count: int) -> Ints:
    """A sample of the filled cells that have an empty neighbour, (3, count, grids)."""
    buried = np.all([np.roll(filled, way, axis) for axis in (1, 2, 3) for way in (-1, 1)], axis=0)
    on_skin = (filled & ~buried).reshape(len(filled), -1)
    on_skin[:, 0] = ~on_skin.any(axis=1)  # A body can be too thin to fill any cell.
    counts = np.count_nonzero(on_skin, axis=1)
    drawn = np.flatnonzero(on_skin)[
        starts_of(counts) + (low_discrepancy(count)[:, None] * counts).astype(np.intp)
    ]
    return np.array(np.unravel_index(drawn, filled.shape)[1:])

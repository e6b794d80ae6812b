"""The pairs of faces that a turn may bring together, earliest first.

Two trees are descended together, as in `traversal.py`. Each box is bounded by a sector: a range of radii, of
heights and of azimuths. A turn only shifts the azimuths, so two sectors give the least angle at which their
boxes can meet, with nothing to subdivide in time. The pairs with the least angles are opened first.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ...base import TINY, Bools, Floats, Ints, Steps, take_last
from ...mesh import CHUNK, WIDTH
from ...world import BoxIndex, PlacedMeshes, collected
from .rings import FULL_TURN, LEVEL, moment, radius, ring_overlap, shared_rings

# Given pairs, their (2, n) nodes and the ring boxes that those share, it picks some to drop.
Skips = Callable[[Ints, Ints, Floats], Bools]


class _Sectors(NamedTuple):
    rings: Floats
    azimuth: Floats
    spread: Floats  # Either side of the azimuth.
    size: Floats


def _sectors(placed: PlacedMeshes, body: Ints, node: Ints, grown: Floats | float) -> _Sectors:
    box, matrix = placed.mesh_set.tree.boxes.take(node, axis=1), take_last(placed.to_world, body)
    centre = np.einsum("ijn,jn->in", matrix[:, :3], box[:3]) + matrix[:, 3]
    # The boxes are single precision.
    arms = matrix[:, :3] * (box[3:] + np.float32(2e-7) * (np.abs(box[:3]) + box[3:]))
    centre[0, (centre[0] == 0) & (centre[1] == 0)] = 1e-100
    middle = radius(centre)
    outward = (centre[:2] / np.maximum(middle, TINY))[:, None]
    deep = np.abs(outward[0] * arms[0] + outward[1] * arms[1]).sum(axis=0) + grown
    wide, high = (np.abs(each).sum(axis=0) + grown for each in (moment(outward, arms), arms[2]))
    least = np.maximum(middle - deep, 0)
    rings = np.array([[least, centre[2] - high], [np.hypot(middle + deep, wide), centre[2] + high]])
    spread = np.where(least > 0, np.arctan2(wide, least), np.pi)
    return _Sectors(rings, np.arctan2(centre[1], centre[0]), spread, deep + wide + high)


def pairs_on_shared_rings(placed: PlacedMeshes, moving: Bools, margin: Floats) -> Steps[Ints]:
    """The broad phase: (2, n) bodies, still and moving, whose ring boxes meet when each has its margin."""
    every = np.arange(len(placed))
    low, high = _sectors(placed, every, placed.mesh_set.tree.roots(placed.mesh), margin).rings
    centre, half = (np.vstack([each / 2, np.zeros(len(every))]) for each in (high + low, high - low))
    index = yield from BoxIndex.of(centre[:, moving], half[:, moving])
    found = yield from collected(index.overlaps(centre[:, ~moving], half[:, ~moving]))
    pairs = np.array([every[~moving][found[0]], every[moving][found[1]]])
    return pairs[:, np.lexsort(pairs)]


def turning_faces(
    placed: PlacedMeshes,
    bodies: Ints,
    way: int,
    gap: Floats,
    skin: Floats,
    until: Floats,
    skips: Skips | None,
) -> Iterator[tuple[Ints, Floats]]:
    """Batches of (pair, still face, moving face) that may come within `gap`, and angles before that.

    The second of the (2, pairs) bodies turns one `way`, 1 or -1. A pair of solids may be given a `skin`:
    then what is level, or overlaps in height, by no more than that is left out.
    Between batches the caller may lower `until`, which holds one angle.
    """
    tree = placed.mesh_set.tree

    def tested(front: Ints) -> tuple[Ints, Floats]:
        """The front has a fourth row: whether the moving node is the next to be split."""
        pair = front[0]
        still = _sectors(placed, bodies[0].take(pair), front[1], 0.0)
        moving = _sectors(placed, bodies[1].take(pair), front[2], gap.take(pair))
        across, along = ring_overlap(still.rings, moving.rings)
        ahead, spread = way * (still.azimuth - moving.azimuth) % FULL_TURN, still.spread + moving.spread
        angle = np.where(ahead + spread >= FULL_TURN, 0, np.maximum(ahead - spread, 0))
        is_leaf = tree.family.take(front[1:3]) < 0
        front[3] = is_leaf[0] | ~is_leaf[1] & (moving.size - 3 * gap.take(pair) > still.size)
        least = skin.take(pair)
        kept = (across >= 0) & (along >= least) & (angle < until[0])
        for each in still, moving:
            kept &= each.rings[1, 1] - each.rings[0, 1] >= np.minimum(least, LEVEL * each.size)
        if skips:
            kept[kept] = ~skips(
                pair[kept], front[1:3, kept], shared_rings(still.rings, moving.rings)[..., kept]
            )
        return front.compress(kept, axis=1), angle[kept]

    pair = np.arange(bodies.shape[1])
    pool, angles = tested(np.array([pair, *tree.roots(placed.mesh[bodies]), pair]))
    while len(angles):
        due = np.ones(len(angles), dtype=bool)
        if len(angles) > CHUNK // 2:
            # Of equal angles the newest go first, so that the pool stays small.
            due[np.argpartition(angles - 1e-12 * np.arange(len(angles)), CHUNK // 2)[CHUNK // 2 :]] = False
        front = pool.compress(due, axis=1)
        family = tree.family.take(np.where(front[3], front[2], front[1]))
        are_leaves = family < 0
        yield (
            np.vstack([front[0, are_leaves], tree.face.take(front[1:3, are_leaves])]),
            angles[due][are_leaves],
        )
        below = family[~are_leaves, None] * WIDTH + np.arange(WIDTH)
        item, slot = np.nonzero(~np.isnan(tree.boxes[0, below]))
        front = front.compress(~are_leaves, axis=1).take(item, axis=1)
        front[1 + front[3], np.arange(len(item))] = below[item, slot]
        front, reached = tested(front)
        left = ~due & (angles < until[0])
        pool, angles = np.hstack([pool.compress(left, axis=1), front]), np.append(angles[left], reached)

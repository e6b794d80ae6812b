"""The pairs of faces that may lie within a distance of each other, for many pairs of bodies at once."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, dot, norm
from .placed import REAL, Placed
from .tree import CHUNK, WIDTH, children, descend

_SCATTER = np.arange(CHUNK * WIDTH) * 0.6180339887 % 1


def face_pairs(
    placed: Placed, bodies: Ints, reach: Floats, closest_only: bool = False, beam: int = 0
) -> Iterator[Ints]:
    """Batches of (pair, first face, second face) for the (2, pairs) bodies.

    Between batches the caller may lower a pair's `reach`, or make it negative to stop that pair.
    With `closest_only` the search lowers it too, to any distance it finds between the surfaces.
    A `beam` thins each pair's front to about that many items: a quick, incomplete look.

    An item of the front is (side, node, other node), where side `2 * pair + k` has the node in body `k`.
    The larger node is split, and the smaller one's box is carried into its frame.
    """
    tree = placed.forest.tree
    here, there = bodies.T.ravel(), bodies[::-1].T.ravel()
    relative = np.einsum("ijn,jkn->ikn", placed.to_local[:, :3, here], placed.to_world[..., there])
    relative[:, 3] += placed.to_local[:, 3, here]
    scale = placed.scale[:, here]
    span = placed.half_size(here) + (np.abs(relative[:, :3]) * placed.half_size(there)).sum(axis=1)
    rounding = 5e-7 * norm((span + np.abs(relative[:, 3])) * scale)
    table = np.concatenate([relative, np.abs(relative[:, :3]), scale[:, None]], axis=1).astype(np.float32)
    weight = scale.sum(axis=0).astype(np.float32)

    def larger_first(side: Ints, node: Ints, other: Ints) -> tuple[Ints, Ints]:
        size, other_size = tree.size.take(node), tree.size.take(other)
        swap = other_size * weight.take(side ^ 1) > size * weight.take(side)
        are_leaves = (size < 0) & (other_size < 0)
        swap = np.where(are_leaves, side & 1, swap)
        exchange = (node ^ other) * swap
        front = np.array([side ^ swap, node ^ exchange, other ^ exchange])
        side, node, other = front.compress(are_leaves, axis=1)
        leaves = np.array([side >> 1, tree.face.take(node), tree.face.take(other)])
        return front.compress(~are_leaves, axis=1), leaves

    def tighten(side: Ints, node: Ints, other: Ints) -> None:
        face, other_face = tree.face.take(node), tree.face.take(other)
        apart = placed.point_below(here.take(side), face) - placed.point_below(there.take(side), other_face)
        real = placed.is_of(REAL, face) & placed.is_of(REAL, other_face)
        np.minimum.at(reach, side >> 1, np.where(real, norm(apart), np.inf))

    def step(front: Ints) -> tuple[Ints, Ints]:
        if closest_only:
            tighten(*front)
        limit = reach.take(front[0] >> 1)
        side, node, other = front.compress(limit >= 0, axis=1)
        limit = (limit[limit >= 0] + rounding.take(side)).astype(np.float32)
        rows, box = table.take(side, axis=2), tree.boxes.take(other, axis=0).T.copy()
        centre = rows[:, 0] * box[0] + rows[:, 1] * box[1] + rows[:, 2] * box[2] + rows[:, 3]
        half = rows[:, 4] * box[3] + rows[:, 5] * box[4] + rows[:, 6] * box[5]
        family = tree.family.take(node)
        boxes = tree.child_boxes(family)
        gaps = np.maximum(np.abs(boxes[:3] - centre[:, None]) - boxes[3:] - half[:, None], 0) * rows[:, 7:]
        item, child = children(family, dot(gaps, gaps) <= limit * limit)
        if beam:
            pair = side.take(item) >> 1
            pair -= pair.min(initial=len(reach))
            kept = np.flatnonzero(np.bincount(pair).take(pair) * _SCATTER[: len(pair)] < beam)
            item, child = item.take(kept), child.take(kept)
        return larger_first(side.take(item), child, other.take(item))

    front, leaves = larger_first(2 * np.arange(bodies.shape[1]), *tree.roots(placed.mesh[bodies]))
    if leaves.shape[1]:
        yield leaves
    yield from descend(front, step)

"""The pairs of faces that may lie within a distance of each other, for many pairs of bodies at once."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, cross, dot, norm
from .placed import REAL, Placed
from .tree import CHUNK, WIDTH, children, descend

_LOOSE = 1.0
_WORTH_A_TEST = 64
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
    forest, tree = placed.forest, placed.forest.tree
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
        passed = dot(gaps, gaps) <= limit * limit
        # The box of a long or slanted triangle is mostly empty, so there the triangle itself is tried.
        loose = np.flatnonzero(
            (tree.size.take(other) < 0) & (half.sum(axis=0) > _LOOSE * tree.size.take(node))
        )
        if len(loose) > _WORTH_A_TEST:
            corners = forest.vertices.take(
                forest.faces.take(tree.face.take(other.take(loose)), axis=0), axis=0
            )
            apart = _slab_gaps(
                rows.take(loose, axis=2), corners.T.astype(np.float32, order="C"), boxes.take(loose, axis=2)
            )
            passed[:, loose] &= apart <= limit.take(loose) + 2 * rounding.take(side.take(loose))
        item, child = children(family, passed)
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


def _slab_gaps(rows: Floats, corners: Floats, boxes: Floats) -> Floats:
    """How far boxes keep from a triangle along its normal, or in its plane across its longest edge."""
    scale = rows[:, 7:]
    corners = (
        rows[:, 0:1] * corners[0] + rows[:, 1:2] * corners[1] + rows[:, 2:3] * corners[2] + rows[:, 3:4]
    ) * scale
    along = corners[:, [1, 2, 0]] - corners
    length = norm(along)
    longest = np.where(length[0] > length[1], along[:, 0], along[:, 1])
    longest = np.where(length[2] > length[:2].max(axis=0), along[:, 2], longest)
    size = np.maximum(length.max(axis=0), np.float32(1e-18))
    normal = cross(along[:, 0] / size, along[:, 1] / size)
    normal /= np.maximum(norm(normal), np.float32(1e-18))
    gaps = []
    for axis in normal, cross(normal, longest / size):
        height = dot(corners, axis[:, None])
        low, high = height.min(axis=0), height.max(axis=0)
        axis = axis[:, None] * scale
        gaps.append(
            np.abs(dot(boxes[:3], axis) - (low + high) / 2) - dot(boxes[3:], np.abs(axis)) - (high - low) / 2
        )
    widest: Floats = np.maximum(*gaps)
    return widest

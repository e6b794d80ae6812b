"""The pairs of faces that may meet, for many pairs of bodies at once: two trees descended together.

An item is (side, node, other node). The side is an `OrderedPairs.index`, whose probe has the node.
The larger node is split, and the smaller one's box is carried into its frame.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from ..base import (
    Bools,
    Floats,
    Ints,
    chunks_by_weight,
    cross,
    dot,
    expand_ranges,
    golden,
    group_ranks,
    low_discrepancy,
    norm,
    ranks_in_runs,
    take_last,
)
from ..mesh import CHUNK, THIN, WIDTH, children, descend, for_children, take_families
from ..world import REAL, PlacedMeshes

MOST_FACE_PAIRS = 30_000_000  # For one pair of bodies.
_WORTH_A_TEST = 256
_DRAWS = low_discrepancy(CHUNK * WIDTH)


def candidate_faces(
    placed: PlacedMeshes,
    bodies: Ints,
    reach: Floats,
    closest_only: bool = False,
    beams: Sequence[int] = (0,),
    repeatable: bool = False,
) -> Iterator[Ints]:
    """Batches of (pair, first face, second face) that may be within `reach`, for the (2, pairs) bodies.

    Between batches the caller may lower a pair's `reach`, or make it negative to stop that pair.
    With `closest_only` the search lowers it too, to any distance it finds between the surfaces.
    Each of the `beams` thins each pair's front to about that many items, and leaves the others to
    the next. The search is complete if the last is 0, which thins nothing.

    If `repeatable`, what each beam finds for a pair depends on that pair alone. A change to its `reach` then
    counts from the next beam on.
    """
    trees, tree = _TreePairs(placed, bodies), placed.mesh_set.tree

    put_off: list[Ints] = []

    def step(beam: int, reach: Floats, front: Ints) -> tuple[Ints, Ints]:
        alone = repeatable and beam > 0
        if closest_only:
            np.minimum.at(reach, front[0] >> 1, trees.some_distance(*front))
        elif alone or front.shape[1] < 2 * THIN:
            front = trees.widened(front)
        limit = reach.take(front[0] >> 1)
        if limit.min() < 0:
            front, limit = front.compress(limit >= 0, axis=1), limit[limit >= 0]
        side, node, other = front
        rounding = trees.rounding.take(side)
        limit = limit.astype(np.float32) + rounding
        view = trees.view(side, node, other)
        if closest_only:
            gaps = np.maximum(view.gaps(view.half), 0) * for_children(view.scale)
            passed = dot(gaps, gaps) <= for_children(limit * limit)
        else:  # A reach that is short beside the boxes gains nothing from rounded corners.
            passed = (view.gaps(view.half + limit / view.scale) <= 0).all(axis=0)
        # The box of a long or slanted triangle is mostly empty, so there the triangle itself is tried.
        if (
            not alone
            and len(side) > _WORTH_A_TEST
            and len(loose := trees.loose_leaves(view, node, other)) > _WORTH_A_TEST
        ):
            apart = trees.slab_gaps(view, loose, tree.face.take(other.take(loose)))
            passed.reshape(-1, WIDTH)[loose] &= (apart <= (limit + 2 * rounding).take(loose)).T
        item, child = children(view.family, passed)
        front = take_last(front, item)
        front[1] = child
        if 0 < beam < len(item) and (counts := np.bincount(pair := front[0] >> 1)).max() > beam:
            kept = (counts <= beam).take(pair) | _beam(view, pair, item, child, beam, alone)
            put_off.append(front.compress(~kept, axis=1))
            front = front.compress(kept, axis=1)
        return trees.larger_first(*front)

    put_off.append(trees.roots())
    for beam in beams:
        start = np.concatenate(put_off, axis=1)
        put_off[:] = [start[:, :0]]
        start = start.compress(reach.take(start[0] >> 1) >= 0, axis=1)
        each_step = partial(step, beam, reach.copy() if repeatable else reach)
        yield from (
            trees.descend_together(start, each_step, beam)
            if repeatable and beam
            else trees.descend(start, each_step)
        )


def swept_candidate_faces(
    placed: PlacedMeshes, bodies: Ints, motion: Floats, until: Floats, margin: Floats, beam: int = 0
) -> Iterator[Ints]:
    """The same for faces that may come within `margin` as the second body moves by `until * motion`.

    Boxes are tested for the time at which they meet. Stretching them along the motion instead
    would pair every face with every other. A `beam` keeps only that many of the earliest items.
    """
    trees = _TreePairs(placed, bodies)
    relative = np.stack([motion, -motion], axis=2).reshape(3, -1)
    velocity = (placed.to_local[:, :3, trees.here] * relative).sum(axis=1)
    slowness = 1 / np.where(np.abs(velocity) > 1e-100, velocity, 1e-100)
    slack = (margin.repeat(2) + trees.rounding) / placed.scale[:, trees.here]

    def step(front: Ints) -> tuple[Ints, Ints]:
        side, node, other = front
        view, pace = trees.view(side, node, other), take_last(slowness, side).repeat(WIDTH, axis=1)
        meet = (view.boxes[:3] - for_children(view.centre)) * pace
        spread = (view.boxes[3:] + (view.half + take_last(slack, side)).repeat(WIDTH, axis=1)) * np.abs(pace)
        enter, leave = np.maximum((meet - spread).max(axis=0), 0), (meet + spread).min(axis=0)
        item, child = children(view.family, enter <= np.minimum(leave, until.take(side >> 1).repeat(WIDTH)))
        if beam:
            kept = group_ranks(side.take(item) >> 1, -(enter + leave)[item * WIDTH + child % WIDTH]) < beam
            item, child = item[kept], child[kept]
        return trees.larger_first(side.take(item), child, other.take(item))

    return trees.descend(trees.roots(), step)


def too_many_faces(placed: PlacedMeshes, bodies: Ints, limit: int) -> ValueError:
    first, second = placed.face_count(bodies).tolist()
    return ValueError(
        f"two meshes, of {first:,} and {second:,} triangles, have over {limit:,} pairs of triangles close "
        "together; lower the tolerance or the clearance, or simplify them"
    )


class _View(NamedTuple):
    """A front as seen from the frames of the nodes being split."""

    rows: Floats  # (3, 5, n): the matrix into that frame, and then the frame's scale.
    family: Ints
    boxes: Floats  # The children's.
    centre: Floats  # Of the other node's box.
    half: Floats

    @property
    def scale(self) -> Floats:
        return self.rows[:, 4]

    def gaps(self, half: Floats) -> Floats:
        """Along each axis, from each child to the other node's box, if that had this half size."""
        gaps = for_children(self.centre)
        gaps -= self.boxes[:3]
        np.abs(gaps, out=gaps)
        gaps -= self.boxes[3:]
        gaps -= for_children(half)
        return gaps


def _beam(view: _View, pair: Ints, item: Ints, child: Ints, width: int, alone: bool) -> Bools:
    """A sample of about `width` children for each pair. Boxes that share a centre are favoured."""
    boxes = take_last(view.boxes, item * WIDTH + (child & 3))
    offset = np.abs(boxes[:3] - take_last(view.centre, item)).sum(axis=0)
    size = boxes[3:].sum(axis=0) + view.half.sum(axis=0).take(item)
    weight = np.exp(-10 * offset / np.maximum(np.maximum(size, offset), np.float32(1e-30)))
    draws = golden(ranks_in_runs(pair)) if alone else _DRAWS[: len(pair)]
    return np.bincount(pair, weight).take(pair) * draws < width * weight


class _TreePairs:
    def __init__(self, placed: PlacedMeshes, bodies: Ints) -> None:
        self.placed, self.tree, self.bodies = placed, placed.mesh_set.tree, bodies
        self.here, self.there = here, there = bodies.T.ravel(), bodies[::-1].T.ravel()
        relative = placed.relative(here, there)
        scale, stretch = take_last(placed.scale, here), np.abs(relative[:, :3])
        span = placed.half_size(here) + (stretch * placed.half_size(there)).sum(axis=1)
        self.rounding = (5e-7 * norm((span + np.abs(relative[:, 3])) * scale)).astype(np.float32)
        self.table = np.concatenate([relative, scale[:, None]], axis=1).astype(np.float32)
        weight = scale.sum(axis=0).reshape(-1, 2)
        self.other_weight = (weight[:, ::-1] / weight).ravel()

    def roots(self) -> Ints:
        return np.array(
            [2 * np.arange(self.bodies.shape[1]), *self.tree.roots(self.placed.mesh[self.bodies])]
        )

    def descend(self, start: Ints, step: Callable[[Ints], tuple[Ints, Ints]]) -> Iterator[Ints]:
        front, leaves = self.larger_first(*start)
        if leaves.shape[1]:
            yield leaves
        if not front.shape[1]:
            return
        counts = np.zeros(self.bodies.shape[1], dtype=np.intp)
        for leaves in descend(front, step):
            counts += np.bincount(leaves[0], minlength=len(counts))
            if counts.max(initial=0) > MOST_FACE_PAIRS:
                raise too_many_faces(self.placed, self.bodies[:, counts.argmax()], MOST_FACE_PAIRS)
            yield leaves

    def descend_together(
        self, start: Ints, step: Callable[[Ints], tuple[Ints, Ints]], beam: int
    ) -> Iterator[Ints]:
        """Each step takes all of a pair's front, in an order that depends on that pair alone."""
        start = take_last(start, np.argsort(start[0] >> 1, kind="stable"))
        ends = np.flatnonzero(np.diff(start[0] >> 1, prepend=-1, append=-1))
        for part in chunks_by_weight(np.maximum(np.diff(ends), beam), CHUNK):
            front, found = self.larger_first(*start[:, ends[part.start] : ends[part.stop]])
            while front.shape[1]:
                front, leaves = step(front)
                found = np.hstack([found, leaves])
            yield found

    def widened(self, front: Ints) -> Ints:
        """With the other node split too, untested, where it would be the next to be split."""
        side, node, other = front
        size = self.tree.size
        is_due = size.take(other) * self.other_weight.take(side) > 0.3 * size.take(node)
        first = np.where(is_due, self.tree.family.take(other) * WIDTH, other)
        child, item = expand_ranges(first, 1 + (WIDTH - 1) * is_due)
        wider: Ints = take_last(front, item)
        wider[2] = child
        return wider

    def view(self, side: Ints, node: Ints, other: Ints) -> _View:
        rows, box = take_last(self.table, side), take_last(self.tree.boxes, other)
        centre = np.einsum("ijn,jn->in", rows[:, :3], box[:3]) + rows[:, 3]
        half = np.einsum("ijn,jn->in", np.abs(rows[:, :3]), box[3:])
        family = self.tree.family.take(node)
        return _View(rows, family, self.tree.child_boxes(family), centre, half)

    def larger_first(self, side: Ints, node: Ints, other: Ints) -> tuple[Ints, Ints]:
        """The next front, and the pairs of leaves."""
        size, other_size = self.tree.size.take(node), self.tree.size.take(other)
        are_leaves = np.maximum(size, other_size) < 0
        swap = other_size * self.other_weight.take(side) > size
        if any_leaves := are_leaves.any():
            swap = np.where(are_leaves, side & 1, swap)
        exchange = (node ^ other) * swap
        front = np.array([side ^ swap, node ^ exchange, other ^ exchange])
        if not any_leaves:
            return front, front[:, :0]
        side, node, other = front.compress(are_leaves, axis=1)
        leaves = np.array([side >> 1, self.tree.face.take(node), self.tree.face.take(other)])
        return front.compress(~are_leaves, axis=1), leaves

    def some_distance(self, side: Ints, node: Ints, other: Ints) -> Floats:
        """Between a point of the user's faces under each node."""
        placed, face, other_face = self.placed, self.tree.face.take(node), self.tree.face.take(other)
        ours = placed.point_below(self.here.take(side), face)
        theirs = placed.point_below(self.there.take(side), other_face)
        return np.where(
            placed.is_of(REAL, face) & placed.is_of(REAL, other_face), norm(ours - theirs), np.inf
        )

    def loose_leaves(self, view: _View, node: Ints, other: Ints) -> Ints:
        size = self.tree.size
        return np.flatnonzero((size.take(other) < 0) & (2 * view.half.sum(axis=0) > size.take(node)))

    def slab_gaps(self, view: _View, items: Ints, face: Ints) -> Floats:
        """How far the children keep from a face along its normal, or in its plane across its longest edge."""
        mesh_set, rows = self.placed.mesh_set, take_last(view.rows, items)
        boxes = take_families(view.boxes, items).reshape(6, -1, WIDTH).swapaxes(1, 2).copy()
        x, y, z = mesh_set.vertices.take(mesh_set.faces.take(face, axis=0), axis=0).T.astype(
            np.float32, order="C"
        )
        scale = rows[:, 4:]
        corners = (rows[:, 0:1] * x + rows[:, 1:2] * y + rows[:, 2:3] * z + rows[:, 3:4]) * scale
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
            scaled = axis[:, None] * scale
            reach = dot(boxes[3:], np.abs(scaled)) + (high - low) / 2
            gaps.append(np.abs(dot(boxes[:3], scaled) - (low + high) / 2) - reach)
        return np.maximum(*gaps)

"""Box trees over triangles, built for many meshes at once.

Triangles are sorted along a Hilbert curve and packed four to a node, level by level, as in Kamel
and Faloutsos's packed R-tree. Four children halve the number of NumPy rounds that a descent takes.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Steps, expand_ranges, starts_of, take_last
from .packed import PackedMeshes

WIDTH = 4
CHUNK = 8192  # Items of a front stepped at once; their temporaries stay in cache.
THIN = 128  # A front this small costs NumPy's overhead alone, so one round may as well take several levels.
_BITS = 14


@dataclass(frozen=True)
class BVH:
    """Nodes come in families of `WIDTH`. A mesh's nodes are consecutive, with its root's family last."""

    boxes: Floats  # (6, nodes) float32: centre and half size. NaN in an unused slot, which fails every test.
    family: Ints  # The children's family, or -1 for a leaf.
    face: Ints  # A leaf's face; for any other node, one of those below it.
    size: Floats  # Of the box, or -1 for a leaf.
    starts: Ints  # (meshes + 1,) first node of each mesh.

    def roots(self, mesh: Ints) -> Ints:
        return self.starts.take(mesh + 1) - WIDTH

    def child_boxes(self, family: Ints) -> Floats:
        """Shape (6, WIDTH * n), with each family's children side by side."""
        return take_families(self.boxes, family)

    def search(self, mesh: Ints, step: Callable[[Ints], tuple[Ints, Ints]]) -> Iterator[Ints]:
        """`descend` for one query in each of these meshes. The front is (query, family)."""
        roots = self.roots(mesh)
        below = self.family.take(roots)  # A root's own box says nothing that its children's do not.
        front = np.array([np.arange(len(mesh)), np.where(below < 0, roots // WIDTH, below)])
        return descend(front, lambda front: step(self._widened(front)))

    def _widened(self, front: Ints) -> Ints:
        while front.shape[1] < THIN:
            below = self.family.reshape(-1, WIDTH).take(front[1], axis=0)
            (lowest,) = (below[:, 0] < 0).nonzero()  # A family is all leaves, or has none.
            if len(lowest) == len(below):
                break
            below[lowest, 0] = front[1].take(lowest)
            item, slot = (below >= 0).nonzero()
            front = np.array([front[0].take(item), below[item, slot]])
        return front

    def enter(self, query: Ints, family: Ints, passed: Bools) -> tuple[Ints, Ints]:
        """The children that passed a test, as a front of (query, family) and leaves of (query, face)."""
        item, node = children(family, passed)
        front = np.array([query.take(item), self.family.take(node)])
        if front[1].min(initial=0) == 0:
            return front, front[:, :0]
        (inner,), (leaf,) = (front[1] >= 0).nonzero(), (front[1] < 0).nonzero()
        return take_last(front, inner), np.array([front[0].take(leaf), self.face.take(node.take(leaf))])


def for_children(values: Floats) -> Floats:
    """Each column in single precision, and once for each child, to be set against `BVH.child_boxes`."""
    return values.astype(np.float32, copy=False).repeat(WIDTH, axis=-1)


def take_families(table: Floats, index: Ints) -> Floats:
    """Runs of `WIDTH` columns of a float32 table. Copying each as one 16-byte number is thrice as fast."""
    return take_last(table.view(np.complex128), index).view(np.float32)


def children(family: Ints, passed: Bools) -> tuple[Ints, Ints]:
    """For each of `BVH.child_boxes` that passed a test: its place in the front, in order, and its node."""
    (slots,) = passed.nonzero()
    item = slots >> 2
    return item, family.take(item) * WIDTH + (slots & 3)


def build_bvh(packed: PackedMeshes) -> Steps[BVH]:
    first, second, third = packed.vertices.astype(np.float32).take(packed.faces, axis=1).swapaxes(0, 1)
    low, high = np.minimum(np.minimum(first, second), third), np.maximum(np.maximum(first, second), third)
    yield
    return (yield from bvh_of_boxes(low, high, packed.face_counts))


def bvh_of_boxes(low: Floats, high: Floats, box_counts: Ints) -> Steps[BVH]:
    """A tree over each run of float32 boxes, (3, n). A leaf's `face` is its box's index."""
    order = _curve_order(low + high, box_counts)
    yield
    counts = [box_counts]
    while counts[-1].max() > 1:
        counts.append(np.where(counts[-1] > 1, -(-counts[-1] // WIDTH), 0))
    slots = -(-np.array(counts) // WIDTH) * WIDTH
    starts = np.concatenate([[0], np.cumsum(slots.sum(axis=0))])
    level_starts = starts[:-1] + np.cumsum(slots, axis=0) - slots

    # Low and minus high: one minimum merges both.
    limits = np.full((6, starts[-1]), np.nan, dtype=np.float32)
    family = np.full(starts[-1], -1, dtype=np.int32)
    face = np.zeros(starts[-1], dtype=np.int32)
    leaves, _ = expand_ranges(level_starts[0], counts[0])
    for row, values in zip(limits, (*low, *-high), strict=True):
        row[leaves] = values.take(order)
    face[leaves] = order
    yield
    for level in range(1, len(counts)):
        nodes, _ = expand_ranges(level_starts[level], counts[level])
        below, _ = expand_ranges(level_starts[level - 1] // WIDTH, counts[level])
        four = limits.reshape(6, -1, WIDTH).take(below, axis=1)
        limits[:, nodes] = np.fmin(np.fmin(four[..., 0], four[..., 1]), np.fmin(four[..., 2], four[..., 3]))
        family[nodes] = below
        face[nodes] = face.take(below * WIDTH)
    half = (limits[:3] + limits[3:]) * np.float32(-0.5)
    boxes = np.concatenate([limits[:3] + half, half])
    return BVH(boxes, family, face, np.where(family < 0, np.float32(-1), half.sum(axis=0)), starts)


def descend(front: Ints, step: Callable[[Ints], tuple[Ints, Ints]]) -> Iterator[Ints]:
    """Drive a search whose front has one column an item. `step` returns the next front and the leaves met.

    Leaves come out in batches, possibly empty, between which the caller may pause or narrow the
    search. Chunks are taken depth first, so the memory used does not depend on the size of the answer.
    """
    stack = [front]
    found: list[Ints] = []
    while stack:
        front = stack.pop()
        while stack and front.shape[1] < CHUNK // 2:
            front = np.concatenate([front, stack.pop()], axis=1)
        if front.shape[1] > CHUNK:
            stack.append(front[:, CHUNK:])
            front = front[:, :CHUNK]
        front, leaves = step(front)
        if front.shape[1]:
            stack.append(front)
        found.append(leaves)
        if not stack or len(found) >= 16 or sum(part.shape[1] for part in found) >= CHUNK // 2:
            yield np.concatenate(found, axis=1)
            found = []


def _curve_order(points: Floats, counts: Ints) -> Ints:
    if counts.max() <= WIDTH**2:  # No order could save as much as it costs.
        return np.arange(points.shape[1])
    points = points - np.repeat(np.minimum.reduceat(points, starts_of(counts), 1), counts, axis=1)
    span = np.maximum.reduceat(points, starts_of(counts), 1).max(axis=0)
    # A run's order must not depend on the other runs, since searches take the first faces that they meet.
    scale = (2**_BITS - 1) / np.maximum(span, np.float32(1e-30)) * (counts > WIDTH**2)
    cells = (points * np.repeat(scale, counts)).astype(np.uint16)
    run = np.repeat(np.arange(len(counts), dtype=np.int64) << 3 * _BITS, counts)
    return np.argsort(_hilbert_keys(*cells) | run, kind="stable")


def _hilbert_keys(x: Ints, y: Ints, z: Ints) -> Ints:
    """Skilling, "Programming the Hilbert curve" (2004), with masks in place of its branches."""
    for bit in range(_BITS - 1, 0, -1):
        lower = np.uint16((1 << bit) - 1)
        x ^= (x >> bit & 1) * lower
        for other in y, z:
            invert = (other >> bit & 1) * lower
            swap = (x ^ other) & (lower ^ invert)
            x ^= invert | swap
            other ^= swap
    y ^= x
    z ^= y
    parity = z >> 1
    for shift in 1, 2, 4, 8:
        parity ^= parity >> shift
    return _SPREAD.take(x ^ parity) << 2 | _SPREAD.take(y ^ parity) << 1 | _SPREAD.take(z ^ parity)


_SPREAD = (
    (np.arange(2**_BITS)[:, None] >> np.arange(_BITS) & 1) << 3 * np.arange(_BITS, dtype=np.int64)
).sum(1)

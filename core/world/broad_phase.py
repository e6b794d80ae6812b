"""Which pairs are looked at: those whose boxes overlap and that a rule picks.

Boxes are found through a tree, so that neither a huge floor nor a crowd costs all pairs."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from ..base import Bools, Floats, Ints, Steps
from ..mesh import BVH, bvh_of_boxes, for_children, take_families

MOST_PAIRS = 2_000_000  # Whose boxes overlap.
_FEW = 100  # Boxes for which trying all pairs is quicker than building the tree.


@dataclass(frozen=True)
class BoxIndex:
    """World boxes, each of `centre` and `half` (3, n)."""

    centre: Floats
    half: Floats
    origin: Floats  # The tree is single precision, so it is kept near this.
    tree: BVH

    @classmethod
    def of(cls, centre: Floats, half: Floats) -> Steps["BoxIndex"]:
        origin = np.median(centre, axis=1, keepdims=True)
        middle, reach = _rough(centre - origin, half)
        return cls(
            centre,
            half,
            origin,
            (yield from bvh_of_boxes(middle - reach, middle + reach, np.array([half.shape[1]]))),
        )

    def overlaps(self, centre: Floats, half: Floats) -> Iterator[Ints]:
        """Batches of (box asked about, box of the index)."""
        tree, rough = self.tree, for_children(np.vstack(_rough(centre - self.origin, half)))

        def step(front: Ints) -> tuple[Ints, Ints]:
            boxes, box = tree.child_boxes(front[1]), take_families(rough, front[0])
            apart = np.abs(boxes[:3] - box[:3]) - np.float32(1.00001) * (boxes[3:] + box[3:])
            return tree.enter(front[0], front[1], (apart <= 0).all(axis=0))

        for found in tree.search(np.zeros(centre.shape[1], np.intp), step):
            offset = np.abs(centre.take(found[0], axis=1) - self.centre.take(found[1], axis=1))
            yield found[
                :, (offset <= half.take(found[0], axis=1) + self.half.take(found[1], axis=1)).all(axis=0)
            ]


def overlaps_among(centre: Floats, half: Floats) -> Steps[Iterator[Ints]]:
    """Batches of the (2, n) pairs of these boxes that overlap, each with its lower index first."""
    if centre.shape[1] <= _FEW:
        meet = (np.abs(centre[:, None] - centre[..., None]) <= half[:, None] + half[..., None]).all(axis=0)
        return iter([np.array(np.triu(meet, 1).nonzero())])
    boxes = yield from BoxIndex.of(centre, half)
    return (found[:, found[0] < found[1]] for found in boxes.overlaps(centre, half))


def collected(batches: Iterable[Ints]) -> Steps[Ints]:
    """Batches of (2, n) pairs as one. Raises ValueError if there are over `MOST_PAIRS`."""
    parts, count = [np.zeros((2, 0), dtype=np.int64)], 0
    for found in batches:
        parts.append(found)
        count += found.shape[1]
        if count > MOST_PAIRS:
            raise ValueError(
                f"over {MOST_PAIRS:,} pairs lie close together; lower the clearance or scan fewer objects"
            )
        yield
    return np.hstack(parts)


def _rough(centre: Floats, half: Floats) -> tuple[Floats, Floats]:
    return centre.astype(np.float32), (half + 1e-6 * (np.abs(centre) + half)).astype(np.float32)


PairRule = Callable[[Ints, Ints], Bools]


def are_among(pairs: Ints, listed: Ints) -> Bools:
    """For (2, n) pairs and (2, k) pairs, in the order given."""
    ours, theirs = (each[0].astype(np.int64) << 32 | each[1] for each in (pairs, listed))
    return np.isin(ours, theirs)


def all_but(listed: Ints) -> PairRule | None:
    """The rule that leaves out these (2, k) pairs, in either order."""
    both_ways = np.hstack([listed, listed[::-1]])
    return (lambda first, second: ~are_among(np.array([first, second]), both_ways)) if listed.size else None


def both_rules(one: PairRule | None, other: PairRule | None) -> PairRule | None:
    if one is None or other is None:
        return one or other
    return lambda first, second: one(first, second) & other(first, second)

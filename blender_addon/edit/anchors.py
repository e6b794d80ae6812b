"""Movers that accepted pairs join to each other, or to something that stays."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np

from ...core import Body, world_bounds
from ...core.base import Bools, Floats, Ints, finish, unit
from ...core.solve import Overlaps, along_the_surface, in_common
from .move_group import MoveGroup
from .move_review import MoveReview

_THINNEST = 1 / 32  # Of its length: the least width that a body counts as having, which bounds the steps.


@dataclass(frozen=True)
class _Anchor:
    """An accepted pair of which one body moves and the other stays."""

    group: int
    bodies: tuple[Body, Body]  # The one that stays, then the one that moves.
    push: Floats | None  # Of the one that moves.
    tolerance: float


class Groups:
    """The movers of a `MoveGroup`, with those that an accepted pair joins counted as one.

    A group is *anchored* if an accepted pair joins it to something that stays.
    """

    def __init__(self, move_group: MoveGroup, review: MoveReview, together: bool = False) -> None:
        fixed = [each for each in review.accepted if each.is_fixed]
        mover_of = move_group.movers_of({instance.owner for each in fixed for instance in each.instances})
        ends = [[mover_of[instance.owner] for instance in each.instances] for each in fixed]
        label = np.zeros(len(move_group), dtype=np.intp) if together else np.arange(len(move_group))
        for first, second in ends:
            if min(first, second) >= 0:
                label[label == label[first]] = label[second]
        self.of_mover: Ints = np.unique(label, return_inverse=True)[1]
        self.of_body: Ints = np.append(self.of_mover, -1)[move_group.mover]
        self.count = int(self.of_mover.max(initial=-1)) + 1
        self._names, own = move_group.mover_names, move_group.freedom
        self._freedom = np.array([in_common(*own[self.of_mover == k]) for k in range(self.count)])
        self._anchors: list[_Anchor] = []
        self.reasons: dict[str, str] = {}  # For each mover of an anchored group, why it is held.
        for each, (first, second) in zip(fixed, ends, strict=True):
            if (first < 0) != (second < 0):
                push, group = each.finding.push, int(self.of_mover[max(first, second)])
                bodies = each.bodies if first < 0 else (each.bodies[1], each.bodies[0])
                push = push if first < 0 or push is None else -push
                self._anchors.append(_Anchor(group, bodies, push, each.finding.tolerance))
                for name in compress(self._names, self.of_mover == group):
                    self.reasons[name] = f"is held by an {each.word} pair with {bodies[0].name}"

    def names(self, groups: Bools) -> set[str]:
        """Of the movers in these groups."""
        return set(compress(self._names, groups[self.of_mover]))

    def holding(self, names: Collection[str]) -> Bools:
        """The groups that have a mover with one of these names."""
        return np.isin(np.arange(self.count), self.of_mover[[name in names for name in self._names]])

    @property
    def anchored(self) -> Bools:
        return np.isin(np.arange(self.count), [anchor.group for anchor in self._anchors])

    @property
    def freedom(self) -> Floats:
        """What the locks allow, (groups, 3, 3). Anchored groups may only go along the surface."""
        freedom = self._freedom.copy()
        for anchor in self._anchors:
            allowed = np.zeros((3, 3)) if anchor.push is None else along_the_surface(anchor.push)
            freedom[anchor.group] = in_common(freedom[anchor.group], allowed)
        return freedom

    def freedom_without(self, held: Bools) -> Floats:
        return np.where(held[:, None, None], 0.0, self.freedom)

    def disturbed(self, shifts: Floats, starts: Floats | float = 0.0) -> Bools:
        """The groups that would come to be deeper or less deep in their anchors, on the way to these shifts.

        Both arguments are (groups, 3). What a group is anchored in is no obstacle to it, so the straight way
        is checked in steps of half a body's width. Otherwise it could jump a wall of that mesh, or a hole.
        """
        is_disturbed, travel = np.zeros(self.count, dtype=bool), shifts - starts
        group = np.array([anchor.group for anchor in self._sunk], dtype=np.intp)
        if not (moves := travel[group].any(axis=1)).any():
            return is_disturbed
        widths = np.einsum("nij,jn->ni", self._sizes[moves], np.abs(unit(travel[group[moves]].T))).min(axis=1)
        steps = int(np.ceil(2 * np.linalg.norm(travel[group[moves]], axis=1) / widths).max())
        for left in reversed(range(steps)):
            are_kept = self._overlaps.are_kept((shifts - travel * (left / steps))[group].T)
            is_disturbed[group[~finish(are_kept)]] = True
            if is_disturbed[group[moves]].all():
                break
        return is_disturbed

    @cached_property
    def _sunk(self) -> list[_Anchor]:
        """The anchors that are clashes. The others allow no move at all."""
        return [anchor for anchor in self._anchors if anchor.push is not None]

    @cached_property
    def _sizes(self) -> Floats:
        """Of the boxes round the two bodies of each of `_sunk`, (n, 2, 3)."""
        boxes = [[world_bounds(body.shape, body.matrix) for body in anchor.bodies] for anchor in self._sunk]
        sizes = np.array([[box.maximum - box.minimum for box in pair] for pair in boxes])
        return np.maximum(sizes, _THINNEST * sizes.max(axis=2, keepdims=True))

    @cached_property
    def _overlaps(self) -> Overlaps:
        pushes = np.array([anchor.push for anchor in self._sunk]).T
        tolerance = np.array([anchor.tolerance for anchor in self._sunk])
        return finish(Overlaps.of([anchor.bodies for anchor in self._sunk], pushes, tolerance))

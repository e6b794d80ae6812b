"""Movers that accepted pairs join to each other, or to something that stays."""

from dataclasses import dataclass

import numpy as np

from ...core import Body
from ...core.base import Bools, Floats, Ints, finish
from ...core.solve import Overlaps, along_the_surface, in_common
from .move_group import MoveGroup
from .move_review import MoveReview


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
        own = move_group.freedom
        self._freedom = np.array([in_common(*own[self.of_mover == k]) for k in range(self.count)])
        self._anchors: list[_Anchor] = []
        self._overlaps: Overlaps | None = None
        self.reasons: dict[str, str] = {}  # For each mover of an anchored group, why it is held.
        for each, (first, second) in zip(fixed, ends, strict=True):
            if (first < 0) != (second < 0):
                push, group = each.finding.push, int(self.of_mover[max(first, second)])
                bodies = each.bodies if first < 0 else (each.bodies[1], each.bodies[0])
                push = push if first < 0 or push is None else -push
                self._anchors.append(_Anchor(group, bodies, push, each.finding.tolerance))
                for mover in np.flatnonzero(self.of_mover == group).tolist():
                    self.reasons[move_group.mover_names[mover]] = (
                        f"is held by an {each.word} pair with {bodies[0].name}"
                    )

    @property
    def anchored(self) -> Bools:
        return np.isin(np.arange(self.count), [anchor.group for anchor in self._anchors])

    def freedom(self, held: Bools) -> Floats:
        """Anchored groups that are not `held` may move along the surface of what they are in."""
        freedom = self._freedom.copy()
        for anchor in self._anchors:
            allowed = np.zeros((3, 3)) if anchor.push is None else along_the_surface(anchor.push)
            freedom[anchor.group] = in_common(freedom[anchor.group], allowed)
        freedom[held] = 0
        return freedom

    def disturbed(self, shifts: Floats) -> Bools:
        """The groups that these shifts, (groups, 3), would leave deeper or less deep in their anchors."""
        anchors = [anchor for anchor in self._anchors if anchor.push is not None]
        group = np.array([anchor.group for anchor in anchors], dtype=np.intp)
        if not shifts[group].any():
            return np.zeros(self.count, dtype=bool)
        if self._overlaps is None:
            pushes, tolerance = (
                np.array([a.push for a in anchors]).T,
                np.array([a.tolerance for a in anchors]),
            )
            self._overlaps = finish(Overlaps.of([anchor.bodies for anchor in anchors], pushes, tolerance))
        return np.isin(np.arange(self.count), group[~finish(self._overlaps.are_kept(shifts[group].T))])

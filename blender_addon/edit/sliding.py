"""Slide on Blender's objects: the selection follows a target as one piece."""

from collections.abc import Collection
from copy import copy
from itertools import compress
from typing import Any

import numpy as np

from ...core.base import Floats, Job, norm
from ...core.solve import Slide, in_common
from ...core.world import World
from ..scene.request import Request
from .anchors import Groups
from .move_group import MoveGroup
from .move_review import MoveReview
from .moves import group_to_move

_STOPS_WITHIN = 1e-3  # Of its smallest body's size: how near it goes to where it would disturb an anchor.


class Sliding:
    """The selection on its way. It holds no Blender data."""

    def __init__(self, move_group: MoveGroup, review: MoveReview, slide: Slide, moving: World) -> None:
        self.review = review
        self.centre: Floats = moving.centre.mean(axis=1)  # An imported origin can be far from its shape.
        self._near_enough = _STOPS_WITHIN * 2 * float(norm(moving.half).min())
        self._move_group, self._groups = move_group, Groups(move_group, review, together=True)
        self._at_start, self._slide = slide, copy(slide)

    @classmethod
    def of(cls, chosen: Collection[Any], request: Request) -> Job["Sliding"]:
        reading = yield from request.read()
        move_group = group_to_move(chosen, reading, together=True)
        is_moving = move_group.mover >= 0
        if not is_moving.any():
            reasons = (f"{name} {reason}, so it cannot slide" for name, reason in move_group.held.items())
            raise ValueError(next(reasons, "Nothing that is selected has a shape to check"))
        review = yield from MoveReview.of(move_group, request)
        slide = yield from Slide.of(reading.bodies, is_moving, request.tolerance, review.obstacles(reading))
        moving = yield from World.of(list(compress(reading.bodies, is_moving)))
        return cls(move_group, review, slide, moving)

    @property
    def shift(self) -> Floats:
        return self._slide.shift

    @property
    def contacts(self) -> Floats:
        return self._slide.contacts

    @property
    def held(self) -> dict[str, str]:
        """Why each object that has not moved could not."""
        return self._move_group.held | ({} if self.shift.any() else self._groups.reasons)

    def start_again(self) -> None:
        self._slide = copy(self._at_start)

    def towards(self, target: Floats, limit: Floats) -> None:
        """Go on as far as it can toward a shift from the start, in the directions that `limit` allows."""
        freedom = in_common(self._groups.freedom[0], limit)
        if not self._try(target, freedom):
            reached, beyond = self.shift, target
            for _ in range(int(np.log2(norm(beyond - reached) / self._near_enough + 1)) + 1):
                middle = (reached + beyond) / 2
                reached, beyond = (middle, beyond) if self._try(middle, freedom) else (reached, middle)
        self._move_group.shift(np.tile(self.shift, (len(self._move_group), 1)))

    def _try(self, target: Floats, freedom: Floats) -> bool:
        """Go on, unless that would make an accepted pair deeper or less deep."""
        slide = copy(self._slide)
        if self._groups.disturbed(slide.towards(target, freedom)[None], self.shift[None]).any():
            return False
        self._slide = slide
        return True

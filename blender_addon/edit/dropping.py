"""Drop on Blender's objects. An error or a cancel at any step puts everything back."""

from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...core.base import Floats, Job
from ...core.solve import drop_movers, line_nearest
from ..scene.request import Request
from ..ui.summary import Summary
from .anchors import Groups
from .move_review import MoveReview
from .moves import ROOMS, body_names, clashing, findings_of, group_to_move
from .poses import Poses


def drop(
    chosen: Collection[Any], request: Request, direction: Floats, offset: float, together: bool = False
) -> Job[Summary]:
    """`direction` is a unit vector. An object with locks takes the part of it that they allow.

    With `together`, they all fall as one.
    """
    start = Poses(chosen)
    reading = yield from request.read()
    move_group = group_to_move(chosen, reading, lambda freedom: line_nearest(freedom, direction))
    if not len(move_group):
        summary = Summary("Dropped", 0)
        summary.add_reasons(move_group.held | move_group.unread)
        return summary
    review = yield from MoveReview.of(move_group, request)
    groups = Groups(move_group, review, together)
    directions = groups.freedom_without(groups.anchored) @ direction
    moves = yield from drop_movers(
        reading.bodies, groups.of_body, directions, request.tolerance, offset, review.obstacles(reading)
    )
    rooms = body_names(reading, moves.rooms)
    with ExitStack() as undo:
        undo.callback(move_group.restore)
        move_group.shift(moves.shifts[groups.of_mover])
        met = yield from findings_of(move_group, review, request, (yield from request.read()), rooms)
        stuck = groups.names(moves.stuck)
        wedged = groups.names(np.isin(np.arange(groups.count), moves.wedged))
        reasons = {
            name: why for name, why in (review.ignored(move_group) | groups.reasons).items() if name in stuck
        }
        summary = Summary("Dropped", start.count_moved())
        summary.add("Nothing to land on", stuck - wedged - reasons.keys())
        summary.add("No room to get out of a clash", wedged)
        if offset >= 0:
            summary.add("Landed in a clash", clashing(met) & groups.names(~moves.stuck))
        if offset == 0:
            in_contact = groups.holding({name for name, _ in met})
            summary.add("Could not be placed in contact", groups.names(~in_contact & ~moves.stuck))
        summary.add_reasons(move_group.held | move_group.unread | reasons)
        summary.add(ROOMS, rooms)
        summary.add_unkeyed(start.key())
        undo.pop_all()
    return summary

"""Separate on Blender's objects. An error or a cancel at any step puts everything back."""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ...core import Finding
from ...core.base import Bools, Floats, Job
from ...core.solve import Moves, in_common, space_out
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..ui.summary import Summary
from .anchors import Groups
from .move_group import MoveGroup
from .move_review import MoveReview
from .moves import ROOMS, body_names, findings_of, group_to_move
from .poses import Poses


@dataclass(frozen=True)
class _AttemptResult:
    move_group: MoveGroup
    review: MoveReview
    reading: SceneBodies  # Afterwards.
    left: set[str]  # Still in a clash, or within the gap.
    guessed: set[str]  # In a clash only if a mesh with holes is solid.
    rooms: set[str]
    anchored: dict[str, str]  # Why each that an accepted pair kept in place did not move.
    is_as_planned: bool  # If not, Blender answered with a move of its own, and another attempt may help.


def separate(chosen: Collection[Any], request: Request, limit: Floats) -> Job[Summary]:
    """`request` says what is in the way, and its clearance is the gap to leave."""
    start = Poses(chosen)
    with ExitStack() as undo:
        first = best = yield from _attempt(chosen, request, limit, (yield from request.read()), undo)
        while not best.is_as_planned:
            again = yield from _attempt(chosen, request, limit, best.reading, undo)
            if len(again.left) >= len(best.left):
                again.move_group.restore()
                break
            best = again
        yield from first.review.carry()
        summary = Summary("Moved", start.count_moved())
        summary.add("Could not clear", best.left)
        held = {
            name: why for name, why in (best.move_group.held | best.anchored).items() if name in best.left
        }
        summary.add_reasons(held | best.move_group.unread)
        summary.add("Left inside a mesh with holes", best.guessed - best.left)
        summary.add(ROOMS, best.rooms)
        summary.add_unkeyed(start.key())
        undo.pop_all()
    return summary


def _attempt(
    chosen: Collection[Any], request: Request, limit: Floats, reading: SceneBodies, undo: ExitStack
) -> Job[_AttemptResult]:
    move_group = group_to_move(chosen, reading, lambda freedom: in_common(freedom, limit))
    review = yield from MoveReview.of(move_group, request)
    groups = Groups(move_group, review)
    stuck, planned_clear, rooms, resting = set[str](), set[str](), set[str](), set[frozenset[str]]()
    anchored = {}
    if len(move_group):
        moves = yield from _plan(groups, review, request, reading)
        undo.callback(move_group.restore)
        move_group.shift(moves.shifts[groups.of_mover])
        stuck, planned_clear = groups.names(moves.stuck), groups.names(~moves.stuck)
        unmoved = groups.names(~moves.shifts.any(axis=1))
        anchored = {name: reason for name, reason in groups.reasons.items() if name in unmoved}
        rooms = body_names(reading, moves.rooms)
        resting = {frozenset(body_names(reading, pair)) for pair in moves.resting.T}
        reading = yield from request.read()
    resting |= {frozenset((each.finding.a, each.finding.b)) for each in review.accepted}
    met = yield from findings_of(move_group, review, request, reading, rooms)
    left = {
        name
        for name, found in met
        if not found.assumed
        and _is_too_close(found, 0.0 if frozenset((found.a, found.b)) in resting else request.clearance)
    }
    if request.clearance:  # A scan cannot tell the walls of a mesh from its floor.
        left |= stuck
    guessed = {name for name, found in met if found.assumed}
    return _AttemptResult(
        move_group, review, reading, left, guessed, rooms, anchored, left.isdisjoint(planned_clear)
    )


def _plan(groups: Groups, review: MoveReview, request: Request, reading: SceneBodies) -> Job[Moves]:
    """Anchored groups move only if the others cannot make room, and only where they stay as deep."""
    wanted = review.obstacles(reading)

    def holding(held: Bools) -> Job[Moves]:
        scene = reading.bodies, groups.of_body, groups.freedom_without(held), request.tolerance
        return space_out(*scene, request.clearance, wanted, review.needs_gap(reading))

    moves = yield from holding(groups.anchored)
    held = groups.anchored & ~moves.stuck
    while (groups.anchored & ~held).any():
        loose = yield from holding(held)
        disturbed = groups.disturbed(loose.shifts)
        if not disturbed.any():
            return loose
        if (held >= disturbed).all():  # It was carried by what it stands on.
            break
        held |= disturbed
    return moves


def _is_too_close(found: Finding, gap: float) -> bool:
    return found.is_clash or found.gap < gap - found.tolerance

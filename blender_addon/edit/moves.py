"""Separate and Drop on Blender's objects. An error or a cancel at any step puts everything back.

Blender rounds locations, and a modifier or a constraint can answer a move with one of its own. So what
is reported comes from scanning the scene afterwards, not from the plan.
"""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core import Finding
from ...core.base import Bools, Floats, Ints, Job
from ...core.scan import Scanner
from ...core.solve import Moves, drop_movers, in_common, line_nearest, space_out
from ...core.world import both_rules
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..ui.summary import Summary
from .anchors import Groups
from .keying import Starts
from .move_group import MoveGroup, Narrowing
from .move_review import MoveReview

ROOMS = "Taken for a room, though a scan counts it as solid until you Treat as Hollow"


@dataclass(frozen=True)
class _Pass:
    move_group: MoveGroup
    review: MoveReview
    reading: SceneBodies  # Afterwards.
    left: set[str]  # Still in a clash, or within the gap.
    guessed: set[str]  # In a clash only if a mesh with holes is solid.
    rooms: set[str]
    anchored: dict[str, str]
    is_as_planned: bool


def separate(chosen: Collection[Any], request: Request, limit: Floats) -> Job[Summary]:
    """`request` says what is in the way, and its clearance is the gap to leave."""
    starts = Starts(chosen)
    with ExitStack() as undo:
        first = best = yield from _attempt(chosen, request, limit, (yield from request.read()), undo)
        while not best.is_as_planned:
            again = yield from _attempt(chosen, request, limit, best.reading, undo)
            if len(again.left) >= len(best.left):
                again.move_group.restore()
                break
            best = again
        yield from first.review.carry()
        summary = Summary("Moved", starts.count_moved())
        summary.add("Could not clear", best.left)
        held = {
            name: why for name, why in (best.move_group.held | best.anchored).items() if name in best.left
        }
        summary.add_reasons(held | best.move_group.unread)
        summary.add("Left inside a mesh with holes", best.guessed - best.left)
        summary.add(ROOMS, best.rooms)
        summary.add_unkeyed(starts.key())
        undo.pop_all()
    return summary


def _attempt(
    chosen: Collection[Any], request: Request, limit: Floats, reading: SceneBodies, undo: ExitStack
) -> Job[_Pass]:
    move_group = group_to_move(chosen, reading, lambda freedom: in_common(freedom, limit))
    review = yield from MoveReview.of(move_group, request)
    groups = Groups(move_group, review)
    stuck, planned_clear, rooms, resting = set[str](), set[str](), set[str](), set[frozenset[str]]()
    anchored = {}
    if len(move_group):
        moves = yield from _plan(groups, review, request, reading)
        undo.callback(move_group.restore)
        move_group.shift(moves.shifts[groups.of_mover])
        stuck, planned_clear = (
            named(move_group, each[groups.of_mover]) for each in (moves.stuck, ~moves.stuck)
        )
        unmoved = named(move_group, ~moves.shifts.any(axis=1)[groups.of_mover])
        anchored = {name: reason for name, reason in groups.reasons.items() if name in unmoved}
        rooms = body_names(reading, moves.rooms)
        resting = {frozenset(body_names(reading, pair)) for pair in moves.resting.T}
        reading = yield from request.read()
    resting |= {frozenset((each.finding.a, each.finding.b)) for each in review.accepted}
    met = yield from meetings(move_group, review, request, reading, rooms)
    left = {
        name
        for name, found in met
        if not found.assumed
        and _is_too_close(found, 0.0 if frozenset((found.a, found.b)) in resting else request.clearance)
    }
    if request.clearance:  # A scan cannot tell the walls of a mesh from its floor.
        left |= stuck
    guessed = {name for name, found in met if found.assumed}
    return _Pass(move_group, review, reading, left, guessed, rooms, anchored, left.isdisjoint(planned_clear))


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


def drop(
    chosen: Collection[Any], request: Request, direction: Floats, offset: float, together: bool = False
) -> Job[Summary]:
    """`direction` is a unit vector. An object with locks takes the part of it that they allow.

    With `together`, they all fall as one.
    """
    starts = Starts(chosen)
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
        met = yield from meetings(move_group, review, request, (yield from request.read()), rooms)
        stuck, wedged = (
            named(move_group, moves.stuck[groups.of_mover]),
            named(move_group, np.isin(groups.of_mover, moves.wedged)),
        )
        reasons = {
            name: why for name, why in (review.ignored(move_group) | groups.reasons).items() if name in stuck
        }
        summary = Summary("Dropped", starts.count_moved())
        summary.add("Nothing to land on", stuck - wedged - reasons.keys())
        summary.add("No room to get out of a clash", wedged)
        if offset >= 0:
            clashing = {name for name, found in met if found.is_clash and not found.assumed}
            summary.add("Landed in a clash", (clashing & set(move_group.mover_names)) - stuck)
        if offset == 0:
            in_contact = groups.of_mover[np.isin(move_group.mover_names, [name for name, _ in met])]
            adrift = named(move_group, ~np.isin(groups.of_mover, in_contact))
            summary.add("Could not be placed in contact", adrift - stuck)
        summary.add_reasons(move_group.held | move_group.unread | reasons)
        summary.add(ROOMS, rooms)
        summary.add_unkeyed(starts.key())
        undo.pop_all()
    return summary


def group_to_move(chosen: Collection[Any], reading: SceneBodies, narrow: Narrowing | None) -> MoveGroup:
    move_group = MoveGroup(chosen, reading, narrow)
    if (move_group.groups(reading) < 0).all():
        reasons = "".join(f". {name} {reason}" for name, reason in list(move_group.unread.items())[:1])
        raise ValueError(f"Nothing that is selected has a shape to check{reasons}")
    return move_group


def named(move_group: MoveGroup, movers: Bools) -> set[str]:
    return {name for name, is_meant in zip(move_group.mover_names, movers.tolist(), strict=True) if is_meant}


def body_names(reading: SceneBodies, bodies: Ints) -> set[str]:
    return {reading.bodies[index].name for index in bodies.tolist()}


def meetings(
    move_group: MoveGroup, review: MoveReview, request: Request, reading: SceneBodies, rooms: set[str]
) -> Job[list[tuple[str, Finding]]]:
    """Each finding between a chosen object and something in its way, with the name of that object."""
    groups = move_group.groups(reading)

    def apart(first: Ints, second: Ints) -> Bools:
        differ: Bools = groups[first] != groups[second]
        return differ

    bodies = [replace(b, hollow=True) if b.name in rooms else b for b in reading.bodies]
    wanted = both_rules(apart, review.obstacles(reading))
    findings = yield from replace(reading, bodies=bodies).scan(
        Scanner(), request.tolerance, request.clearance, wanted=wanted
    )
    group_of = dict(zip((body.name for body in bodies), groups.tolist(), strict=True))
    ends = ((group_of[name], found) for found in findings for name in (found.a, found.b))
    return [(move_group.names[group], found) for group, found in ends if group >= 0]


def _is_too_close(found: Finding, gap: float) -> bool:
    return found.is_clash or found.gap < gap - found.tolerance

"""Separate and Drop on Blender's objects. An error or a cancel at any step puts everything back.

Blender rounds locations, and a modifier or a constraint can answer a move with one of its own. So what
is reported comes from scanning the scene afterwards, not from the plan.
"""

from collections.abc import Collection
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

from ...core import Finding
from ...core.arrays import Bools, Floats, Ints
from ...core.clash.moving import dropping, separating
from ...core.jobs import Job
from ..clashes.request import Request
from ..scene.checker import Checker
from ..scene.reading import Reading
from .freedom import in_common, line_nearest
from .party import Narrowing, Party
from .summary import Summary


@dataclass(frozen=True)
class _Attempt:
    party: Party
    reading: Reading  # Afterwards.
    moved: set[str]
    left: set[str]  # Still in a clash, or within the gap.
    guessed: set[str]  # In a clash only if a mesh with holes is solid.
    is_as_planned: bool


def separate(chosen: Collection[Any], request: Request, limit: Floats) -> Job[Summary]:
    """`request` says what is in the way, and its clearance is the gap to leave."""
    with ExitStack() as undo:
        best = yield from _attempt(chosen, request, limit, (yield from request.read()), undo)
        moved = best.moved
        while not best.is_as_planned:
            again = yield from _attempt(chosen, request, limit, best.reading, undo)
            if len(again.left) >= len(best.left):
                again.party.restore()
                break
            best, moved = again, moved | again.moved
        undo.pop_all()
    summary = Summary("Moved", len(moved))
    summary.add("Could not clear", best.left)
    held = {name: reason for name, reason in best.party.held.items() if name in best.left}
    summary.add_reasons(held | best.party.unread)
    summary.add("Left inside a mesh with holes", best.guessed - best.left)
    return summary


def _attempt(
    chosen: Collection[Any], request: Request, limit: Floats, reading: Reading, undo: ExitStack
) -> Job[_Attempt]:
    party = _party(chosen, reading, lambda freedom: in_common(freedom, limit))
    moved, planned_clear = set[str](), set[str]()
    if len(party):
        gap = request.clearance + 2 * max(reading.margins)
        moves = yield from separating.separate(
            reading.bodies, party.mover, party.freedom, request.tolerance, gap, reading.can_collide
        )
        undo.callback(party.restore)
        party.shift(moves.shifts)
        moved, planned_clear = _named(party, moves.shifts.any(axis=1)), _named(party, ~moves.stuck)
        reading = yield from request.read()
    met = yield from _meetings(party, request, reading)
    left = {name for name, found in met if not found.assumed and _is_too_close(found, request.clearance)}
    guessed = {name for name, found in met if found.assumed}
    return _Attempt(party, reading, moved, left, guessed, left.isdisjoint(planned_clear))


def drop(chosen: Collection[Any], request: Request, direction: Floats, offset: float) -> Job[Summary]:
    """`direction` is a unit vector. An object with locks takes the part of it that they allow."""
    reading = yield from request.read()
    party = _party(chosen, reading, lambda freedom: line_nearest(freedom, direction))
    summary = Summary("Dropped", 0)
    if len(party):
        directions = party.freedom @ direction
        moves = yield from dropping.drop(reading.bodies, party.mover, directions, request.tolerance, offset)
        with ExitStack() as undo:
            undo.callback(party.restore)
            party.shift(moves.shifts)
            met = yield from _meetings(party, request, (yield from request.read()))
            undo.pop_all()
        landed = _named(party, ~moves.stuck)
        summary = Summary("Dropped", len(landed))
        summary.add("Nothing to land on", _named(party, moves.stuck))
        if offset >= 0:
            summary.add(
                "Landed in a clash", landed & {name for name, it in met if it.is_clash and not it.assumed}
            )
        if offset == 0:
            summary.add("Could not be placed in contact", landed - {name for name, _ in met})
    summary.add_reasons(party.held | party.unread)
    return summary


def _party(chosen: Collection[Any], reading: Reading, narrow: Narrowing) -> Party:
    party = Party(chosen, reading, narrow)
    if (party.groups(reading) < 0).all():
        reasons = "".join(f". {name} {reason}" for name, reason in list(party.unread.items())[:1])
        raise ValueError(f"Nothing that is selected has a shape to check{reasons}")
    return party


def _named(party: Party, movers: Bools) -> set[str]:
    return {name for name, is_meant in zip(party.mover_names, movers.tolist(), strict=True) if is_meant}


def _meetings(party: Party, request: Request, reading: Reading) -> Job[list[tuple[str, Finding]]]:
    """Each finding between a chosen object and something else, with the name of that object."""
    groups = party.groups(reading)

    def apart(first: Ints, second: Ints) -> Bools:
        differ: Bools = groups[first] != groups[second]
        return differ

    findings = yield from Checker().scan(reading, request.tolerance, request.clearance, wanted=apart)
    group_of = dict(zip((body.name for body in reading.bodies), groups.tolist(), strict=True))
    ends = ((group_of[name], found) for found in findings for name in (found.a, found.b))
    return [(party.names[group], found) for group, found in ends if group >= 0]


def _is_too_close(found: Finding, gap: float) -> bool:
    return found.is_clash or found.gap < gap - found.tolerance

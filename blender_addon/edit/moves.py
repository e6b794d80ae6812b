"""What Separate, Drop, Settle, Slide and Apply Push share.

Blender rounds locations, and a modifier or a constraint can answer a move with one of its own. So what
they report comes from scanning the scene afterwards, not from the plan.
"""

from collections.abc import Collection
from dataclasses import replace
from typing import Any

from ...core import Finding
from ...core.base import Bools, Ints, Job
from ...core.scan import Scanner
from ...core.world import both_rules
from ..scene.reading import SceneBodies
from ..scene.request import Request
from .move_group import MoveGroup, Narrowing
from .move_review import MoveReview

ROOMS = "Taken for a room, though a scan counts it as solid until you Treat as Hollow"


def group_to_move(
    chosen: Collection[Any], reading: SceneBodies, narrow: Narrowing | None = None, together: bool = False
) -> MoveGroup:
    move_group = MoveGroup(chosen, reading, narrow, together)
    if (move_group.chosen_of(reading) < 0).all():
        reasons = "".join(f". {name} {reason}" for name, reason in list(move_group.unread.items())[:1])
        raise ValueError(f"Nothing that is selected has a shape to check{reasons}")
    return move_group


def body_names(reading: SceneBodies, bodies: Ints) -> set[str]:
    return {reading.bodies[index].name for index in bodies.tolist()}


def findings_of(
    move_group: MoveGroup, review: MoveReview, request: Request, reading: SceneBodies, rooms: set[str]
) -> Job[list[tuple[str, Finding]]]:
    """Each finding between a chosen object and something in its way, with the name of that object."""
    chosen = move_group.chosen_of(reading)

    def apart(first: Ints, second: Ints) -> Bools:
        differ: Bools = chosen[first] != chosen[second]
        return differ

    bodies = [replace(b, hollow=True) if b.name in rooms else b for b in reading.bodies]
    wanted = both_rules(apart, review.obstacles(reading))
    findings = yield from replace(reading, bodies=bodies).scan(
        Scanner(), request.tolerance, request.clearance, wanted=wanted
    )
    chosen_of = dict(zip((body.name for body in bodies), chosen.tolist(), strict=True))
    ends = ((chosen_of[name], found) for found in findings for name in (found.a, found.b))
    return [(move_group.names[place], found) for place, found in ends if place >= 0]


def clashing(found: list[tuple[str, Finding]]) -> set[str]:
    """The chosen objects that are in a clash for certain."""
    return {name for name, finding in found if finding.is_clash and not finding.assumed}

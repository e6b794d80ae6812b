"""Apply Push on Blender's objects. An error or a cancel at any step puts everything back."""

from contextlib import ExitStack
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...core import Body, Finding
from ...core.base import Floats, Job
from ...core.solve import Movers, allows, separate_movers
from ..scene.objects import find_objects, unique_name
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..ui.summary import Summary
from ..ui.units import format_distance
from .anchors import Groups
from .move_group import MoveGroup
from .move_review import MoveReview
from .moves import body_names, findings_of
from .poses import Poses


class ListedClash(NamedTuple):
    """Both lists have the finding's `a`, then its `b`."""

    finding: Finding
    bodies: list[Body]
    owners: list[int]


def apply_push(clash: ListedClash, request: Request) -> Job[Summary]:
    """Move `b` out of `a`. The rest of the request's scope is not in its way, but is named if it is hit."""
    assert bpy.context.scene
    reading = yield from request.read()
    move_group, own = _move_group(clash, reading)
    review = yield from MoveReview.of(move_group, request)
    push = yield from _reviewed_push(clash, review, move_group, own)
    length = format_distance(float(np.linalg.norm(push)), bpy.context.scene)
    summary = Summary(f"Moved {move_group.mover_names[own]} by {length}")
    start = Poses(move_group.objects)
    with ExitStack() as undo:
        undo.callback(start.restore)
        move_group.shift(np.outer(np.arange(len(move_group)) == own, push))
        pushed = body_names(reading, np.flatnonzero(move_group.mover == own))
        summary.add("Now clashes with", (yield from _in_new_clashes(move_group, review, reading)) - pushed)
        yield from review.carry()
        summary.add_unkeyed(start.key())
        undo.pop_all()
    return summary


def _in_new_clashes(move_group: MoveGroup, review: MoveReview, before: SceneBodies) -> Job[set[str]]:
    """Both names of each clash that the group did not have in `before`, unless the review excuses it."""
    request = review.request
    review_now = yield from MoveReview.of(move_group, request)  # A rule may allow a new clash.
    met = yield from findings_of(move_group, review_now, request, (yield from request.read()), set())
    if not (clashes := {found.key for _, found in met if found.is_clash and not found.assumed}):
        return set()
    earlier = [found for _, found in (yield from findings_of(move_group, review, request, before, set()))]
    earlier += [each.finding for each in review.accepted]
    clashes -= {found.key for found in earlier if found.is_clash}
    return {name for key in clashes for name in key.names}


def _move_group(clash: ListedClash, reading: SceneBodies) -> tuple[MoveGroup, int]:
    """And the number of `b`'s mover. If `a` is a descendant of that, it is a mover too, which stays put."""
    finding, _, owners = clash
    other, pushed = map(find_objects(owners).__getitem__, owners)
    name = unique_name(pushed)
    if other == pushed:
        raise ValueError(
            f"{finding.b} and {finding.a} are both part of {name}, so moving it cannot part them"
        )
    chosen: list[Any] = [pushed, other] if other in pushed.children_recursive else [pushed]
    move_group = MoveGroup(chosen, reading)
    if name in move_group.held:
        raise ValueError(f"{name} {move_group.held[name]}, so it cannot be moved")
    if len(chosen) == 2 and unique_name(other) not in move_group.mover_names:
        raise ValueError(f"{unique_name(other)} is fixed to {name}, so moving that cannot part them")
    return move_group, move_group.mover_names.index(name)


def _reviewed_push(clash: ListedClash, review: MoveReview, move_group: MoveGroup, own: int) -> Job[Floats]:
    """A push that leaves every accepted pair as it is."""
    finding = clash.finding
    for each in review.accepted:
        if each.finding.key == finding.key:
            advice = "Change the rule" if each.row is None else "Reopen the pair"
            raise ValueError(f"{finding.b} and {finding.a} are {each.word} as they are. {advice} first")
    groups = Groups(move_group, review)
    group, name = groups.of_mover[own], move_group.mover_names[own]
    if (groups.of_mover == group).sum() > 1:
        raise ValueError(
            f"An accepted or allowed pair joins {name} to {finding.a}, so moving it cannot part them"
        )
    push = yield from _push(clash, groups.freedom[group])
    if push is not None and not groups.disturbed(np.outer(np.arange(groups.count) == group, push)).any():
        return push
    if name in groups.reasons:
        raise ValueError(f"{name} {groups.reasons[name]}. Select {finding.a} and use Separate")
    raise ValueError(f"{finding.b} cannot be parted from {finding.a} in a direction that its locks allow")


def _push(clash: ListedClash, freedom: Floats) -> Job[Floats | None]:
    """The listed push, or where it is still being sought or locks forbid it, the shortest that they allow."""
    finding, bodies, _ = clash
    is_in_room = (yield from Movers.of(bodies, np.array([-1, 0]), finding.tolerance, None)).closed_rooms.size
    if is_in_room and finding.verdict == "contained":
        raise ValueError(
            f"{finding.a} faces inward, like a room round {finding.b}. Use Treat as Hollow on it"
        )
    if not (finding.provisional or is_in_room) and finding.push is not None and allows(freedom, finding.push):
        return finding.push
    moves = yield from separate_movers(bodies, np.array([-1, 0]), freedom[None], finding.tolerance)
    return None if moves.stuck[0] else moves.shifts[0]

"""The button that applies one row's push."""

from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty

from ....core import Finding
from ....core.base import Floats, Job, finish
from ....core.solve import Movers, allows, separate_movers
from ...edit.anchors import Groups
from ...edit.move_group import MoveGroup
from ...edit.move_review import MoveReview
from ...edit.poses import Poses
from ...findings import store
from ...findings.kept import Pair, StillScan
from ...scene.objects import find_objects, unique_name
from ...scene.tracker import Follower
from ...ui.job_operator import JobOperator
from ...ui.summary import Summary
from ...ui.units import format_distance
from ...ui.wording import counted


class ELBOWROOM_OT_apply_push(JobOperator):
    """Move the object named first in the row by its push, so that this pair only touches"""

    bl_idname = "elbowroom.apply_push"
    bl_label = "Apply Push"
    bl_options = {"UNDO"}

    index: IntProperty(  # type: ignore[valid-type]
        name="Row",
        description="Counted from 0. Left out, it is the chosen row, or else the first",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        in_object_mode = context.mode == "OBJECT"
        cls.poll_message_set("Scan this scene first" if in_object_mode else "Switch to Object Mode")
        return in_object_mode and store.still_in(context) is not None

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = store.still()
        assert current and context.scene
        if not isinstance(
            current.tracker, Follower
        ):  # Live may reorder the rows, so there the row comes first.
            current.tracker.catch_up()
        finding = _current_clash(current, self._pair(current))
        move_group, own = _move_group(current, finding)
        review = yield from MoveReview.of(move_group, replace(current.request, clearance=0.0))
        push = yield from _reviewed_push(current, finding, review, move_group, own)
        start = Poses(move_group.objects)
        move_group.shift(np.outer(np.arange(len(move_group)) == own, push))
        finish(review.carry())
        length = format_distance(float(np.linalg.norm(push)), context.scene)
        summary = Summary(f"Moved {move_group.mover_names[own]} by {length}")
        summary.add_unkeyed(start.key())
        if not isinstance(current.tracker, Follower):
            how = "INVOKE_DEFAULT" if self.options.is_invoke else "EXEC_DEFAULT"
            bpy.ops.elbowroom.rescan(how, animated=False)  # type: ignore[attr-defined]
        summary.report(self)

    def _pair(self, current: StillScan) -> Pair:
        if current.chosen and not self.properties.is_property_set("index"):
            return current.chosen
        if not 0 <= self.index < len(current.rows):
            raise ValueError(f"The list has {counted(len(current.rows), 'row', 'rows')}")
        pair: Pair = current.rows[self.index]
        return pair


def _current_clash(current: StillScan, pair: Pair) -> Finding:
    current.tracker.catch_up()
    finding = current.findings.get(pair)
    current.require_unchanged([finding] if finding else [])
    if not finding or not finding.is_clash:
        raise ValueError(f"{pair[1]} and {pair[0]} do not clash")
    if finding.region:
        raise ValueError(f"{finding.a} passes through itself, which no push can mend")
    if finding.assumed:
        raise ValueError(
            f"{pair[1]} and {pair[0]} clash only if a mesh with holes is solid, so neither is moved"
        )
    return finding


def _move_group(current: StillScan, finding: Finding) -> tuple[MoveGroup, int]:
    """And the number of `b`'s mover. If `a` is a descendant of that, it is a mover too, which stays put."""
    owners = [current.instance(name).owner for name in (finding.a, finding.b)]
    other, pushed = map(find_objects(owners).__getitem__, owners)
    name = unique_name(pushed)
    if other == pushed:
        raise ValueError(
            f"{finding.b} and {finding.a} are both part of {name}, so moving it cannot part them"
        )
    chosen: list[Any] = [pushed, other] if other in pushed.children_recursive else [pushed]
    move_group = MoveGroup(chosen, current.reading)
    if name in move_group.held:
        raise ValueError(f"{name} {move_group.held[name]}, so it cannot be moved")
    if len(chosen) == 2 and unique_name(other) not in move_group.mover_names:
        raise ValueError(f"{unique_name(other)} is fixed to {name}, so moving that cannot part them")
    return move_group, move_group.mover_names.index(name)


def _reviewed_push(
    current: StillScan, finding: Finding, review: MoveReview, move_group: MoveGroup, own: int
) -> Job[Floats]:
    """A push that leaves every accepted pair as it is."""
    for each in review.accepted:
        if each.finding.key == finding.key:
            advice = "Change the rule" if each.row is None else "Reopen the pair"
            raise ValueError(f"{finding.b} and {finding.a} are {each.word} as they are. {advice} first")
    groups = Groups(move_group, review)
    group, name = groups.of_mover[own], move_group.mover_names[own]
    if (groups.of_mover == group).sum() > 1:
        raise ValueError(f"An accepted pair joins {name} to {finding.a}, so moving it cannot part them")
    push = yield from _push(current, finding, groups.freedom[group])
    if push is not None and not groups.disturbed(np.outer(np.arange(groups.count) == group, push)).any():
        return push
    if name in groups.reasons:
        raise ValueError(f"{name} {groups.reasons[name]}. Select {finding.a} and use Separate")
    raise ValueError(f"{finding.b} cannot be parted from {finding.a} in a direction that its locks allow")


def _push(current: StillScan, finding: Finding, freedom: Floats) -> Job[Floats | None]:
    """The listed push, or where it is still being sought or locks forbid it, the shortest that they allow."""
    bodies = [current.body(finding.a), current.body(finding.b)]
    is_in_room = (yield from Movers.of(bodies, np.array([-1, 0]), finding.tolerance, None)).closed_rooms.size
    if is_in_room and finding.verdict == "contained":
        raise ValueError(
            f"{finding.a} faces inward, like a room round {finding.b}. Use Treat as Hollow on it"
        )
    if not (finding.provisional or is_in_room) and finding.push is not None and allows(freedom, finding.push):
        return finding.push
    moves = yield from separate_movers(bodies, np.array([-1, 0]), freedom[None], finding.tolerance)
    return None if moves.stuck[0] else moves.shifts[0]

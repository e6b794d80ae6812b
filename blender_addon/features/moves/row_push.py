"""The button that applies one row's push."""

import bpy
from bpy.props import IntProperty

from ....core.base import Job
from ...edit.pushing import ListedClash, apply_push
from ...findings import store
from ...findings.kept import Pair, StillScan
from ...scene.tracker import Follower
from ...ui.job_operator import JobOperator
from ...ui.operators import enabled_unless, outside_object_mode
from ...ui.wording import counted
from .operators import everything_in, update_list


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
        reason = "" if store.still_in(context) else "Scan this scene first"
        return enabled_unless(cls, outside_object_mode(context) or reason)

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = store.still()
        assert current
        # Catching up renames the rows' pairs. With Live it may also reorder them, so the row is read first.
        if not isinstance(current.tracker, Follower):
            current.tracker.catch_up()
        summary = yield from apply_push(_listed_clash(current, self._pair(current)), everything_in(current))
        update_list(self, current)
        summary.report(self)

    def _pair(self, current: StillScan) -> Pair:
        if current.chosen and not self.properties.is_property_set("index"):
            return current.chosen
        if not 0 <= self.index < len(current.rows):
            raise ValueError(f"The list has {counted(len(current.rows), 'row', 'rows')}")
        pair: Pair = current.rows[self.index]
        return pair


def _listed_clash(current: StillScan, pair: Pair) -> ListedClash:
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
    names = finding.a, finding.b
    return ListedClash(finding, list(map(current.body, names)), [current.instance(n).owner for n in names])

"""Drop, for the floating group that is chosen in the list."""

import bpy
import numpy as np

from ....core.base import Job
from ...edit import dropping
from ...findings import store
from ...scene.objects import find_objects
from ...ui.job_operator import JobOperator
from ...ui.operators import enabled_unless, outside_object_mode
from .operators import everything_in, update_list


class ELBOWROOM_OT_drop_floating(JobOperator):
    """Let the chosen floating group fall, as one, to its first contact, and scan again"""

    bl_idname = "elbowroom.drop_floating"
    bl_label = "Drop Floating Group"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        current = store.still_in(context)
        floats = current and current.chosen and current.findings[current.chosen].floating
        reason = "" if floats else "Choose a floating row first"
        return enabled_unless(cls, outside_object_mode(context) or reason)

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = store.still()
        assert current
        current.tracker.catch_up()
        finding = current.findings.get(current.chosen or ())
        if not (finding and finding.floating):
            raise ValueError("It no longer floats")
        current.require_unchanged([finding])
        names, request = set(finding.floating.objects), everything_in(current)
        reading = yield from request.read()
        owner_of = {b.name: each.owner for b, each in zip(reading.bodies, reading.instances, strict=True)}
        owners = {owner for name, owner in owner_of.items() if name in names}
        if other := next((n for n, owner in owner_of.items() if owner in owners and n not in names), None):
            raise ValueError(f"It is in one object with {other}, so it cannot be dropped by itself")
        chosen, down = list(find_objects(owners).values()), np.array([0.0, 0.0, -1.0])
        summary = yield from dropping.drop(chosen, request, down, 0.0, together=True)
        update_list(self, current)
        summary.report(self)

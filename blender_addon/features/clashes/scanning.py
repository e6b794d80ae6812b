"""The operators that start and end a scan."""

from dataclasses import replace
from typing import Any

import bpy
from bpy.props import BoolProperty

from ....core.base import Job
from ...findings import session, store
from ...findings.kept import KeptScan, StillScan
from ...findings.operators import OnEitherScan, StillScanOperator, announce, forget
from ...findings.settings import settings_of
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome


class ELBOWROOM_OT_scan(StillScanOperator):
    """Find the objects that overlap, how deep, and the push that parts them"""

    bl_idname = "elbowroom.scan"
    bl_label = "Scan"

    def job(self, context: bpy.types.Context) -> Job[None]:
        announce(self, context, (yield from session.scan(self.request(context), self.unlock_scene)))


class ELBOWROOM_OT_rescan(OnEitherScan, JobOperator):
    """Repeat the last scan with the same objects and settings, whatever is selected now"""

    bl_idname = "elbowroom.rescan"
    bl_label = "Repeat Last Scan"

    self_check: BoolProperty(  # type: ignore[valid-type]
        description="Turn Self-Check on, for this scan and the next", options={"SKIP_SAVE", "HIDDEN"}
    )
    quiet: BoolProperty(  # type: ignore[valid-type]
        description="Leave the message in the status bar as it is", options={"SKIP_SAVE", "HIDDEN"}
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        text = "Turn on Self-Check, and find where this mesh passes through itself"
        return text if properties.self_check else ""

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = self.scan_meant(context)
        request, scope = current.request, current.request.scope.refreshed()
        request = request if scope is request.scope else replace(request, scope=scope)
        if self.self_check:
            request, settings_of(context).self_check = replace(request, self_check=True), True
        again: KeptScan
        if frames := current.timeline:
            again = yield from session.scan_animation(request, frames.first, frames.last)
        else:
            again = yield from session.scan(request, self.unlock_scene)
        if not self.quiet:
            announce(self, context, again)


class ELBOWROOM_OT_clear_findings(bpy.types.Operator):
    """Forget the last scan, and take it out of the viewport and the file"""

    bl_idname = "elbowroom.clear_findings"
    bl_label = "Clear Findings"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Scan this scene first")
        return bool(store.still_in(context) or store.of_scene(context.scene).problem)

    def execute(self, context: bpy.types.Context) -> Outcome:
        return forget(context, StillScan)

"""The operators that start and end a scan."""

import bpy

from ....core.base import Job
from ...findings import session
from ...findings.kept import StillScan
from ...findings.operators import NeedsStill, OnEitherScan, ScanOperator, announce, forget
from ...scene.request import Request
from ...ui.job_operator import JobOperator, Outcome


def _run(operator: JobOperator, context: bpy.types.Context, request: Request) -> Job[None]:
    announce(operator, context, (yield from session.scan(request, operator.unlock_scene)))


class ELBOWROOM_OT_scan(ScanOperator):
    """Find the objects that overlap, how deep, and the push that parts them"""

    bl_idname = "elbowroom.scan"
    bl_label = "Scan"

    def job(self, context: bpy.types.Context) -> Job[None]:
        return _run(self, context, self.request(context))


class ELBOWROOM_OT_rescan(OnEitherScan, JobOperator):
    """Repeat the last scan with the same objects and settings, whatever is selected now"""

    bl_idname = "elbowroom.rescan"
    bl_label = "Repeat Last Scan"

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = self.scan_meant(context)
        if frames := current.timeline:
            again = yield from session.scan_animation(current.request, frames.first, frames.last)
            announce(self, context, again)
        else:
            yield from _run(self, context, current.request)


class ELBOWROOM_OT_clear_findings(NeedsStill):
    """Forget the last scan, and take its overlay away"""

    bl_idname = "elbowroom.clear_findings"
    bl_label = "Clear Findings"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return forget(context, StillScan)

"""The operators that start and end a scan."""

import bpy

from ....core.base import Job
from ...findings import isolation, notices, results, session
from ...findings.operators import NeedsResults, ScanOperator
from ...scene.request import Request
from ...ui.job_operator import JobOperator, Outcome


def _run(operator: JobOperator, context: bpy.types.Context, request: Request) -> Job[None]:
    current = yield from session.scan(request, operator.unlock_scene)
    assert context.scene
    if not current.nothing_to_check:
        operator.report({"INFO"}, notices.headline(current))
    for text in notices.warnings(current, context.scene):
        operator.report({"WARNING"}, text)


class ELBOWROOM_OT_scan(ScanOperator):
    """Find the objects that overlap, how deep, and the push that parts them"""

    bl_idname = "elbowroom.scan"
    bl_label = "Scan"

    def job(self, context: bpy.types.Context) -> Job[None]:
        return _run(self, context, self.request(context))


class ELBOWROOM_OT_rescan(NeedsResults, JobOperator):
    """Repeat the last scan with the same objects and settings, whatever is selected now"""

    bl_idname = "elbowroom.rescan"
    bl_label = "Repeat Last Scan"

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = results.latest()
        assert current
        return _run(self, context, current.request)


class ELBOWROOM_OT_clear_findings(NeedsResults):
    """Forget the last scan, and take its overlay away"""

    bl_idname = "elbowroom.clear_findings"
    bl_label = "Clear Findings"

    def execute(self, context: bpy.types.Context) -> Outcome:
        isolation.leave(context)
        session.clear()
        return {"FINISHED"}

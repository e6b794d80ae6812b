"""Export Report."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core.base import Job
from ....core.formats import RENDERERS, write_report_job
from ....core.results import Report, worst_first
from ...findings import listing, notices, results
from ...findings.operators import NeedsResults
from ...findings.pictures import draw_pictures
from ...ui.job_operator import JobOperator, Outcome
from ...ui.units import format_length, metres_per_unit

# From Blender 4.5, a path that starts with // draws a warning unless this is declared.
_PATH_OPTIONS: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


class ELBOWROOM_OT_export_report(NeedsResults, JobOperator):
    """Save the last scan as a report. End its name in .json, in .csv, or in .html for a page with pictures"""

    bl_idname = "elbowroom.export_report"
    bl_label = "Export Report"

    filepath: StringProperty(  # type: ignore[valid-type]
        name="File Path",
        description="Its ending chooses the format",
        subtype="FILE_PATH",
        options=_PATH_OPTIONS,
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: StringProperty(  # type: ignore[valid-type]
        default=";".join(f"*{suffix}" for suffix in RENDERERS), options={"HIDDEN"}
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return super().poll(context) or _animated_report(context) is not None

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        assert context.window_manager
        if not self.filepath:
            model = Path(bpy.data.filepath or "untitled")
            self.filepath = str(model.with_name(f"{model.stem}-clashes.json"))
        context.window_manager.fileselect_add(self)
        self._is_from_browser = True
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """The file browser calls this as the name is typed."""
        if not Path(self.filepath).name or Path(self.filepath).suffix or self.filepath.endswith(("/", "\\")):
            return False
        self.filepath += ".json"
        return True

    def execute(self, context: bpy.types.Context) -> Outcome:
        if getattr(self, "_is_from_browser", False) and context.window:
            return self.run_in_slices(context)
        return super().execute(context)

    def job(self, context: bpy.types.Context) -> Job[None]:
        report = _animated_report(context) or self._still_report(context)
        path = Path(bpy.path.abspath(self.filepath))
        yield from write_report_job(report, path)
        self.report({"INFO"}, f"Saved {path.name}")

    def _still_report(self, context: bpy.types.Context) -> Report:
        current = results.latest()
        assert current and context.scene
        current.freshness.settle()
        listing.refresh()  # A script may have changed what is reviewed.
        standing = current.standing
        texts = notices.warnings(current, context.scene)
        if current.freshness.is_outdated:
            texts.append(notices.OUTDATED)
            self.report({"WARNING"}, notices.OUTDATED)
        if current.pushes_left:
            texts.append(notices.missing_pushes(current))
        request = current.request
        return Report(
            model=Path(bpy.data.filepath).name or "untitled",
            metres_per_unit=metres_per_unit(context.scene),
            tolerance=request.tolerance,
            clearance=request.clearance,
            findings=sorted(standing.listed(current.findings.values(), with_accepted=True), key=worst_first),
            skipped=current.reading.skipped,
            shape=request.shape.lower(),
            notices=list(dict.fromkeys(texts + standing.stored_review.notices())),
            review=standing.review,
            collections_of=current.collections_of,
            format_length=partial(format_length, scene=context.scene),
            draw_pictures=partial(draw_pictures, current.body),
        )


def _animated_report(context: bpy.types.Context) -> Report | None:
    from ..animation.results import report_if_latest  # That feature builds on this one.

    return report_if_latest(context)

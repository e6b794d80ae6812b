"""Export Report."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core.base import Job
from ....core.formats import FORMATS
from ...findings import notices, store
from ...findings.gather import export
from ...findings.operators import NeedsEither
from ...ui.job_operator import JobOperator, Outcome
from ...ui.registration import PATH_OPTIONS


class ELBOWROOM_OT_export_report(NeedsEither, JobOperator):
    """Save the last scan as a report. End its name in .json, .csv, .html (a page with pictures) or .bcf"""

    bl_idname = "elbowroom.export_report"
    bl_label = "Export Report"

    filepath: StringProperty(  # type: ignore[valid-type]
        name="File Path",
        description="Its ending chooses the format",
        subtype="FILE_PATH",
        options=PATH_OPTIONS,
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: StringProperty(  # type: ignore[valid-type]
        default=";".join(f"*{suffix}" for suffix in FORMATS), options={"HIDDEN"}
    )
    listed: BoolProperty(  # type: ignore[valid-type]
        description="Of the scan that the list shows, in place of the latest", options={"SKIP_SAVE", "HIDDEN"}
    )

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
        current = store.listed_in(context) if self.listed else store.every_in(context)[-1]
        assert current and context.scene
        path = Path(bpy.path.abspath(self.filepath))
        yield from export(current, context.scene, path)
        if current.is_outdated:
            self.report({"WARNING"}, notices.OUTDATED)
        self.report({"INFO"}, f"Saved {path.name}")

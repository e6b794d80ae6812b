"""Export Report."""

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core.base import Job
from ....core.formats import FORMATS
from ...findings import notices, store
from ...findings.gather import export
from ...findings.operators import NeedsEither
from ...ui.save_operator import SaveOperator
from ...ui.summary import Summary


class ELBOWROOM_OT_export_report(NeedsEither, SaveOperator):
    """Save the last scan as a report. End its name in .json, .csv, .html (a page with pictures) or .bcf"""

    bl_idname = "elbowroom.export_report"
    bl_label = "Export Report"
    ending = "-clashes.json"

    filter_glob: StringProperty(  # type: ignore[valid-type]
        default=";".join(f"*{suffix}" for suffix in FORMATS), options={"HIDDEN"}
    )
    listed: BoolProperty(  # type: ignore[valid-type]
        description="Of the scan that the list shows, in place of the latest", options={"SKIP_SAVE", "HIDDEN"}
    )

    def job(self, context: bpy.types.Context) -> Job[None]:
        current = store.listed_in(context) if self.listed else store.every_in(context)[-1]
        assert current and context.scene
        path = self.destination()
        yield from export(current, context.scene, path)
        summary = Summary(f"Saved {path.name}")
        if current.is_outdated:
            summary.warn(notices.OUTDATED)
        summary.report(self)

"""The operators that act on findings."""

from functools import partial
from pathlib import Path
from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ...core.clash.records import worst_first
from ...core.report.files import RENDERERS, write_report
from ...core.report.report import Report
from ..job_operator import Outcome
from ..scene.objects import HOLLOW_MARK, find_objects
from ..units import format_length, metres_per_unit
from . import focus, listing, notices, results
from .pictures import draw_pictures
from .scanning import NeedsResults

# From Blender 4.5, a path that starts with // draws a warning unless this is declared.
_PATH_OPTIONS: Any = {"PATH_SUPPORTS_BLEND_RELATIVE"} if bpy.app.version >= (4, 5, 0) else set()


class ELBOWROOM_OT_show_finding(NeedsResults):
    """Select a pair from the list and look at where it meets"""

    bl_idname = "elbowroom.show_finding"
    bl_label = "Show Next Finding"
    bl_options = {"UNDO"}

    index: IntProperty(  # type: ignore[valid-type]
        name="Row",
        description="Counted from 0. Left out, it is the next row",
        options={"SKIP_SAVE", "HIDDEN"},
    )

    def execute(self, context: bpy.types.Context) -> Outcome:
        current = results.latest()
        assert current
        index = self.index
        if current.chosen and not self.properties.is_property_set("index"):
            index = (current.rows.index(current.chosen) + 1) % len(current.rows)
        if not 0 <= index < len(current.rows):
            self.report({"ERROR"}, f"The list has {notices.counted(len(current.rows), 'row', 'rows')}")
            return {"CANCELLED"}
        current.chosen = pair = current.rows[index]
        if context.mode == "OBJECT":
            focus.select_pair(context, current, pair)
        focus.frame_pair(context, current, pair)
        current.redraw()
        return {"FINISHED"}


class ELBOWROOM_OT_treat_as_hollow(bpy.types.Operator):
    """See the selected objects as skins with nothing inside, such as a room or a tube"""

    bl_idname = "elbowroom.treat_as_hollow"
    bl_label = "Treat as Hollow"
    bl_options = {"UNDO"}

    hollow: BoolProperty(  # type: ignore[valid-type]
        name="Hollow",
        description="Turn this off to treat it as solid again",
        default=True,
        options={"SKIP_SAVE"},
    )
    body: StringProperty(  # type: ignore[valid-type]
        name="Body", description="A name from the last scan, in place of the selection", options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.body:
            return f"See {properties.body} as a skin with nothing inside, and scan again"
        return "" if properties.hollow else "Let the selected objects have an inside again"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return self._mark(context, "EXEC_DEFAULT")

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        return self._mark(context, "INVOKE_DEFAULT")

    def _mark(self, context: bpy.types.Context, how_to_rescan: str) -> Outcome:
        objects = self._objects(context)
        if not objects:
            self.report(
                {"ERROR"}, f"{self.body} is not in the last scan" if self.body else "Nothing is selected"
            )
            return {"CANCELLED"}
        for obj in objects:
            if self.hollow:
                obj[HOLLOW_MARK] = True
            elif obj.get(HOLLOW_MARK) is not None:
                del obj[HOLLOW_MARK]
            obj.update_tag(refresh={"OBJECT"})
            if obj.library:
                self.report(
                    {"WARNING"}, f"{obj.name} is linked, so this is not saved. Set it in its own file"
                )
        if results.shown_in(context):
            bpy.ops.elbowroom.rescan(how_to_rescan)  # type: ignore[attr-defined]
        return {"FINISHED"}

    def _objects(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        assert context.view_layer
        if not self.body:
            return list(context.view_layer.objects.selected)
        current = results.shown_in(context)
        if not current or not current.has_body(self.body):
            return []
        placement = current.placement(self.body)
        return list(find_objects({placement.source}).values())


class ELBOWROOM_OT_export_report(NeedsResults):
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
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """The file browser calls this as the name is typed."""
        if not Path(self.filepath).name or Path(self.filepath).suffix or self.filepath.endswith(("/", "\\")):
            return False
        self.filepath += ".json"
        return True

    def execute(self, context: bpy.types.Context) -> Outcome:
        report = _animated_report(context) or self._still_report(context)
        path = Path(bpy.path.abspath(self.filepath))
        try:
            write_report(report, path)
        except ValueError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        self.report({"INFO"}, f"Saved {path.name}")
        return {"FINISHED"}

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
            notices=list(dict.fromkeys(texts + standing.ledger.notices())),
            review=standing.review,
            format_length=partial(format_length, scene=context.scene),
            draw_pictures=partial(draw_pictures, current.body),
        )


def _animated_report(context: bpy.types.Context) -> Report | None:
    from ..animation.results import report_if_latest  # That feature builds on this one.

    return report_if_latest(context)

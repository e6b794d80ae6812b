"""The operators that act on findings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty

from ...findings import listing, store
from ...findings.operators import NeedsEither, NeedsStill, RowOperator
from ...scene.objects import HOLLOW_MARK, find_objects
from ...ui.operators import Outcome, refuse


class ELBOWROOM_OT_show_finding(NeedsStill, RowOperator):
    """Select a pair from the list and look at where it meets"""

    bl_idname = "elbowroom.show_finding"
    bl_label = "Show Next Finding"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return self.show_row(context, store.still())


class ELBOWROOM_OT_sort_findings(NeedsEither):
    """Sort the list by its final figures. The rows have stayed in place while those were measured"""

    bl_idname = "elbowroom.sort_findings"
    bl_label = "Sort Findings Again"

    def execute(self, context: bpy.types.Context) -> Outcome:
        if current := store.listed_in(context):
            listing.sort_again(current)
        return {"FINISHED"}


class ELBOWROOM_OT_clear_limits(NeedsEither):
    """List findings whatever their intrusion, volume, buried share, push or gap"""

    bl_idname = "elbowroom.clear_limits"
    bl_label = "Clear List Limits"

    def execute(self, context: bpy.types.Context) -> Outcome:
        if current := store.listed_in(context):
            listing.clear_limits(current)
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
            return refuse(
                self, f"{self.body} is not in the last scan" if self.body else "Nothing is selected"
            )
        for obj in objects:
            if self.hollow:
                obj[HOLLOW_MARK] = True
            elif obj.get(HOLLOW_MARK) is not None:
                del obj[HOLLOW_MARK]
            obj.update_tag(refresh={"OBJECT"})
        linked = [obj.name for obj in objects if obj.library]
        for name in linked:
            self.report({"WARNING"}, f"{name} is linked, so this is not saved. Set it in its own file")
        if store.still_in(context):
            bpy.ops.elbowroom.rescan(how_to_rescan, animated=False, quiet=bool(linked))  # type: ignore[attr-defined]
        return {"FINISHED"}

    def _objects(self, context: bpy.types.Context) -> list[bpy.types.Object]:
        assert context.view_layer
        if not self.body:
            return list(context.view_layer.objects.selected)
        current = store.still_in(context)
        if not current or not current.has_body(self.body):
            return []
        instance = current.instance(self.body)
        return list(find_objects({instance.source}).values())

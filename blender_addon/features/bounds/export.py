"""Export for Godot."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core.base import Job, Progress
from ...edit.export.godot import export_for_godot
from ...ui.job_operator import JobOperator, Outcome
from ...ui.registration import PATH_OPTIONS
from ...ui.wording import counted
from .sources import sources_of


class ELBOWROOM_OT_export_for_godot(JobOperator):
    """Save a glTF in which each object and its colliders are one physics body"""

    bl_idname = "elbowroom.export_for_godot"
    bl_label = "Export for Godot"

    filepath: StringProperty(  # type: ignore[valid-type]
        name="File Path", description="A .glb or a .gltf", subtype="FILE_PATH", options=PATH_OPTIONS
    )
    check_existing: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})  # type: ignore[valid-type]
    selected: BoolProperty(  # type: ignore[valid-type]
        name="Selected Only",
        description="The selected objects and their children, and not all that is visible",
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Switch to Object Mode")
        return context.mode == "OBJECT"

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        assert context.window_manager
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "untitled").with_suffix(".glb"))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def job(self, context: bpy.types.Context) -> Job[None]:
        yield Progress("Exporting", 0.0)
        path = Path(bpy.path.abspath(self.filepath))
        chosen = [obj for source in sources_of(context) for obj in (source, *source.children_recursive)]
        count = export_for_godot(path, chosen if self.selected else None)
        self.report({"INFO"}, f"Saved {counted(count, 'body', 'bodies')} in {path.name}")

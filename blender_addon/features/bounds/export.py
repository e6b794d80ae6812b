"""Export for Godot."""

import bpy
from bpy.props import BoolProperty, StringProperty

from ....core.base import Job, Progress
from ...edit.export.godot import export_for_godot
from ...ui.operators import enabled_unless, outside_object_mode
from ...ui.save_operator import SaveOperator
from ...ui.wording import counted
from .sources import sources_of


class ELBOWROOM_OT_export_for_godot(SaveOperator):
    """Save a glTF in which each object and its colliders are one physics body"""

    bl_idname = "elbowroom.export_for_godot"
    bl_label = "Export for Godot"
    ending = ".glb"

    filter_glob: StringProperty(default="*.glb;*.gltf", options={"HIDDEN"})  # type: ignore[valid-type]
    selected: BoolProperty(  # type: ignore[valid-type]
        name="Selected Only",
        description="The selected objects and their children, and not all that is visible",
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, outside_object_mode(context))

    def job(self, context: bpy.types.Context) -> Job[None]:
        yield Progress("Exporting", 0.0)
        path = self.destination()
        chosen = [obj for source in sources_of(context) for obj in (source, *source.children_recursive)]
        count = export_for_godot(path, chosen if self.selected else None)
        self.report({"INFO"}, f"Saved {counted(count, 'body', 'bodies')} in {path.name}")

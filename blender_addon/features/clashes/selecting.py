"""Selecting the faces at which a mesh passes through itself."""

from typing import Any

import bpy

from ...edit.face_selection import select_faces
from ...findings import focus, store
from ...scene.objects import find_objects
from ...ui.operators import Outcome, refusing
from ...ui.wording import counted


class ELBOWROOM_OT_select_crossing_faces(bpy.types.Operator):
    """Go into Edit Mode, with the faces selected at which this mesh passes through itself"""

    bl_idname = "elbowroom.select_crossing_faces"
    bl_label = "Select Crossing Faces"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Choose a row in which a mesh passes through itself")
        current = store.listed_in(context)
        return bool(current and current.chosen and current.findings[current.chosen].region)

    def execute(self, context: bpy.types.Context) -> Outcome:
        return refusing(self, lambda: self._select(context))

    def _select(self, context: Any) -> Outcome:
        current = store.listed_in(context)
        assert current and current.chosen
        if context.mode != "OBJECT":  # Edit Mode may show another shape than the one that was scanned.
            bpy.ops.object.mode_set(mode="OBJECT")
        focus.go_to_moment(current, current.chosen)
        current.tracker.settle()
        finding = current.findings[current.chosen]
        current.require_unchanged([finding])
        instance = current.instance(finding.a)
        obj = find_objects({instance.owner})[instance.owner]
        if instance.is_instance or obj.type != "MESH":
            raise ValueError(f"{finding.a} is an instance or not a mesh, so it has no faces to select")
        focus.select_pair(context, current, current.chosen)
        assert finding.region
        count = select_faces(obj, current.body(finding.a).shape, finding.region.triangles)
        self.report({"INFO"}, f"Selected {counted(count, 'face', 'faces')}")
        return {"FINISHED"}

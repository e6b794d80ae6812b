"""The Fix Clipping operator, and its settings, which are saved with the scene."""

from typing import Any

import bpy
from bpy.props import FloatProperty, StringProperty

from ....core.base import Job
from ...edit import shape_keys as keys
from ...edit.clipping import fix_clipping
from ...edit.shape_keys import LONGEST_NAME
from ...ui.job_operator import JobOperator, Outcome

NAME = "elbowroom_clipping"

_LENGTH: dict[str, Any] = {"subtype": "DISTANCE", "min": 0.0, "precision": 4, "step": 0.1}
GAP: dict[str, Any] = _LENGTH | {
    "name": "Gap",
    "description": "The room to leave between the active mesh and the other selected objects",
    "default": 0.002,
}
FALLOFF: dict[str, Any] = _LENGTH | {
    "name": "Falloff",
    "description": "How far from the clipping the mesh may move. At 0, it is chosen to suit the depth",
}


class ELBOWROOM_PG_clipping(bpy.types.PropertyGroup):
    gap: FloatProperty(**GAP)  # type: ignore[valid-type]
    falloff_distance: FloatProperty(**FALLOFF)  # type: ignore[valid-type]


def settings_of(context: bpy.types.Context) -> Any:
    return getattr(context.scene, NAME)


class ELBOWROOM_OT_fix_clipping(JobOperator):
    """Ease the active mesh out of the other selected objects, into a shape key"""

    bl_idname = "elbowroom.fix_clipping"
    bl_label = "Fix Clipping"
    bl_options = {"REGISTER", "UNDO"}

    gap: FloatProperty(**GAP, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    falloff_distance: FloatProperty(**FALLOFF, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    shape_key: StringProperty(  # type: ignore[valid-type]
        name="Shape Key",
        description="The key to write to, which is made if it is new. Left empty, it is Fix Clipping",
        maxlen=LONGEST_NAME,
        options={"SKIP_SAVE"},
    )

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        if reason := refusal(context):
            cls.poll_message_set(reason)
        return not reason

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """From the interface, the panel's settings stand in for arguments that were left out."""
        for name in "gap", "falloff_distance":
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(settings_of(context), name))
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        garment = garment_of(context)
        assert garment
        account = yield from fix_clipping(
            garment, obstacles_of(context), self.gap, self.falloff_distance, self.shape_key
        )
        # The status bar shows the last report, so that is the one that matters most.
        for text in *account.remarks, account.summary:
            self.report({"INFO"}, text)
        for text in account.warnings:
            self.report({"WARNING"}, text)


def garment_of(context: bpy.types.Context) -> bpy.types.Object | None:
    return context.view_layer.objects.active if context.view_layer else None


def obstacles_of(context: bpy.types.Context) -> list[bpy.types.Object]:
    assert context.view_layer
    garment = garment_of(context)
    return [obj for obj in context.view_layer.objects.selected if obj != garment and obj.visible_get()]


def refusal(context: bpy.types.Context) -> str:
    """Why there is nothing to do with this selection, or nothing if there is."""
    garment = garment_of(context)
    if reason := keys.refusal(garment):
        return reason
    assert garment
    if not garment.visible_get():
        return f"{garment.name} is hidden"
    return "" if obstacles_of(context) else "Select the body, then Shift-click the garment"

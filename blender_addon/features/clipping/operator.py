"""The Fix Clipping operator."""

import bpy
from bpy.props import FloatProperty, StringProperty

from ....core.base import Job
from ...edit.clipping import fix_clipping
from ...edit.shape_keys import LONGEST_NAME
from ...ui.job_operator import JobOperator, Outcome
from .selection import garment_of, obstacles_of, refusal
from .settings import FALLOFF, GAP, settings_of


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

"""The Fix Clipping operators, and their settings, which are saved with the scene."""

from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty

from ....core.base import Job
from ...edit import shape_keys as keys
from ...edit.clipping import KEY_NAME, fix_clipping
from ...edit.clipping_frames import ShotOptions, fix_clipping_over
from ...findings.animated_scan import scan_scene
from ...scene.animation.frames import played_frames
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome, enabled_unless, fill_in

NAME = "elbowroom_clipping"

_LENGTH: dict[str, Any] = {"subtype": "DISTANCE", "min": 0.0, "precision": 4, "step": 0.1}
GAP: dict[str, Any] = _LENGTH | {
    "name": "Gap",
    "description": "The room to leave between the active mesh and the other selected objects",
    "default": 0.002,
}
FALLOFF: dict[str, Any] = _LENGTH | {
    "name": "Falloff",
    "description": "How far from the clipping the mesh may move. At 0, it is chosen to suit the intrusion",
}
FADE: dict[str, Any] = {
    "name": "Fade",
    "description": "The frames that a fix takes to come on before the clipping, and to go off after it",
    "default": 4,
    "min": 1,
    "max": 1000,
    "soft_max": 24,
}
_RANGE = ("frame_start", "frame_end")


class ELBOWROOM_PG_clipping(bpy.types.PropertyGroup):
    gap: FloatProperty(**GAP)  # type: ignore[valid-type]
    falloff_distance: FloatProperty(**FALLOFF)  # type: ignore[valid-type]
    fade: IntProperty(**FADE)  # type: ignore[valid-type]


def settings_of(context: bpy.types.Context) -> Any:
    return getattr(context.scene, NAME)


class _FixOperator(JobOperator):
    bl_options = {"REGISTER", "UNDO"}
    always_animates = False

    gap: FloatProperty(**GAP, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    falloff_distance: FloatProperty(**FALLOFF, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    shape_key: StringProperty(  # type: ignore[valid-type]
        name="Shape Key",
        description=(
            "The key to write to, which is made if it is new. Over frames, how the names of the new keys "
            "start. Left empty, it is Fix Clipping"
        ),
        maxlen=keys.LONGEST_NAME,
        options={"SKIP_SAVE"},
    )
    frame_start: IntProperty(  # type: ignore[valid-type]
        name="Start", description="The first frame to fix", options={"SKIP_SAVE"}
    )
    frame_end: IntProperty(  # type: ignore[valid-type]
        name="End", description="The last frame to fix", options={"SKIP_SAVE"}
    )
    fade: IntProperty(**FADE, options={"SKIP_SAVE"})  # type: ignore[valid-type]

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return enabled_unless(cls, refusal(context))

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        self.layout.use_property_split = True
        for name in "gap", "falloff_distance", "shape_key", *((*_RANGE, "fade") if self._animates() else ()):
            self.layout.prop(self, name)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        """From the interface, the panel's settings stand in for arguments that were left out."""
        settings = settings_of(context)
        fill_in(self, {name: getattr(settings, name) for name in ("gap", "falloff_distance", "fade")})
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        garment, others = garment_of(context), obstacles_of(context)
        assert garment
        if self._animates():
            account = yield from fix_clipping_over(garment, others, self._options(context), scan_scene)
        else:
            account = yield from fix_clipping(
                garment, others, self.gap, self.falloff_distance, self.shape_key
            )
        # The status bar shows the last report, so that is the one that matters most.
        for text in *account.remarks, account.summary:
            self.report({"INFO"}, text)
        for text in account.warnings:
            self.report({"WARNING"}, text)

    def _animates(self) -> bool:
        return self.always_animates or any(map(self.properties.is_property_set, _RANGE))

    def _options(self, context: bpy.types.Context) -> ShotOptions:
        assert context.scene
        fill_in(self, dict(zip(_RANGE, played_frames(context.scene), strict=True)))
        return ShotOptions(
            self.frame_start,
            self.frame_end,
            self.gap,
            self.falloff_distance,
            self.fade,
            self.shape_key or KEY_NAME,
        )


class ELBOWROOM_OT_fix_clipping(_FixOperator):
    """Ease the active mesh out of the other selected objects, into a shape key"""

    bl_idname = "elbowroom.fix_clipping"
    bl_label = "Fix Clipping"


class ELBOWROOM_OT_fix_clipping_over_frames(_FixOperator):
    """Keep the active mesh out of the other selected objects all through playback, with keyed shape keys"""

    bl_idname = "elbowroom.fix_clipping_over_frames"
    bl_label = "Fix Clipping over Frames"
    always_animates = True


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

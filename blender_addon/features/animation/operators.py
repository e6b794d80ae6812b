"""Scan Animation, and the operators on its findings."""

from typing import Any

import bpy
from bpy.props import BoolProperty, IntProperty, StringProperty

from ....core.base import Job
from ...findings import session, store
from ...findings.kept import AnimatedScan
from ...findings.operators import NeedsAnimated, RowOperator, ScanOperator, announce, forget
from ...findings.settings import AGAINST_REST, CLIPS, settings_of
from ...scene.animation.frames import played_frames
from ...scene.animation.shown_clip import leave_clip, shown_clip
from ...ui.operators import Outcome, fill_in

_NOT_REMEMBERED: Any = {"SKIP_SAVE"}


class ELBOWROOM_OT_scan_animation(ScanOperator):
    """Find when objects clash or come close during the animation, between frames too"""

    bl_idname = "elbowroom.scan_animation"
    bl_label = "Scan Animation"

    frame_start: IntProperty(  # type: ignore[valid-type]
        name="Start",
        description="Left out, it is where playback or each clip starts",
        options=_NOT_REMEMBERED,
    )
    frame_end: IntProperty(  # type: ignore[valid-type]
        name="End", description="Left out, it is where playback or each clip ends", options=_NOT_REMEMBERED
    )
    clips: StringProperty(**CLIPS, options=_NOT_REMEMBERED)  # type: ignore[valid-type]
    against_rest: BoolProperty(**AGAINST_REST, options=_NOT_REMEMBERED)  # type: ignore[valid-type]

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> Outcome:
        settings = settings_of(context)
        if settings.use_clips:
            fill_in(self, {"clips": settings.clips or "*"})
        fill_in(self, {"against_rest": settings.against_rest})
        return super().invoke(context, event)

    def job(self, context: bpy.types.Context) -> Job[None]:
        assert context.scene
        asked = [
            getattr(self, name) if self.properties.is_property_set(name) else None
            for name in ("frame_start", "frame_end")
        ]
        first, last = (
            usual if frame is None else frame
            for frame, usual in zip(asked, played_frames(context.scene), strict=True)
        )
        of_clips = {"clips": self.clips, "clip_frames": tuple(asked)} if self.clips else {}
        request = self.request(context, against_rest=self.against_rest, **of_clips)
        announce(self, context, (yield from session.scan_animation(request, first, last)))


class ELBOWROOM_OT_show_moment(NeedsAnimated, RowOperator):
    """Go to a pair's worst moment, select the pair and look at where it meets"""

    bl_idname = "elbowroom.show_moment"
    bl_label = "Show Next Animated Finding"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return self.show_row(context, store.animated())


class ELBOWROOM_OT_leave_clip(bpy.types.Operator):
    """Stop showing this clip, and bring back the actions, the pose and the frame that you had before"""

    bl_idname = "elbowroom.leave_clip"
    bl_label = "Back to Own Animation"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No clip is being shown")
        return bool(shown_clip(context.scene))

    def execute(self, context: bpy.types.Context) -> Outcome:
        leave_clip()
        return {"FINISHED"}


class ELBOWROOM_OT_clear_animation(NeedsAnimated):
    """Forget the last animation scan, and take its plot away"""

    bl_idname = "elbowroom.clear_animation"
    bl_label = "Clear Animated Findings"

    def execute(self, context: bpy.types.Context) -> Outcome:
        leave_clip()
        return forget(context, AnimatedScan)

"""Scan Animation, and the operators on its findings."""

from typing import Any

import bpy
from bpy.props import IntProperty

from ....core.base import Job
from ...findings import session, store
from ...findings.kept import AnimatedScan
from ...findings.operators import NeedsAnimated, RowOperator, ScanOperator, announce, forget
from ...ui.job_operator import Outcome

_NOT_REMEMBERED: Any = {"SKIP_SAVE"}


class ELBOWROOM_OT_scan_animation(ScanOperator):
    """Find when objects clash or come close during the animation, between frames too"""

    bl_idname = "elbowroom.scan_animation"
    bl_label = "Scan Animation"

    frame_start: IntProperty(  # type: ignore[valid-type]
        name="Start", description="Left out, it is where playback starts", options=_NOT_REMEMBERED
    )
    frame_end: IntProperty(  # type: ignore[valid-type]
        name="End", description="Left out, it is where playback ends", options=_NOT_REMEMBERED
    )

    def job(self, context: bpy.types.Context) -> Job[None]:
        assert context.scene
        first, last = (
            getattr(self, name) if self.properties.is_property_set(name) else frame
            for name, frame in zip(("frame_start", "frame_end"), playback_range(context.scene), strict=True)
        )
        announce(self, context, (yield from session.scan_animation(self.request(context), first, last)))


def playback_range(scene: bpy.types.Scene) -> tuple[int, int]:
    if scene.use_preview_range:
        return scene.frame_preview_start, scene.frame_preview_end
    return scene.frame_start, scene.frame_end


class ELBOWROOM_OT_show_moment(NeedsAnimated, RowOperator):
    """Go to a pair's worst moment, select the pair and look at where it meets"""

    bl_idname = "elbowroom.show_moment"
    bl_label = "Show Next Animated Finding"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return self.show_row(context, store.animated())


class ELBOWROOM_OT_clear_animation(NeedsAnimated):
    """Forget the last animation scan, and take its plot away"""

    bl_idname = "elbowroom.clear_animation"
    bl_label = "Clear Animated Findings"

    def execute(self, context: bpy.types.Context) -> Outcome:
        return forget(context, AnimatedScan)

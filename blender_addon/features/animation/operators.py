"""Scan Animation, and the operators on its findings."""

from typing import Any

import bpy
import numpy as np
from bpy.props import IntProperty

from ....core.base import Job, finish
from ....core.results import AnimatedFinding
from ...findings import contact, focus
from ...findings.animated_scan import scan_scene
from ...findings.notices import counted
from ...findings.operators import ScanOperator
from ...scene.animation.animated_scene import Source
from ...scene.animation.frames import go_to
from ...ui.drawing import redraw_viewports
from ...ui.job_operator import Outcome
from . import overlay, results, session
from .results import Results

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
        if context.screen and context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        request = self.request(context)
        source = Source(request.read, request.scope.sides, request.scope.kind == "SELECTED_VS_REST")
        take = yield from scan_scene(source, first, last, request.tolerance, request.clearance)
        current = session.show(request, take)
        if take.has_a_pair:
            self.report({"INFO"}, current.headline())
        for text in current.warnings():
            self.report({"WARNING"}, text)


def playback_range(scene: bpy.types.Scene) -> tuple[int, int]:
    if scene.use_preview_range:
        return scene.frame_preview_start, scene.frame_preview_end
    return scene.frame_start, scene.frame_end


class NeedsAnimation(bpy.types.Operator):
    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Scan this scene's animation first")
        return results.shown_in(context) is not None


class ELBOWROOM_OT_show_moment(NeedsAnimation):
    """Go to a pair's worst moment, select the pair and look at where it meets"""

    bl_idname = "elbowroom.show_moment"
    bl_label = "Show Next Animated Finding"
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
        if current.chosen is not None and not self.properties.is_property_set("index"):
            index = (current.chosen + 1) % len(current.rows)
        if not 0 <= index < len(current.rows):
            self.report({"ERROR"}, f"The list has {counted(len(current.rows), 'row', 'rows')}")
            return {"CANCELLED"}
        current.chosen = index
        _show(context, current, current.rows[index])
        redraw_viewports()
        return {"FINISHED"}


def _show(context: bpy.types.Context, current: Results, finding: AnimatedFinding) -> None:
    assert context.scene
    go_to(finding.worst_frame)
    owners = [current.take.owners[name] for name in (finding.a, finding.b)]
    if context.mode == "OBJECT":
        focus.select_objects(context, owners)
    bodies = {body.name: body for body in finish(current.request.read(owners)).bodies}
    outline = np.empty((0, 2, 3))
    if finding.a in bodies and finding.b in bodies:  # They may have been renamed or deleted since.
        (outline,) = finish(contact.outlines([finding], bodies.__getitem__))
        focus.look_at(context, *contact.place_to_look(finding, bodies.__getitem__))
    overlay.choose(finding, outline, context.scene)


class ELBOWROOM_OT_clear_animation(NeedsAnimation):
    """Forget the last animation scan, and take its plot away"""

    bl_idname = "elbowroom.clear_animation"
    bl_label = "Clear Animated Findings"

    def execute(self, context: bpy.types.Context) -> Outcome:
        session.clear()
        return {"FINISHED"}

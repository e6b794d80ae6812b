"""Timeline markers at the clashes. Ours carry a flag, so the user's own are never touched."""

import math
from collections import defaultdict
from typing import Any

import bpy

from ....core.results import AnimatedFinding
from ...findings import store
from ...findings.operators import NeedsAnimated
from ...scene.animation.shown_clip import shown_clip
from ...ui.operators import Outcome, refuse
from ...ui.summary import Summary
from ...ui.wording import counted


def ours(scene: Any) -> list[Any]:
    return [marker for marker in scene.timeline_markers if marker.elbowroom_clash]


def _remove(scene: Any) -> None:
    for marker in ours(scene):
        scene.timeline_markers.remove(marker)


class ELBOWROOM_OT_add_clash_markers(NeedsAnimated):
    """Mark the timeline where each listed clash begins, and where each near pair is closest"""

    bl_idname = "elbowroom.add_clash_markers"
    bl_label = "Add Clash Markers"
    bl_options = {"UNDO"}

    def execute(self, context: bpy.types.Context) -> Outcome:
        current, scene = store.animated(), context.scene
        assert current and scene
        pairs: defaultdict[int, dict[str, None]] = defaultdict(dict)
        current.settle()
        clip = shown_clip(scene) if current.request.clips else ""
        if current.request.clips and not clip:
            return refuse(self, "Each clip has its own frames. Click a row of the clip to mark first")
        rows = [pair for pair in current.rows if current.findings[pair].clip == clip]
        unchanged = [pair for pair in rows if not current.is_stale(pair)]
        for finding in map(current.findings.__getitem__, unchanged):
            if finding.verdict == "touching" or not isinstance(finding, AnimatedFinding):
                continue
            name = f"{finding.b}, {'itself' if finding.region else finding.a}"
            for moment in [start for start, _ in finding.frames] or [finding.worst_frame]:
                pairs[math.floor(moment + 0.5)][name] = None
        _remove(scene)
        for frame, (worst, *others) in sorted(pairs.items()):
            marker: Any = scene.timeline_markers.new(
                f"{worst} +{len(others)}" if others else worst, frame=frame
            )
            marker.elbowroom_clash, marker.select = True, False
        summary = Summary(f"Added {counted(len(pairs), 'marker', 'markers')}")
        if left_out := len(rows) - len(unchanged):
            summary.warn(f"Left out {counted(left_out, 'row', 'rows')} that changed since the scan")
        summary.report(self)
        _redraw(context)
        return {"FINISHED"}


class ELBOWROOM_OT_remove_clash_markers(bpy.types.Operator):
    """Remove the timeline markers that Add Clash Markers made, and no others"""

    bl_idname = "elbowroom.remove_clash_markers"
    bl_label = "Remove Clash Markers"
    bl_options = {"UNDO"}

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("The timeline has no clash markers")
        return bool(context.scene and ours(context.scene))

    def execute(self, context: bpy.types.Context) -> Outcome:
        _remove(context.scene)
        _redraw(context)
        return {"FINISHED"}


def _redraw(context: bpy.types.Context) -> None:
    for area in context.screen.areas if context.screen else ():
        area.tag_redraw()

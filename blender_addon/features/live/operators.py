"""Live and Measure Gap."""

from typing import Any

import bpy
from bpy.props import BoolProperty

from ....core.base import Job
from ...findings import notices, session, store
from ...findings.operators import ScanOperator, StillScanOperator
from ...findings.settings import settings_of
from ...scene.tracker import SceneTracker
from ...ui.job_operator import JobOperator
from ...ui.operators import Outcome
from . import ruler
from .follower import LiveScan, follower_of


class ELBOWROOM_OT_live(StillScanOperator):
    """Scan, then keep the findings current while objects are moved or edited"""

    bl_idname = "elbowroom.live"
    bl_label = "Live"

    enable: BoolProperty(  # type: ignore[valid-type]
        name="Enable", description="Left out, Live is toggled", default=True, options={"SKIP_SAVE"}
    )

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return "Stop keeping the findings current" if follower_of(context) else ""

    def job(self, context: bpy.types.Context) -> Job[None]:
        current, follower = store.still_in(context), follower_of(context)
        if self.enable if self.properties.is_property_set("enable") else not follower:
            has_settings = any(
                map(self.properties.is_property_set, [*ScanOperator.__annotations__, "floating"])
            )
            request = current.request if current and not has_settings else self.request(context)
            current = yield from session.scan(request, self.unlock_scene, LiveScan)
            self.report({"INFO"}, current.nothing_to_check or notices.headline(current))
        elif current and follower:
            session.track(current, SceneTracker(current.request, follower))
            current.tracker.start()
            follower.stop()
            current.is_refining = False
            current.redraw()


class ELBOWROOM_OT_measure_gap(JobOperator):
    """Show the closest points of the two selected objects, and follow them as they move"""

    bl_idname = "elbowroom.measure_gap"
    bl_label = "Measure Gap"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("Select exactly two objects")
        return len(context.selected_objects or ()) == 2

    def job(self, context: bpy.types.Context) -> Job[None]:
        assert context.scene
        first, second = context.selected_objects or []
        settings = settings_of(context)
        tolerance = settings.tolerance if settings.use_tolerance and self.options.is_invoke else None
        measured = yield from ruler.measure(first, second, tolerance)
        assert measured.finding
        self.report(
            {"INFO"}, f"{measured.finding.a} and {measured.finding.b}: {measured.describe(context.scene)}"
        )


class ELBOWROOM_OT_clear_gap(bpy.types.Operator):
    """Take the measured gap out of the viewport"""

    bl_idname = "elbowroom.clear_gap"
    bl_label = "Clear Measured Gap"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        cls.poll_message_set("No gap is being measured")
        return ruler.shown_in(context) is not None

    def execute(self, context: bpy.types.Context) -> Outcome:
        ruler.clear()
        return {"FINISHED"}

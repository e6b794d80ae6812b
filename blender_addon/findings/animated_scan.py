"""Scanning a range of the scene's frames. The panel and the command line both come here."""

from dataclasses import dataclass

import bpy

from ...core import Body
from ...core.base import Job
from ...core.results import Animation, Timeline
from ...core.scan import scan_frames
from ..scene.animation.animated_scene import BlenderScene, Source
from ..scene.animation.frames import frame_restored, go_to, play_simulations
from ..scene.changes import Watcher
from ..scene.instances import Instance
from ..scene.reading import Skipped


@dataclass(frozen=True)
class Take:
    timeline: Timeline
    skipped: list[Skipped]
    bodies: dict[str, Body]  # Each as it was first seen.
    owners: dict[str, int]  # For each body, the `session_uid` of the object to select.
    has_a_pair: bool  # If not, an empty result must not be taken for "no clashes".
    instances: dict[str, Instance]

    def animation(self, onward: Timeline | None = None) -> Animation:
        broken = [skipped.name for skipped in self.skipped if skipped.is_broken]
        return Animation.of(self.timeline, broken, self.has_a_pair, onward)


def scan_scene(source: Source, first: int, last: int, tolerance: float | None, clearance: float) -> Job[Take]:
    """However this ends, the scene is back at its frame. It holds Blender data, so nothing may be edited."""
    limit = bpy.types.Scene.bl_rna.properties["frame_end"].hard_max  # type: ignore[attr-defined]
    if max(-first, last) > limit:
        raise ValueError(f"Blender's frames run from {-limit} to {limit}")
    with frame_restored():
        yield from play_simulations(last)
        go_to(first)
        stage = BlenderScene(source, (yield from source.read(None)))
        watcher = Watcher(stage.note)
        watcher.start()
        try:
            timeline = yield from scan_frames(stage, first, last, tolerance, clearance)
        finally:
            watcher.stop()
    return Take(
        timeline,
        sorted(stage.skipped()),
        stage.bodies(),
        stage.owners(),
        stage.has_a_pair(),
        stage.instances(),
    )

"""Scanning a range of the scene's frames. The panel and the command line both come here."""

from dataclasses import replace

import bpy

from ...core.base import Job
from ...core.results import ScanResult
from ...core.scan import scan_frames
from ..scene.animation.animated_scene import BlenderScene, Source
from ..scene.animation.frames import frame_restored, go_to, play_simulations
from ..scene.changes import Watcher
from ..scene.reading import SceneBodies


def scan_scene(
    source: Source, first: int, last: int, tolerance: float | None, clearance: float
) -> Job[tuple[ScanResult, SceneBodies]]:
    """What is found, and every body that was seen, as it was first.

    However this ends, the scene is back at its frame. It holds Blender data, so nothing may be edited.
    """
    limit = bpy.types.Scene.bl_rna.properties["frame_end"].hard_max  # type: ignore[attr-defined]
    if max(-first, last) > limit:
        raise ValueError(f"Blender's frames run from {-limit} to {limit}")
    with frame_restored():
        yield from play_simulations(last)
        go_to(first)
        scene = BlenderScene(source, (yield from source.read(None)))
        watcher = Watcher(scene.note)
        watcher.start()
        try:
            found = yield from scan_frames(scene, first, last, tolerance, clearance)
        finally:
            watcher.stop()
    return replace(found, skipped=sorted(scene.skipped()), has_a_pair=scene.has_a_pair()), scene.seen()

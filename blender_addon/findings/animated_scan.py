"""Scanning a range of the scene's frames, or its clips. The panel and the command line both come here."""

from collections.abc import Sequence
from dataclasses import replace

import bpy
import numpy as np

from ...core import Body
from ...core.base import Job, Progress, reporting
from ...core.results import ScanResult, against_rest, in_clip, merge_results
from ...core.scan import Scanner, scan_frames
from ..scene.animation.animated_scene import BlenderScene, Source
from ..scene.animation.clips import Clip
from ..scene.animation.frames import frame_restored, go_to, play_simulations
from ..scene.animation.playback import ClipPlayer
from ..scene.changes import watching_frames
from ..scene.instances import Instance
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
        with watching_frames(scene.note):
            found = yield from scan_frames(scene, first, last, tolerance, clearance, source.self_check)
    return replace(found, skipped=sorted(scene.skipped()), has_a_pair=scene.has_a_pair()), scene.seen()


def scan_clips(
    source: Source,
    player: ClipPlayer,
    clips: Sequence[Clip],
    frames: tuple[int | None, int | None],
    tolerance: float | None,
    clearance: float,
) -> Job[tuple[ScanResult, SceneBodies]]:
    """As `scan_scene`, for each clip in turn. `frames` take the place of a clip's own first and last."""
    results, seen = [], dict[str, tuple[Body, Instance]]()
    with player.restoring():
        for done, clip in enumerate(clips):
            player.play(clip.parts)
            first, last = (
                own if asked is None else asked for own, asked in zip(clip.span, frames, strict=True)
            )
            progress = Progress(f"Clip {done + 1} of {len(clips)}, {clip.name}", done / len(clips))
            found, reading = yield from reporting(
                scan_scene(source, first, last, tolerance, clearance), progress
            )
            results.append(in_clip(found, clip.name))
            for body, instance in zip(reading.bodies, reading.instances, strict=True):
                seen.setdefault(body.name, (body, instance))
    bodies = SceneBodies([body for body, _ in seen.values()], [instance for _, instance in seen.values()])
    return merge_results(results), bodies


def compare_with_rest(source: Source, player: ClipPlayer, found: ScanResult) -> Job[ScanResult]:
    """The result of either scan, with what the rest pose has of each finding."""
    with player.restoring():
        player.rest()
        reading = yield from source.read(None)
    everyone, scanner, settings = np.ones(len(reading.bodies), dtype=bool), Scanner(), found.settings
    sides = source.sides(reading) if source.sides else (everyone, everyone)
    progress = Progress("Checking the rest pose", 1.0)
    scan = reading.scan_across(
        scanner, settings.tolerance, settings.clearance, sides, source.first_side_moves, source.self_check
    )
    rough = yield from reporting(scan, progress)
    rest = [each for each in rough if not each.provisional]
    for measured in scanner.refine(rough, push=False):
        rest += measured
        yield progress
    return against_rest(found, rest)

"""Moving through time, and coming back."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ....core.base import Job, Progress
from ..objects import find_objects
from .unkeyed import animated_values, put_back

_is_restoring = False


def is_restoring() -> bool:
    """Whether the changes that Blender reports now only put the scene back as it was."""
    return _is_restoring


def present_frame(scene: bpy.types.Scene) -> float:
    """Blender's own `frame_float` is rounded to single precision."""
    return scene.frame_current + scene.frame_subframe


def go_to(frame: float) -> None:
    assert bpy.context.scene
    whole = math.floor(frame)
    bpy.context.scene.frame_set(whole, subframe=frame - whole)


def played_frames(scene: bpy.types.Scene) -> tuple[int, int]:
    """The first and the last, of the preview range if there is one."""
    prefix = "frame_preview" if scene.use_preview_range else "frame"
    return getattr(scene, f"{prefix}_start"), getattr(scene, f"{prefix}_end")


def stop_playback() -> None:
    if bpy.context.screen and bpy.context.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)


@contextmanager
def frame_restored() -> Iterator[None]:
    """Come back to this frame, with every change that had not been keyed."""
    global _is_restoring
    assert bpy.context.scene
    bpy.context.evaluated_depsgraph_get()  # An action that was only just assigned has yet to take effect.
    scene, values = bpy.context.scene, animated_values()
    camera = _camera_of(scene)  # Markers switch it.
    uid, frame, subframe = scene.session_uid, scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:  # After undo, or with another file open, the reference above is not safe to use.
        for each in bpy.data.scenes:
            if each.session_uid == uid:
                _is_restoring = True
                try:
                    each.frame_set(frame, subframe=subframe)
                    if camera != _camera_of(each):
                        each.camera = find_objects({camera}).get(camera) if camera else None
                    put_back(values)
                finally:
                    _is_restoring = False


def _camera_of(scene: bpy.types.Scene) -> int | None:
    return scene.camera.session_uid if scene.camera else None


def play_simulations(last: int) -> Job[None]:
    """A simulation that is not baked only advances frame by frame from its start, filling its cache."""
    if starts := list(_simulation_starts()):
        frames = range(min(starts), last + 1)
        for done, frame in enumerate(frames):
            go_to(frame)
            yield Progress("Playing simulations", done / len(frames))


def _simulation_starts() -> Iterator[int]:
    scene: Any = bpy.context.scene
    world = scene.rigidbody_world
    owners = [world] if world and world.enabled else []
    for obj in scene.objects:
        for modifier in obj.modifiers:
            owners.append(getattr(modifier, "particle_system", modifier))
            if modifier.type == "NODES" and len(modifier.bakes):
                yield scene.frame_start
    for owner in owners:
        if (cache := getattr(owner, "point_cache", None)) and not cache.is_baked:
            yield cache.frame_start

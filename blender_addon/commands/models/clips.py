"""What an imported file plays: its stored pose, and the clips that make up its shot."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import bpy

from ...scene.animation.clips import Clip
from ...scene.animation.playback import ClipPlayer
from ...ui.wording import listed
from .importing import Import

Pose = dict[tuple[str, ...], Any]

_TRANSFORM = "location", "rotation_euler", "rotation_quaternion", "scale"


def player_for(model: Import, stored: Pose) -> ClipPlayer:
    """One that takes the file's own pose for neutral. Call it straight after the import."""
    set_pose(stored)
    model.neutral = ClipPlayer().values()
    return ClipPlayer(model.neutral)


def play_shot(model: Import, player: ClipPlayer, every: Sequence[Clip]) -> list[Clip]:
    """Play those of these clips that go together, and say which they are."""
    shot = _together(every)
    player.play(part for clip in shot for part in clip.parts)
    model.notices += _notices(shot, [clip for clip in every if clip not in shot])
    return shot


def _together(clips: Iterable[Clip]) -> list[Clip]:
    """Each clip that moves nothing that an earlier chosen one does. A shot is often one clip an object."""
    chosen: list[Clip] = []
    moved: set[Any] = set()
    for clip in clips:
        if moved.isdisjoint(clip.blocks):
            chosen.append(clip)
            moved |= clip.blocks
    return chosen


def read_pose() -> Pose:
    """Everything that a clip can change, by name."""
    return {
        key: value if isinstance(value := getattr(owner, key[-1]), float) else value[:]
        for key, owner in _channels()
    }


def set_pose(pose: Pose) -> None:
    for key, owner in _channels():
        if key in pose:
            setattr(owner, key[-1], pose[key])


def _channels() -> Iterator[tuple[tuple[str, ...], Any]]:
    for obj in bpy.data.objects:
        for owner in (obj, *(obj.pose.bones if obj.pose else ())):
            bone = "" if owner == obj else owner.name
            yield from (((obj.name, bone, path), owner) for path in _TRANSFORM)
        if keys := getattr(obj.data, "shape_keys", None):
            yield from (((obj.name, key.name, "value"), key) for key in keys.key_blocks)


def _notices(played: Sequence[Clip], others: Sequence[Clip]) -> list[str]:
    if not played:
        return ["The model has no animation."]
    first, last = min(clip.frames[0] for clip in played), max(clip.frames[1] for clip in played)
    names = listed([clip.name for clip in played], 20)
    texts = [f"Clips played, with keys from frame {first:.5g} to {last:.5g}: {names}."]
    if others:
        names = ", ".join(clip.name for clip in others)
        texts.append(f"Clips not played, as they move the same objects (--clip checks them): {names}.")
    return texts

"""The animation clips of an imported file: listing them, and playing some."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy

from .importing import listed

Pose = dict[tuple[str, ...], Any]

_TRANSFORM = "location", "rotation_euler", "rotation_quaternion", "scale"


class Part(NamedTuple):
    """What a clip does to one data block: an object, or a mesh's shape keys."""

    block: Any
    action: Any
    slot: Any  # None before Blender 4.4.

    def curves(self) -> list[Any]:
        if self.slot is None:
            return list(getattr(self.action, "fcurves", ()))
        strips = (strip for layer in self.action.layers for strip in layer.strips)
        return [curve for strip in strips if (bag := strip.channelbag(self.slot)) for curve in bag.fcurves]


@dataclass(frozen=True)
class Clip:
    name: str
    parts: list[Part]

    @property
    def blocks(self) -> set[Any]:
        return {part.block for part in self.parts}

    @property
    def frames(self) -> tuple[float, float]:
        starts, ends = zip(*(part.action.frame_range for part in self.parts), strict=True)
        return min(starts), max(ends)


def list_clips() -> list[Clip]:
    """The clips that can move or shape something, in the file's order. Call it straight after the import."""
    parts: defaultdict[str, list[Part]] = defaultdict(list)
    blocks = _animated_blocks()
    # glTF: a clip is a track of the same name on each block. The file's last clip is imported first.
    for block in blocks:
        for track in block.animation_data.nla_tracks:
            parts[track.name] += [
                Part(block, strip.action, getattr(strip, "action_slot", None)) for strip in track.strips
            ]
    is_gltf = bool(parts)
    if not is_gltf:
        for name, part in _takes(blocks):
            parts[name].append(part)
    clips = [Clip(name, each) for name, each in parts.items() if each]
    return sorted(clips, key=lambda clip: clip.parts[0].action.session_uid, reverse=is_gltf)


def _animated_blocks() -> list[Any]:
    return [block for block in (*bpy.data.objects, *bpy.data.shape_keys) if block.animation_data]


def _takes(blocks: Sequence[Any]) -> Iterable[tuple[str, Part]]:
    """FBX. The newer importer makes an action for a take, with a slot for each block.

    The older makes an action for each block and take, named "Block|Take", or "Block|Take|Layer".
    """
    prefixes = {"OBJECT": "OB", "KEY": "KE"}
    by_slot = {prefixes[block.id_type] + block.name: block for block in blocks}
    holders = {block.animation_data.action: block for block in blocks}
    for action in bpy.data.actions:
        slots = list(getattr(action, "slots", ()))
        if named := [slot for slot in slots if slot.identifier in by_slot]:
            yield from ((action.name, Part(by_slot[slot.identifier], action, slot)) for slot in named)
            continue
        unowned = Part(None, action, slots[0] if slots else None)
        kind = "KE" if any(curve.data_path.startswith("key_blocks") for curve in unowned.curves()) else "OB"
        words = action.name.split("|")
        names = (kind + "|".join(words[:count]) for count in range(len(words), 0, -1))
        # A long name is cut short, and then only the block that holds the action is known.
        if block := holders.get(action) or next((by_slot[name] for name in names if name in by_slot), None):
            yield action.name.removeprefix(f"{block.name}|"), unowned._replace(block=block)


def together(clips: Iterable[Clip]) -> list[Clip]:
    """Each clip that moves nothing that an earlier chosen one does. A shot is often one clip an object."""
    chosen: list[Clip] = []
    moved: set[Any] = set()
    for clip in clips:
        if moved.isdisjoint(clip.blocks):
            chosen.append(clip)
            moved |= clip.blocks
    return chosen


def play(clips: Iterable[Clip]) -> None:
    """Make these the only animation. What they do not move keeps the pose that it has now."""
    for block in _animated_blocks():
        block.animation_data.action = None
    for block, action, slot in (part for clip in clips for part in clip.parts):
        block.animation_data.action = action
        if slot is not None:
            block.animation_data.action_slot = slot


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


def notices(played: Sequence[Clip], others: Sequence[Clip]) -> list[str]:
    if not played:
        return ["The model has no animation."]
    first, last = min(clip.frames[0] for clip in played), max(clip.frames[1] for clip in played)
    names = listed([clip.name for clip in played], 20)
    texts = [f"Clips played, with keys from frame {first:.5g} to {last:.5g}: {names}."]
    if others:
        names = ", ".join(clip.name for clip in others)
        texts.append(f"Clips not played, and so not checked, as they move the same objects: {names}.")
    return texts

"""The animation clips of the open file: its actions, and what the glTF and FBX importers have made.

| from | a clip is |
|---|---|
| glTF | An NLA track of the same name on each object or set of shape keys that it moves |
| FBX, newer importer | An action, with a slot named after each of those |
| FBX, older importer | An action for each of those, named "Block|Take" or "Block|Take|Layer" |
| Any other action | That action, on whatever plays it or has it in a strip, or else on what it fits |
"""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import bpy
import numpy as np

from ....core.results import Skipped
from ...ui.wording import listed
from ..fields import read
from ..objects import matches
from .curves import strips_in

Channels = dict[Any, set[tuple[str, int]]]  # By data-block: the path and the index of each curve.

_DEFAULT_TRACKS = ("NlaTrack", "[Action Stash]")
_NAME_KEPT = 50  # Characters of a track's name that an action's surely has room for.
_OWNERLESS = "is an action, and there is no telling which object it is for; stash it on that object"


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

    @property
    def span(self) -> tuple[int, int]:
        """The whole frames that cover it. Seconds that were turned into frames are a little off."""
        first, last = self.frames
        return math.floor(first + 1e-3), math.ceil(last - 1e-3)

    @property
    def is_assigned(self) -> bool:
        """Whether an editor shows some of its keys."""
        return any(getattr(block.animation_data, "action", None) == action for block, action, _ in self.parts)

    def fingerprint(self) -> str:
        digests = []
        for part in self.parts:
            digest = hashlib.sha256(ascii(self.span).encode())
            for curve in part.curves():
                digest.update(
                    ascii((curve.data_path, curve.array_index, curve.mute, len(curve.modifiers))).encode()
                )
                for name in "co", "handle_left", "handle_right":
                    digest.update(read(curve.keyframe_points, name, np.float32, 2).tobytes())
                digest.update(read(curve.keyframe_points, "interpolation", np.int32).tobytes())
            digests.append(digest.hexdigest()[:24])
        return "".join(sorted(digests))


def list_clips() -> list[Clip]:
    """The clips that can move or shape something. Straight after an import, they are in the file's order."""
    blocks: list[Any] = [*bpy.data.objects, *bpy.data.shape_keys]
    animated = [block for block in blocks if block.animation_data]
    tracks = [(block, track) for block in animated for track in block.animation_data.nla_tracks]
    counts = Counter(track.name for _, track in tracks)
    parts: defaultdict[str, dict[Any, Part]] = defaultdict(dict)
    placed: set[Part] = set()

    def add(part: Part, track_name: str = "") -> None:
        own = part.action.name.removeprefix(f"{part.block.name}|")
        for name in filter(None, (track_name, own, part.action.name_full, f"{own} (action)")):
            if parts[name].setdefault(part.block, part) == part:
                placed.add(part)
                return

    for block, track in tracks:
        for strip in (strip for strip in strips_in([track]) if strip.action):
            is_named_after = strip.action.name.startswith(track.name[:_NAME_KEPT])
            is_shared = counts[track.name] > 1 and not track.name.startswith(_DEFAULT_TRACKS)
            add(
                _part_of(block, strip),
                track.name * (len(track.strips) == 1 and (is_named_after or is_shared)),
            )
    for block in animated:
        if block.animation_data.action and (part := _part_of(block, block.animation_data)) not in placed:
            add(part)
    used = {part[1:] for part in placed}
    for part in _all_parts():
        if part[1:] not in used and (block := _owner(part, blocks)):
            add(part._replace(block=block))
    clips = [Clip(name, list(each.values())) for name, each in parts.items()]
    # The glTF importer takes the file's last clip first.
    return sorted(clips, key=lambda clip: clip.parts[0].action.session_uid, reverse=bool(tracks))


def _part_of(block: Any, player: Any) -> Part:
    return Part(block, player.action, getattr(player, "action_slot", None))


def _all_parts() -> list[Part]:
    """Each slot of each action that has curves for an object or for shape keys, with no block yet."""
    parts = []
    for action in bpy.data.actions:
        for slot in getattr(action, "slots", (None,)):
            kind = slot.target_id_type if slot else action.id_root  # type: ignore[attr-defined]
            if kind in ("OBJECT", "KEY", "UNSPECIFIED", ""):
                parts.append(Part(None, action, slot))
    return parts


def _owner(part: Part, blocks: Sequence[Any]) -> Any:
    """The block that an action is named for, or else the one that it fits best."""
    paths = list({curve.data_path for curve in part.curves()})
    is_of_keys = any(path.startswith(("key_blocks", "eval_time")) for path in paths)
    kin = {block.name: block for block in blocks if isinstance(block, bpy.types.Key) == is_of_keys}
    words = part.action.name.split("|")
    names = [part.slot.identifier[2:]] if part.slot else []
    names += ["|".join(words[:count]) for count in range(len(words), 0, -1)] + [
        words[0].partition("Action")[0]
    ]
    own = [path for path in paths if path.startswith(("key_blocks", "pose.bones"))]
    for name in names if paths else ():
        if name in kin and (not own or _fit(kin[name], own)):
            return kin[name]
    if own:
        fits = {block: _fit(block, own) for block in kin.values() if is_of_keys or block.pose}
        best = max(fits, key=lambda block: (fits[block], bool(block.animation_data)), default=None)
        return best if best and 2 * fits[best] >= len(own) else None
    # Any object has a location, so only the lack of a choice can tell.
    animated = [block for block in kin.values() if paths and block.animation_data and _matters(block)]
    return animated[0] if len(animated) == 1 else None


def _fit(block: Any, paths: Iterable[str]) -> int:
    count = 0
    for path in paths:
        with suppress(ValueError):
            block.path_resolve(path)
            count += 1
    return count


def _matters(block: Any) -> bool:
    """A camera's action is no clip, and nor is that of an object in another scene."""
    if isinstance(block, bpy.types.Key):
        return True
    is_elsewhere = block.users_scene and bpy.context.scene not in block.users_scene
    return not is_elsewhere and bool(block.type not in ("CAMERA", "LIGHT", "SPEAKER") or block.children)


def choose_clips(every: Sequence[Clip], patterns: Sequence[str]) -> tuple[list[Clip], list[Skipped]]:
    """The clips that the patterns name, in the order of their names, and the actions that cannot be played.

    `*` and `?` are wildcards. "Walk" also names the FBX take "Armature|Walk". Raises ValueError for a
    pattern that names no clip.
    """

    def is_named(name: str, pattern: str) -> bool:
        return any(matches(each, pattern) for each in (name, *name.split("|")))

    clips = sorted((clip for clip in every if any(map(_matters, clip.blocks))), key=lambda clip: clip.name)
    used = {part.action for clip in every for part in clip.parts}
    ownerless = sorted(
        {part.action.name for part in _all_parts() if part.action not in used and part.curves()}
    )
    chosen: set[str] = set()
    for pattern in patterns:
        named = {clip.name for clip in clips if clip.name == pattern} or {
            clip.name
            for clip in clips
            if any(
                is_named(name, pattern) for name in (clip.name, *(part.action.name for part in clip.parts))
            )
        }
        if not named:
            if lost := [name for name in ownerless if is_named(name, pattern)]:
                raise ValueError(f"{lost[0]} {_OWNERLESS}")
            others = listed([clip.name for clip in clips], 10) or "none"
            raise ValueError(f"no clip is named {pattern!r} (the model has: {others})")
        chosen |= named
    skipped = [
        Skipped(name, _OWNERLESS, True)
        for name in ownerless
        if any(is_named(name, each) for each in patterns)
    ]
    return [clip for clip in clips if clip.name in chosen], skipped


def channels_of(clips: Iterable[Clip]) -> Channels:
    """All that any of them animates."""
    channels: Channels = defaultdict(set)
    for part in (part for clip in clips for part in clip.parts):
        channels[part.block].update((curve.data_path, curve.array_index) for curve in part.curves())
    return dict(channels)

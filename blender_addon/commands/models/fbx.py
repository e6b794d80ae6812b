"""FBX: the importer that can read the file, and the takes that make up a shot."""

import os
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy
import numpy as np

from ...scene.animation.clips import Clip
from ...scene.fields import read
from ...ui.wording import listed
from . import clips
from .importing import Import
from .text import DAMAGED, saved, tidied

_MAGIC = b"Kaydara FBX Binary  \0\x1a\0"
_OLDEST_FOR_PYTHON = 7100
_AS_ONE_TAKE = "export it with All Actions and NLA Strips off"
_LONGEST_ENDING = 256  # Bytes. Records end in a few dozen zeros, and a footer follows.


def import_fbx(model: Import) -> None:
    load = _importer(model)
    # The importer poses each object by the first take that it finds, and the file's own pose is then lost.
    load(use_anim=False)
    if not model.is_animated:
        return
    stored = clips.read_pose()
    bpy.data.batch_remove([*bpy.data.objects, *bpy.data.meshes, *bpy.data.armatures])
    load(use_anim=True)
    player = clips.player_for(model, stored)
    if model.by_clip:
        return
    shot = clips.play_shot(model, player, _without_copies(model, player.clips))
    if len(shot) > 1 and any("|" in clip.name for clip in shot):
        model.notices.append(
            "Blender's FBX does not store when each action starts, so all were played from frame 1. "
            f"If they start at different frames, {_AS_ONE_TAKE}."
        )


def _importer(model: Import) -> Callable[..., None]:
    with model.path.open("rb") as file:
        head = file.read(len(_MAGIC) + 4)
        file.seek(max(0, file.seek(0, os.SEEK_END) - _LONGEST_ENDING))
        if not file.read().strip(b"\0"):
            raise ValueError(f"{DAMAGED}: it ends in zero bytes")
    is_binary = head.startswith(_MAGIC)
    if is_binary and int.from_bytes(head[-4:], "little") >= _OLDEST_FOR_PYTHON:
        return partial(model.run, bpy.ops.import_scene.fbx)
    if bpy.app.version < (4, 5):
        raise ValueError("it is not a binary FBX of version 7.1 or later; other kinds need Blender 4.5")
    return partial(model.run, bpy.ops.wm.fbx_import, None if is_binary else saved(model, _whole_text(model)))


def _whole_text(model: Import) -> bytes:
    text = tidied(model.path.read_bytes())
    lines = [line for line in text[-4096:].splitlines() if line and not line.startswith(b";")]
    # The connections come late, and without them the importer would find no mesh, or only some.
    if not (lines and lines[-1].endswith(b"}") and b"\nConnections:" in text):
        raise ValueError(DAMAGED)
    return text


def _without_copies(model: Import, every: list[Clip]) -> list[Clip]:
    """By default Blender writes each action for each object that it fits, as the take "Object|Action".

    Which of them the object really had is not stored. It is the one that passes through the object's stored
    pose, or else the one that is named after it.
    """
    takes: defaultdict[Any, dict[str, Clip]] = defaultdict(dict)
    for clip in every:
        block = clip.parts[0].block
        if len(clip.blocks) == 1 and clip.name.startswith(f"{block.name}|"):
            takes[block][clip.name.removeprefix(f"{block.name}|")] = clip
    shared = {
        block: own
        for block, own in takes.items()
        if len(own) > 1 and any(other != block and own.keys() & takes[other].keys() for other in takes)
    }
    choices = {block: _likeliest(block, own) for block, own in shared.items()}
    settled: set[str] = set()
    while new := {names[0] for names in choices.values() if len(names) == 1} - settled:
        settled |= new  # An action that is surely one object's is not another's, if that has others.
        choices = {block: sorted(set(names) - settled) or names for block, names in choices.items()}
    for block, names in choices.items():
        if len(names) > 1:
            why = f"may have any of the actions {listed(names, 5)}; {_AS_ONE_TAKE}"
            model.doubts.append((block.name, why))
    used = {names[0] for names in choices.values()}
    first = [shared[block][names[0]] for block, names in choices.items()]
    copies = {clip.name for own in shared.values() for name, clip in own.items() if name in used}
    return first + [clip for clip in every if clip.name not in copies]


def _likeliest(block: Any, takes: dict[str, Clip]) -> list[str]:
    misses = {name: _distance_from_pose(clip) for name, clip in takes.items()}
    names = [name for name, miss in misses.items() if miss <= 2 * min(misses.values()) + 1e-3]
    # In some versions a copy is only the stored pose, held for as long as the action lasts.
    names = [name for name in names if _moves(takes[name])] or names[:1]
    return [name for name in names if name.startswith(f"{block.name}Action")][:1] or names


def _moves(clip: Clip) -> bool:
    values = (read(curve.keyframe_points, "co", np.float32, 2)[:, 1] for curve in clip.parts[0].curves())
    return any(np.ptp(each) > 1e-5 for each in values)


def _distance_from_pose(clip: Clip) -> float:
    """How near the take comes, at one of its frames, to the values that its block has now."""
    part = clip.parts[0]
    first, last = clip.frames
    frames = np.arange(first, last + 1).tolist()
    misses = np.zeros(len(frames))
    for curve in part.curves():
        stored = part.block.path_resolve(curve.data_path)
        stored = stored if isinstance(stored, float) else stored[curve.array_index]
        miss = np.array(list(map(curve.evaluate, frames))) - stored
        if curve.data_path.endswith("euler"):
            miss = (miss + np.pi) % (2 * np.pi) - np.pi
        misses = np.maximum(misses, np.abs(miss))
    return float(misses.min())

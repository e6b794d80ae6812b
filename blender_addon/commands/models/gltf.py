"""glTF: bones that keep their children in place, every object's clip, and data that was lost."""

import logging
from collections import Counter
from importlib import import_module
from typing import Any

import bpy
import numpy as np

from . import clips
from .importing import Import
from .text import DAMAGED

_FLOAT, _TRIANGLES = 5126, 4
_SLACK = 0.01  # Of an accessor's range. Exporters round the bounds that they state.


def import_gltf(model: Import) -> None:
    stored = _import(model)
    # The importer's own reader gives what the importer does not look at.
    reader = import_module("io_scene_gltf2.io.imp.gltf2_io_gltf").glTFImporter
    file = reader(str(model.path), {"import_user_extensions": [], "loglevel": logging.CRITICAL})
    file.read()
    _refuse_zeroed_data(file)
    _keep_default_scene(model, file.data)
    if model.is_animated:
        player = clips.player_for(model, stored)
        if not model.by_clip:
            clips.play_shot(model, player, player.clips)


def _import(model: Import) -> clips.Pose:
    """Gives the pose that the file stores, which the importer's first clip replaces once it is evaluated."""
    stored: clips.Pose = {}

    def remember(*_arguments: object) -> None:
        if model.is_animated and bpy.data.actions and not stored:
            stored.update(clips.read_pose())

    bpy.app.handlers.depsgraph_update_pre.append(remember)
    try:
        # The default way of turning bones misplaces what hangs on them, if the rig is scaled.
        model.run(bpy.ops.import_scene.gltf, bone_heuristic="TEMPERANCE")
    finally:
        bpy.app.handlers.depsgraph_update_pre.remove(remember)
    remember()
    return stored


def _keep_default_scene(model: Import, document: Any) -> None:
    """Blender 4.5 leaves the other scenes out. Blender 4.2 puts them all in one, where they would clash."""
    if document.scene is None or len(document.scenes) < 2:
        return
    shown = document.scenes[document.scene]
    others = {root for scene in document.scenes for root in scene.nodes or ()} - set(shown.nodes or ())
    names = Counter(node.name for node in document.nodes)
    for name in (document.nodes[root].name for root in others):
        if name and names[name] == 1 and (obj := bpy.data.objects.get(name)) and obj.visible_get():
            for each in obj, *obj.children_recursive:
                each.hide_set(True)
    if others:
        model.notices.append(f"Of {len(document.scenes)} scenes, only the file's default one was checked.")


def _refuse_zeroed_data(file: Any) -> None:
    """A broken download leaves zeros in a file of the right size."""
    decode = import_module("io_scene_gltf2.io.imp.gltf2_io_binary").BinaryData.decode_accessor
    primitives = [each for mesh in file.data.meshes or () for each in mesh.primitives]
    triangles = {each.indices for each in primitives if each.mode in (None, _TRIANGLES)}
    rotations = {
        clip.samplers[channel.sampler].output
        for clip in file.data.animations or ()
        for channel in clip.channels
        if channel.target.path == "rotation" and clip.samplers[channel.sampler].interpolation != "CUBICSPLINE"
    }
    binds = {skin.inverse_bind_matrices for skin in file.data.skins or ()}
    for index, accessor in enumerate(file.data.accessors or ()):
        if accessor.buffer_view is None or file.data.buffer_views[accessor.buffer_view].extensions:
            continue  # It is compressed, and its decoder would have failed.
        if not (accessor.min or index in triangles or index in rotations or index in binds):
            continue
        rows = decode(file, index)
        if index in triangles:  # One such triangle may be an exporter's padding.
            is_lost = np.count_nonzero(~rows[: len(rows) // 3 * 3].reshape(-1, 3).any(axis=1)) > 1
        else:
            is_impossible = index in rotations or index in binds or _contradicts_bounds(rows, accessor)
            is_lost = is_impossible and not rows.any(axis=1).all()
        if is_lost:
            raise ValueError(f"{DAMAGED}: accessor {index} has zeros where it states that there is data")


def _contradicts_bounds(rows: Any, accessor: Any) -> bool:
    if accessor.component_type != _FLOAT or not (accessor.min and accessor.max):
        return False
    stated, found = np.array([accessor.min, accessor.max]), np.array([rows.min(axis=0), rows.max(axis=0)])
    # Bounds that are merely loose do no harm, so the data must end in zeros or lie outside them.
    slack = _SLACK * np.ptp(stated, axis=0).max() + 1e-6 * np.abs(stated).max() + 1e-6
    is_outside = (found[0] < stated[0] - slack).any() or (found[1] > stated[1] + slack).any()
    ends_in_zeros = len(rows) > 1 and not rows[-2:].any()
    return bool(is_outside or (ends_in_zeros and np.abs(found - stated).max() > slack))

"""Showing a clip for as long as the user looks at it, without costing them their own action and pose.

Those are kept in a custom property of the scene. So they follow undo, an autosave has them, and an action
that nothing else uses stays alive. A file that the user saves has their own animation, and no such property.
"""

import json
from typing import Any

import bpy

from .curves import data_blocks
from .playback import Assignment, ClipPlayer, Playback

PROPERTY = "elbowroom_own_animation"
FORMAT = 1


def shown_clip(scene: bpy.types.Scene | None) -> str:
    """Its name, or nothing while the user's own animation plays."""
    stored: Any = scene.get(PROPERTY) if scene else None
    return str(stored.get("clip", "")) if hasattr(stored, "get") and stored.get("format") == FORMAT else ""


def show_clip(name: str) -> None:
    """It shows from the next change of frame. Raises ValueError if it cannot be played."""
    player = ClipPlayer()
    if not (clip := player.named(name)):
        raise ValueError(f"The clip {name} has been renamed or deleted. Scan again")
    if shown_clip(bpy.context.scene) == name and clip.is_assigned:
        return
    leave_clip()
    bpy.context.evaluated_depsgraph_get()
    _store(name, player.playback())
    player.play(clip.parts)


def leave_clip() -> None:
    """Bring back the user's own actions, pose and frame, if a clip is shown."""
    scene: Any = bpy.context.scene
    if not shown_clip(scene):
        return
    own = _stored(scene)
    blocks = [block for block in data_blocks() if block.session_uid in own.assignments]
    shown = [block.animation_data.action for block in blocks if block.animation_data]
    own.restore()
    del scene[PROPERTY]
    for action in shown:
        if action and not action.users:  # The user may have made it meanwhile, and Blender would not save it.
            action.use_fake_user = True


def _store(name: str, own: Playback) -> None:
    assert bpy.context.scene
    blocks, entries = {block.session_uid: block for block in data_blocks()}, []
    for uid in own.assignments.keys() | own.values.keys():
        assignment = own.assignments.get(uid)
        state = json.dumps([assignment and assignment[1:], own.values.get(uid, {})], default=sorted)
        action = {"action": blocks[assignment.action]} if assignment and assignment.action else {}
        entries.append({"block": blocks[uid], "state": state, **action})
    bpy.context.scene[PROPERTY] = {"format": FORMAT, "clip": name, "frame": own.frame, "blocks": entries}


def _stored(scene: Any) -> Playback:
    own = Playback({}, {}, scene[PROPERTY]["frame"])
    for entry in scene[PROPERTY]["blocks"]:
        if block := entry.get("block"):
            (assignment, values), action = json.loads(entry["state"]), entry.get("action")
            own.values[block.session_uid] = {
                path: tuple(value) if isinstance(value, list) else value for path, value in values.items()
            }
            if assignment:
                own.assignments[block.session_uid] = Assignment(
                    action.session_uid if action else 0, *assignment
                )
    return own


def leave_while_saving() -> None:
    """Call it before a file is saved. The clip is back afterwards, as it was."""
    if not (name := shown_clip(bpy.context.scene)):
        return
    try:
        shown = ClipPlayer().playback()
    except ValueError:  # The file then keeps the property, and the way back.
        return
    own = _stored(bpy.context.scene)
    leave_clip()
    lists: list[Any] = [bpy.app.handlers.save_post, bpy.app.handlers.save_post_fail]

    def show_again(*_arguments: object) -> None:
        for handlers in lists:
            handlers.remove(show_again)
        _store(name, own)
        shown.restore()

    for handlers in lists:
        handlers.append(show_again)

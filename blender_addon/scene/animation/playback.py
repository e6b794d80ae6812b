"""Playing one clip, or the rest pose, in place of the user's own animation, and putting that back."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy

from .clips import Clip, Part, channels_of, list_clips
from .curves import data_blocks, split_path
from .frames import frame_restored, go_to, present_frame
from .unkeyed import Values, put_back, read_values, write_values

# Settings of animation data under which its action plays alone, as it is keyed.
_ALONE = {
    "use_nla": False,
    "action_influence": 1.0,
    "action_blend_type": "REPLACE",
    "action_extrapolation": "HOLD",
}
_UNPOSED = {
    "location": (0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}


class Assignment(NamedTuple):
    """What one data-block plays."""

    action: int  # Its `session_uid`, or 0.
    slot: str
    settings: dict[str, Any] | None  # None if it has no animation data.


class Playback(NamedTuple):
    """All that playing a clip changes. Data-blocks are given by `session_uid`."""

    assignments: dict[int, Assignment]
    values: Values
    frame: float

    def restore(self) -> None:
        blocks = {block.session_uid: block for block in data_blocks()}
        for uid, (action, slot, settings) in self.assignments.items():
            if block := blocks.get(uid):
                slots = getattr(blocks.get(action), "slots", {})
                _assign(Part(block, blocks.get(action), slots.get(slot)), settings or {})
                if settings is None and not (block.animation_data.drivers or block.animation_data.nla_tracks):
                    block.animation_data_clear()
        if any(uid in blocks for uid in self.values):  # If not, another file is open.
            write_values(self.values)
            go_to(self.frame)
            put_back(self.values)


class ClipPlayer:
    """It holds Blender data, so it must not outlast an edit.

    What some clip animates and the playing one does not is *neutral*: a bone is unposed, a shape key is at 0,
    and all else is as the user's own animation has it on the scene's first frame. So no clip's result
    depends on what was played before.

    Args:
        neutral: Values to use for that instead, such as the pose that an imported file stores.
    """

    def __init__(self, neutral: Values | None = None) -> None:
        self.clips = list_clips()
        self._paths = {block: {path for path, _ in each} for block, each in channels_of(self.clips).items()}
        self._neutral = neutral

    def values(self) -> Values:
        """Those of all that the clips animate, as they are now."""
        return read_values(self._paths)

    def playback(self) -> Playback:
        """The present state. Raises ValueError if it could not be put back."""
        assert bpy.context.scene
        assignments = {}
        for block in self._paths:
            data, assignments[block.session_uid] = block.animation_data, Assignment(0, "", None)
            if data and data.use_tweak_mode:
                raise ValueError(f"an NLA strip of {block.name} is being tweaked; leave Tweak Mode first")
            if data:
                slot, settings = (
                    getattr(data, "action_slot", None),
                    {name: getattr(data, name) for name in _ALONE},
                )
                action = data.action.session_uid if data.action else 0
                assignments[block.session_uid] = Assignment(action, slot.identifier if slot else "", settings)
        positions = read_values(dict.fromkeys(bpy.data.armatures, ["pose_position"]))
        return Playback(assignments, self.values() | positions, present_frame(bpy.context.scene))

    @contextmanager
    def restoring(self) -> Iterator[None]:
        """However it ends, the user's own actions, pose and frame are back."""
        with frame_restored():
            own = self.playback()
            try:
                yield
            finally:
                own.restore()

    def play(self, parts: Iterable[Part]) -> None:
        """Make these the only animation. It shows from the next change of frame."""
        assert bpy.context.scene
        if self._neutral is None:
            go_to(bpy.context.scene.frame_start)
            self._neutral = {
                uid: {path: _unposed(path, value) for path, value in values.items()}
                for uid, values in self.values().items()
            }
        playing = {part.block: part for part in parts}
        for block in self._paths:
            _assign(playing.get(block, Part(block, None, None)), _ALONE)
        write_values(self._neutral)

    def rest(self) -> None:
        """Play nothing, and put every armature in its rest position."""
        assert bpy.context.scene
        self.play([])
        write_values({armature.session_uid: {"pose_position": "REST"} for armature in bpy.data.armatures})
        go_to(bpy.context.scene.frame_start)

    def named(self, name: str) -> Clip | None:
        return next((clip for clip in self.clips if clip.name == name), None)


def _assign(part: Part, settings: dict[str, Any]) -> None:
    data = part.block.animation_data or part.block.animation_data_create()
    if data.use_tweak_mode:  # Entered while a clip was shown. It locks the action.
        data.use_tweak_mode = False
    if data.action != part.action:
        data.action = part.action
    if part.action and getattr(data, "action_slot", None) != part.slot:
        data.action_slot = part.slot
    for name, value in settings.items():
        if getattr(data, name) != value:
            setattr(data, name, value)


def _unposed(path: str, value: Any) -> Any:
    start, attribute, _, _ = split_path(path) or ("",) * 4
    if start.startswith("key_blocks") and attribute == "value":
        return 0.0
    is_of_a_bone = start.startswith("pose.bones") and '"].' not in start  # And not of its constraint.
    return _UNPOSED.get(attribute, value) if is_of_a_bone else value

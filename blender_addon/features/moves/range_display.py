"""The last Range of Motion. It is shown until it is closed or the scene changes."""

from dataclasses import dataclass

import bpy

from ...edit.swing import Swing, stop_text
from ...scene.changes import Changes, Watcher
from ...ui.drawing import Item, Overlay
from ...ui.wording import angle_text
from .arc import arc_items


@dataclass(frozen=True)
class ShownRange:
    swing: Swing
    clearance: float
    scene: int  # Its `session_uid`.
    items: list[Item]

    @property
    def axis(self) -> str:
        return self.swing.hinge.letter

    @property
    def title(self) -> str:
        return f"{self.swing.hinge.name} about {self.axis}"

    @property
    def ends(self) -> list[str]:
        hinge, free = self.swing.hinge, self.swing.free
        ends = (free.low, free.low_stop), (free.high, free.high_stop)
        lines = [f"At {angle_text(angle)} {stop_text(stop, hinge)}" for angle, stop in ends if stop]
        return lines or ["Nothing is in the way"]

    def can_limit(self, context: bpy.types.Context) -> bool:
        """The operator acts on what is active, which may be something else by now."""
        hinge, obj, bone = self.swing.hinge, context.active_object, context.active_pose_bone
        active = obj and obj.session_uid, bone.name if bone and context.mode == "POSE" else ""
        return active == (hinge.uid, hinge.bone) and bool(
            self.swing.free.low_stop and self.swing.free.high_stop
        )


_shown: list[ShownRange] = []


def shown_in(context: bpy.types.Context) -> ShownRange | None:
    return next((each for each in _shown if context.scene and each.scene == context.scene.session_uid), None)


def show(context: bpy.types.Context, swing: Swing, clearance: float) -> ShownRange:
    assert context.scene
    context.evaluated_depsgraph_get()  # Our own changes are reported before the watcher starts.
    _shown[:] = [ShownRange(swing, clearance, context.scene.session_uid, arc_items(swing))]
    _watcher.start()
    _overlay.show()
    return _shown[0]


def end() -> None:
    _shown.clear()
    _watcher.stop()
    _overlay.hide()


def _on_change(changes: Changes) -> None:
    if changes.everything or changes.moved or changes.reshaped:
        end()


_watcher = Watcher(_on_change)
_overlay = Overlay(lambda context: shown.items if (shown := shown_in(context)) else [])

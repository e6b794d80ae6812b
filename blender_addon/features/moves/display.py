"""What is shown during a slide: the keys, the contacts, and a leash to where the mouse would have it."""

import bpy
import numpy as np

from ....core.base import Floats
from ...scene.changes import Changes, Watcher
from ...ui.drawing import Item, Labels, Lines, Overlay, Points, colors, redraw_viewports

_KEYS = "Click, Enter: Confirm     Esc, Right Click: Cancel     {}     Shift: Precise     Middle Mouse: View"
_SLIDING = "X, Y, Z: Axis     Shift X, Y, Z: Plane     0-9: Distance     R: Turn"
_TURNING = "X, Y, Z: Own Axis     0-9: Angle     G: Slide"

_items: list[Item] = []


def is_on() -> bool:
    """False after an undo from elsewhere, which has made the slide meaningless."""
    return _overlay.is_on


def begin(context: bpy.types.Context, turning: bool = False) -> None:
    assert context.workspace
    context.workspace.status_text_set(_KEYS.format(_TURNING if turning else _SLIDING))
    show_items([])
    _watcher.start()
    _overlay.show()


def show(position: Floats, target: Floats, contacts: Floats, label: str) -> None:
    show_items(
        [
            Lines(np.array([[position, target]]), colors.WHITE, 1, dashed=True),
            Points(contacts, colors.GREEN, 12),
            Labels(target, [label]),
        ]
    )


def show_items(items: list[Item]) -> None:
    _items[:] = items
    redraw_viewports()


def end() -> None:
    if is_on() and bpy.context.workspace:
        bpy.context.workspace.status_text_set(None)
    _items.clear()
    _watcher.stop()
    _overlay.hide()


def _on_change(changes: Changes) -> None:
    if changes.everything:
        end()


_watcher = Watcher(_on_change)
_overlay = Overlay(lambda _context: _items)

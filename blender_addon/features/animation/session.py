"""Showing an animation scan. Its handlers and overlays exist only while there is one."""

import weakref

import bpy
from bpy.app import handlers

from ...findings import results as still_results
from ...findings.animated_scan import Take
from ...scene.animation.frames import is_restoring
from ...scene.changes import Changes, Watcher
from ...scene.request import Request
from ...ui.drawing import redraw_viewports
from . import listing, overlay, plot, results
from .results import Results

_is_changing_frame = False


def show(request: Request, take: Take) -> Results:
    assert bpy.context.scene
    still = still_results.latest()
    current = Results(request, take, bpy.context.scene.session_uid, weakref.ref(still) if still else None)
    results.keep(current)
    listing.refresh()
    _edits.start()
    if _before_frame not in handlers.frame_change_pre:
        handlers.frame_change_pre.append(_before_frame)
    overlay.show()
    plot.show()
    return current


def clear() -> None:
    results.keep(None)
    _edits.stop()
    if _before_frame in handlers.frame_change_pre:
        handlers.frame_change_pre.remove(_before_frame)
    overlay.hide()
    plot.hide()


def _before_frame(*_arguments: object) -> None:
    global _is_changing_frame
    _is_changing_frame = True


def _on_change(changes: Changes) -> None:
    """Objects that move with the frame are as they were scanned. Any other move is an edit."""
    global _is_changing_frame
    current, by_frame, _is_changing_frame = results.latest(), _is_changing_frame or is_restoring(), False
    if changes.new_file:
        clear()
    elif current and not (by_frame or current.is_outdated) and (changes.moved or changes.reshaped):
        current.is_outdated = True
        redraw_viewports()
    if current and changes.relisted and not (by_frame or changes.new_file):
        listing.refresh()  # Undo, or a move between collections, can change what is reviewed.


_edits = Watcher(_on_change)

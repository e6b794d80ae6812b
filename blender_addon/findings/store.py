"""The latest still scan and the latest animated one.

Each is kept until it is cleared, replaced, or another file is opened. The list shows one at a time.
"""

import bpy

from ..ui.drawing import redraw_viewports
from .kept import AnimatedScan, KeptScan, StillScan

_kept: list[KeptScan] = []  # At most one of each kind, the latest last.
_listed_kind: type[KeptScan] = StillScan


def keep(scan: KeptScan) -> None:
    """In place of the last one of its kind. It is the one listed from now on."""
    drop(type(scan))
    _kept.append(scan)
    switch_to(scan)


def drop(kind: type[KeptScan]) -> None:
    for scan in [each for each in _kept if isinstance(each, kind)]:
        if isinstance(scan, StillScan):
            scan.tracker.stop()
        _kept.remove(scan)
    redraw_viewports()


def switch_to(scan: KeptScan) -> None:
    global _listed_kind
    _listed_kind = type(scan)
    redraw_viewports()


def every() -> list[KeptScan]:
    return list(_kept)


def still() -> StillScan | None:
    return next((each for each in _kept if isinstance(each, StillScan)), None)


def animated() -> AnimatedScan | None:
    return next((each for each in _kept if isinstance(each, AnimatedScan)), None)


def every_in(context: bpy.types.Context) -> list[KeptScan]:
    """Those that are of this scene, the latest last."""
    return [each for each in _kept if context.scene and each.scene == context.scene.session_uid]


def still_in(context: bpy.types.Context) -> StillScan | None:
    return scan if (scan := still()) in every_in(context) else None


def animated_in(context: bpy.types.Context) -> AnimatedScan | None:
    return scan if (scan := animated()) in every_in(context) else None


def listed_in(context: bpy.types.Context) -> KeptScan | None:
    """The one that the list and the overlay show."""
    return max(every_in(context), key=lambda each: isinstance(each, _listed_kind), default=None)

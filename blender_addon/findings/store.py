"""Each scene's latest still scan and latest animated one.

Each is kept until it is cleared, replaced, or another file is opened. The list shows one at a time.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import bpy

from ..ui.drawing import redraw_viewports
from .filters import Filters
from .kept import AnimatedScan, KeptScan, StillScan


@dataclass
class SceneScans:
    kept: list[KeptScan] = field(default_factory=list)  # At most one of each kind, the latest last.
    listed_kind: type[KeptScan] = StillScan
    # Those of the still list and of the animated one. They outlast a scan.
    filters: tuple[Filters, Filters] = field(default_factory=lambda: (Filters(), Filters()))
    problem: str = ""  # Why the findings that the file has for this scene cannot be shown.


_scenes: dict[int, SceneScans] = {}  # By `session_uid`.
on_first_look: list[Callable[[bpy.types.Scene], None]] = []  # These bring back what a scene has saved.


def of_scene(scene: bpy.types.Scene | None) -> SceneScans:
    if scene is None:
        return SceneScans()
    if scene.session_uid not in _scenes:
        _scenes[scene.session_uid] = SceneScans()
        for restore in on_first_look:
            restore(scene)
    return _scenes[scene.session_uid]


def is_known(scene: bpy.types.Scene) -> bool:
    """If so, what is kept here is newer than what the scene has saved."""
    return scene.session_uid in _scenes


def keep(scan: KeptScan) -> None:
    """In place of its scene's last one of its kind. It is the one listed from now on."""
    drop(scan.scene, type(scan))
    _scenes[scan.scene].kept.append(scan)
    switch_to(scan)


def drop(scene: int, kind: type[KeptScan]) -> None:
    scans = _scenes[scene]
    scans.problem = ""
    for scan in [each for each in scans.kept if isinstance(each, kind)]:
        scan.tracker.stop()
        scans.kept.remove(scan)
    redraw_viewports()


def forget_all() -> None:
    for scene in _scenes:
        drop(scene, KeptScan)
    _scenes.clear()


def switch_to(scan: KeptScan) -> None:
    _scenes[scan.scene].listed_kind = type(scan)
    redraw_viewports()


def filters_of(scan: KeptScan) -> Filters:
    return _scenes[scan.scene].filters[isinstance(scan, AnimatedScan)]


def every() -> list[KeptScan]:
    """Of all scenes."""
    return [scan for scans in _scenes.values() for scan in scans.kept]


def every_in(context: bpy.types.Context) -> list[KeptScan]:
    """Those that are of this scene, the latest last."""
    return list(of_scene(context.scene).kept)


def still_in(context: bpy.types.Context) -> StillScan | None:
    return next((each for each in every_in(context) if isinstance(each, StillScan)), None)


def animated_in(context: bpy.types.Context) -> AnimatedScan | None:
    return next((each for each in every_in(context) if isinstance(each, AnimatedScan)), None)


def still() -> StillScan | None:
    return still_in(bpy.context)


def animated() -> AnimatedScan | None:
    return animated_in(bpy.context)


def listed_in(context: bpy.types.Context) -> KeptScan | None:
    """The one that the list and the overlay show."""
    scans = of_scene(context.scene)
    return max(scans.kept, key=lambda each: isinstance(each, scans.listed_kind), default=None)

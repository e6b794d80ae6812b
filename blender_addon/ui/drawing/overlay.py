"""Overlays. All that are on share one pair of draw handlers, so their labels make room for each other."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack

import bpy
import gpu

from .labels import Labels, draw_labels
from .legend import Legend
from .lines import Lines
from .markers import Arrows, Points
from .view import Projection

Item = Lines | Points | Arrows | Labels | Legend


class Overlay:
    """Shows the items that `compose(context)` gives, in every 3D viewport whose overlays are on.

    `compose` runs once for each redraw of each viewport, so it should hand back items that it has kept.
    It must not call `hide`: Blender cannot remove a handler while it draws.
    """

    def __init__(self, compose: Callable[[bpy.types.Context], Iterable[Item]]) -> None:
        self.compose = compose

    @property
    def is_on(self) -> bool:
        return self in _shown

    def show(self) -> None:
        if not _shown:
            for draw, stage in (_draw_in_scene, "POST_VIEW"), (_draw_on_screen, "POST_PIXEL"):
                handler = bpy.types.SpaceView3D.draw_handler_add(draw, (), "WINDOW", stage)
                _handlers.callback(bpy.types.SpaceView3D.draw_handler_remove, handler, "WINDOW")
        if not self.is_on:
            _shown.append(self)
        redraw_viewports()

    def hide(self) -> None:
        if not self.is_on:
            return
        _shown.remove(self)
        if not _shown:
            _handlers.close()
            _composed.clear()
        redraw_viewports()


_shown: list[Overlay] = []
_handlers = ExitStack()
_composed: list[Item] = []  # Passed from the first stage of a redraw to the second.


def hide_all() -> None:
    for overlay in list(_shown):
        overlay.hide()


def redraw_viewports() -> None:
    """Redraw every 3D viewport, with its sidebar."""
    manager = bpy.context.window_manager
    for window in manager.windows if manager else ():
        for area in window.screen.areas:
            if area.type == "VIEW_3D":
                area.tag_redraw()


def draw_in_scene(items: Iterable[Item], view: Projection) -> None:
    gpu.state.blend_set("ALPHA")
    gpu.state.depth_test_set("NONE")
    gpu.state.depth_mask_set(False)
    for item in items:
        if isinstance(item, Lines | Arrows):
            (item if isinstance(item, Lines) else item.shafts).draw(view)
    gpu.state.blend_set("NONE")


def draw_on_screen(items: list[Item], view: Projection) -> None:
    for item in items:
        if isinstance(item, Points | Arrows):
            item.draw(view)
    draw_labels((item for item in items if isinstance(item, Labels)), view)
    for item in items:
        if isinstance(item, Legend):
            item.draw(view)
    gpu.state.blend_set("NONE")


def _draw_in_scene() -> None:
    context = bpy.context
    _composed.clear()
    if isinstance(context.space_data, bpy.types.SpaceView3D) and context.space_data.overlay.show_overlays:
        _composed.extend(item for overlay in list(_shown) for item in overlay.compose(context))
        draw_in_scene(_composed, Projection.of(context))


def _draw_on_screen() -> None:
    draw_on_screen(_composed, Projection.of(bpy.context))
    _composed.clear()

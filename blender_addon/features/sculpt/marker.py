"""The mark on the vertex under the mouse, with a ring for the radius. It has handlers only while in use."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import bpy
import numpy as np

from ....core.base import Floats
from ...edit.cage import Cage, Pick
from ...scene.changes import Changes, Watcher
from ...ui.drawing import Item, Labels, Lines, Overlay, Points, colors, markers, redraw_viewports
from ...ui.viewport import Viewport
from .picking import nearest_visible
from .settings import settings_of, suit_radius


@dataclass(frozen=True)
class Mark:
    vertex: Floats
    center: Floats | None  # Of the ring.
    axis: Floats | None = None  # That the move is locked to.
    label: str = ""


class Marker:
    def __init__(self) -> None:
        self._mark: Mark | None = None
        self._cage: Cage | None = None
        self._uid = 0
        self._is_wanted: Callable[[], bool] = lambda: True
        self._overlay = Overlay(self._compose)
        self._watcher = Watcher(self._forget_if_changed)
        self._hide_soon = lambda: None if self._is_wanted() else self.hide()  # Timers are found by identity.
        circle = np.pad(markers.regular(64), ((0, 0), (0, 1)))
        self._circle = np.stack([circle, np.roll(circle, 1, axis=0)], axis=1)

    def hover(
        self, obj: bpy.types.Object, viewport: Viewport | None, *, ring: bool = True
    ) -> tuple[Cage, Pick] | None:
        """Mark the vertex under the mouse, and return it. Raises ValueError as `Cage` does."""
        found = None
        if viewport and obj.visible_get(viewport=viewport.space):
            suit_radius(settings_of(bpy.context), obj)
            bpy.context.evaluated_depsgraph_get()  # Brings news of any change.
            if self._cage is None or self._uid != obj.session_uid:
                self._cage = None
                cage = Cage(obj)
                bpy.context.evaluated_depsgraph_get()  # Measuring can itself look like a change.
                self._cage, self._uid = cage, obj.session_uid
                self._watcher.start()
            if pick := nearest_visible(viewport, self._cage):
                found = self._cage, pick
        if found:
            position = found[0].position(found[1])
            self.show(Mark(position, position if ring else None))
        elif self._mark:
            self.show(None)
        return found

    def show(self, mark: Mark | None) -> None:
        self._mark = mark
        self._overlay.show()

    def keep_while(self, is_wanted: Callable[[], bool]) -> None:
        """Blender does not say when the user leaves a tool, so this is asked at each redraw."""
        self._is_wanted = is_wanted

    def hide(self) -> None:
        self._mark = self._cage = None
        self._is_wanted = lambda: True
        self._overlay.hide()
        self._watcher.stop()
        if bpy.app.timers.is_registered(self._hide_soon):
            bpy.app.timers.unregister(self._hide_soon)

    def _forget_if_changed(self, changes: Changes) -> None:
        if self._cage and (changes.everything or self._uid in changes.touched):
            self._cage = None
            if self._mark and not self._mark.label:  # A drag keeps its own mark up to date.
                self._mark = None
                redraw_viewports()

    def _compose(self, context: bpy.types.Context) -> Iterator[Item]:
        if not self._is_wanted():
            if not bpy.app.timers.is_registered(self._hide_soon):
                bpy.app.timers.register(self._hide_soon)
            return
        mark, obj = self._mark, context.active_object
        if not (mark and context.region_data and obj and obj.session_uid == self._uid and obj.visible_get()):
            return
        radius = settings_of(context).radius
        if mark.center is not None and radius:
            right_up_back = np.array(context.region_data.view_matrix.to_3x3().normalized())
            yield Lines(self._circle @ right_up_back * radius + mark.center, colors.WHITE, 1.5)
        if mark.axis is not None:
            reach = mark.axis * context.region_data.view_distance * 4
            yield Lines([mark.vertex - reach, mark.vertex + reach], colors.BLUE, 1.5)
        yield Points(mark.vertex, colors.YELLOW, 9)
        if mark.label:
            yield Labels(mark.vertex, [mark.label])


marker = Marker()

"""The overlay's life: handlers, a timer and caches, which exist only while some kind is shown."""

from collections.abc import Iterator
from typing import Any

import bpy

from ...scene.bounds.kinds import LABELS, Kind
from ...scene.changes import Changes, Watcher
from ...ui.background import BackgroundTask
from ...ui.drawing import Item, Legend, Overlay, redraw_viewports
from ...ui.drawing.view import Projection
from .fitter import Fitter, Wanted
from .picture import BoundsPicture, legend_row
from .settings import max_vertices_of, settings_of

_BEFORE_DRAWING = 0.02  # Seconds of work, so that a bound is drawn in step with its object.
_BETWEEN_EVENTS = 0.025

_shown: set[Kind] = set()
_layers: dict[tuple[int, str], tuple[Fitter, BoundsPicture]] = {}


def is_shown(kind: Kind) -> bool:
    return kind in _shown


def is_on() -> bool:
    return bool(_shown)


def show(kind: Kind, state: bool) -> None:
    (_shown.add if state else _shown.discard)(kind)
    if _shown:
        _watcher.start()
        _overlay.show()
    else:
        stop()


def stop() -> None:
    _shown.clear()
    _layers.clear()
    _watcher.stop()
    _task.stop()
    _overlay.hide()


def fitter_of(context: bpy.types.Context, *, with_active: bool = False) -> Fitter:
    """The fitter of this view layer. `with_active` has it measure the active object, while that is so."""
    settings, active = settings_of(context), _active_uid(context)
    kinds = tuple(kind for kind in LABELS if kind in _shown)
    wanted = Wanted(kinds, settings.scope == "SELECTED", settings.group, max_vertices_of(settings))
    if _layer_key(context) not in _layers:
        fitter = Fitter(wanted)
        _layers[_layer_key(context)] = fitter, BoundsPicture(fitter)
    fitter = _layers[_layer_key(context)][0]
    fitter.wanted = wanted._replace(active=active if with_active or fitter.wanted.active == active else None)
    if fitter.is_busy and not _task.is_running:
        _task.start()
    return fitter


def picture_of(context: bpy.types.Context) -> BoundsPicture:
    fitter = fitter_of(context)
    if fitter.is_busy:
        fitter.work(_BEFORE_DRAWING)
    picture = _layers[_layer_key(context)][1]
    picture.update(_active_uid(context))
    return picture


def _compose(context: bpy.types.Context) -> list[Item]:
    assert context.scene
    picture, view, settings = picture_of(context), Projection.of(context), settings_of(context)
    items: list[Item] = [*picture.outlines(view), *picture.lines, *picture.axes(view)]
    if settings.show_sizes:
        items += picture.labels(view, context.scene)
    if settings.show_legend:
        items.append(Legend([legend_row(kind) for kind in LABELS if kind in _shown], _under_sidebar(context)))
    return items


def _under_sidebar(context: bpy.types.Context) -> int:
    assert context.area and context.region
    right = context.region.x + context.region.width
    sidebars = (each for each in context.area.regions if each.type == "UI" and each.alignment == "RIGHT")
    return max([0, *(right - each.x for each in sidebars if each.width > 1)])


def _active_uid(context: bpy.types.Context) -> int | None:
    assert context.view_layer
    active = context.view_layer.objects.active
    return active.session_uid if active else None


def _layer_key(holder: Any) -> tuple[int, str]:
    """Of a context or a window."""
    return holder.scene.session_uid, holder.view_layer.name


def _on_change(changes: Changes) -> None:
    assert bpy.context.window_manager
    displayed = set() if changes.new_file else set(map(_layer_key, bpy.context.window_manager.windows))
    for key in _layers.keys() - displayed:
        del _layers[key]
    for fitter, _ in _layers.values():
        fitter.note(changes)


def _work() -> Iterator[None]:
    assert bpy.context.window_manager
    while any(fitter.is_busy for fitter, _ in _layers.values()):
        windows = {_layer_key(window): window for window in bpy.context.window_manager.windows}
        for key, (fitter, _) in list(_layers.items()):
            if key not in windows:
                del _layers[key]
                continue
            with bpy.context.temp_override(window=windows[key]):
                fitter.work(_BETWEEN_EVENTS)
            if fitter.changed:
                redraw_viewports()
        yield
    redraw_viewports()  # The panel may still say that it is waiting.


_watcher = Watcher(_on_change)
_task = BackgroundTask(_work)
_overlay = Overlay(_compose)

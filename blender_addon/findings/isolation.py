"""Showing one pair alone, in the viewport's local view, so that no object's own visibility is touched."""

from collections.abc import Collection
from typing import Any, NamedTuple

import bpy

_VIEW = ("view_location", "view_rotation", "view_distance", "view_perspective")


class _WayBack(NamedTuple):
    space: int  # Its address, since a reference would not outlive the viewport.
    local_objects: frozenset[int] | None  # If the user was in a local view already.
    view: dict[str, Any]


_way_back: _WayBack | None = None


def _space() -> Any:
    """The viewport that shows a pair alone. The user may have left its local view by other means."""
    global _way_back
    if _way_back:
        for screen in bpy.data.screens:
            for space in (area.spaces.active for area in screen.areas):
                if space and space.as_pointer() == _way_back.space and getattr(space, "local_view", None):
                    return space
        _way_back = None
    return None


def is_on() -> bool:
    return _space() is not None


def enter(context: Any, owners: Collection[int]) -> None:
    """The context must be a viewport's. Unless that is in local view, something must be selected."""
    global _way_back
    space = context.space_data
    view = {name: getattr(space.region_3d, name) for name in _VIEW}
    view = {name: value.copy() if hasattr(value, "copy") else value for name, value in view.items()}
    local = None
    if space.local_view:
        # `local_view_get` lags until an object is next evaluated.
        local = frozenset(
            obj.session_uid for obj in context.view_layer.objects if obj.visible_get(viewport=space)
        )
    else:
        bpy.ops.view3d.localview(frame_selected=False)
    _way_back = _WayBack(space.as_pointer(), local, view)
    show_only(context, owners)


def show_only(context: Any, owners: Collection[int]) -> None:
    """It does nothing unless a pair is isolated."""
    if space := _space():
        for obj in context.view_layer.objects:
            obj.local_view_set(space, obj.session_uid in owners)


def leave(context: Any) -> None:
    global _way_back
    if not (space := _space()):
        return
    assert _way_back
    if _way_back.local_objects is not None:
        show_only(context, _way_back.local_objects)
    else:
        shown = ((window, area) for window in context.window_manager.windows for area in window.screen.areas)
        for window, area in [each for each in shown if each[1].spaces.active == space]:
            with context.temp_override(window=window, area=area):
                bpy.ops.view3d.localview(frame_selected=False)
    for name, value in _way_back.view.items():
        setattr(space.region_3d, name, value)
    _way_back = None


def forget() -> None:
    global _way_back
    _way_back = None

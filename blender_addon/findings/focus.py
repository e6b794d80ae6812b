"""Showing the user one pair: selecting it and looking at where it meets."""

import bpy

from ...core.base import Floats
from ..scene.animation.frames import go_to
from ..scene.animation.shown_clip import show_clip
from ..scene.objects import find_objects
from . import contact, isolation, saving, store
from .kept import AnimatedScan, KeptScan, Pair

_BREATHING_ROOM = 1.3
_SENSOR_WIDTH = 72.0  # What the viewport's focal length is relative to, in mm.


def show_pair(context: bpy.types.Context, current: KeptScan, pair: Pair) -> None:
    """Choose a row: go to its moment if it has one, select the pair and look at where it meets."""
    go_to_moment(current, pair)
    store.switch_to(current)
    current.chosen = pair
    if isinstance(current, AnimatedScan) or current.tracker.is_checking:
        current.tracker.settle()
        pair = current.chosen or pair  # It may have new names now.
    if context.mode == "OBJECT":
        select_pair(context, current, pair)
    frame_pair(context, current, pair)
    current.redraw()
    saving.write_soon()


def go_to_moment(current: KeptScan, pair: Pair) -> None:
    """If the row has one. Raises ValueError if that is in a clip which cannot be played."""
    if clip := current.findings[pair].clip:
        show_clip(clip)
    if isinstance(current, AnimatedScan):
        go_to(current.worst_frame(pair))


def select_pair(context: bpy.types.Context, current: KeptScan, pair: Pair) -> None:
    """The body that would be pushed becomes active."""
    assert context.view_layer
    owners = current.owners(pair)
    current.selected = frozenset(owners)
    isolation.show_only(context, owners)
    found = find_objects(owners)
    selectable = [found[uid] for uid in owners if uid in found and found[uid].visible_get()]
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in selectable:
        obj.select_set(True)
        context.view_layer.objects.active = obj


def frame_pair(context: bpy.types.Context, current: KeptScan, pair: Pair) -> None:
    """In the viewport under the mouse, or from elsewhere in every viewport."""
    if not context.screen:
        return
    if current.is_in_view(pair):
        centre, radius = contact.place_to_look(current.findings[pair], current.body)
    else:  # Where they met when they were scanned.
        centre, radius = contact.ball_round(current.findings[pair], current.body, contact.NO_SEGMENTS)
    is_in_viewport = context.area and context.area.type == "VIEW_3D"
    for area in [context.area] if is_in_viewport else context.screen.areas:
        if area and area.type == "VIEW_3D":
            _look_at(area, centre, radius)


def _look_at(area: bpy.types.Area, centre: Floats, radius: float) -> None:
    space = area.spaces.active
    assert isinstance(space, bpy.types.SpaceView3D)
    aspect = max(area.width, area.height) / max(min(area.width, area.height), 1)
    distance = _BREATHING_ROOM * radius * aspect * space.lens / (_SENSOR_WIDTH / 2)
    assert space.region_3d
    for view in list(space.region_quadviews) or [space.region_3d]:
        if view.view_perspective == "CAMERA":  # Leave the camera where it is.
            view.view_perspective = "PERSP"
        view.view_location = centre.tolist()
        view.view_distance = max(distance, radius + 2 * space.clip_start)

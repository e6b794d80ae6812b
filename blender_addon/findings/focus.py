"""Showing the user one pair: selecting it and looking at where it meets."""

import bpy

from ...core.base import Floats
from ..scene.objects import find_objects
from . import contact, isolation
from .results import Pair, Results

_BREATHING_ROOM = 1.3
_SENSOR_WIDTH = 72.0  # What the viewport's focal length is relative to, in mm.


def select_pair(context: bpy.types.Context, current: Results, pair: Pair) -> None:
    """The body that would be pushed becomes active. An instance is selected through its instancer."""
    owners = [current.instance(name).owner for name in pair]
    isolation.show_only(context, owners)
    select_objects(context, owners)


def select_objects(context: bpy.types.Context, owners: list[int]) -> None:
    assert context.view_layer
    found = find_objects(owners)
    selectable = [found[uid] for uid in owners if uid in found and found[uid].visible_get()]
    for obj in list(context.view_layer.objects.selected):
        obj.select_set(False)
    for obj in selectable:
        obj.select_set(True)
        context.view_layer.objects.active = obj


def frame_pair(context: bpy.types.Context, current: Results, pair: Pair) -> None:
    if context.screen:
        look_at(context, *contact.place_to_look(current.findings[pair], current.body))


def look_at(context: bpy.types.Context, centre: Floats, radius: float) -> None:
    """In the viewport under the mouse, or from elsewhere in every viewport."""
    areas = [context.area] if context.area and context.area.type == "VIEW_3D" else []
    if not areas and context.screen:
        areas = [area for area in context.screen.areas if area.type == "VIEW_3D"]
    for area in areas:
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

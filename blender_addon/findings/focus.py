"""Showing the user one pair: selecting it and looking at where it meets."""

from collections.abc import Collection

import bpy
import numpy as np
from mathutils import Vector

from ...core import AABB, Finding, world_bounds
from ...core.base import Floats, finish
from ..scene.animation.frames import go_to
from ..scene.animation.shown_clip import show_clip
from ..scene.objects import find_objects
from . import contact, isolation, saving, store, vantage
from .kept import AnimatedScan, KeptScan, Pair

_BREATHING_ROOM = 1.3
_NEARER = (1.0, 0.55, 0.3)  # Shares of the distance that frames a contact. A room may have no more.
_SENSOR_WIDTH = 72.0  # What the viewport's focal length is relative to, in mm.


def show_pair(context: bpy.types.Context, current: KeptScan, pair: Pair) -> None:
    """Choose a row: go to its moment if it has one, select the pair and look at where it meets."""
    go_to_moment(current, pair)
    store.switch_to(current)
    current.chosen = pair
    current.keeps_order |= current.is_filling_in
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
    _select(context, current, current.owners(pair))


def _select(context: bpy.types.Context, current: KeptScan, owners: list[int]) -> None:
    assert context.view_layer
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
    finding, segments = current.findings[pair], contact.NO_SEGMENTS
    if current.is_in_view(pair):  # Or else it is where they met when they were scanned.
        (segments,) = finish(contact.outlines([finding], current.body))
    points = segments.mean(axis=1) if len(segments) else np.array([finding.point_a, finding.point_b])
    if not len(segments) and (finding.is_clash or finding.floating) and current.is_in_view(pair):
        segments = contact.inner_box(finding, current.body)  # With no line to look at, show the whole object.
    _look(context, contact.ball_round(finding, current.body, segments), points, current.owners(pair))


def show_object(context: bpy.types.Context, current: KeptScan, name: str, findings: list[Finding]) -> None:
    """Select one body and look at the whole of it, from where most of its findings can be seen."""
    current.tracker.settle()
    if not current.has_body(name) or current.tracker.is_stale(name):
        return
    if context.mode == "OBJECT":
        _select(context, current, [current.instance(name).owner])
    if not context.screen:
        return
    body = current.body(name)
    box: AABB = world_bounds(body.shape, body.matrix)
    points = np.array([box.center] if current.timeline else [each.point_b for each in findings])
    _look(
        context,
        (box.center, float(np.linalg.norm(box.extents))),
        points,
        [current.instance(name).owner],
        True,
    )


def _look(
    context: bpy.types.Context,
    ball: tuple[Floats, float],
    points: Floats,
    own: Collection[int],
    whole: bool = False,
) -> None:
    """Unless the `whole` ball must show, the eye may come nearer to get past what is in the way."""
    assert context.screen
    centre, radius = ball
    is_in_viewport = context.area and context.area.type == "VIEW_3D"
    for area in [context.area] if is_in_viewport else context.screen.areas:
        if not area or not isinstance(space := area.spaces.active, bpy.types.SpaceView3D):
            continue
        aspect = max(area.width, area.height) / max(min(area.width, area.height), 1)
        distance = _BREATHING_ROOM * radius * aspect * space.lens / (_SENSOR_WIDTH / 2)
        distance = max(distance, radius + 2 * space.clip_start)
        main = space.region_3d
        assert main
        for view in list(space.region_quadviews) or [main]:
            if view.view_perspective == "CAMERA":  # Leave the camera where it is.
                view.view_perspective = "PERSP"
            view.view_location, view.view_distance = centre.tolist(), distance
        if main.lock_rotation:
            continue
        if found := vantage.clear_view(
            context,
            space,
            points,
            own,
            ball,
            [distance] if whole else [share * distance for share in _NEARER],
        ):
            direction, main.view_distance = found
            main.view_rotation, main.view_perspective = (
                Vector(direction.tolist()).to_track_quat("Z", "Y"),
                "PERSP",
            )

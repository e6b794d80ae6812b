"""Settle on Blender's objects. An error or a cancel at any step puts everything back."""

import time
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...core.base import Floats, Job
from ...core.solve import Joints, settle_movers
from ..scene.objects import find_objects, unique_name
from ..scene.request import Request
from ..ui.summary import Summary
from .anchors import Groups
from .move_review import MoveReview
from .moves import ROOMS, body_names, group_to_move, meetings, named
from .poses import Poses, free_axes, why_not_turned

_FRAME_SECONDS = 0.04


def settle(chosen: Collection[Any], request: Request, friction: float, is_shown: bool) -> Job[Summary]:
    """With `is_shown`, the objects follow the solver as it goes."""
    reading = yield from request.read()
    move_group = group_to_move(chosen, reading, None)
    summary, reasons = Summary("Settled", 0), move_group.held | move_group.unread
    if not len(move_group):
        summary.add_reasons(reasons)
        return summary
    review = yield from MoveReview.of(move_group, request)
    groups = Groups(move_group, review)
    objects = list(map(find_objects(set(move_group.mover_uids)).__getitem__, move_group.mover_uids))
    poses, joints, shown_at = Poses(move_group.mover_uids), _joints(objects, groups), 0.0

    def show(motions: Floats) -> None:
        nonlocal shown_at
        if is_shown and time.perf_counter() > shown_at + _FRAME_SECONDS:
            poses.move(motions[groups.of_mover])
            shown_at = time.perf_counter()

    with ExitStack() as undo:
        undo.callback(poses.restore)
        scene = reading.bodies, groups.of_body, joints, request.tolerance
        settled = yield from settle_movers(*scene, friction, review.obstacles(reading), show)
        poses.move(settled.motions[groups.of_mover])
        rooms = body_names(reading, settled.rooms)
        met = yield from meetings(move_group, review, request, (yield from request.read()), rooms)

        masks = settled.is_unsupported, settled.has_fallen, settled.is_wedged, settled.is_restless
        has_moved = (settled.motions != np.eye(4)).any(axis=(1, 2))
        is_touching = np.isin(
            np.arange(groups.count),
            groups.of_mover[np.isin(move_group.mover_names, [name for name, _ in met])],
        )
        unsupported, fallen, wedged, restless, moved, adrift = (
            named(move_group, mask[groups.of_mover]) for mask in (*masks, has_moved, ~is_touching)
        )
        held = {
            name: why for name, why in review.ignored(move_group).items() if name in unsupported
        } | groups.reasons
        summary = Summary("Settled", len(moved))
        summary.add("Nothing to land on", unsupported - held.keys())
        summary.add("Fell off the world, and put back", fallen)
        summary.add("No room to get out of a clash", wedged)
        summary.add("Still moving, so settle again", restless)
        summary.add(
            "Landed in a clash", moved & {name for name, found in met if found.is_clash and not found.assumed}
        )
        summary.add("Could not be placed in contact", moved & adrift)
        summary.add_reasons(reasons | held)
        summary.add(
            "Not turned", [f"{unique_name(obj)} {why}" for obj in objects if (why := why_not_turned(obj))]
        )
        summary.add(ROOMS, rooms)
        for channel, unkeyed in zip(("location", "rotation"), poses.key(), strict=True):
            summary.add_unkeyed(list(map(unique_name, unkeyed)), channel)
        undo.pop_all()
    return summary


def _joints(objects: list[Any], groups: Groups) -> Joints:
    """Objects that go as one may turn only if none of them has a lock."""
    origin, own_axis = np.zeros((2, groups.count, 3))
    axes, is_alone = np.tile(np.eye(3), (groups.count, 1, 1)), np.bincount(groups.of_mover) == 1
    for obj, group in zip(objects, groups.of_mover.tolist(), strict=True):
        if is_alone[group]:
            origin[group], (axes[group], own_axis[group]) = obj.matrix_world.translation, free_axes(obj)
        elif any(obj.lock_location) or any(obj.lock_rotation) or why_not_turned(obj):
            axes[group] = 0
    return Joints(origin, groups.freedom_without(groups.anchored), axes, own_axis)

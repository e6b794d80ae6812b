"""Settle on Blender's objects. An error or a cancel at any step puts everything back."""

import time
from collections.abc import Collection
from contextlib import ExitStack
from typing import Any

import numpy as np

from ...core.base import Floats, Job
from ...core.solve import Joints, settle_movers
from ..scene.objects import unique_name
from ..scene.request import Request
from ..ui.summary import Summary
from .anchors import Groups
from .locks import free_axes, why_not_turned
from .move_review import MoveReview
from .moves import ROOMS, body_names, clashing, findings_of, group_to_move
from .poses import Poses

_FRAME_SECONDS = 0.04


def settle(chosen: Collection[Any], request: Request, friction: float, is_shown: bool) -> Job[Summary]:
    """With `is_shown`, the objects follow the solver as it goes."""
    reading = yield from request.read()
    move_group = group_to_move(chosen, reading)
    summary, reasons = Summary("Settled", 0), move_group.held | move_group.unread
    if not len(move_group):
        summary.add_reasons(reasons)
        return summary
    review = yield from MoveReview.of(move_group, request)
    groups = Groups(move_group, review)
    objects = move_group.objects
    poses, joints, shown_at = Poses(objects), _joints(objects, groups), 0.0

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
        met = yield from findings_of(move_group, review, request, (yield from request.read()), rooms)

        unsupported = groups.names(settled.is_unsupported)
        moved = groups.names((settled.motions != np.eye(4)).any(axis=(1, 2)))
        in_contact = groups.names(groups.holding({name for name, _ in met}))
        ignored = {name: why for name, why in review.ignored(move_group).items() if name in unsupported}
        held = ignored | groups.reasons

        summary = Summary("Settled", len(moved))
        summary.add("Nothing to land on", unsupported - held.keys())
        summary.add("Fell off the world, and put back", groups.names(settled.has_fallen))
        summary.add("No room to get out of a clash", groups.names(settled.is_wedged))
        summary.add("Still moving, so settle again", groups.names(settled.is_restless))
        summary.add("Landed in a clash", moved & clashing(met))
        summary.add("Could not be placed in contact", moved - in_contact)
        summary.add_reasons(reasons | held)
        summary.add(
            "Not turned", [f"{unique_name(obj)} {why}" for obj in objects if (why := why_not_turned(obj))]
        )
        summary.add(ROOMS, rooms)
        summary.add_unkeyed(poses.key())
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

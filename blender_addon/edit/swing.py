"""How far a hinge can swing in Blender's scene, and Turn to Contact.

What turns with a hinge is not told from the hierarchy, which constraints, drivers and skin weights overrule.
The hinge is given a trial turn, and what followed it is what turns.
"""

import math
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import NamedTuple

import bpy
import numpy as np

from ...core import Body, FreeTurn, Mesh
from ...core.base import ROUNDING, Bools, Floats, Ints, Job, finish, norm
from ...core.solve import TurnStop, free_turn_job
from ..scene.reading import SceneBodies
from ..scene.request import Request
from ..scene.stored_review import read_review
from ..ui.summary import Summary
from ..ui.wording import angle_text
from .hinge import Hinge
from .locks import active_constraints
from .move_review import MoveReview, in_the_way_of_a_turn
from .moves import ROOMS
from .poses import Poses

_TRIALS = (0.3, -0.3, 0.03, -0.03)  # In radians. A constraint may allow only some.
_RIGID = 1e-3  # Of its travel: a vertex that strays less from a rigid turn makes one.


class HeldError(ValueError):
    """The hinge cannot be turned. `reason` completes a sentence that starts with its name."""

    def __init__(self, hinge: Hinge, reason: str) -> None:
        super().__init__(f"{hinge.name} {reason}")
        self.reason = reason


@dataclass(frozen=True)
class Swing:
    hinge: Hinge
    free: FreeTurn
    tip: Floats  # As far from the axis as what turns reaches, and half way along it.
    owners: set[int]  # The objects that turn.
    troubles: dict[str, set[str]]  # What the user should know, each with the objects that it is about.

    @classmethod
    def of(cls, hinge: Hinge, request: Request) -> Job["Swing"]:
        """The request's clearance is the gap to stop at. The hinge must be where it started."""
        assert bpy.context.scene
        if hinge.object.library or hinge.owner.is_property_readonly(hinge.path):
            raise HeldError(hinge, "is linked from another file")
        if not hinge.axis.any():
            raise HeldError(hinge, "has zero scale")
        reading = yield from request.read()
        parts, irregular = _split(reading, *_trial_turn(hinge, request))
        bodies = [part.body for part in parts]
        moving, source = np.array([part.turns for part in parts]), np.array([part.source for part in parts])
        if not moving.any():
            reasons = "".join(f". {name} {why}" for name, why, _ in reading.skipped if name == hinge.name)
            raise ValueError(f"Nothing that turns rigidly with {hinge.name} has a shape to check{reasons}")
        review = read_review(bpy.context.scene)
        rule = in_the_way_of_a_turn(review, reading)

        def wanted(first: Ints, second: Ints) -> Bools:
            return rule(source[first], source[second]) if rule else np.ones(len(first), dtype=bool)

        free = yield from free_turn_job(
            bodies, moving, hinge.origin, hinge.axis, request.clearance, request.tolerance, wanted
        )
        turning = [reading.instances[index] for index in source[moving].tolist()]
        troubles = {
            "Not checked where it bends or moves in another way": irregular,
            "Could not be checked": {each.name for each in reading.skipped if each.is_broken},
            "Ignored, so nothing is in its way": {
                each.name for each in turning if each.owner in review.objects
            },
            ROOMS: set(free.rooms),
        }
        tip = _tip([part.body for part in parts if part.turns], hinge)
        return cls(hinge, free, tip, {each.owner for each in turning}, troubles)

    def stop(self, angle: float) -> TurnStop | None:
        """What is in the way of a turn that way."""
        return self.free.low_stop if angle < 0 else self.free.high_stop

    def review(self, request: Request) -> Job[MoveReview]:
        """The accepted pairs that a turn takes along."""
        return MoveReview.of_movers(
            lambda uids: {uid: 0 if uid in self.owners else -1 for uid in uids},
            replace(request, clearance=0.0),
        )

    def summary(self, headline: str) -> Summary:
        summary = Summary(headline)
        for trouble, names in self.troubles.items():
            summary.add(trouble, names)
        return summary

    def turned(self, angle: float, wish: float) -> Summary:
        """For a turn by `angle`, where `wish` was asked for."""
        headline = f"Turned {self.hinge.name} by {angle_text(angle)} about its {self.hinge.letter} axis"
        if (stop := self.stop(wish)) and angle == (self.free.low if wish < 0 else self.free.high):
            return self.summary(f"{headline}, to where {stop_text(stop, self.hinge)}")
        return self.summary(f"{headline}, as far as its constraint allows" if angle != wish else headline)


def stop_text(stop: TurnStop, hinge: Hinge) -> str:
    return f"{'it' if stop.moving == hinge.name else stop.moving} meets {stop.fixed}"


def unlocked_swing(hinge: Hinge, request: Request) -> Job[Swing]:
    if hinge.is_locked():
        raise HeldError(hinge, f"is locked about its {hinge.letter} axis")
    return (yield from Swing.of(hinge, request))


def turn_to_contact(hinge: Hinge, request: Request, wish: float) -> Job[Summary]:
    """Turn by the angle `wish`, or as much of it as is free. An error or a cancel puts it back."""
    try:
        swing = yield from unlocked_swing(hinge, request)
    except HeldError as error:
        summary = Summary("Turned", 0)
        summary.add_reasons({hinge.name: error.reason})
        return summary
    angle = hinge.allowed(min(max(wish, swing.free.low), swing.free.high))
    if not swing.stop(wish) and math.isclose(abs(angle), math.tau, rel_tol=1e-6):
        summary = swing.summary("Turned 0 objects")
        summary.add(f"Nothing is in the way about the {hinge.letter} axis of", [hinge.name])
        return summary
    review, start = (yield from swing.review(request)), Poses([hinge.object])
    with ExitStack() as undo:
        undo.callback(hinge.restore)
        hinge.turn(angle)
        yield from review.carry()
        summary = swing.turned(angle, wish)
        summary.add_unkeyed(start.key())
        undo.pop_all()
    return summary


def _trial_turn(hinge: Hinge, request: Request) -> tuple[SceneBodies, Floats]:
    """The scene after a short turn, and that turn's matrix. There is no pause, so it is never seen."""
    try:
        for angle in _TRIALS:
            if hinge.follows(angle):
                return finish(request.read()), hinge.motion(angle)
        is_still = hinge.shown_angle() is not None
    finally:
        hinge.restore()
    if active_constraints(hinge.owner):
        raise HeldError(hinge, "is held by a constraint")
    if hinge.object.hide_viewport:  # Blender then does not work out where it is.
        raise HeldError(hinge, "is disabled in viewports")
    if is_still or hinge.bone:
        raise HeldError(hinge, "is posed by a driver, a simulation or the rest of its rig")
    raise HeldError(hinge, "would be stretched by its parent's uneven scale")


class _RigidPart(NamedTuple):
    body: Body
    turns: bool
    source: int  # The body of the reading that it is all or part of.


def _split(before: SceneBodies, after: SceneBodies, motion: Floats) -> tuple[list[_RigidPart], set[str]]:
    """The parts that turn or stay as a whole, and the names of the bodies that bend."""
    later = {body.name: body for body in after.bodies}
    parts, irregular = [], set()
    for index, body in enumerate(before.bodies):
        moved, mesh = later.get(body.name, body), body.shape
        if moved.shape is mesh and moved.matrix.tobytes() == body.matrix.tobytes():
            parts.append(_RigidPart(body, False, index))
            continue
        assert isinstance(mesh, Mesh) and isinstance(moved.shape, Mesh)
        is_remeshed = moved.shape.vertices.shape != mesh.vertices.shape
        if is_remeshed:  # As by a Boolean. Its matrix tells whether it turns.
            irregular.add(body.name)
        start, end = _points(body), _points(replace(moved, shape=mesh) if is_remeshed else moved)
        turned = motion[:3, :3] @ start + motion[:3, 3:]
        travel = norm(turned - start)
        slack = _RIGID * travel + 8 * ROUNDING * max(np.abs(start).max(), np.abs(body.matrix[:3, 3]).max())
        turns, stays = ((norm(end - each) <= slack)[mesh.triangles].all(axis=1) for each in (turned, start))
        if turns.all() or stays.all():
            parts.append(_RigidPart(body, bool(turns.all()), index))
            continue
        if not (turns | stays).all():
            irregular.add(body.name)
        for faces, is_turning in (turns, True), (stays & ~turns, False):
            if faces.any():
                part = replace(body, shape=Mesh(mesh.vertices, mesh.triangles[faces]))
                parts.append(_RigidPart(part, is_turning, index))
    return parts, irregular


def _points(body: Body, used: bool = False) -> Floats:
    """Its vertices in the world, (3, n): all, or those that its faces use."""
    assert isinstance(body.shape, Mesh)
    vertices = body.shape.vertices[np.unique(body.shape.triangles)] if used else body.shape.vertices
    return body.matrix[:3, :3] @ vertices.T + body.matrix[:3, 3:]


def _tip(bodies: list[Body], hinge: Hinge) -> Floats:
    arms = np.hstack([_points(body, used=True) for body in bodies]) - hinge.origin[:, None]
    along = hinge.axis @ arms
    arms -= hinge.axis[:, None] * along
    tip: Floats = hinge.origin + arms[:, norm(arms).argmax()] + hinge.axis * (along.min() + along.max()) / 2
    return tip

"""Easing a garment out of obstacles: one tactic after another, until one clears it without tearing it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...base import Floats, Job, Steps, checked_length, reporting
from ...world import Body
from .attempt import Attempt, EaseSettings
from .cloth_mesh import ClothMesh
from .exits import Tactic
from .garment import Garment
from .obstacles import PREPARING, Obstacles
from .self_contact import SelfContact
from .thin_solids import with_single_walls

_BARELY = 0.15  # Of the gap: what some plans clear first.
_SPARE, _SPARE_IN_MOTION = 0.15, 0.5  # Of the gap. What is spare at one moment also serves those round it.


class _Plan(NamedTuple):
    tactic: Tactic
    runs: list[tuple[Obstacles, float]]  # Each with its gap. One goes on from the last.
    cautious: bool = False


class Eased(NamedTuple):
    offsets: Floats  # (n, 3), for the first image.
    clips: bool


def ease_out(garment: Garment, bodies: Sequence[Body], gap: float, falloff: float = 0.0) -> Job[Floats]:
    """Offsets (n, 3) for the first image, which the garment is left showing. Some clipping may remain.

    The move fades out within `falloff` of the clipping. At 0, that is chosen from the clipping's depth.
    """
    settings = EaseSettings(checked_length(falloff, "falloff"), _SPARE, SelfContact(garment).parted)
    return (yield from _ease(garment, bodies, gap, settings)).offsets


def ease_further(
    garment: Garment,
    earlier: Floats,
    bodies: Sequence[Body],
    gap: float,
    falloff: float = 0.0,
    briefly: bool = False,
) -> Job[Eased]:
    """The same for a moment of an animation, when the garment has the (n, 3) offsets of `earlier` moments.

    The result is what to add to those. It also parts the faces that they have made cross.
    If the first tactic fails, `briefly` goes straight to the last, cautious one.
    """
    contact = SelfContact(garment.offset_by(-earlier))
    start = yield from reporting(contact.parted(np.zeros_like(earlier.T), earlier.T), PREPARING)

    def parted(safe: Floats, wanted: Floats) -> Steps[Floats]:
        return (yield from contact.parted(start + safe, start + wanted)) - start

    settings = EaseSettings(checked_length(falloff, "falloff"), _SPARE_IN_MOTION, parted)
    parting = start.T - earlier
    if not bodies:
        garment.show(parting)
        return Eased(parting, clips=False)
    eased = yield from _ease(garment.offset_by(parting), bodies, gap, settings, briefly)
    return eased._replace(offsets=parting + eased.offsets)


def _ease(
    garment: Garment, bodies: Sequence[Body], gap: float, settings: EaseSettings, briefly: bool = False
) -> Job[Eased]:
    gap = checked_length(gap, "gap")
    cloth_mesh = yield from reporting(ClothMesh.of(garment.images, garment.triangles), PREPARING)
    if gap > cloth_mesh.size:
        raise ValueError("the gap is larger than the garment itself; is it in the right unit?")
    obstacles = yield from Obstacles.of(bodies, cloth_mesh)
    walled = yield from reporting(with_single_walls(bodies, obstacles, cloth_mesh), PREPARING)
    first = (
        (yield from Obstacles.of(walled, cloth_mesh)).in_front_of(len(walled) - 1) if walled else obstacles
    )

    directly = [(first, gap), (obstacles, gap)] if walled else [(obstacles, gap)]
    # In a slot narrower than the gap, cloth that is pushed off one wall lands in the other.
    barely_first = [(first, _BARELY * gap), (obstacles, gap)]
    plans = [
        _Plan(Tactic.OUTWARD, directly),
        *([_Plan(Tactic.OUTWARD, [(obstacles, gap)])] if walled else []),
        _Plan(Tactic.OUTWARD, barely_first),
        _Plan(Tactic.SHORTEST, barely_first),
        _Plan(Tactic.SQUARE, directly),
        # What cannot be cleared is better left than dragged about.
        _Plan(Tactic.OUTWARD, directly, cautious=True),
    ]
    for plan in (plans[0], plans[-1]) if briefly else plans:
        attempt = Attempt(garment, cloth_mesh, settings, plan.tactic, plan.cautious)
        for run in plan.runs:
            trial = yield from attempt.run(*run, "Easing out" if plan is plans[0] else "Trying another way")
        if not trial.clips:
            break
    garment.show(trial.offsets.T)
    return Eased(trial.offsets.T, trial.clips)

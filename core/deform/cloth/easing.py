"""Easing a garment out of obstacles: one tactic after another, until one clears it without tearing it."""

from collections.abc import Sequence
from typing import NamedTuple

from ...base import Floats, Job, Progress, checked_length, reporting
from ...world import Body
from .attempt import Attempt
from .exits import Tactic
from .garment import ClothMesh, Garment
from .obstacles import Obstacles
from .thin_solids import with_single_walls

_BARELY = 0.15  # Of the gap.


class _Plan(NamedTuple):
    tactic: Tactic
    runs: list[tuple[Obstacles, float]]  # Each with its gap. One goes on from the last.
    cautious: bool = False


def ease_out(garment: Garment, bodies: Sequence[Body], gap: float, falloff: float = 0.0) -> Job[Floats]:
    """Offsets (n, 3) for the first image, which the garment is left showing. Some clipping may remain.

    The move fades out within `falloff` of the clipping. At 0, that is chosen from the clipping's depth.
    """
    gap, falloff = checked_length(gap, "gap"), checked_length(falloff, "falloff")
    preparing = Progress("Preparing meshes", 1.0)
    cloth_mesh = yield from reporting(ClothMesh.of(garment.images, garment.triangles), preparing)
    if gap > cloth_mesh.size:
        raise ValueError("the gap is larger than the garment itself; is it in the right unit?")
    obstacles = yield from Obstacles.of(bodies, cloth_mesh)
    walled = yield from reporting(with_single_walls(bodies, obstacles, cloth_mesh), preparing)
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
    for plan in plans:
        attempt = Attempt(garment, cloth_mesh, falloff, plan.tactic, plan.cautious)
        for run in plan.runs:
            trial = yield from attempt.run(*run, "Easing out" if plan is plans[0] else "Trying another way")
        if not trial.clips:
            break
    garment.show(trial.offsets.T)
    return trial.offsets.T

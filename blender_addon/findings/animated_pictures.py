"""Pictures of animated clashes, each at its worst moment."""

from collections.abc import Callable, Collection, Sequence

from ...core import Finding
from ...core.base import Job, reporting
from ...core.results import AnimatedFinding
from ..scene.animation.frames import frame_restored, go_to, play_simulations
from ..scene.reading import SceneBodies
from .pictures import draw_pictures, drawing


def draw_worst_moments(
    read: Callable[[Collection[int] | None], Job[SceneBodies]], findings: Sequence[Finding]
) -> Job[dict[Finding, bytes]]:
    """However this ends, the scene is back at its frame."""
    pictures: dict[Finding, bytes] = {}
    animated = [finding for finding in findings if isinstance(finding, AnimatedFinding)]
    if not animated:
        return pictures
    with frame_restored():
        last = int(max(finding.worst_frame for finding in animated)) + 1
        yield from play_simulations(last)
        for done, finding in enumerate(animated):
            progress = drawing(done / len(animated))
            go_to(finding.worst_frame)
            bodies = {body.name: body for body in (yield from reporting(read(None), progress)).bodies}
            pictures |= yield from reporting(draw_pictures(bodies.get, [finding]), progress)
    return pictures

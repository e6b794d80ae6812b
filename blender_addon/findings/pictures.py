"""The pictures of HTML and BCF reports. They are drawn from bodies, so nothing is added to the scene."""

from collections.abc import Callable, Collection, Sequence

import numpy as np

from ...core import Finding
from ...core.base import Job, Progress, reporting
from ...core.formats import draw_clash
from ...core.results import AnimatedFinding, FindingKey, FindingPicture
from ..scene.animation.frames import frame_restored, go_to, play_simulations
from ..scene.animation.playback import ClipPlayer
from ..scene.animation.unkeyed import Values
from ..scene.reading import SceneBodies
from . import contact

_STAR = 0.15 * np.stack([-np.eye(3), np.eye(3)], axis=1)


def _drawing(fraction: float) -> Progress:
    return Progress("Drawing pictures", fraction)


def draw_pictures(reading: SceneBodies, findings: Sequence[Finding]) -> Job[dict[FindingKey, FindingPicture]]:
    """A pair that has lost one of its bodies gets no picture."""
    pictures, bodies = {}, {body.name: body for body in reading.bodies}
    for done, finding in enumerate(findings):
        yield (progress := _drawing(done / len(findings)))
        if (a := bodies.get(finding.a_text)) and (b := bodies.get(finding.b)):
            (outline,) = yield from reporting(contact.outlines([finding], bodies.__getitem__), progress)
            centre, radius = contact.ball_round(finding, bodies.__getitem__, outline)
            if not len(outline):  # Where faces are flush they do not cross, so a star marks the place.
                outline = finding.point_b + radius * _STAR
            pictures[finding.key] = yield from reporting(draw_clash(a, b, outline, centre, radius), progress)
    return pictures


def draw_worst_moments(
    read: Callable[[Collection[int] | None], Job[SceneBodies]],
    findings: Sequence[Finding],
    neutral: Values | None = None,
) -> Job[dict[FindingKey, FindingPicture]]:
    """Animated clashes, each at its worst moment. However this ends, the scene is back as it was.

    `neutral` is for the `ClipPlayer`.
    """
    pictures: dict[FindingKey, FindingPicture] = {}
    animated = [finding for finding in findings if isinstance(finding, AnimatedFinding)]
    if not animated:
        return pictures
    player = ClipPlayer(neutral) if animated[0].clip else None
    with player.restoring() if player else frame_restored():
        for name in dict.fromkeys(finding.clip for finding in animated):
            if player and (clip := player.named(name)):
                player.play(clip.parts)
            of_clip = [finding for finding in animated if finding.clip == name]
            yield from play_simulations(int(max(finding.worst_frame for finding in of_clip)) + 1)
            for finding in of_clip:
                progress = _drawing(len(pictures) / len(animated))
                go_to(finding.worst_frame)
                reading = yield from reporting(read(None), progress)
                pictures |= yield from reporting(draw_pictures(reading, [finding]), progress)
    return pictures

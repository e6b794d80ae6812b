"""The pictures of the HTML report. They are drawn from bodies, so nothing is added to the scene."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core import Body, Finding
from ...core.base import Job, Progress, reporting
from ...core.formats import draw_clash
from . import contact

_STAR = 0.15 * np.stack([-np.eye(3), np.eye(3)], axis=1)


def drawing(fraction: float) -> Progress:
    return Progress("Drawing pictures", fraction)


def draw_pictures(
    find_body: Callable[[str], Body | None], findings: Sequence[Finding]
) -> Job[dict[Finding, bytes]]:
    """A pair that has lost one of its bodies gets no picture."""
    pictures = {}
    for done, finding in enumerate(findings):
        yield (progress := drawing(done / len(findings)))
        if (a := find_body(finding.a)) and (b := find_body(finding.b)):
            body = {a.name: a, b.name: b}.__getitem__
            (outline,) = yield from reporting(contact.outlines([finding], body), progress)
            centre, radius = contact.ball_round(finding, body, outline)
            if not len(outline):  # Where faces are flush they do not cross, so a star marks the place.
                outline = finding.point_b + radius * _STAR
            pictures[finding] = yield from reporting(draw_clash(a, b, outline, centre, radius), progress)
    return pictures

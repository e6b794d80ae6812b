"""The pictures of the HTML report. They are drawn from bodies, so nothing is added to the scene."""

from collections.abc import Callable, Sequence

import numpy as np

from ...core import Body, Finding
from ...core.jobs import finish
from ...core.report.pictures import draw_clash
from . import contact

_STAR = 0.15 * np.stack([-np.eye(3), np.eye(3)], axis=1)


def draw_pictures(
    find_body: Callable[[str], Body | None], findings: Sequence[Finding]
) -> dict[Finding, bytes]:
    """A pair that has lost one of its bodies gets no picture."""
    pictures = {}
    for finding in findings:
        if (a := find_body(finding.a)) and (b := find_body(finding.b)):
            body = {a.name: a, b.name: b}.__getitem__
            (outline,) = finish(contact.outlines([finding], body))
            centre, radius = contact.ball_round(finding, body, outline)
            if not len(outline):  # Where faces are flush they do not cross, so a star marks the place.
                outline = finding.point_b + radius * _STAR
            pictures[finding] = draw_clash(a, b, outline, centre, radius)
    return pictures

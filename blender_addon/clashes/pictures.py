"""The pictures of the HTML report. They are drawn from bodies, so nothing is added to the scene."""

from collections.abc import Callable, Sequence

from ...core import Body, Finding
from ...core.jobs import finish
from ...core.report.pictures import draw_clash
from . import contact


def draw_pictures(
    find_body: Callable[[str], Body | None], findings: Sequence[Finding]
) -> dict[Finding, bytes]:
    """A pair that has lost one of its bodies gets no picture."""
    pictures = {}
    for finding in findings:
        if (a := find_body(finding.a)) and (b := find_body(finding.b)):
            body = {a.name: a, b.name: b}.__getitem__
            (outline,) = finish(contact.outlines([finding], body))
            pictures[finding] = draw_clash(a, b, outline, *contact.ball_round(finding, body, outline))
    return pictures

"""The chosen pair in the viewport, drawn only while the scene stands at its worst moment."""

import bpy
import numpy as np

from ....core.base import Floats
from ....core.results import AnimatedFinding
from ...findings.verdicts import LOOKS, measure
from ...ui.drawing import Item, Labels, Lines, Overlay, Points
from . import results

_picture: dict[AnimatedFinding, list[Item]] = {}


def choose(finding: AnimatedFinding, outline: Floats, scene: bpy.types.Scene) -> None:
    look = LOOKS[finding.verdict]
    segments = outline if finding.is_clash else np.array([[finding.point_a, finding.point_b]])
    figure = {"near": "gap ", "penetrating": "depth ", "contained": "depth "}.get(finding.verdict, "")
    _picture.clear()
    _picture[finding] = [
        Lines(segments, look.color, 3, dashed=finding.verdict != "penetrating"),
        Points(finding.point_b, look.color, 10, look.marker),
        Labels(finding.point_b, [figure + measure(finding, scene)], look.color),
    ]


def _compose(context: bpy.types.Context) -> list[Item]:
    current = results.shown_in(context)
    if not current or current.is_outdated or not (finding := current.chosen_finding):
        return []
    assert context.scene
    is_now = abs(context.scene.frame_current + context.scene.frame_subframe - finding.worst_frame) < 1e-6
    return _picture.get(finding, []) if is_now else []


_overlay = Overlay(_compose)
show = _overlay.show


def hide() -> None:
    _picture.clear()
    _overlay.hide()

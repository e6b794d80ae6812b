"""The parts of the findings panels that concern the review. Its operators are in `review`."""

from typing import Any

import bpy

from ...core import Finding
from ...core.results import AnimatedFinding
from ..ui.sidebar import draw_wrapped
from ..ui.units import format_length
from . import isolation, listing
from .standing import ReviewStatus

_MOST_RESOLVED = 5


def draw_filters(layout: Any, standing: ReviewStatus, shown: Any) -> None:
    if standing.accepted:
        row = layout.split(factor=0.88, align=True)
        row.prop(shown, "show_accepted", text=f"{len(standing.accepted):,} Accepted", translate=False)
        row.label(icon="CHECKMARK")
    if standing.ignored:
        layout.label(text=f"{len(standing.ignored):,} Ignored", icon="HIDE_ON", translate=False)


def draw_changes(layout: Any, context: bpy.types.Context, standing: ReviewStatus) -> None:
    if not standing.has_earlier:
        return
    counts = {"new": standing.new, "worse": standing.worse, "resolved": standing.resolved}
    changes = ", ".join(f"{len(pairs):,} {word}" for word, pairs in counts.items() if pairs)
    box = layout.box()
    draw_wrapped(box, context, f"Since the scan before: {changes or 'nothing new or resolved'}")
    if standing.new or standing.worse or listing.state().only_new:
        box.prop(listing.state(), "only_new")
    for a, b in standing.resolved[:_MOST_RESOLVED]:
        draw_wrapped(box, context, f"Resolved: {a}, {b}", "CHECKMARK")
    if (more := len(standing.resolved) - _MOST_RESOLVED) > 0:
        draw_wrapped(box, context, f"And {more:,} more", "BLANK1")


def draw_acceptance(
    layout: Any, context: bpy.types.Context, standing: ReviewStatus, finding: Finding
) -> None:
    assert context.scene
    acceptance, is_accepted = standing.review.acceptance(finding), standing.word(finding) == "accepted"
    if acceptance:
        level = acceptance.level
        length = format_length(level.intrusion or level.gap, context.scene)
        text = "Accepted" if is_accepted else f"Worse than when it was accepted ({level.verdict}, {length})"
        note = f": {acceptance.note}" if acceptance.note else ""
        draw_wrapped(layout, context, text + note, "CHECKMARK" if is_accepted else "ERROR")
    row = layout.row(align=True)
    is_animated = isinstance(finding, AnimatedFinding)
    label, icon = ("Note…", "TEXT") if is_accepted else ("Accept…", "CHECKMARK")
    row.operator("elbowroom.accept_finding", text=label, icon=icon).animated = is_animated
    if is_accepted:
        row.operator("elbowroom.reopen_finding", text="Reopen", icon="LOOP_BACK").animated = is_animated
    if not is_animated and not isolation.is_on():
        (layout if is_accepted else row).operator("elbowroom.isolate_pair", text="Isolate", icon="SOLO_OFF")


def draw_way_back(layout: Any) -> None:
    if isolation.is_on():
        layout.operator("elbowroom.isolate_pair", text="Show Everything Again", icon="SOLO_ON", depress=True)

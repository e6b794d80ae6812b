"""The parts of the findings panel that concern the review. Its operators are in `features/review`."""

from functools import partial
from typing import Any

import bpy

from ...core import Finding
from ...core.results import AnimatedFinding, limit_text
from ..scene.animation.shown_clip import shown_clip
from ..ui.sidebar import draw_wrapped
from ..ui.units import format_distance
from . import isolation
from .status import ReviewStatus

_MOST_RESOLVED = 5


def draw_filters(layout: Any, status: ReviewStatus, shown: Any) -> None:
    for keys, toggle, label, icon in (
        (status.accepted, "show_accepted", "Accepted", "CHECKMARK"),
        (status.allowed, "show_allowed", "Allowed", "PRESET"),
        (status.known, "show_known", "Known from Rest Pose", "ARMATURE_DATA"),
    ):
        if keys:
            row = layout.split(factor=0.88, align=True)
            row.prop(shown, toggle, text=f"{len(keys):,} {label}", translate=False)
            row.label(icon=icon)
    if status.ignored:
        layout.label(text=f"{len(status.ignored):,} Ignored", icon="HIDE_ON", translate=False)


def draw_changes(layout: Any, context: bpy.types.Context, status: ReviewStatus, shown: Any) -> None:
    if not status.has_earlier:
        return
    counts = {"new": status.new, "worse": status.worse, "resolved": status.resolved}
    changes = ", ".join(f"{len(pairs):,} {word}" for word, pairs in counts.items() if pairs)
    box = layout.box()
    draw_wrapped(box, context, f"Since the scan before: {changes or 'nothing new or resolved'}")
    if status.new or status.worse or shown.only_new:
        box.prop(shown, "only_new")
    for key in status.resolved[:_MOST_RESOLVED]:
        draw_wrapped(box, context, f"Resolved: {key.text}", "CHECKMARK")
    if (more := len(status.resolved) - _MOST_RESOLVED) > 0:
        draw_wrapped(box, context, f"And {more:,} more", "BLANK1")


def draw_acceptance(layout: Any, context: bpy.types.Context, status: ReviewStatus, finding: Finding) -> None:
    assert context.scene
    acceptance, is_accepted = status.review.acceptance(finding), status.word(finding) == "accepted"
    if acceptance:
        level = acceptance.level
        length = format_distance(level.intrusion or level.gap, context.scene)
        text = "Accepted" if is_accepted else f"Worse than when it was accepted ({level.verdict}, {length})"
        note = f": {acceptance.note}" if acceptance.note else ""
        draw_wrapped(layout, context, text + note, "CHECKMARK" if is_accepted else "ERROR")
    if finding.floating:
        layout.operator("elbowroom.drop_floating", text="Drop", icon="TRIA_DOWN_BAR")
    elif finding.key in status.allowed:
        draw_wrapped(layout, context, "Allowed by a rule", "PRESET")
    elif finding.is_clash:
        for rule in status.review.rules_for(finding.key) if not finding.provisional else ():
            limit = limit_text(rule, partial(format_distance, scene=context.scene))
            draw_wrapped(layout, context, f"A rule allows it only {limit}", "PRESET")
        layout.operator("elbowroom.allow_like_finding", text="Allow All Like This", icon="PRESET")
    row = layout.row(align=True)
    is_animated = isinstance(finding, AnimatedFinding)
    label, icon = ("Note…", "TEXT") if is_accepted else ("Accept…", "CHECKMARK")
    row.operator("elbowroom.accept_finding", text=label, icon=icon).animated = is_animated
    if is_accepted:
        row.operator("elbowroom.reopen_finding", text="Reopen", icon="LOOP_BACK").animated = is_animated
    if not isolation.is_on():
        (layout if is_accepted else row).operator("elbowroom.isolate_pair", text="Isolate", icon="SOLO_OFF")


def draw_way_back(layout: Any, context: bpy.types.Context) -> None:
    if clip := shown_clip(context.scene):
        draw_wrapped(layout, context, f"Showing the clip {clip}", "ACTION")
        layout.operator("elbowroom.leave_clip", icon="LOOP_BACK", depress=True)
    if isolation.is_on():
        layout.operator("elbowroom.isolate_pair", text="Show Everything Again", icon="SOLO_ON", depress=True)

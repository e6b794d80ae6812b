"""The Review panel: the list of findings, and the details of the chosen one."""

from typing import Any

import bpy

from ....core.results import CLASHES, AnimatedFinding
from ...findings import contact, listing, notices, overlay, review_rows, rows, store
from ...findings.kept import KeptScan, Pair, StillScan
from ...findings.settings import settings_of
from ...findings.verdicts import LOOKS, figures
from ...scene.animation.shown_clip import shown_clip
from ...ui.drawing.view import ui_scale
from ...ui.sidebar import SidebarPanel, draw_wrapped, field, text_width
from ...ui.units import format_distance
from ...ui.wording import frame_text, intervals_text

_MOST_INTERVALS = 6
_MOST_SKIPPED = 20
_BUTTON, _EDGES = 34, 46  # Pixels: a button less its text, and the sidebar less its buttons.


class ELBOWROOM_PT_findings(SidebarPanel):
    bl_label = "Review"

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        assert self.layout
        if not (current := store.listed_in(context)):
            return
        row: Any = self.layout.row(align=True)
        row.prop(settings_of(context), "show_overlay", text="", icon="OVERLAY")
        if current.timeline:
            row.prop(listing.state(current), "show_plot", text="", icon="GRAPH")
        row.operator("elbowroom.rescan", text="", icon="FILE_REFRESH")
        row.operator("elbowroom.export_report", text="", icon="EXPORT").listed = True
        clear = "elbowroom.clear_animation" if current.timeline else "elbowroom.clear_findings"
        row.operator(clear, text="", icon="X")
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        layout, current = self.layout, store.listed_in(context)
        assert layout and context.scene
        if problem := store.of_scene(context.scene).problem:
            box = layout.box()
            draw_wrapped(box, context, problem, "ERROR")
            box.operator("elbowroom.clear_findings", icon="X")
        if not current:
            draw_wrapped(layout, context, "What a scan finds is listed here.")
            if shown_clip(context.scene):
                review_rows.draw_way_back(layout, context)
            return
        shown = listing.state(current)
        if len(store.every_in(context)) > 1:
            layout.row().prop(shown, "kind", expand=True)
        if current.has_a_pair:
            draw_wrapped(layout, context, notices.headline(current))
        for text in notices.warnings(current, context.scene):
            draw_wrapped(layout, context, text, "ERROR")
        if current.request.could_self_check(current.reading):
            offer: Any = layout.operator("elbowroom.rescan", text="Check It Against Itself", icon="VIEWZOOM")
            offer.self_check = True
        if current.findings:
            _draw_list(layout, context, current)
        if current.timeline and current.rows:
            row = layout.row(align=True)
            row.operator("elbowroom.add_clash_markers", text="Add Markers", icon="MARKER_HLT")
            row.operator("elbowroom.remove_clash_markers", text="", icon="TRASH")
        # These come and go, so they are below the list, which must not move under the mouse.
        if not current.is_sorted and not current.is_filling_in:
            layout.operator("elbowroom.sort_findings", text="Sort Again", icon="SORTSIZE")
        if current.is_outdated and not current.tracker.is_checking:
            box = layout.box()
            draw_wrapped(box, context, notices.OUTDATED)
            box.operator("elbowroom.rescan", icon="FILE_REFRESH")
        review_rows.draw_way_back(layout, context)
        if current.chosen:
            box = layout.box()
            review_rows.draw_acceptance(box, context, current.status, current.findings[current.chosen])
            _draw_details(box, context, current, current.chosen)
        review_rows.draw_changes(layout, context, current.status, shown)
        if isinstance(current, StillScan) and current.pushes_left:
            draw_wrapped(layout, context, notices.missing_pushes(current), "TIME")


class ELBOWROOM_PT_list_limits(bpy.types.Panel):
    """List only the findings whose measures are within limits"""

    bl_label = "Limits"
    bl_space_type = "VIEW_3D"
    bl_region_type = "HEADER"  # It is only ever a popover.

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        if not (current := store.listed_in(context)):
            return
        shown, column = listing.state(current), self.layout.column(align=True)
        column.label(text="Clashes with at Least")
        for name in "min_depth", "min_volume", "min_buried", "min_push":
            column.prop(shown, name)
        column.label(text="Pairs Apart by at Most")
        column.prop(shown, "max_gap")
        self.layout.operator("elbowroom.clear_limits", text="Clear", icon="X")


class ELBOWROOM_PT_skipped(SidebarPanel):
    bl_label = "Skipped"
    bl_parent_id = "ELBOWROOM_PT_findings"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        current = store.listed_in(context)
        return bool(current and current.skipped)

    def draw(self, context: bpy.types.Context) -> None:
        current = store.listed_in(context)
        assert self.layout and current
        for name, reason, is_broken in current.skipped[:_MOST_SKIPPED]:
            draw_wrapped(self.layout, context, f"{name} {reason}", "ERROR" if is_broken else "INFO")
        if (more := len(current.skipped) - _MOST_SKIPPED) > 0:
            draw_wrapped(self.layout, context, f"And {more:,} more, which the report lists.")


def _draw_verdicts(layout: Any, context: Any, current: KeptScan) -> None:
    """A button for each verdict that was found, two to a line where they fit."""
    texts = {
        name: f"{current.counts[name]:,} {look.label}" for name, look in LOOKS.items() if current.counts[name]
    }
    widths = {name: text_width(text) / ui_scale() + _BUTTON for name, text in texts.items()}
    left = list(texts)
    while left:
        both = sum(widths[name] for name in left[:2])
        count = 2 if len(left) > 1 and both <= context.region.width / ui_scale() - _EDGES else 1
        line = layout.split(factor=widths[left[0]] / both, align=True) if count == 2 else layout
        for name in left[:count]:
            line.prop(
                listing.state(current),
                f"show_{name}",
                text=texts[name],
                icon=LOOKS[name].icon,
                translate=False,
            )
        del left[:count]


def _draw_list(layout: bpy.types.UILayout, context: bpy.types.Context, current: KeptScan) -> None:
    shown = listing.state(current)
    counts = layout.column(align=True)
    _draw_verdicts(counts, context, current)
    review_rows.draw_filters(counts, current.status, shown)
    if current.timeline and len(current.timeline.clips) > 1:
        layout.prop(shown, "clip", text="", icon="ACTION", placeholder="All Clips")
    row = layout.row(align=True)
    row.prop(shown, "search", text="", icon="VIEWZOOM")
    has_limits = store.filters_of(current).has_limits
    row.popover("ELBOWROOM_PT_list_limits", text="", icon="FILTER")
    if has_limits:
        row.operator("elbowroom.clear_limits", text="", icon="X", depress=True)
    row.prop(shown, "order", text="", icon_only=True)
    row.prop(shown, "by_object", text="", icon="OUTLINER")
    if not current.rows:
        hint = (
            "No listed pair has such a name." if shown.search else "Tick a verdict above to list its pairs."
        )
        if shown.clip and not shown.search:
            hint = "This clip has no listed pair."
        if not current.counts:
            hint = "All that was found is accepted, allowed or ignored."
            hint = "The rest pose has all that is left." if current.status.known else hint
        elif shown.only_new and not shown.search:
            hint = "No listed pair is new or worse."
        elif has_limits and not shown.search:
            hint = "No listed pair is within the limits."
        draw_wrapped(layout, context, hint, "INFO")
        return
    if shown.by_object:
        most = 6
        height: Any = {"rows": min(most, len(current.groups)), "maxrows": most}
        layout.template_list(
            "ELBOWROOM_UL_clash_groups", "", shown, "groups", shown, "active_group", **height
        )
        if current.chosen_group is None:
            return
        button: Any = layout.operator(
            "elbowroom.accept_finding", text=f"Accept All {len(current.rows):,}…", icon="CHECKMARK"
        )
        button.all_listed, button.animated = True, bool(current.timeline)
    table = layout.column(align=True)
    rows.draw_headings(table, context, current, shown)
    table = table.column()
    table.scale_y = rows.ROW_HEIGHT
    height = {"rows": min(overlay.LIST_ROWS, max(len(current.rows), 2)), "maxrows": overlay.LIST_ROWS}
    table.template_list(
        "ELBOWROOM_UL_clashes", "", shown, "rows", shown, "active", item_dyntip_propname="tooltip", **height
    )
    if len(current.rows) > listing.MOST_ROWS:
        draw_wrapped(
            layout, context, f"The first {listing.MOST_ROWS:,} are listed. Search for others.", "INFO"
        )


def _draw_details(
    layout: bpy.types.UILayout, context: bpy.types.Context, current: KeptScan, pair: Pair
) -> None:
    assert context.scene
    finding = current.findings[pair]
    draw_wrapped(layout, context, current.sentence(finding))
    if current.is_stale(pair):
        if not current.tracker.is_checking:
            what = ("It" if finding.region else "One of the two") + ", or the clip," * bool(finding.clip)
            draw_wrapped(layout, context, f"{what} has changed, so this may no longer hold.")
        return
    texts = figures(finding, context.scene)
    if isinstance(finding, AnimatedFinding):
        _draw_moments(layout, context, finding)
        if rest := finding.at_rest:
            intrusion = format_distance(rest.intrusion, context.scene)
            texts["At Rest"] = f"intrusion {intrusion}" if rest.verdict in CLASHES else rest.verdict
    else:
        texts["Tolerance"] = format_distance(finding.tolerance, context.scene)
    column = layout.column(align=True)
    column.scale_y = 0.8
    for label, text in texts.items():
        is_share = label == "Buried" and finding.buried is not None
        field(column, label).label(text=f"{text} of {finding.b}" if is_share else text, translate=False)
    if finding.region:
        layout.operator("elbowroom.select_crossing_faces", icon="EDITMODE_HLT")
    elif isinstance(finding, AnimatedFinding):
        if finding.assumed:
            draw_wrapped(
                layout, context, "The outer object has holes, and was assumed to be solid.", "QUESTION"
            )
    elif finding.assumed:
        _, outer = contact.inner_and_outer(*map(current.body, pair[:2]))
        draw_wrapped(layout, context, f"{outer.name} has holes or no bottom, and was assumed to be solid.")
        button: Any = layout.operator("elbowroom.treat_as_hollow")
        button.body = outer.name
    elif finding.is_clash:
        layout.operator("elbowroom.apply_push", icon="FORWARD")


def _draw_moments(layout: bpy.types.UILayout, context: bpy.types.Context, finding: AnimatedFinding) -> None:
    if finding.clip != shown_clip(context.scene) and finding.clip:
        draw_wrapped(layout, context, f"In {finding.clip}")
    if finding.frames:
        draw_wrapped(layout, context, f"Frames {intervals_text(finding.frames, _MOST_INTERVALS)}")
    worst = "Deepest" if finding.is_clash else "Closest"
    draw_wrapped(layout, context, f"{worst} at frame {frame_text(finding.worst_frame)}:")

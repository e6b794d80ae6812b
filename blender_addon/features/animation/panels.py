"""The Animation and Line of Sight panels."""

import bpy

from ....core.results import AnimatedFinding
from ...findings import review_rows
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.units import format_length
from ...ui.wording import frame_text, intervals_text
from . import listing, results, sight

_MOST_INTERVALS = 6


class ELBOWROOM_PT_animation(SidebarPanel):
    bl_label = "Animation"
    bl_parent_id = "ELBOWROOM_PT_clashes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, scene = self.layout, context.scene
        assert layout and scene
        prefix = "frame_preview" if scene.use_preview_range else "frame"
        row = layout.row(align=True)
        row.prop(scene, f"{prefix}_start", text="Start")
        row.prop(scene, f"{prefix}_end", text="End")
        layout.operator("elbowroom.scan_animation", icon="TIME")


class ELBOWROOM_PT_animated_findings(SidebarPanel):
    bl_label = "Over Time"
    bl_parent_id = "ELBOWROOM_PT_clashes"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return results.shown_in(context) is not None

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        assert self.layout
        row = self.layout.row(align=True)
        row.prop(listing.state(), "show_plot", text="", icon="GRAPH")
        row.operator("elbowroom.export_report", text="", icon="EXPORT")
        row.operator("elbowroom.clear_animation", text="", icon="X")
        row.separator()

    def draw(self, context: bpy.types.Context) -> None:
        layout, current, shown = self.layout, results.latest(), listing.state()
        assert layout and current
        if current.take.has_a_pair:
            draw_wrapped(layout, context, current.headline())
        review_rows.draw_filters(layout, current.standing, shown)
        if current.rows:
            layout.template_list(
                "ELBOWROOM_UL_moments",
                "",
                shown,
                "rows",
                shown,
                "active",
                item_dyntip_propname="tooltip",
                rows=4,
            )
            row = layout.row(align=True)
            row.operator("elbowroom.add_clash_markers", text="Add Markers", icon="MARKER_HLT")
            row.operator("elbowroom.remove_clash_markers", text="", icon="TRASH")
        for text in current.warnings():
            draw_wrapped(layout, context, text, "ERROR")
        if current.chosen_finding:
            box = layout.box()
            draw_wrapped(box, context, current.sentence(current.chosen_finding))
            _draw_details(box, context, current.chosen_finding)
            review_rows.draw_acceptance(box, context, current.standing, current.chosen_finding)


def _draw_details(layout: bpy.types.UILayout, context: bpy.types.Context, finding: AnimatedFinding) -> None:
    assert context.scene
    if finding.frames:
        draw_wrapped(layout, context, f"Frames {intervals_text(finding.frames, _MOST_INTERVALS)}")
    worst, length = ("Deepest", finding.intrusion) if finding.is_clash else ("Closest", finding.gap)
    moment = frame_text(finding.worst_frame)
    draw_wrapped(layout, context, f"{worst} at frame {moment}: {format_length(length, context.scene)}")
    if finding.assumed:
        draw_wrapped(layout, context, "The outer object has holes, and was assumed to be solid.", "QUESTION")


class ELBOWROOM_PT_line_of_sight(SidebarPanel):
    bl_label = "Line of Sight"
    bl_parent_id = "ELBOWROOM_PT_clashes"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, shown = self.layout, sight.shown_in(context)
        assert layout and context.scene
        layout.prop(context.scene, "elbowroom_sight_radius")
        row = layout.row(align=True)
        row.operator("elbowroom.line_of_sight", icon="HIDE_OFF")
        if shown:
            row.operator("elbowroom.clear_line_of_sight", text="", icon="X")
        if shown and shown.items:
            column = layout.column()
            column.active = not shown.is_behind
            draw_wrapped(
                column, context, shown.sentence(context.scene), "CANCEL" if shown.blockers else "CHECKMARK"
            )
        elif len(context.selected_objects or ()) != 2:
            draw_wrapped(layout, context, "Select two objects.", "INFO")

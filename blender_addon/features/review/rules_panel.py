"""The Rules panel: each rule, with how many of the listed scan's findings it allows."""

from functools import partial
from typing import Any

import bpy

from ....core.results import limit_text
from ...findings import store
from ...scene.stored_review import read_review
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.units import format_distance


class ELBOWROOM_PT_rules(SidebarPanel):
    bl_label = "Rules"
    bl_parent_id = "ELBOWROOM_PT_findings"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout: Any = self.layout
        assert context.scene
        stored_review, current = read_review(context.scene), store.listed_in(context)
        if stored_review.problem:
            draw_wrapped(layout, context, stored_review.problem, "ERROR")
            return
        for index, rule in enumerate(stored_review.rules):
            box = layout.box().column(align=True)
            limit = limit_text(rule, partial(format_distance, scene=context.scene))
            draw_wrapped(box, context, f"{rule.a} may overlap {rule.b}, {limit}")
            row, counts = box.row(align=True), current and current.status.rule_counts.get(rule)
            text = (
                f"{counts.allowed:,} allowed" + f", {counts.beyond:,} not" * bool(counts.beyond)
                if counts
                else ""
            )
            row.label(text=text, translate=False)
            row.operator("elbowroom.edit_rule", text="", icon="GREASEPENCIL", emboss=False).index = index
            row.operator("elbowroom.remove_rule", text="", icon="X", emboss=False).index = index
        for text in current.status.rule_notices if current else ():
            draw_wrapped(layout, context, text, "ERROR")
        if not stored_review.rules:
            draw_wrapped(layout, context, "A rule says what may overlap, such as plants and the ground.")
        layout.operator("elbowroom.add_rule", text="Add Rule…", icon="ADD")

"""The Bounds panel."""

import bpy
import numpy as np

from ....core.base import Floats
from ...scene.bounds.kinds import LABELS, Bound, excess_of, without_noise
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.units import format_length, format_volume
from . import live
from .fitter import ACTIVE
from .settings import DESCRIPTIONS, draw_hull_limit, settings_of
from .sizes import sizes_of
from .sources import refusal
from .switches import switches_of


class ELBOWROOM_MT_show_bounds(bpy.types.Menu):
    bl_label = "Show Bounds"

    def draw(self, context: bpy.types.Context | None) -> None:
        assert self.layout and context
        for kind in DESCRIPTIONS:
            self.layout.prop(switches_of(context), kind.lower())


class ELBOWROOM_PT_bounds(SidebarPanel):
    bl_label = "Bounds"

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        settings = settings_of(context)
        grid = self.layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for kind in DESCRIPTIONS:
            grid.prop(switches_of(context), kind.lower(), toggle=True)
        column = self.layout.column()
        column.use_property_split, column.use_property_decorate = True, False
        column.prop(settings, "scope")
        column.prop(settings, "group")
        draw_hull_limit(column, settings)
        shown = column.row(heading="Show")
        shown.prop(settings, "show_sizes")
        shown.prop(settings, "show_legend")
        column.separator()
        column.prop(settings, "naming")
        row, reason = self.layout.row(), refusal(context)
        row.enabled = not reason
        row.operator_menu_enum("elbowroom.add_bounds", "kind", icon="ADD")
        if reason:
            draw_wrapped(self.layout, context, f"{reason}.", "INFO")

    def draw_header_preset(self, context: bpy.types.Context) -> None:
        assert self.layout
        if live.is_on() and live.fitter_of(context).is_busy:
            self.layout.label(text="Fitting…")


class ELBOWROOM_PT_bounds_of_active(SidebarPanel):
    bl_label = "Active Object"
    bl_parent_id = ELBOWROOM_PT_bounds.__name__

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        if not live.is_on():
            draw_wrapped(self.layout, context, "Turn on any bound above to see the sizes of them all.")
            return
        fitter = live.fitter_of(context, with_active=True)
        entry = fitter.entries.get(ACTIVE)
        if not (entry and entry.subjects and entry.subjects[0].owner == fitter.wanted.active):
            text = "Measuring…" if fitter.is_busy else "Select a visible object that has valid geometry."
            draw_wrapped(self.layout, context, text)
            return
        for kind in LABELS:
            bound = fitter.latest(entry, 0, kind)
            column = self.layout.box().column(align=True)
            column.active = fitter.current(entry.subjects[0], kind) is not None
            heading = column.row()
            heading.label(text=LABELS[kind])
            if not bound:
                heading.label(text="Fitting…")
                continue
            _draw_bound(column, heading, context, bound)
            if kind == "EIGHT_CORNER" and (tight := fitter.latest(entry, 0, "AABB")):
                share, measure = excess_of(bound, tight)
                draw_wrapped(column, context, f"{share:.0%} more {measure} than the AABB")


def _draw_bound(
    column: bpy.types.UILayout, heading: bpy.types.UILayout, context: bpy.types.Context, bound: Bound
) -> None:
    scene = context.scene
    assert scene

    def lengths(values: Floats) -> str:
        """With the unit once, where they share it, since the sidebar is narrow."""
        texts = [format_length(value, scene) for value in without_noise(values, bound).tolist()]
        unit = " " + texts[-1].partition(" ")[2]
        if all(text.endswith(unit) for text in texts):
            return ", ".join(text.removesuffix(unit) for text in texts) + unit
        return ", ".join(texts)

    volume = heading.row()
    volume.alignment = "RIGHT"
    volume.label(text=format_volume(0.0 if bound.is_flat else bound.volume, scene))
    if sizes := [size.text(scene).replace(" ", "\xa0") for size in sizes_of(bound)]:
        draw_wrapped(column, context, ", ".join(sizes))
    draw_wrapped(column, context, f"Center {lengths(bound.center)}")
    if bound.kind in ("SPHERE", "CAPSULE"):
        draw_wrapped(column, context, f"Radius {lengths(np.array([bound.radius]))}")
    if bound.kind != "SPHERE":
        draw_wrapped(column, context, f"Extents ± {lengths(bound.extents)}")
    if bound.hull:
        draw_wrapped(
            column, context, f"{len(bound.hull.vertices)} vertices, {len(bound.hull.triangles)} triangles"
        )

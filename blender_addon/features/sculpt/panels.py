"""The Sculpt panel."""

from typing import Any

import bpy

from ...edit import seams
from ...edit import shape_keys as keys
from ...ui.sidebar import SidebarPanel, draw_wrapped
from .pointing import active_object
from .settings import POKE_FIELDS, draw_brush, settings_of


def destination(obj: bpy.types.Object) -> str:
    key = keys.active_key(obj)
    return f"Grabs go into “{key.name}”" if key else "Grabs change the mesh itself"


class ELBOWROOM_PT_sculpt(SidebarPanel):
    bl_label = "Sculpt"

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, context.active_object
        assert layout
        row = layout.row(align=True)
        row.scale_y = 1.3
        row.operator("elbowroom.grab_vertex", icon="VIEW_PAN")
        row.operator("elbowroom.snap_cursor_to_vertex", text="", icon="PIVOT_CURSOR")
        if obj is None or keys.refusal(obj):
            draw_wrapped(layout, context, keys.refusal(obj), "INFO")
            return
        draw_wrapped(
            layout, context, destination(obj), "SHAPEKEY_DATA" if keys.active_key(obj) else "MESH_DATA"
        )
        draw_brush(layout.column(), settings_of(context))
        if note := keys.sharing_note(obj):
            draw_wrapped(layout.box(), context, note, "LINKED")


class _Subpanel(SidebarPanel):
    bl_parent_id = "ELBOWROOM_PT_sculpt"

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        return not keys.refusal(context.active_object)


class ELBOWROOM_UL_sliders(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self,
        context: bpy.types.Context,
        layout: bpy.types.UILayout,
        owner: bpy.types.Key,
        key: bpy.types.ShapeKey,
        icon: int,
        obj: bpy.types.Object,
        active_property: str,
        index: int,
    ) -> None:
        if index == 0:
            layout.label(text="Mesh Itself", icon="MESH_DATA")
            return
        row = layout.row(align=True)
        row.active = not key.mute
        receives = key == keys.active_key(obj)
        button: Any = row.operator(
            "elbowroom.sculpt_slider", text="", icon="SCULPTMODE_HLT", depress=receives
        )
        button.slider = key.name
        split = row.split(factor=0.62, align=True)
        split.prop(key, "name", text="", emboss=False)
        split.prop(keys.leader_of(key), "value", text="", slider=True)


class ELBOWROOM_PT_sliders(_Subpanel):
    bl_label = "Sliders"

    def draw(self, context: bpy.types.Context) -> None:
        layout, obj = self.layout, active_object(context)
        assert layout
        row = layout.row(align=True)
        row.operator("elbowroom.add_slider", icon="ADD")
        row.operator("elbowroom.split_slider", text="", icon="MOD_MIRROR")
        row.operator("elbowroom.remove_slider", text="", icon="REMOVE")
        sliders = keys.sliders(obj)
        if not sliders:
            draw_wrapped(layout, context, "Add a slider, then grab to shape it")
            return
        owner, rows = keys.owner_of(sliders[0]), min(len(sliders) + 1, 10)
        layout.template_list(
            "ELBOWROOM_UL_sliders", "", owner, "key_blocks", obj, "active_shape_key_index", rows=rows
        )
        row = layout.row(align=True)
        row.operator("elbowroom.reset_sliders", text="Reset")
        row.operator("elbowroom.randomize_sliders", text="Randomize")
        # It comes last, so that it takes no button's place when it appears.
        if seams.is_crossed(obj):
            box = layout.box()
            draw_wrapped(box, context, "A slider crosses a split seam, which may shade as a crease", "ERROR")
            box.operator("elbowroom.weld_seams")


class ELBOWROOM_MT_sliders(bpy.types.Menu):
    bl_label = "Sliders"

    def draw(self, context: bpy.types.Context | None) -> None:
        assert self.layout
        self.layout.operator_context = "INVOKE_REGION_WIN"
        for name in (
            "add_slider",
            "sculpt_slider",
            "split_slider",
            "reset_sliders",
            "randomize_sliders",
            "remove_slider",
        ):
            self.layout.operator(f"elbowroom.{name}")
        self.layout.separator()
        self.layout.operator("elbowroom.weld_seams")


class ELBOWROOM_PT_poke(_Subpanel):
    bl_label = "Poke"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        assert self.layout
        draw_poke_buttons(self.layout.row(align=True))
        column = self.layout.column(align=True)
        for name in POKE_FIELDS:
            column.prop(settings_of(context), name)


def draw_poke_buttons(layout: bpy.types.UILayout) -> None:
    layout.operator("elbowroom.poke")
    button: Any = layout.operator("elbowroom.poke", text="Bake Poke")
    button.bake = True

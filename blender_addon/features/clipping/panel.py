"""Fix Clipping's part of the Fix panel."""

import bpy

from ...scene.animation.frames import played_frames
from ...ui.sidebar import SidebarPanel, draw_wrapped
from ...ui.wording import listed
from .operator import garment_of, obstacles_of, refusal, settings_of


class ELBOWROOM_PT_clipping(SidebarPanel):
    bl_label = "Fix Clipping"
    bl_parent_id = "ELBOWROOM_PT_moves"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: bpy.types.Context) -> None:
        layout, settings = self.layout, settings_of(context)
        assert layout and context.scene
        column = layout.column(align=True)
        column.prop(settings, "gap")
        column.prop(
            settings, "falloff_distance", text="Falloff" if settings.falloff_distance else "Auto Falloff"
        )
        layout.operator("elbowroom.fix_clipping", icon="MOD_CLOTH")
        first, last = played_frames(context.scene)
        column = layout.column(align=True)
        column.operator(
            "elbowroom.fix_clipping_over_frames", text=f"Fix Frames {first} to {last}", icon="ACTION"
        )
        column.prop(settings, "fade")
        draw_wrapped(layout, context, refusal(context) or _plan(context), "INFO")


def _plan(context: bpy.types.Context) -> str:
    garment = garment_of(context)
    assert garment
    return f"Reshapes {garment.name} around {listed([obj.name for obj in obstacles_of(context)], 1)}"

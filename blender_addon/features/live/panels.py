"""What Live and Measure Gap add to the Check panel, below Scan."""

import bpy

from ...ui.sidebar import draw_wrapped
from . import ruler
from .follower import follower_of


def draw(panel: bpy.types.Panel, context: bpy.types.Context) -> None:
    layout, follower = panel.layout, follower_of(context)
    assert layout and context.scene
    row = layout.split(factor=0.4, align=True)
    row.operator("elbowroom.live", icon="PAUSE" if follower else "PLAY", depress=follower is not None)
    row.operator("elbowroom.measure_gap")
    if follower and follower.failure:
        draw_wrapped(layout, context, f"Live cannot check the scene as it is: {follower.failure}", "ERROR")
    if shown := ruler.shown_in(context):
        box = layout.box()
        row = box.row()
        row.label(text=shown.describe(context.scene) if shown.finding else "No gap", translate=False)
        row.operator("elbowroom.clear_gap", text="", icon="X", emboss=False)
        pair = f"{shown.finding.a} and {shown.finding.b}" if shown.finding else ""
        draw_wrapped(box, context, pair or "One of the two is hidden, gone or cannot be checked.")

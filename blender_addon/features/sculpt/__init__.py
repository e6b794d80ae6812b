"""Sculpt: pull a mesh by its nearest vertex, keep the result as a slider, and poke it."""

from ...ui.registration import Feature
from . import grab_operator, panels, pointing, poke, settings, slider_operators, tool
from .marker import marker

FEATURE = Feature(
    modules=[settings, grab_operator, poke, slider_operators, tool, panels],
    properties={"Scene.elbowroom_sculpt": settings.ELBOWROOM_PG_sculpt},
    menu=["grab_vertex", "snap_cursor_to_vertex", panels.draw_poke_buttons, panels.ELBOWROOM_MT_sliders],
    tools=[tool.GrabVertexTool],
    clean_up=[pointing.interrupt, marker.hide],
)

"""Clashes over time, and Line of Sight."""

import bpy

from ...ui.registration import Feature
from . import markers, operators, panels, sight

FEATURE = Feature(
    modules=[operators, markers, sight, panels],
    properties={
        "Scene.elbowroom_sight_radius": bpy.props.FloatProperty(**sight.RADIUS, update=sight.on_new_radius),
        "TimelineMarker.elbowroom_clash": bpy.props.BoolProperty(),
    },
    menu=[
        "scan_animation",
        "show_moment",
        "leave_clip",
        "add_clash_markers",
        "remove_clash_markers",
        "clear_animation",
        "line_of_sight",
        "clear_line_of_sight",
    ],
    clean_up=[sight.clear],
)

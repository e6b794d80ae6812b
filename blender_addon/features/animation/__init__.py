"""Clashes over time, and Line of Sight. The command line uses `scanning` too."""

import bpy

from ...ui.registration import Feature
from . import listing, markers, operators, panels, session, sight

FEATURE = Feature(
    modules=[listing, operators, markers, sight, panels],
    properties={
        "WindowManager.elbowroom_animation": listing.ELBOWROOM_PG_moment_list,
        "Scene.elbowroom_sight_radius": bpy.props.FloatProperty(**sight.RADIUS, update=sight.on_new_radius),
        "TimelineMarker.elbowroom_clash": bpy.props.BoolProperty(),
    },
    menu=[
        "scan_animation",
        "show_moment",
        "add_clash_markers",
        "remove_clash_markers",
        "clear_animation",
        "line_of_sight",
        "clear_line_of_sight",
    ],
    clean_up=[session.clear, sight.clear],
)

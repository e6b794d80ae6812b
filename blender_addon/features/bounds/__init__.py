"""Bounds: draw them live, show their sizes, and make objects and colliders of them."""

from ...ui.registration import Feature
from . import bulges, colliders_panel, export, live, operators, panels, rigid_body, settings, switches

FEATURE = Feature(
    modules=[settings, switches, operators, rigid_body, export, panels, colliders_panel],
    properties={
        "Scene.elbowroom_bounds": settings.ELBOWROOM_PG_bounds_settings,
        "WindowManager.elbowroom_show_bounds": switches.ELBOWROOM_PG_bounds_switches,
    },
    menu=[
        lambda layout: layout.operator_menu_enum("elbowroom.add_bounds", "kind"),
        panels.ELBOWROOM_MT_show_bounds,
        colliders_panel.draw_add_button,
        "use_colliders",
        "export_for_godot",
    ],
    clean_up=[live.stop, bulges.overlay.hide],
)

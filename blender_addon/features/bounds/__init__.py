"""Bounds: draw them live, show their sizes, and make objects of them."""

from ...ui.registration import Feature
from . import live, operators, panels, settings, switches

FEATURE = Feature(
    modules=[settings, switches, operators, panels],
    properties={
        "Scene.elbowroom_bounds": settings.ELBOWROOM_PG_bounds_settings,
        "WindowManager.elbowroom_show_bounds": switches.ELBOWROOM_PG_bounds_switches,
    },
    menu=[
        lambda layout: layout.operator_menu_enum("elbowroom.add_bounds", "kind"),
        panels.ELBOWROOM_MT_show_bounds,
    ],
    clean_up=[live.stop],
)

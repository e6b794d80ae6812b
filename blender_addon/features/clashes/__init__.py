"""Clashes: scan the scene, list the findings, and show them in the viewport."""

from ...findings import list_properties, rows, session, settings
from ...ui.registration import Feature
from . import check_panel, exporting, operators, panels, scanning, selecting

FEATURE = Feature(
    modules=[settings, list_properties, rows, scanning, operators, selecting, exporting, check_panel, panels],
    properties={
        "Scene.elbowroom_clashes": settings.ELBOWROOM_PG_clash_settings,
        "WindowManager.elbowroom_list": list_properties.ELBOWROOM_PG_clash_list,
        "WindowManager.elbowroom_animation": list_properties.ELBOWROOM_PG_clash_list,
    },
    menu=[
        "scan",
        "rescan",
        "show_finding",
        "sort_findings",
        "clear_limits",
        "select_crossing_faces",
        "treat_as_hollow",
        "export_report",
        "clear_findings",
    ],
    handlers={"load_post": session.after_load, "save_pre": session.before_save},
    clean_up=[session.shut_down],
)

"""The file browser of Export Report and Export for Godot."""

import tempfile
from pathlib import Path

import bpy

from support.clash_scenes import cube, select


def save_as(ui, operator, name):
    """Gives the name that was suggested, and the names of the files that were written."""
    bpy.context.preferences.view.filebrowser_display_type = "SCREEN"
    yield from ui.move(ui.center)
    yield from ui.search(operator)
    yield from ui.until(lambda: any(area.type == "FILE_BROWSER" for area in ui.window.screen.areas), 20)
    area = next(area for area in ui.window.screen.areas if area.type == "FILE_BROWSER")
    chosen = area.spaces.active.params
    suggested = chosen.filename
    with tempfile.TemporaryDirectory() as folder:
        chosen.directory, chosen.filename = f"{folder}/".encode(), name
        with bpy.context.temp_override(window=ui.window, area=area):
            bpy.ops.file.filenum(increment=1)  # Blender checks the name after this, as after typing.
            bpy.ops.file.execute()
        yield from ui.until(lambda: any(Path(folder).iterdir()) and not ui.window.modal_operators, 30)
        return suggested, [each.name for each in Path(folder).iterdir()]


def scenario_a_name_with_no_suffix_gets_the_usual_one(ui):
    select(cube("Other", (1, 0, 0)))
    with ui.in_viewport():
        bpy.ops.elbowroom.scan()
        bpy.ops.elbowroom.add_bounds(kind="HULL", naming="GODOT")
    assert (yield from save_as(ui, "Export Report", "take1")) == ("untitled-clashes.json", ["take2.json"])
    assert (yield from save_as(ui, "Export for Godot", "take1")) == ("untitled.glb", ["take2.glb"])

"""Saved findings in the real window, where timers write them and check them."""

import bpy
from scenarios.clashes import latest, pixels, plant_room, scan_from_search, settle


def opened(ui, path):
    bpy.ops.wm.open_mainfile(filepath=path)
    yield from ui.redraw()
    yield from ui.open_sidebar()
    yield from ui.until(lambda: not latest(ui).tracker.is_checking, seconds=20)
    yield from settle(ui)


def scenario_a_save_with_no_handler_has_the_findings_and_isolating_loses_none(ui):
    saving = ui.addon("blender_addon.findings.saving")
    plant_room()
    yield from ui.open_sidebar()
    yield from scan_from_search(ui)
    count = len(latest(ui).findings)
    yield from ui.search("Show Next Finding")
    yield from ui.search("Isolate Pair")
    assert ui.area.spaces.active.local_view
    yield from scan_from_search(ui)
    assert len(latest(ui).findings) == count
    yield from ui.until(lambda: not saving._writing.is_running, seconds=20)
    handlers = list(bpy.app.handlers.save_pre)
    bpy.app.handlers.save_pre.clear()  # As in an autosave.
    bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/room.blend")
    bpy.app.handlers.save_pre.extend(handlers)

    yield from opened(ui, "/tmp/work/room.blend")
    ui.screenshot("reopened")
    assert len(latest(ui).findings) == count and latest(ui).chosen and not latest(ui).is_outdated
    assert pixels(ui, "ORANGE") > 20 and ui.area.spaces.active.local_view
    yield from scan_from_search(ui)
    assert len(latest(ui).findings) == count

    first = ui.window.scene
    with ui.in_viewport():
        bpy.ops.view3d.localview()
        bpy.ops.scene.new(type="EMPTY")
    yield from ui.redraw()
    assert not latest(ui)
    bpy.data.objects["Duct"].location.z += 0.01
    name = first.name
    bpy.ops.wm.save_mainfile()
    bpy.ops.wm.open_mainfile(filepath="/tmp/work/room.blend")
    yield from ui.redraw()
    yield from ui.open_sidebar()
    ui.window.scene = bpy.data.scenes[name]
    yield from ui.until(lambda: latest(ui) and not latest(ui).tracker.is_checking, seconds=20)
    yield from settle(ui)
    ui.screenshot("changed")
    assert all(latest(ui).is_stale(pair) == ("Duct" in pair) for pair in latest(ui).rows)

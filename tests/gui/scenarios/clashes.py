"""Scan, the list and the overlay in the real window."""

import math
from pathlib import Path

import bpy
import numpy as np

from support.clash_scenes import add, cube, our_handlers, room_with_doorway, scatter, select


def block(name, location, half_sizes):
    obj = cube(name, location)
    obj.scale = half_sizes
    return obj


def plant_room():
    """A corner of a building, with one finding of each kind."""
    bpy.data.batch_remove(list(bpy.data.objects))
    block("Floor", (0, 0, -0.1), (3.2, 2.2, 0.1))
    block("Wall", (0, 2.1, 1.5), (3.2, 0.1, 1.5))
    block("Beam", (0.4, 0, 2.35), (0.14, 2, 0.2))
    block("Column", (0.4, -1.8, 1.075), (0.14, 0.14, 1.075))
    block("Tray", (-1.7, 0.2, 1.55), (1, 0.25, 0.04))
    block("Cabinet", (2.3, 1.62, 0.9), (0.5, 0.45, 0.9))
    block("Toolbox", (2.3, 1.5, 0.5), (0.25, 0.15, 0.12))
    block("Crate", (-2, -1.1, 0.3), (0.4, 0.3, 0.3))
    block("Crate.001", (-2, -1.1, 0.3), (0.4, 0.3, 0.3))
    cylinder = bpy.ops.mesh.primitive_cylinder_add
    add(cylinder, "Duct", (0, 0.2, 2.08), radius=0.3, depth=6, rotation=(0, math.pi / 2, 0))
    add(cylinder, "Tank", (-0.7, 1.35, 0.55), radius=0.4, depth=1.1)
    tints = {"Floor": (0.3, 0.3, 0.3), "Beam": (0.6, 0.45, 0.35), "Duct": (0.45, 0.6, 0.75)}
    tints |= {"Cabinet": (0.4, 0.55, 0.45), "Tank": (0.7, 0.65, 0.5), "Tray": (0.3, 0.3, 0.35)}
    for name, tint in tints.items():
        bpy.data.objects[name].color = (*tint, 1)
    select()
    bpy.context.scene.cursor.location.z = 50
    bpy.context.scene.elbowroom_clashes.clearance = 0.3


def latest(ui):
    return ui.addon("blender_addon.findings.store").still()


def scan_from_search(ui):
    before = latest(ui)
    yield from ui.move(ui.center)
    yield from ui.search("Elbow Room Scan")
    yield from ui.until(lambda: latest(ui) is not before and not ui.window.modal_operators)
    yield from settle(ui)


def settle(ui):
    tracing = ui.addon("blender_addon.findings.overlay")._tracing
    yield from ui.redraw()
    yield from ui.until(lambda: not tracing.is_running)


def pixels(ui, color_name):
    color = getattr(ui.addon("blender_addon.ui.drawing").colors, color_name)
    return ui.count(ui.screenshot(region=ui.viewport), color)


def first_row(ui):
    """Where the list's first row is, found by its highlight, which is then taken off again."""
    current = latest(ui)
    before = ui.screenshot(region=ui.sidebar)
    current.chosen = current.rows[0]
    yield from ui.redraw()
    changed = (ui.screenshot(region=ui.sidebar) != before).any(axis=-1).mean(axis=1) > 0.4
    current.chosen = None
    yield from ui.redraw()
    return np.array([ui.sidebar.x + ui.sidebar.width // 3, ui.sidebar.y + np.flatnonzero(changed)[-1] - 9])


def click_row(ui, top, *names):
    (index,) = (index for index, pair in enumerate(latest(ui).rows) if set(pair) == set(names))
    yield from ui.click(top - (0, 33 * index))
    yield from settle(ui)


def scenario_scan_click_and_see(ui):
    plant_room()
    ui.area.spaces.active.shading.color_type = "OBJECT"
    ui.window.cursor_warp(0, 0)
    yield from ui.open_sidebar()
    yield from ui.look_at((0.1, 0, 0.9), 7.0, (0.5, -1, 0.3))
    assert not pixels(ui, "RED") and not our_handlers()
    yield from scan_from_search(ui)
    ui.screenshot("overview")
    assert set(latest(ui).counts) == {"penetrating", "contained", "duplicate", "touching", "near"}
    assert all(pixels(ui, name) > 20 for name in ("RED", "PINK", "YELLOW", "GREEN", "BLUE", "ORANGE"))

    top = yield from first_row(ui)
    yield from click_row(ui, top, "Beam", "Duct")
    assert sorted(obj.name for obj in ui.window.view_layer.objects.selected) == ["Beam", "Duct"]
    view = ui.area.spaces.active.region_3d
    assert np.allclose(view.view_location, (0.4, 0.2, 2.3), atol=0.2) and view.view_distance < 4
    colors = ui.addon("blender_addon.ui.drawing").colors
    finding = latest(ui).findings[latest(ui).chosen]

    def check(name):
        shot = ui.screenshot(name)
        assert ui.count(ui.around(shot, ui.pixel_of((0.26, 0.2, 2.38))), colors.RED), (
            "the duct's top, on the beam"
        )
        assert ui.count(ui.around(shot, ui.pixel_of(finding.point_b + finding.push)), colors.ORANGE) > 20
        assert not pixels(ui, "YELLOW"), "the other pairs fade"

    check("chosen")
    yield from ui.look_at((0, 0, 0), 30)
    yield from click_row(ui, top, "Beam", "Duct")
    assert view.view_distance < 4, "a second click looks again"
    yield from ui.use_light_theme()
    check("light")
    yield from ui.use_scale(2)
    check("high_dpi")


def scenario_a_click_looks_past_the_wall_in_front(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    cube("Tank", size=1), cube("Peg", (0, 0, 0.6), size=0.4)
    block("Screen", (0, -0.55, 0), (9, 0.01, 9))
    yield from ui.open_sidebar()
    yield from ui.look_at((0, 0, 0), 9, (0, -1, 0.3))
    yield from scan_from_search(ui)
    yield from ui.search("Show Next Finding")
    yield from settle(ui)
    ui.screenshot("past_the_wall")
    view = ui.area.spaces.active.region_3d
    assert view.view_matrix.inverted().translation.y > -0.54

    yield from ui.look_at((0, 0, 0), 9, (0.3, 1, 0.7))
    rotation = view.view_rotation.copy()
    yield from ui.search("Show Next Finding")
    yield from settle(ui)
    assert view.view_distance < 3
    assert np.allclose(view.view_rotation, rotation, atol=1e-5), "a clear view is not turned"

    state = bpy.context.window_manager.elbowroom_list
    state.min_depth = 0.05
    with ui.in_viewport():
        state.by_object, state.active_group = True, 0
        bpy.ops.wm.call_panel(name="ELBOWROOM_PT_list_limits")
    yield from ui.redraw()
    ui.screenshot("limits")
    assert np.allclose(view.view_location, (0, 0, 0.6), atol=1e-5)
    yield from ui.key("ESC")


def scenario_nothing_stale_is_drawn(ui):
    cube("Peg", (0, 0, 1.3), size=1)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Peg")
    bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/peg.blend")
    yield from ui.open_sidebar()
    yield from scan_from_search(ui)

    def is_drawn(expected):
        yield from ui.until(lambda: (pixels(ui, "RED") > 100) == expected, seconds=10)

    yield from is_drawn(True)
    for keys in ("G", "Z", "ONE", "RET"), ("DEL",):
        for key in keys:
            yield from (ui.type("1") if key == "ONE" else ui.key(key))
        assert not pixels(ui, "RED")
        ui.screenshot("stale")
        yield from ui.key("Z", ctrl=True)
        yield from is_drawn(True)
    bpy.data.objects["Peg"].name = "Pin"
    yield from ui.until(lambda: "Pin" in latest(ui).rows[0], seconds=10)
    yield from is_drawn(True)

    with ui.in_viewport():
        bpy.ops.wm.window_new()
    yield from ui.redraw()
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
        bpy.ops.elbowroom.rescan()
        bpy.ops.wm.window_close()
    yield from ui.redraw()
    yield from is_drawn(True)

    bpy.ops.wm.open_mainfile(filepath="/tmp/work/peg.blend")
    yield from ui.redraw()
    assert not (pixels(ui, "RED") or latest(ui) or our_handlers())
    yield from scan_from_search(ui)
    yield from is_drawn(True)
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.elbowroom")
    yield from ui.redraw()
    assert not (pixels(ui, "RED") or our_handlers())
    bpy.ops.preferences.addon_enable(module="bl_ext.user_default.elbowroom")
    yield from ui.redraw()
    yield from ui.open_sidebar()
    yield from is_drawn(True)


def scenario_settings_notices_and_local_view(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    room, chair = room_with_doorway("Room with a doorway and a long name"), cube("Chair", size=1)
    cube("Far", (100_000, 0, 0)), cube("Farther", (100_002, 0, 0))
    cube("Flat").scale.z = 0
    add(bpy.ops.mesh.primitive_circle_add, "Wire")
    settings = bpy.context.scene.elbowroom_clashes
    settings.use_tolerance, settings.tolerance = True, 0.002
    options = bpy.types.ELBOWROOM_PT_clash_options
    bpy.utils.unregister_class(options)
    options.bl_options = set()
    bpy.utils.register_class(options)
    yield from ui.open_sidebar()
    yield from scan_from_search(ui)
    ui.screenshot("notices")
    assert latest(ui).request.tolerance == 0.002 and len(latest(ui).findings) == 2

    select(room, chair)
    with ui.in_viewport():
        bpy.ops.view3d.localview()
    yield from scan_from_search(ui)
    yield from ui.search("Show Next Finding")
    ui.screenshot("assumed")
    assert [finding.assumed for finding in latest(ui).findings.values()] == [True]
    with ui.in_viewport():
        bpy.ops.elbowroom.treat_as_hollow("INVOKE_DEFAULT", body=room.name)
    yield from ui.until(lambda: not latest(ui).findings, seconds=20)
    settings.scope = "COLLECTIONS"
    yield from ui.redraw()
    ui.screenshot("clear")

    yield from ui.search("Export Report")
    yield from ui.until(lambda: len(bpy.context.window_manager.windows) == 2, seconds=20)
    browser = bpy.context.window_manager.windows[1]
    with bpy.context.temp_override(window=browser, area=browser.screen.areas[0]):
        browser.screen.areas[0].spaces.active.params.directory = b"/tmp/work/"
        bpy.ops.file.execute()
    yield from ui.until(Path("/tmp/work/untitled-clashes.json").exists, seconds=20)


def scenario_thousands_of_findings_and_escape(ui):
    ring = add(bpy.ops.mesh.primitive_torus_add, "Ring", (0, 0, -9), major_segments=10, minor_segments=4)
    scatter(
        add(bpy.ops.mesh.primitive_grid_add, "Field", x_subdivisions=32, y_subdivisions=32, size=64), ring
    )
    yield from ui.open_sidebar()
    yield from ui.look_at((0, 0, 0), 40)
    yield from ui.search("Elbow Room Scan")
    yield from ui.until(lambda: latest(ui))
    assert ui.window.modal_operators and len(latest(ui).rows) > 2000
    ui.screenshot("verdicts_first")
    yield from ui.key("ESC")
    assert not ui.window.modal_operators and latest(ui).pushes_left
    yield from settle(ui)
    ui.screenshot("thousands")
    yield from ui.look_at((0, 0, 0), 10)  # From afar, the labels of the first pushes hide the crossings.
    overlay = ui.addon("blender_addon.findings.overlay")
    assert pixels(ui, "RED") > 100 and overlay._detailed(latest(ui)) == latest(ui).rows[:8]
    yield from ui.move((yield from first_row(ui)))
    for _ in range(3):
        yield from ui.key("WHEELDOWNMOUSE")
    yield from settle(ui)
    ui.screenshot("scrolled")
    first = latest(ui).rows.index(overlay._detailed(latest(ui))[0])
    assert first > 0 and overlay._detailed(latest(ui)) == latest(ui).rows[first : first + 8]

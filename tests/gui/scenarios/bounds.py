"""The bounds overlay, its panel and Add Bounds in the real window."""

import math
import time

import bpy
import numpy as np

from support.bounds_scenes import KINDS, count_calls
from support.clash_scenes import add, cube, link, our_handlers, select


def switch(kind, state=True):
    setattr(bpy.context.window_manager.elbowroom_show_bounds, kind.lower(), state)


def settle(ui):
    layers = ui.addon("blender_addon.features.bounds.live")._layers
    yield from ui.redraw()
    yield from ui.until(lambda: not any(fitter.is_busy for fitter, _ in layers.values()))
    yield


def shows(ui, kind, point):
    color = ui.addon("blender_addon.features.bounds.picture").COLORS[kind]
    return ui.count(ui.around(ui.screenshot(), ui.pixel_of(point), 4), color, within=50) > 0


def clear():
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.scene.cursor.location = (0, 0, -1000)


def scenario_each_kind_is_where_it_belongs(ui):
    clear()
    rod = add(bpy.ops.mesh.primitive_cone_add, "Rod", vertices=4, radius2=1, depth=6)
    rod.rotation_euler.y = math.pi / 4
    bpy.context.view_layer.update()
    matrix, half = np.array(rod.matrix_world)[:3, :3], 8**0.5
    on_the_wire = {
        "AABB": (half, -1, half),
        "EIGHT_CORNER": (half, -1, half),
        "LOCAL": matrix @ (1, -1, 2),
        "OBB": matrix @ (0, -1, 2),
        "SPHERE": (0, 0, -(10**0.5)),
        "CAPSULE": None,
        "HULL": matrix @ (0, -1, 2),
    }
    yield from ui.look_at((0, 0, 0), 14)
    live = ui.addon("blender_addon.features.bounds.live")
    for kind, point in on_the_wire.items():
        switch(kind)
        yield from settle(ui)
        if point is None:
            ((fitter, _),) = live._layers.values()
            capsule = fitter.current(fitter.entries[rod.session_uid].subjects[0], kind)
            assert 3.5 < capsule.extents[2] <= 4
            point = matrix @ (0, 0, capsule.extents[2])
        ui.screenshot(kind.lower())
        assert shows(ui, kind, point), kind
        switch(kind, False)
        yield from ui.redraw()
        assert not shows(ui, kind, point), kind
    assert not our_handlers()


def scenario_following_the_user(ui):
    ui.addon("blender_addon.features.bounds.live")._BEFORE_DRAWING = 10  # However busy the machine is.
    yield from ui.look_at((1.5, 0, 0), 12)
    yield from ui.search("Show Bounds AABB")
    yield from settle(ui)
    assert shows(ui, "AABB", (1, -1, 1))
    yield from ui.type("gx3")
    assert shows(ui, "AABB", (4, -1, 1)) and not shows(ui, "AABB", (1, -1, 1))  # While still moving.
    yield from ui.key("RET")
    yield from ui.key("TAB")
    yield from ui.type("sz2")
    assert shows(ui, "AABB", (4, -1, 2))
    yield from ui.key("ESC")
    yield from ui.key("TAB")
    yield from ui.search("Add Bounds Sphere")
    yield from ui.until(lambda: "Cube_Sphere" in bpy.data.objects)
    ui.screenshot("added")
    yield from ui.key("Z", ctrl=True)
    assert "Cube_Sphere" not in bpy.data.objects and shows(ui, "AABB", (4, -1, 1))
    yield from ui.key("DEL")
    assert not shows(ui, "AABB", (4, -1, 1))
    bpy.ops.wm.read_homefile(load_ui=False)
    yield from settle(ui)
    assert shows(ui, "AABB", (1, -1, 1))


def scenario_panel(ui):
    clear()
    head = add(bpy.ops.mesh.primitive_monkey_add, "Head", (0, 0, 1.2), rotation=(0, -0.2, -0.45))
    head.modifiers.new("Smooth", "SUBSURF").levels = 2
    head.data.shade_smooth()
    with ui.in_viewport():
        bpy.ops.screen.screen_full_area()
    ui.window.cursor_warp(0, 0)  # The screenshot is in the manual.
    yield from ui.open_sidebar()
    for place in range(3):  # Fold Check, Review and Fix.
        yield from ui.click((ui.sidebar.x + 60, ui.sidebar.y + ui.sidebar.height - 16 - 27 * place))
        folded = time.monotonic() + 0.5  # The panels below slide up.
        yield from ui.until(lambda: time.monotonic() > folded)  # noqa: B023
    yield from ui.move((ui.viewport.x + 20, ui.viewport.y + 20))
    yield from ui.look_at((0, 0, 1.2), 5.6, (0.3, -1, 0.5))
    before = ui.screenshot("panel_off", ui.sidebar)
    for kind in "AABB", "LOCAL", "EIGHT_CORNER":
        switch(kind)
    yield from settle(ui)
    assert (ui.screenshot(region=ui.sidebar) != before).any(axis=2).mean() > 0.2
    ui.screenshot("panel")
    for kind in KINDS:
        switch(kind)
    yield from ui.use_light_theme()
    yield from settle(ui)
    ui.screenshot("all_light")


def scenario_the_legend_stays_beside_the_sidebar(ui):
    clear()
    switch("SPHERE")
    green = ui.addon("blender_addon.features.bounds.picture").COLORS["SPHERE"]

    def columns():
        return np.flatnonzero(ui.mask(ui.screenshot()[: ui.viewport.y + 40], green).any(axis=0))

    yield from settle(ui)
    assert ui.viewport.x + ui.viewport.width - 40 < columns().max()
    yield from ui.open_sidebar()
    yield from ui.until(lambda: ui.sidebar.x - 40 < columns().max(initial=0) < ui.sidebar.x, 20)
    bpy.context.scene.elbowroom_bounds.show_legend = False
    yield from ui.redraw()
    assert not len(columns())


def scenario_a_hull_leaves_its_mesh_in_sight(ui):
    clear()
    head = add(bpy.ops.mesh.primitive_monkey_add, "Head")
    head.modifiers.new("Smooth", "SUBSURF").levels = 3
    head.select_set(False)
    bpy.context.scene.elbowroom_bounds.scope = "VISIBLE"
    yield from ui.look_at((0, 0, 0), 5)
    before = ui.around(ui.screenshot(), ui.center, 100)
    switch("HULL")
    yield from settle(ui)
    after = ui.screenshot("smooth_hull")
    assert (ui.around(after, ui.center, 100) != before).any(axis=2).mean() < 0.1
    assert ui.count(ui.around(after, ui.center, 300), (1, 1, 1), within=60) > 300


def scenario_a_thousand_objects(ui):
    clear()
    first = cube("Box", size=1)
    for number in range(1, 1000):
        copy = link(first.copy())
        copy.location, copy.rotation_euler = (number % 32 * 3, number // 32 * 3, 0), (number, 1, 2)
    select(first)
    bpy.context.scene.elbowroom_bounds.scope = "VISIBLE"
    switch("AABB")
    switch("OBB")
    yield from ui.look_at((12, 12, 0), 35)
    yield from settle(ui)
    ui.screenshot("thousand")
    calls = []
    for module, name in (
        ("features.bounds.picture", "segments_of"),
        ("features.bounds.fitter", "subject_of"),
        ("scene.bounds.arrangement", "fit_job"),
    ):
        count_calls(ui.addon(f"blender_addon.{module}"), name, calls)
    rotation = ui.area.spaces.active.region_3d.view_rotation.copy()
    yield from ui.drag(ui.center, np.add(ui.center, (80, 10)), "MIDDLEMOUSE")
    assert ui.area.spaces.active.region_3d.view_rotation != rotation and not calls
    first.location.z = 3
    yield from settle(ui)
    assert sorted(calls) == ["segments_of", "segments_of", "subject_of"]


def scenario_a_slow_fit_leaves_the_window_alive(ui):
    clear()
    ball = add(bpy.ops.mesh.primitive_ico_sphere_add, "Ball", subdivisions=8)
    ball.display_type = "BOUNDS"  # Software rendering is not what is being tested.
    yield from ui.look_at((0, 0, 0), 6)
    switch("HULL")
    yield from ui.redraw()
    ((fitter, _),) = ui.addon("blender_addon.features.bounds.live")._layers.values()
    assert fitter.is_busy
    yield from settle(ui)
    ui.screenshot("dense")
    yield from ui.search("Add Bounds OBB")
    assert ui.window.modal_operators
    yield from ui.key("ESC")
    assert not ui.window.modal_operators and len(bpy.data.objects) == 1

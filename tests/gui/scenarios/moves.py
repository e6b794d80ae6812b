"""Slide, Separate, Drop and the row's push in the real window."""

import bpy
import numpy as np

from support.clash_scenes import add, cube, our_handlers, select
from support.move_scenes import bowl, floor, slab, where


def begin(ui, *selected):
    select(*selected)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Scene")
    yield from ui.move(ui.center)


def corridor(ui):
    """A box on the floor, 2 from a thin wall, seen from the front."""
    bpy.data.batch_remove(list(bpy.data.objects))
    floor(), slab("Wall", (3.005, 0, 4), (0.005, 10, 4))
    yield from ui.look_at((0, 0, 1), 16, (0, -1, 0))
    yield from begin(ui, cube("Box", (0, 0, 1)))


def box_is_at(*place, within=0.03):
    found = where(bpy.data.objects["Box"])
    assert np.allclose(found, place, atol=within), found
    return True


def start_slide(ui):
    display = ui.addon("blender_addon.features.moves.display")
    yield from ui.move(ui.pixel_of((0, 0, 1)))
    yield from ui.search("Elbow Room Slide")
    yield from ui.until(display.is_on, seconds=30)


def has_ended(ui):
    return not ui.window.modal_operators and not our_handlers()


def scenario_slide_stops_glides_and_undoes(ui):
    green = ui.addon("blender_addon.ui.drawing").colors.GREEN
    yield from corridor(ui)
    yield from start_slide(ui)
    yield from ui.move(ui.pixel_of((1, 0, 2)))
    assert box_is_at(1, 0, 2) and not ui.count(ui.screenshot(region=ui.viewport), green)
    yield from ui.move(ui.pixel_of((7, 0, 2)))  # One jump, to far beyond the wall.
    assert box_is_at(2, 0, 2)
    yield from ui.move(ui.pixel_of((7, 0, -2)))
    assert box_is_at(2, 0, 1, within=1e-3)
    yield from ui.redraw()
    assert ui.count(ui.screenshot("slide", ui.viewport), green) > 50
    yield from ui.click(ui.mouse)
    assert box_is_at(2, 0, 1, within=1e-3) and has_ended(ui)
    assert not ui.count(ui.screenshot(region=ui.viewport), green)
    yield from ui.key("Z", ctrl=True)
    assert box_is_at(0, 0, 1, within=0)
    yield from ui.key("Z", ctrl=True, shift=True)
    assert box_is_at(2, 0, 1, within=1e-3)


def scenario_slide_cancels(ui):
    yield from corridor(ui)
    for key in "ESC", "RIGHTMOUSE":
        yield from start_slide(ui)
        yield from ui.move(ui.pixel_of((-3, 0, 3)))
        assert box_is_at(-3, 0, 3)
        yield from ui.key("Z", ctrl=True, shift=True)  # Swallowed, as by Blender's Move.
        assert box_is_at(-3, 0, 3)
        yield from ui.key(key)
        assert box_is_at(0, 0, 1, within=0) and has_ended(ui)
    yield from start_slide(ui)
    yield from ui.move(ui.pixel_of((-3, 0, 3)))
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    yield from ui.redraw()
    assert has_ended(ui)


def scenario_slide_takes_locks_and_a_distance(ui):
    yield from corridor(ui)
    yield from start_slide(ui)
    yield from ui.move(ui.pixel_of((-3, 0, 3)))
    yield from ui.key("Z")
    assert box_is_at(0, 0, 3)
    yield from ui.key("Z", shift=True)
    assert box_is_at(-3, 0, 1), "a plane that is seen edge on"
    yield from ui.key("X")
    yield from ui.type("1.5")
    assert box_is_at(1.5, 0, 1, within=1e-6)
    yield from ui.key("RET")
    bpy.data.objects["Box"].location.x = 0

    yield from ui.look_at((0, 0, 1), 20)
    yield from start_slide(ui)
    yield from ui.key("Z", shift=True)
    yield from ui.move(ui.pixel_of((-2, 3, 1)))
    assert box_is_at(-2, 3, 1, within=0.15), "it stays under the mouse"
    yield from ui.key("RET")
    assert bpy.data.objects["Box"].location.z == 1 and has_ended(ui)


def scenario_slide_from_the_sidebar_waits_for_a_heavy_scene(ui):
    display = ui.addon("blender_addon.features.moves.display")
    yield from corridor(ui)
    add(bpy.ops.mesh.primitive_grid_add, "Heavy", (0, 40, 0), x_subdivisions=300, y_subdivisions=300)
    select(bpy.data.objects["Box"])
    yield from ui.open_sidebar()
    yield from ui.move(ui.pixel_of((0, 0, 1)))
    with bpy.context.temp_override(window=ui.window, area=ui.area, region=ui.sidebar):
        assert bpy.ops.elbowroom.slide("INVOKE_REGION_WIN") == {"RUNNING_MODAL"}
    assert not display.is_on()
    yield from ui.until(display.is_on, seconds=60)
    yield from ui.move(ui.pixel_of((0, 0, 1)))
    yield from ui.move(ui.pixel_of((4, 0, 2)))
    yield from ui.key("RET")
    assert box_is_at(2, 0, 2) and has_ended(ui)


def scenario_separate_can_be_canceled_and_undone(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    floor()
    poses = np.random.default_rng(0).uniform(0, 5, (30, 2, 3))
    rings = [add(bpy.ops.mesh.primitive_torus_add, "Ring", place, rotation=turn) for place, turn in poses]
    yield from begin(ui, *rings)
    before = where(*bpy.data.objects)
    yield from ui.search("Elbow Room Separate")
    assert ui.window.modal_operators
    yield from ui.key("ESC")
    assert has_ended(ui) and (where(*bpy.data.objects) == before).all()
    yield from ui.search("Elbow Room Separate")
    yield from ui.until(lambda: has_ended(ui))
    assert (where(*bpy.data.objects) != before).any(axis=1).sum() > 10
    yield from ui.key("Z", ctrl=True)
    assert (where(*bpy.data.objects) == before).all()


def scenario_drop_and_apply_a_push(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    floor(), bowl((4, 0, 1))
    cube("Box", (0, 0, 0.7))
    yield from ui.open_sidebar()
    yield from begin(ui, add(bpy.ops.mesh.primitive_uv_sphere_add, "Fruit", (4, 0, 3), radius=0.2))
    yield from ui.search("Elbow Room Drop")
    yield from ui.until(lambda: has_ended(ui))
    assert abs(bpy.data.objects["Fruit"].location.z - 0.25) < 0.01
    ui.screenshot("dropped")

    store = ui.addon("blender_addon.findings.store")
    with ui.in_viewport():
        bpy.ops.elbowroom.scan()
        bpy.ops.elbowroom.show_finding("EXEC_DEFAULT", True, index=0)
    yield from ui.redraw()
    ui.screenshot("row")
    yield from ui.search("Elbow Room Apply Push")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert box_is_at(0, 0, 1, within=1e-3) and set(store.still().counts) == {"touching"}
    yield from ui.key("Z", ctrl=True)
    assert box_is_at(0, 0, 0.7, within=1e-6)


def scenario_a_push_into_a_third_object_leaves_its_warning_in_the_status_bar(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    floor(), slab("Shelf", (0, 0, 2), (9, 9, 0.1))
    yield from begin(ui, cube("Box", (0, 0, 0.7)))
    with ui.in_viewport():
        bpy.ops.elbowroom.scan()
    ui.addon("blender_addon.ui.job_operator").SLICE_SECONDS = 0  # So that the rescan ends after the push.
    yield from ui.search("Elbow Room Apply Push")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert box_is_at(0, 0, 1, within=1e-3)
    # The status bar shows the last report, but only for a few seconds. The Info editor keeps them all.
    area = ui.area
    area.type = "INFO"
    with bpy.context.temp_override(window=ui.window, area=area):
        bpy.ops.info.select_all(action="SELECT")
        bpy.ops.info.report_copy()
    area.type = "VIEW_3D"
    told = bpy.context.window_manager.clipboard
    assert told.splitlines()[-1] == "Moved Box by 0.3 m. Now clashes with: Shelf", told


def scenario_auto_keying_keys_a_confirmed_slide_in_one_undo_step(ui):
    yield from corridor(ui)
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    for last_key, is_keyed in ("ESC", False), ("RET", True):
        yield from start_slide(ui)
        yield from ui.move(ui.pixel_of((1, 0, 2)))
        yield from ui.key(last_key)
        assert bool(bpy.data.objects["Box"].animation_data) == is_keyed and has_ended(ui)
    bpy.context.scene.frame_set(5)
    assert box_is_at(1, 0, 2)
    yield from ui.search("Elbow Room Drop")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert bpy.context.window_manager.operators[-1].bl_idname == "ELBOWROOM_OT_drop"
    for frame, height in (1, 2), (5, 1):
        bpy.context.scene.frame_set(frame)
        assert box_is_at(1, 0, height)
    for _ in range(2):
        yield from ui.key("Z", ctrl=True)
    assert box_is_at(0, 0, 1, within=0) and not bpy.data.objects["Box"].animation_data

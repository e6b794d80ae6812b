"""Scan Animation, its plot and Line of Sight in the real window."""

import math

import bpy
import numpy as np

from support.animations import animate, block
from support.clash_scenes import add, our_handlers, select


def robot_cell():
    """An arm that sweeps past a post and then through a fence."""
    bpy.data.batch_remove(list(bpy.data.objects))
    block("Floor", (0, 0, -0.1), (7, 7, 0.2))
    block("Base", (0, 0, 0.3), (0.6, 0.6, 0.6))
    block("Post", (1.75, 1.75, 1), (0.2, 0.2, 2))
    block("Fence", (-2.3, 0.6, 1), (1, 0.04, 2))
    pivot = add(bpy.ops.object.empty_add, "Pivot")
    block("Arm", (1.1, 0, 1.2), (2.2, 0.2, 0.2)).parent = pivot
    animate(pivot, "rotation_euler", {1: (0, 0, 0), 40: (0, 0, math.radians(200))}, "BEZIER")
    select()
    scene = bpy.context.scene
    scene.frame_end, scene.elbowroom_clashes.clearance = 40, 0.3
    scene.frame_set(7)


def unfold(ui):
    """Open the panels that start closed."""
    panels = ui.addon("blender_addon.features.animation.panels")
    for panel in panels.ELBOWROOM_PT_animation, panels.ELBOWROOM_PT_line_of_sight:
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        bpy.utils.register_class(panel)


def pixels(ui, color_name, name=None):
    ui.screenshot(name)
    return ui.count(
        ui.screenshot(region=ui.viewport), getattr(ui.addon("blender_addon.ui.drawing").colors, color_name)
    )


def first_row(ui, current):
    """Found by its highlight, which is then taken off again."""
    before = ui.screenshot(region=ui.sidebar)
    current.chosen = current.rows[0]
    yield from ui.redraw()
    changed = (ui.screenshot(region=ui.sidebar) != before).any(axis=-1).mean(axis=1) > 0.4
    current.chosen = None
    yield from ui.redraw()
    return np.array([ui.sidebar.x + ui.sidebar.width // 3, ui.sidebar.y + np.flatnonzero(changed)[-1] - 9])


def scenario_scan_click_and_plot(ui):
    robot_cell()
    latest, scene = ui.addon("blender_addon.findings.store").animated, bpy.context.scene
    yield from ui.open_sidebar()
    yield from ui.move(ui.center)
    yield from ui.search("Scan Animation")
    yield from ui.until(lambda: latest() and not ui.window.modal_operators)
    yield from ui.redraw()
    current = latest()
    assert scene.frame_current == 7 and not current.is_outdated
    assert [(current.findings[pair].verdict, *pair) for pair in current.rows[:3]] == [
        ("penetrating", "Fence", "Arm"),
        ("near", "Arm", "Post"),
        ("touching", "Floor", "Base"),
    ]
    assert pixels(ui, "ORANGE", "list") < 20

    row = yield from first_row(ui, current)
    yield from ui.click(row)
    yield from ui.redraw()
    ((start, end),) = current.findings[current.rows[0]].frames
    assert start < scene.frame_current + scene.frame_subframe < end
    assert pixels(ui, "ORANGE", "clash") > 200 and pixels(ui, "RED") > 100
    with ui.in_viewport():
        bpy.ops.elbowroom.show_moment(index=1)
        bpy.ops.elbowroom.add_clash_markers()
    yield from ui.redraw()
    assert pixels(ui, "BLUE", "near") > 100 and not current.is_outdated

    yield from ui.move(ui.center)
    yield from ui.key("Z", ctrl=True)
    yield from ui.redraw()
    bpy.ops.wm.read_homefile()
    yield from ui.redraw()
    assert latest() is None and not our_handlers()


def scenario_search_group_isolate_and_switch(ui):
    robot_cell()
    block("Crate", (0.4, 0.2, 0.25), (0.5, 0.5, 0.5))
    store, space = ui.addon("blender_addon.findings.store"), ui.area.spaces.active
    shown = bpy.context.window_manager.elbowroom_animation

    def run(name):
        yield from ui.move(ui.center)
        yield from ui.search(name)
        yield from ui.until(lambda: not ui.window.modal_operators)
        yield from ui.redraw()

    def visible():
        return {obj.name for obj in ui.window.view_layer.objects if obj.visible_get(viewport=space)}

    everything = visible()
    yield from ui.open_sidebar()
    yield from run("Elbow Room Scan")
    yield from run("Show Next Finding")
    ui.screenshot("still")
    yield from run("Scan Animation")
    current = store.animated()
    shown.search = "fence arm"
    yield from ui.redraw()
    assert current.rows == [("Fence", "Arm")]
    yield from ui.click((yield from first_row(ui, current)))
    yield from run("Isolate Pair")
    assert visible() == {"Fence", "Arm"} and pixels(ui, "RED", "isolated") > 100

    shown.search, shown.by_object = "arm", True
    shown.active_group = 0
    assert visible() == {"Arm"} and not current.chosen
    for _ in range(2):
        yield from run("Show Next Animated Finding")
    assert current.chosen_group == "Arm" and visible() == {"Arm", "Post"}
    ui.screenshot("grouped")
    yield from run("Isolate Pair")
    assert visible() == everything and not current.is_outdated

    yield from run("Accept Finding")
    for _ in range(2):
        yield from ui.key("RET")
    assert [key.names for key in current.status.accepted] == [("Arm", "Post")] and not current.is_outdated
    yield from run("Repeat Last Scan")
    assert store.animated() is not current and store.animated().rows == [("Fence", "Arm")]
    shown.kind = "STILL"
    yield from ui.redraw()
    assert store.listed_in(bpy.context) is store.still() and pixels(ui, "BLUE", "switched") < 100


def scenario_escape_restores_the_frame(ui):
    robot_cell()
    bpy.context.scene.frame_end = 100_000
    bpy.context.scene.frame_set(7, subframe=0.5)
    yield from ui.move(ui.center)
    yield from ui.search("Scan Animation")
    yield from ui.until(lambda: bpy.context.scene.frame_current > 12)
    yield from ui.key("ESC")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert (bpy.context.scene.frame_current, bpy.context.scene.frame_subframe) == (7, 0.5)
    assert ui.addon("blender_addon.findings.store").animated() is None and not our_handlers()


def scenario_line_of_sight(ui):
    robot_cell()
    unfold(ui)
    sight = ui.addon("blender_addon.features.animation.sight")
    eye = add(bpy.ops.object.empty_add, "Sensor", (-3, -2.5, 1.6))
    select(add(bpy.ops.object.empty_add, "Exit", (-2, 3, 1.6)), eye)
    bpy.context.scene.elbowroom_sight_radius = 0.2
    yield from ui.open_sidebar()
    yield from ui.look_at((-1, 0, 1), 11, (-1, -0.5, 0.6))
    yield from ui.move(ui.center)
    yield from ui.search("Elbow Room Line of Sight")
    yield from ui.until(lambda: sight.shown_in(bpy.context) and not ui.window.modal_operators)
    yield from ui.redraw()
    assert pixels(ui, "RED", "blocked") > 100 and pixels(ui, "GREEN") > 100
    bpy.data.objects["Fence"].location.x = -4
    yield from ui.until(lambda: not sight.shown_in(bpy.context).blockers)
    yield from ui.redraw()
    assert pixels(ui, "RED", "clear") < 20 and pixels(ui, "GREEN") > 300
    bpy.data.objects.remove(eye)
    yield from ui.until(lambda: not sight.shown_in(bpy.context).items)
    yield from ui.redraw()
    assert pixels(ui, "GREEN") < 20

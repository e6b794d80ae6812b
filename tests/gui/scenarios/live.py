"""Live and Measure Gap in the real window, driven by Blender's own Move."""

import math

import bpy
import numpy as np

from support.clash_scenes import add, cube, our_handlers, select
from support.move_scenes import bowl, slab, turned


def latest(ui):
    return ui.addon("blender_addon.findings.store").still()


def pixels(ui, color_name):
    color = getattr(ui.addon("blender_addon.ui.drawing").colors, color_name)
    return ui.count(ui.screenshot(region=ui.viewport), color)


def peg_over_cube(ui):
    """The peg is 0.5 above the default cube."""
    cube("Peg", (0, 0, 2), size=1)
    bpy.context.scene.elbowroom_clashes.clearance = 1.0
    ui.area.spaces.active.overlay.show_outline_selected = False  # It is orange, as pushes are.
    ui.area.spaces.active.overlay.show_object_origins = False
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Peg")
    yield from ui.open_sidebar()
    yield from ui.look_at((0, 0, 1), 9)
    yield from ui.move(ui.center)


def move_down(ui, distance):
    """Leaves Move running."""
    yield from ui.key("G")
    yield from ui.key("Z")
    yield from ui.type(f"-{distance}")


def shows(ui, verdict, length):
    """Waits until the one finding has this verdict and this gap or push, and is drawn so."""

    def is_so():
        (found,) = latest(ui).findings.values()
        measure = found.gap if found.push is None else np.linalg.norm(found.push)
        is_clash = verdict == "penetrating"
        is_drawn = (pixels(ui, "RED") > 100, pixels(ui, "ORANGE") > 50, pixels(ui, "BLUE") < 20)
        return found.verdict == verdict and abs(measure - length) < 1e-3 and is_drawn == (is_clash,) * 3

    yield from ui.until(is_so, seconds=20)


def scenario_live_follows_move_esc_undo_and_edits(ui):
    yield from peg_over_cube(ui)
    yield from ui.search("Elbow Room Live")
    yield from ui.until(lambda: latest(ui) and not ui.window.modal_operators)
    yield from shows(ui, "near", 0.5)

    yield from move_down(ui, 0.7)
    yield from shows(ui, "penetrating", 0.2)
    assert ui.window.modal_operators, "it is shown during the move"
    yield from ui.key("ESC")
    yield from shows(ui, "near", 0.5)

    yield from move_down(ui, 0.8)
    yield from ui.key("RET")
    yield from shows(ui, "penetrating", 0.3)
    yield from ui.key("Z", ctrl=True)
    yield from shows(ui, "near", 0.5)

    yield from ui.key("TAB")
    yield from move_down(ui, 0.6)
    yield from shows(ui, "penetrating", 0.1)
    yield from ui.key("RET")
    yield from ui.key("TAB")
    yield from ui.key("DEL")
    yield from ui.until(lambda: not latest(ui).findings and not pixels(ui, "RED"), seconds=20)
    yield from ui.key("Z", ctrl=True)
    yield from ui.until(lambda: latest(ui).findings, seconds=20)
    yield from shows(ui, "penetrating", 0.1)

    follower = latest(ui).tracker
    assert not follower.is_working, "a still scene costs nothing"
    yield from ui.search("Elbow Room Live")
    yield from move_down(ui, 0.1)
    yield from ui.key("RET")
    assert latest(ui).tracker.is_outdated and not follower.is_working
    yield from ui.search("Elbow Room Clear Findings")
    assert not our_handlers()


def scenario_live_ends_with_the_file_and_the_add_on(ui):
    import addon_utils

    for end in bpy.ops.wm.read_homefile, lambda: addon_utils.disable("bl_ext.user_default.elbowroom"):
        yield from peg_over_cube(ui)
        with ui.in_viewport():
            bpy.ops.elbowroom.live()
            bpy.data.objects["Cube"].select_set(True)
            bpy.ops.elbowroom.measure_gap()
        tracker = latest(ui).tracker
        bpy.data.objects["Peg"].location.z = 1
        bpy.context.view_layer.update()
        assert tracker.is_working
        end()
        yield from ui.redraw()
        assert not tracker.is_working and not our_handlers()


def scenario_a_measured_gap_follows(ui):
    ruler = ui.addon("blender_addon.features.live.ruler")

    def reads(gap):
        yield from ui.until(lambda: abs(ruler.shown_in(bpy.context).finding.gap - gap) < 1e-5, seconds=20)
        assert pixels(ui, "BLUE") > 50

    yield from peg_over_cube(ui)
    bpy.data.objects["Cube"].select_set(True)
    yield from ui.search("Elbow Room Measure Gap")
    yield from ui.until(lambda: ruler.shown_in(bpy.context))
    yield from reads(0.5)
    bpy.data.objects["Cube"].select_set(False)
    yield from move_down(ui, 0.2)
    yield from reads(0.3)
    ui.screenshot("gap")
    yield from ui.key("RET")
    yield from ui.key("Z", ctrl=True)
    yield from reads(0.5)
    yield from ui.search("Elbow Room Clear Measured Gap")
    yield from ui.redraw()
    assert not pixels(ui, "BLUE") and not our_handlers()


def scenario_a_still_life(ui):
    """The picture in the manual."""
    bpy.data.batch_remove(list(bpy.data.objects))
    vase = [(0, 0), (0.35, 0), (0.6, 0.5), (0.55, 0.9), (0.2, 1.4), (0.3, 1.8), (0, 1.8)]
    torus, sphere = bpy.ops.mesh.primitive_torus_add, bpy.ops.mesh.primitive_uv_sphere_add
    things = {
        slab("Table", (0.3, 0, -0.1), (2.9, 1.6, 0.1)): (0.35, 0.27, 0.2),
        bowl((-0.9, 0, 1)): (0.75, 0.75, 0.7),
        turned("Vase", vase, (1.1, 0.6, 0)): (0.25, 0.35, 0.5),
        add(torus, "Ring", (1.6, -0.7, 1.0), major_radius=0.45, minor_radius=0.14): (0.6, 0.5, 0.3),
    }
    places = (-0.9, 0.1, 2), (-1.2, -0.35, 3), (-0.45, -0.1, 4), (-1.3, 0.35, 5)
    fruit = [add(sphere, "Apple", place, radius=0.3) for place in places]
    for obj, tint in (things | dict.fromkeys(fruit, (0.35, 0.55, 0.2))).items():
        obj.color = (*tint, 1)
        if obj.name != "Table":
            obj.data.shade_smooth()
    space = ui.area.spaces.active
    space.shading.color_type, space.overlay.show_cursor = "OBJECT", False
    space.overlay.show_relationship_lines = space.overlay.show_outline_selected = False
    select(*fruit)
    bpy.ops.elbowroom.drop()
    ring = bpy.data.objects["Ring"]
    select(ring)
    settings = bpy.context.scene.elbowroom_clashes
    settings.scope, settings.clearance = "SELECTED_VS_REST", 0.5
    yield from ui.open_sidebar()
    yield from ui.look_at((0.5, 0, 0.6), 6.0, (0.1, -1, 0.65))
    yield from ui.move(ui.center)
    yield from ui.search("Elbow Room Live")
    yield from ui.until(lambda: latest(ui) and not ui.window.modal_operators)
    ring.location, ring.rotation_euler = (0.15, -0.6, 0.8), (math.radians(50), 0, 0.3)
    yield from ui.until(lambda: latest(ui).counts["penetrating"] and not latest(ui).pushes_left)
    yield from ui.redraw()
    yield from ui.until(lambda: not ui.addon("blender_addon.findings.overlay")._tracing.is_running)
    ui.screenshot("still_life", ui.area)
    assert latest(ui).findings["Bowl", "Ring"].push is not None and pixels(ui, "RED") > 50

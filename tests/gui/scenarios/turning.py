"""Turn to Contact, Range of Motion and Slide's R key in the real window."""

from math import cos, pi, radians, sin

import bpy

from support.clash_scenes import our_handlers, select
from support.turn_scenes import door_angle, door_scene, elbow, stop_at


def begin(ui, obj):
    select(obj)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Scene")
    yield from ui.move(ui.center)


def door_from(ui, direction):
    bpy.data.batch_remove(list(bpy.data.objects))
    yield from ui.look_at((0, 0, 1), 7, direction)
    yield from begin(ui, door_scene())


def door_is_at(angle, within=1e-4):
    assert abs(door_angle() - angle) <= within, door_angle()
    return True


def run(ui, name):
    yield from ui.search(name)
    yield from ui.until(lambda: not ui.window.modal_operators)


def arc_pixels(ui, name=None):
    yield from ui.redraw()
    ui.screenshot(name)
    return ui.count(ui.screenshot(region=ui.viewport), ui.addon("blender_addon.ui.drawing").colors.GREEN)


def start_slide(ui):
    yield from ui.move(ui.pixel_of((1, 0, 0)))
    yield from ui.search("Elbow Room Slide")
    yield from ui.until(ui.addon("blender_addon.features.moves.display").is_on, seconds=30)


def point_at(ui, *degrees):
    for angle in map(radians, degrees):
        yield from ui.move(ui.pixel_of((cos(angle), sin(angle), 0)))


def scenario_turn_to_contact_is_one_undo_step(ui):
    yield from door_from(ui, (0.5, -1, 0.8))
    yield from run(ui, "Elbow Room Turn to Contact")
    assert door_is_at(stop_at(0.6))
    yield from ui.key("Z", ctrl=True)
    assert door_is_at(0, within=0)
    yield from ui.key("Z", ctrl=True, shift=True)
    assert door_is_at(stop_at(0.6))


def scenario_range_of_motion_draws_its_arc_and_adds_a_limit(ui):
    yield from door_from(ui, (0.5, -1, 0.8))
    yield from ui.open_sidebar()
    yield from run(ui, "Elbow Room Range of Motion")
    assert (yield from arc_pixels(ui, "range_of_motion")) > 500 and door_is_at(0, within=0)
    with ui.in_viewport():
        bpy.ops.elbowroom.range_of_motion("EXEC_DEFAULT", True, add_limit=True)
    assert (yield from arc_pixels(ui)) > 500
    assert abs(bpy.data.objects["Door"].constraints[0].max_z - stop_at(0.6)) < 1e-4
    yield from ui.key("Z", ctrl=True)
    assert not bpy.data.objects["Door"].constraints and not (yield from arc_pixels(ui))


def scenario_range_of_a_bone_is_found_by_search(ui):
    yield from door_from(ui, (0.5, -1, 0.8))
    door = bpy.data.objects["Door"]
    with ui.in_viewport():
        bpy.ops.object.armature_add()
        door.modifiers.new("Armature", "ARMATURE").object = armature = bpy.context.object
        bpy.ops.object.mode_set(mode="POSE")
    door.vertex_groups.new(name="Bone").add(list(range(8)), 1.0, "REPLACE")
    armature.data.bones.active = armature.data.bones["Bone"]
    armature.pose.bones["Bone"].lock_rotation = True, False, True
    yield from run(ui, "Range of Motion")
    assert (yield from arc_pixels(ui, "range_of_a_bone")) > 500
    shown = ui.addon("blender_addon.features.moves.range_display").shown_in(bpy.context)
    assert abs(shown.swing.free.high - stop_at(0.6)) < 1e-4


def scenario_escape_cancels_on_a_real_elbow(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.in_viewport():
        joint = elbow(ui.shared_file("models/asm_so101_arm.glb"))
    joint.lock_rotation, joint.empty_display_size = (True, False, True), 0.02
    yield from ui.look_at((0.3, 0, 0.22), 1.1, (0.15, -1, 0.1))
    yield from begin(ui, joint)
    for name in "Turn to Contact", "Range of Motion":
        yield from ui.search(f"Elbow Room {name}")
        assert ui.window.modal_operators
        yield from ui.key("ESC")
        assert not ui.window.modal_operators and not our_handlers() and not any(joint.rotation_euler)
    ui.window.cursor_warp(0, 0)  # The screenshot is in the manual.
    yield from ui.move(ui.center)
    yield from ui.open_sidebar()
    yield from run(ui, "Elbow Room Range of Motion")
    assert (yield from arc_pixels(ui, "range_of_an_elbow")) > 500


def scenario_slide_turns_with_r(ui):
    yield from door_from(ui, (0, -0.01, 1))
    yield from start_slide(ui)
    yield from ui.key("R")
    yield from point_at(ui, 20)
    yield from ui.until(door_angle, seconds=30)
    assert door_is_at(radians(20), within=0.02)
    yield from point_at(ui, 150)  # One jump, to where the door would be clear of the wall again.
    assert door_is_at(stop_at(0.6)) and (yield from arc_pixels(ui, "slide_turn")) > 500
    yield from point_at(ui, 30, -90, -170, -260)
    assert door_is_at(pi - stop_at(0.6))
    yield from ui.click(ui.mouse)
    assert door_is_at(pi - stop_at(0.6)) and not ui.window.modal_operators and not our_handlers()
    yield from ui.key("Z", ctrl=True)
    assert door_is_at(0, within=0)


def scenario_slides_and_turns_add_up_and_cancel_together(ui):
    yield from door_from(ui, (0, -0.01, 1))
    for last_key in "ESC", "RET":
        yield from start_slide(ui)
        yield from ui.key("Y")
        yield from ui.type("0.2")
        yield from ui.key("R")
        yield from ui.key("X")
        yield from ui.key("Z")
        yield from ui.type("90")
        yield from ui.key("G")
        assert door_is_at(stop_at(0.4))
        yield from ui.type("0.3")
        yield from ui.key(last_key)
        place = bpy.data.objects["Door"].location
        if last_key == "ESC":
            assert door_is_at(0, within=0) and not any(place)
        assert not ui.window.modal_operators and not our_handlers()
    assert door_is_at(stop_at(0.4)) and abs(place.x - 0.3) + abs(place.y - 0.2) < 1e-4
    yield from ui.key("Z", ctrl=True)
    assert door_is_at(0, within=0) and not any(bpy.data.objects["Door"].location)


def scenario_a_door_that_is_locked_in_place_turns_and_is_keyed(ui):
    yield from door_from(ui, (0, -0.01, 1))
    bpy.data.objects["Door"].lock_location = True, True, True
    bpy.context.scene.tool_settings.use_keyframe_insert_auto = True
    yield from start_slide(ui)
    yield from ui.type("-45")
    yield from ui.key("RET")
    bpy.data.objects["Door"].rotation_euler.z = 0
    bpy.context.scene.frame_set(2)
    assert door_is_at(-pi / 4)

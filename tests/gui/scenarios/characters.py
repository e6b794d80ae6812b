"""Self-check, clips and the rest pose in the real window."""

import bmesh
import bpy

from support.characters import character, pose_of
from support.clash_scenes import select
from support.move_scenes import mesh_object
from support.tubes import loop


def run(ui, name):
    yield from ui.move(ui.center)
    yield from ui.search(name)
    yield from ui.until(lambda: not ui.window.modal_operators, 200)
    yield from ui.redraw()
    yield from ui.until(lambda: not ui.addon("blender_addon.findings.overlay")._tracing.is_running)


def red(ui, name):
    ui.screenshot(name)
    return ui.count(ui.screenshot(region=ui.viewport), ui.addon("blender_addon.ui.drawing").colors.RED)


def unfold(ui, module, name):
    panel = getattr(ui.addon(f"blender_addon.features.{module}"), name)
    bpy.utils.unregister_class(panel)
    panel.bl_options = set()
    bpy.utils.register_class(panel)


def scenario_the_settings(ui):
    unfold(ui, "clashes.check_panel", "ELBOWROOM_PT_clash_options")
    unfold(ui, "animation.panels", "ELBOWROOM_PT_animation")
    yield from ui.open_sidebar()
    before = ui.screenshot(region=ui.sidebar)
    bpy.context.scene.elbowroom_clashes.use_clips = True
    yield from ui.redraw()
    assert (ui.screenshot("settings", ui.sidebar) != before).any(axis=-1).sum() > 1000


def scenario_a_lone_mesh_is_checked_against_itself(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    obj, store = mesh_object("Hose", loop(0.2)), ui.addon("blender_addon.findings.store")
    yield from ui.open_sidebar()
    yield from run(ui, "Elbow Room Scan")
    assert store.still().request.could_self_check(store.still().reading) and red(ui, "offer") < 20
    with ui.in_viewport():
        bpy.ops.elbowroom.rescan("INVOKE_DEFAULT", self_check=True)
    yield from run(ui, "Show Next Finding")
    assert len(store.still().rows) == 1 and red(ui, "region") > 300
    yield from run(ui, "Select Crossing Faces")
    ui.screenshot("faces")
    faces = [face for face in bmesh.from_edit_mesh(obj.data).faces if face.select]
    assert len(faces) == len(store.still().findings[store.still().chosen].region.triangles)
    yield from ui.key("TAB")
    yield from run(ui, "Elbow Room Scan")
    assert len(store.still().rows) == 1, "the panel's setting has stayed on"


def scenario_every_clip_and_the_way_back(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    rig = character()
    rig.animation_data.action = bpy.data.actions["Idle"]
    select()
    settings, store = bpy.context.scene.elbowroom_clashes, ui.addon("blender_addon.findings.store")
    settings.use_clips = settings.against_rest = settings.self_check = True
    bpy.context.scene.frame_set(7)
    bpy.data.objects["Rig"].pose.bones["Lower"].rotation_euler.z = 0.4
    own = pose_of(bpy.data.objects["Rig"])
    yield from ui.open_sidebar()
    yield from run(ui, "Scan Animation")
    current = store.animated()
    assert {pair[:3] for pair in current.rows} == {("Arm", "Arm", "Fold"), ("Wall", "Arm", "Reach")}
    assert pose_of(bpy.data.objects["Rig"]) == own and red(ui, "clips") < 20
    for pair in current.rows:
        yield from run(ui, "Show Next Animated Finding")
        assert pose_of(bpy.data.objects["Rig"])[0] == pair[2] and not current.is_outdated
        assert current.is_in_view(pair) and red(ui, pair[2]) > 200
    yield from ui.key("Z", ctrl=True)
    yield from ui.redraw()
    assert pose_of(bpy.data.objects["Rig"])[0] == current.rows[0][2]
    bpy.context.window_manager.elbowroom_animation.clip = "Reach"
    yield from ui.redraw()
    assert [pair[2] for pair in current.rows] == ["Reach"]
    yield from run(ui, "Back to Own Animation")
    yield from ui.until(lambda: not current.tracker.is_behind)
    ui.screenshot("back")
    assert pose_of(bpy.data.objects["Rig"]) == own and not current.is_outdated

"""The Colliders panel, the hulls' colours and the bulge's marker in the real window."""

import bpy
import numpy as np

from support.bounds_scenes import ell, vessel
from support.clash_scenes import add, select


def hulls():
    return [obj for obj in bpy.data.objects if obj.parent]


def press(ui):
    yield from ui.search("Add Colliders")
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()


def scenario_add_again_undo_and_cancel(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.context.scene.cursor.location = (0, 0, -1000)
    bowl = vessel("Bowl", [(0, 0), (0.6, 0), (1, 0.8), (0.9, 0.8), (0.55, 0.1), (0, 0.1)])
    ring = add(bpy.ops.mesh.primitive_torus_add, "Ring", (2.2, 0.8, 0.3), major_radius=0.8)
    corner = ell("Ell")
    corner.location, corner.scale = (-2.6, -0.8, 0), (0.6, 0.6, 0.6)
    select(corner, ring, bowl)
    with ui.in_viewport():
        bpy.ops.screen.screen_full_area()
        bpy.ops.ed.undo_push()
    yield from ui.move(ui.center)
    yield from ui.look_at((0.3, 0, 0.3), 7.5, (0.3, -1, 0.8))
    yield from ui.search("Add Colliders")
    assert ui.window.modal_operators
    yield from ui.key("ESC")
    assert not ui.window.modal_operators and not hulls()

    yield from press(ui)
    first = sorted(obj.name for obj in hulls())
    assert len(first) > 10 and set(bpy.context.selected_objects) == set(hulls())
    pixels = ui.screenshot("hulls")
    bulge = ui.addon("blender_addon.scene.bounds.records").bulge_of(bpy.context.active_object)
    red = ui.addon("blender_addon.ui.drawing.colors").RED
    assert ui.count(ui.around(pixels, ui.pixel_of(bulge.point)), red) > 20
    select(bowl.children[0])
    yield from press(ui)
    assert sorted(obj.name for obj in hulls()) == first

    yield from ui.search("Use for Rigid Body")
    assert bpy.data.objects["Bowl"].rigid_body.collision_shape == "COMPOUND"
    yield from ui.key("Z", ctrl=True)
    assert not bpy.data.objects["Bowl"].rigid_body
    select()
    yield from ui.redraw()
    pixels = ui.screenshot("unselected", ui.viewport).reshape(-1, 3).astype(int)
    colored = pixels[np.ptp(pixels, axis=1) > 30]
    orders = np.unique(np.argsort(colored, axis=1), axis=0, return_counts=True)[1]
    assert (orders > 500).sum() == 6  # Every sixth of the colour wheel.


def scenario_panel_and_edit_mode(ui):
    bpy.utils.unregister_class(panel := bpy.types.ELBOWROOM_PT_colliders)
    panel.bl_category = "Colliders"  # Alone in a tab, so that it is in view.
    bpy.utils.register_class(panel)
    yield from ui.open_sidebar("Colliders")
    yield from ui.move(ui.center)
    yield from ui.key("TAB")
    for kind in "OBB", "HULL":
        with ui.in_viewport():
            bpy.ops.elbowroom.add_bounds("INVOKE_DEFAULT", True, collider=True, kind=kind)
        yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()
    ui.screenshot("edit_mode")
    assert [obj.name for obj in hulls()] == ["Cube_Hull"] and bpy.context.mode == "EDIT_MESH"
    for _ in range(3):
        yield from ui.key("Z", ctrl=True)
    assert not hulls() and bpy.context.mode == "OBJECT"


def scenario_the_button_takes_the_panels_settings(ui):
    settings = bpy.context.scene.elbowroom_bounds
    settings.naming, settings.collider_kind, settings.collider_vertices = "UNREAL", "HULL", 12
    select(add(bpy.ops.mesh.primitive_uv_sphere_add, "Ball"))
    yield from ui.move(ui.center)
    yield from press(ui)
    assert 8 <= len(bpy.data.objects["UCX_Ball_00"].data.vertices) <= 12

"""Fix Clipping in the real window."""

import bmesh
import bpy
import numpy as np

from support.arms import sleeve_on_an_arm
from support.clash_scenes import add

SKIN, CLOTH = (0.9, 0.55, 0.4, 1), (0.1, 0.3, 0.8, 1)


def dress(ui, body, shirt):
    body.color, shirt.color = SKIN, CLOTH
    ui.area.spaces.active.shading.color_type = "OBJECT"
    for obj in body, shirt:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = shirt
    with ui.in_viewport():
        bpy.ops.ed.undo_push()


def sheet_over_a_ball(ui, cells):
    bpy.data.batch_remove(list(bpy.data.objects))
    ball = add(bpy.ops.mesh.primitive_uv_sphere_add, "Body", (0, 0, -0.95))
    sheet = add(
        bpy.ops.mesh.primitive_grid_add, "Shirt", (0, 0, 0), x_subdivisions=cells, y_subdivisions=cells
    )
    dress(ui, ball, sheet)


def heights():
    mesh = bpy.data.objects["Shirt"].evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    points = np.empty(3 * len(mesh.vertices), np.float32)
    mesh.attributes["position"].data.foreach_get("vector", points)
    return points[2::3]


def start(ui):
    yield from ui.move((ui.viewport.x + 150, ui.center[1]))
    yield from ui.search("Fix Clipping")


def fix(ui):
    yield from start(ui)
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()


def skin_showing(ui, point):
    red, _, blue = ui.around(ui.screenshot(), ui.pixel_of(point)).mean(axis=(0, 1))
    return red > blue


def unfold_panel(ui):
    panel = ui.addon("blender_addon.features.clipping.panel").ELBOWROOM_PT_clipping
    bpy.utils.unregister_class(panel)
    panel.bl_options = set()
    bpy.utils.register_class(panel)


def scenario_fix_and_undo(ui):
    sheet_over_a_ball(ui, 30)
    bpy.context.scene.elbowroom_clipping.gap = 0.02
    unfold_panel(ui)
    yield from ui.look_at((0, 0, 0), 4, (0, -0.5, 1))
    yield from ui.open_sidebar()
    yield from ui.redraw()
    assert skin_showing(ui, (0.15, 0, 0.04))
    yield from fix(ui)
    ui.screenshot("fixed")
    assert not skin_showing(ui, (0.15, 0, 0.04)) and 0.07 <= heights().max() < 0.085
    yield from ui.key("Z", ctrl=True)
    yield from ui.redraw()
    assert skin_showing(ui, (0.15, 0, 0.04)) and not bpy.data.objects["Shirt"].data.shape_keys


def scenario_escape(ui):
    sheet_over_a_ball(ui, 300)
    yield from start(ui)
    yield from ui.until(lambda: heights().any())
    assert ui.window.modal_operators
    yield from ui.key("ESC")
    assert not ui.window.modal_operators
    assert not heights().any() and not bpy.data.objects["Shirt"].data.shape_keys


def shirt_from(body):
    cloth = bmesh.new()
    cloth.from_mesh(body.data)
    bmesh.ops.remove_doubles(cloth, verts=cloth.verts, dist=1e-6)
    cloth.normal_update()
    for vertex in cloth.verts:
        vertex.co += 0.012 * vertex.normal
    hems = [((0, 0, 0.1), (0, 0, -1)), ((0, 0, 0.615), (0, -0.3, 1))]
    for point, outward in hems + [((side * 0.3, 0, 0.4), (side, 0, -0.4)) for side in (-1, 1)]:
        whole = [*cloth.verts, *cloth.edges, *cloth.faces]
        bmesh.ops.bisect_plane(cloth, geom=whole, plane_co=point, plane_no=outward, clear_outer=True)
    shirt = bpy.data.objects.new("Shirt", bpy.data.meshes.new("Shirt"))
    cloth.to_mesh(shirt.data)
    shirt.shape_key_clear()
    bpy.context.scene.collection.objects.link(shirt)
    return shirt


def scenario_makehuman(ui):
    """Also takes the pictures for the manual."""
    bpy.data.batch_remove(list(bpy.data.objects))
    bpy.ops.import_scene.gltf(filepath=str(ui.shared_file("models/char_makehuman_shapekeys.glb")))
    body = next(obj for obj in bpy.data.objects if obj.type == "MESH")
    shirt = shirt_from(body)
    shirt.location = (0.004, -0.016, -0.004)
    dress(ui, body, shirt)
    ui.area.spaces.active.overlay.show_overlays = False
    yield from ui.look_at((-0.25, 0, 0.42), 1.45, (0, 1, 0.1))
    yield from ui.redraw()
    ui.screenshot("before", ui.viewport)
    assert skin_showing(ui, (0.05, 0.08, 0.45))
    yield from fix(ui)
    ui.screenshot("after", ui.viewport)
    assert not skin_showing(ui, (0.05, 0.08, 0.45))


def scenario_jacket_over_a_shirt(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    shirt, jacket = (
        add(bpy.ops.mesh.primitive_grid_add, name, (0, 0, z), x_subdivisions=30, y_subdivisions=30, size=size)
        for name, z, size in (("Shirt", 0, 1.2), ("Jacket", 0.01, 1))
    )
    for vertex in shirt.data.vertices:
        vertex.co.z = 0.12 * np.exp(-((10 * vertex.co.y) ** 2))
    dress(ui, shirt, jacket)
    yield from ui.look_at((0, 0, 0), 2.2, (0.4, -0.4, 1))
    yield from ui.redraw()
    ui.screenshot("roll", ui.viewport)
    assert skin_showing(ui, (0.2, 0, 0.12))
    yield from fix(ui)
    ui.screenshot("roll_covered", ui.viewport)
    assert not skin_showing(ui, (0.2, 0, 0.12)) and not skin_showing(ui, (0.2, -0.4, 0.01))


def keys_of(name):
    owner = bpy.data.objects[name].data.shape_keys
    return owner.key_blocks.keys() if owner else []


def scenario_a_sleeve_over_frames_with_escape_and_undo(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.in_viewport():
        sleeve, arm = sleeve_on_an_arm(((1, 0), (6, 80), (11, 0)), segments=8, rows=7)
    scene = bpy.context.scene
    scene.frame_start, scene.frame_end = 5, 6
    scene.frame_set(6)
    dress(ui, arm, sleeve)
    unfold_panel(ui)
    yield from ui.look_at((0, 0.1, 0), 0.9, (1, 0.3, 0.1))
    yield from ui.open_sidebar()
    yield from ui.redraw()
    clipping = skin_pixels(ui, "sleeve_before")
    yield from ui.move((ui.viewport.x + 150, ui.center[1]))
    yield from ui.search("Fix Clipping over Frames")
    yield from ui.until(lambda: len(keys_of("Sleeve")) > 1)
    ui.screenshot("sleeve_running")
    yield from ui.key("ESC")
    assert not ui.window.modal_operators and not keys_of("Sleeve") and scene.frame_current == 6

    yield from ui.search("Fix Clipping over Frames")
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()
    assert "Fix Clipping 6" in keys_of("Sleeve") and skin_pixels(ui, "sleeve_after") < clipping - 500
    yield from ui.key("Z", ctrl=True)
    yield from ui.redraw()
    assert not keys_of("Sleeve") and len(bpy.data.actions) == 1


def skin_pixels(ui, name):
    ui.screenshot(name)
    pixels = ui.screenshot(region=ui.viewport).astype(int)
    red, green, blue = pixels[..., 0], pixels[..., 1], pixels[..., 2]
    return int(((red > green + 10) & (green > blue + 4) & (red < 1.6 * blue)).sum())


def scenario_the_knights_cape(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    with ui.in_viewport():
        bpy.ops.import_scene.gltf(filepath=str(ui.shared_file("models/anim_knight.glb")))
        bpy.ops.object.select_all(action="DESELECT")
    bpy.context.scene.frame_end = 26
    bpy.context.scene.frame_set(11)
    dress(ui, bpy.data.objects["Knight_LegLeft"], bpy.data.objects["Knight_Cape"])
    ui.area.spaces.active.overlay.show_overlays = False
    yield from ui.look_at((0, 0, 0.8), 4, (0.6, 1, 0.1))
    yield from ui.move((ui.viewport.x + 150, ui.center[1]))
    clipping = skin_pixels(ui, "cape_before")
    yield from ui.search("Fix Clipping over Frames")
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()
    assert skin_pixels(ui, "cape_after") < clipping - 100

import bpy
import numpy as np
from mathutils import Matrix

TOOL = "elbowroom.grab_vertex_tool"
FRONT = np.array([0.0, -1.0, 0.0])


def points():
    obj = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])


def vertex_at(point):
    return int(np.linalg.norm(points() - point, axis=1).argmin())


def settings():
    return bpy.context.scene.elbowroom_sculpt


def is_marked(ui, point, name=None):
    yellow = ui.addon("blender_addon.ui.drawing").colors.YELLOW
    return ui.count(ui.around(ui.screenshot(name), ui.pixel_of(point)), yellow) > 30


def ball(ui, tool=True):
    """A sphere with a vertex at FRONT, seen from a little to the side."""
    with ui.in_viewport():
        bpy.ops.object.select_all(action="SELECT")
        bpy.ops.object.delete()
        bpy.ops.mesh.primitive_uv_sphere_add()
        if tool:
            bpy.ops.wm.tool_set_by_id(name=TOOL)
        settings().radius = 0.5
        bpy.ops.ed.undo_push()
    yield from ui.look_at((0, 0, 0), 5, (0.6, -1, 0.3))


def shifted(pixel, x, y):
    return pixel[0] + x, pixel[1] + y


def release(ui):
    ui.send("LEFTMOUSE", "RELEASE")
    yield


def scenario_hover_drag_undo_and_redo(ui):
    yield from ball(ui)
    before, vertex, pixel = points(), vertex_at(FRONT), ui.pixel_of(FRONT)
    yield from ui.move(shifted(pixel, 5, 3))
    assert is_marked(ui, FRONT, "hover")
    right = np.array(ui.area.spaces.active.region_3d.view_matrix)[0, :3]
    assert ui.count(ui.around(ui.screenshot(), ui.pixel_of(FRONT + right * 0.5), 4), (1, 1, 1), 40) > 3

    # The far side is not picked, even with the mouse exactly over one of its vertices.
    behind = before[vertex_at((-0.4, 0.9, 0.2))]
    yield from ui.move(ui.pixel_of(behind))
    yield from ui.drag(ui.pixel_of(behind), shifted(ui.pixel_of(behind), 20, 0), release=False)
    assert (points() == before)[vertex_at(behind)].all() and (points() != before).any()
    yield from ui.key("ESC")
    yield from release(ui)

    end = shifted(pixel, -120, 40)
    yield from ui.drag(pixel, end, release=False)
    assert np.abs(np.subtract(ui.pixel_of(points()[vertex]), end)).max() <= 1
    assert is_marked(ui, points()[vertex], "drag")
    yield from release(ui)
    after = points()
    assert not ui.window.modal_operators and 10 < (after != before).any(axis=1).sum() < 60
    yield from ui.redraw()
    ui.screenshot("redo_panel")

    yield from ui.click(ui.pixel_of(before[vertex_at((1, 0, 0))]))  # A mere click is no undo step.
    yield from ui.key("Z", ctrl=True)
    assert (points() == before).all()
    yield from ui.key("Z", ctrl=True, shift=True)
    assert (points() == after).all()


def scenario_the_redo_panel_adjusts_a_grab(ui):
    yield from ball(ui)
    before, vertex, pixel = points(), vertex_at(FRONT), ui.pixel_of(FRONT)
    yield from ui.drag(pixel, shifted(pixel, -100, 0))
    after = points()
    yield from ui.key("F9")
    ui.screenshot("adjust")
    yield from ui.key("ESC")
    operator = bpy.context.window_manager.operators[-1]
    operator.radius, operator.shape_key = 0, "Spike"
    with ui.in_viewport():
        bpy.ops.ed.undo_redo()
    yield
    assert np.flatnonzero((points() != before).any(axis=1)).tolist() == [vertex]
    assert np.allclose(points()[vertex], after[vertex], atol=1e-6)
    assert bpy.context.object.active_shape_key.name == "Spike" and settings().radius == 0


def scenario_cancel_restores_exactly(ui):
    yield from ball(ui)
    with ui.in_viewport():
        bpy.ops.elbowroom.add_slider(name="Half")
    bpy.context.object.active_shape_key.value = 0.5
    before, pixel = points(), ui.pixel_of(FRONT)
    for way_out in "ESC", "RIGHTMOUSE", "a save from elsewhere":
        yield from ui.drag(pixel, shifted(pixel, -90, 30), release=False)
        assert bpy.context.object.active_shape_key.value == 1 and (points() != before).any()
        if way_out.isupper():
            yield from ui.key(way_out)
        else:
            bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/saved.blend")
        yield from release(ui)
        assert bpy.context.object.active_shape_key.value == 0.5 and (points() == before).all()
        assert not ui.window.modal_operators


def scenario_keys_during_a_drag(ui):
    yield from ball(ui)
    before, vertex, pixel = points(), vertex_at(FRONT), ui.pixel_of(FRONT)

    def move():
        return points()[vertex] - before[vertex]

    yield from ui.drag(pixel, shifted(pixel, -80, 60), release=False)
    free, count = move(), (points() != before).any(axis=1).sum()
    for _ in range(4):
        yield from ui.key("WHEELDOWNMOUSE")
    assert (points() != before).any(axis=1).sum() > count and abs(settings().radius - 0.5 * 1.1**4) < 1e-5

    for key, axis in ("X", 0), ("Y", 1), ("Z", 2), ("N", 1):
        yield from ui.key(key)
        assert abs(move()[axis]) > 0.1 and np.abs(np.delete(move(), axis)).max() < 1e-3, (key, move())
    ui.screenshot("locked")
    yield from ui.key("N")
    assert np.allclose(move(), free, atol=1e-6)

    yield from ui.move(shifted(pixel, -160, 120), shift=True)
    assert np.allclose(move(), free * 1.1, atol=1e-4)

    # Turning the view leaves the vertex where it is.
    held, view = move(), ui.area.spaces.active.region_3d.view_rotation.copy()
    yield from ui.drag(ui.mouse, shifted(ui.mouse, 60, 0), "MIDDLEMOUSE")
    yield from ui.move(ui.mouse)
    assert ui.area.spaces.active.region_3d.view_rotation != view and np.allclose(move(), held, atol=1e-6)

    bpy.context.scene.unit_settings.length_unit = "CENTIMETERS"
    yield from ui.key("Z")
    yield from ui.type("-12.57")
    yield from ui.key("BACK_SPACE")
    yield from ui.key("RET")
    assert np.allclose(move(), (0, 0, -0.125), atol=1e-6) and not ui.window.modal_operators


def scenario_grab_and_snap_from_search(ui):
    yield from ball(ui, tool=False)
    bpy.context.object.modifiers.new("Subdivision", "SUBSURF")
    cage = bpy.context.object.data.vertices
    vertex, pixel = next(v.index for v in cage if np.allclose(v.co, FRONT, atol=1e-4)), ui.pixel_of(FRONT)
    yield from ui.search("Snap Cursor to Nearest Vertex")
    yield from ui.click(shifted(pixel, 4, 4))
    assert np.allclose(bpy.context.scene.cursor.location, FRONT, atol=1e-4)

    yield from ui.search("Grab Vertex")
    yield from ui.move(pixel)
    assert is_marked(ui, FRONT)
    yield from ui.drag(pixel, shifted(pixel, -70, 0))
    assert np.abs(np.subtract(ui.pixel_of(cage[vertex].co), shifted(pixel, -70, 0))).max() <= 1
    assert not ui.window.modal_operators and not is_marked(ui, cage[vertex].co)


def scenario_the_mirrored_half_of_a_subdivided_cage(ui):
    yield from ball(ui)
    obj = bpy.context.object
    obj.data.transform(Matrix.Translation((-1.5, 0, 0)))
    obj.modifiers.new("Mirror", "MIRROR")
    obj.modifiers.new("Subdivision", "SUBSURF")
    with ui.in_viewport():
        bpy.ops.elbowroom.add_slider(name="Bump")
        bpy.ops.ed.undo_push()
    yield from ui.look_at((1, 0, 0), 6, (0.6, -1, 0.3))
    before, objects, image = points(), len(bpy.data.objects), FRONT + (1.5, 0, 0)
    pixel, marker = ui.pixel_of(image), ui.addon("blender_addon.features.sculpt.marker").marker
    yield from ui.move(pixel)
    cage = marker._cage
    yield from ui.move(shifted(pixel, 2, 0))
    assert is_marked(ui, image) and marker._cage is cage  # Hovering does not measure again.

    yield from ui.drag(pixel, shifted(pixel, -60, 30))
    key = bpy.context.object.active_shape_key
    moved = max(zip(key.data, key.relative_key.data, strict=True), key=lambda p: (p[0].co - p[1].co).length)[
        0
    ]
    assert np.abs(np.subtract(ui.pixel_of(np.multiply(moved.co, (-1, 1, 1))), ui.mouse)).max() <= 1
    yield from ui.key("Z", ctrl=True)
    assert (points() == before).all() and len(bpy.data.objects) == objects
    yield from ui.move(pixel)
    assert is_marked(ui, image)


def scenario_the_marker_leaves_with_the_tool(ui):
    yield from ball(ui)
    yield from ui.move(ui.pixel_of(FRONT))
    assert is_marked(ui, FRONT)
    bpy.context.object.location.x += 0.07
    yield from ui.redraw()
    assert not is_marked(ui, FRONT)
    yield from ui.move(shifted(ui.mouse, 1, 0))
    assert is_marked(ui, FRONT + (0.07, 0, 0))
    with ui.in_viewport():
        bpy.ops.wm.tool_set_by_id(name="builtin.select_box")
    yield from ui.redraw()
    yield
    assert not is_marked(ui, FRONT + (0.07, 0, 0))
    assert not bpy.app.handlers.depsgraph_update_post


def scenario_opening_a_file_or_disabling_during_a_drag(ui):
    yield from ball(ui)
    before, pixel, on_save = points(), ui.pixel_of(FRONT), len(bpy.app.handlers.save_pre)
    yield from ui.drag(pixel, shifted(pixel, -90, 30), release=False)
    package = ui.addon("blender_addon").__name__.rpartition(".")[0]
    with ui.in_viewport():
        bpy.ops.preferences.addon_disable(module=package)
    yield from release(ui)
    assert (points() == before).all()
    with ui.in_viewport():
        bpy.ops.preferences.addon_enable(module=package)
        bpy.ops.wm.tool_set_by_id(name=TOOL)
    yield from ui.redraw()
    yield from ui.drag(pixel, shifted(pixel, -90, 30), release=False)
    assert (points() != before).any()
    bpy.ops.wm.read_homefile()
    yield from ui.redraw()
    yield from ui.move(ui.center)
    assert not ui.window.modal_operators and len(bpy.app.handlers.save_pre) == on_save


def scenario_poke_wobbles_and_leaves_the_mesh_as_it_was(ui):
    yield from ball(ui, tool=False)
    before, vertex = points(), vertex_at(FRONT)
    settings().stiffness, settings().damping = 60, 6
    yield from ui.open_sidebar()
    with bpy.context.temp_override(window=ui.window, area=ui.area, region=ui.sidebar):  # As its button does.
        bpy.ops.elbowroom.poke("INVOKE_DEFAULT")
    depths, mesh = [], bpy.context.object.data
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: depths.append(mesh.vertices[vertex].co.y + 1))
    yield from ui.click(ui.pixel_of(FRONT))
    yield from ui.until(lambda: not ui.window.modal_operators, 60)
    assert abs(max(depths) - 0.15) < 0.01 and min(depths) < -0.005, depths
    assert (points() == before).all() and bpy.context.object.data.shape_keys is None


def scenario_bake_a_poke(ui):
    yield from ball(ui, tool=False)
    before, vertex = points(), vertex_at(FRONT)
    with ui.in_viewport():
        bpy.ops.wm.call_panel(name="ELBOWROOM_PT_poke")
    yield from ui.redraw()
    ui.screenshot("poke_panel")
    yield from ui.key("ESC")
    yield from ui.search("Bake Poke")
    yield from ui.click(ui.pixel_of(FRONT))
    assert np.allclose(points()[vertex], FRONT * 0.85, atol=0.01)
    yield from ui.key("F9")
    ui.screenshot("poke_adjust")
    yield from ui.key("ESC")
    bpy.context.scene.frame_set(200)
    assert (points() == before).all()


def scenario_a_posed_vertex_ends_under_the_cursor(ui):
    with ui.in_viewport():
        bpy.ops.object.delete()
        bpy.ops.import_scene.gltf(filepath=str(ui.shared_file("models/anim_fox.glb")))
        bpy.context.view_layer.objects.active = bpy.data.objects["fox"]
        bpy.ops.wm.tool_set_by_id(name=TOOL)
    bpy.context.scene.frame_set(30)
    yield from ui.look_at((0, 0, 40), 220, (1, -0.8, 0.3))
    vertex = int((points() @ (1, -1, 0.3)).argmax())
    pixel = ui.pixel_of(points()[vertex])
    yield from ui.drag(pixel, shifted(pixel, -40, 50))
    ui.screenshot("fox")
    assert np.abs(np.subtract(ui.pixel_of(points()[vertex]), shifted(pixel, -40, 50))).max() <= 1


def scenario_a_face_slider(ui):
    with ui.in_viewport():
        bpy.ops.object.delete()
        bpy.ops.import_scene.gltf(filepath=str(ui.shared_file("models/char_makehuman_shapekeys.glb")))
        bpy.ops.wm.tool_set_by_id(name=TOOL)
    before = points()
    head = before[before[:, 2] > before[:, 2].max() - 0.22]
    nose = head[head[:, 1].argmin()]
    yield from ui.open_sidebar()
    yield from ui.look_at(nose + (0, 0.07, 0.01), 0.42, (0.7, -1, 0.05))
    yield from ui.search("Add Slider")
    yield from ui.type("nose")
    yield from ui.key("RET")
    yield from ui.key("RET")
    assert bpy.context.object.active_shape_key.name == "nose"

    yield from ui.move((ui.sidebar.x + 8, ui.center[1]))
    for _ in range(60):  # Scroll the sidebar to its end.
        ui.send("WHEELDOWNMOUSE", "PRESS")
    yield
    settings().radius = 0.03
    pixel = ui.pixel_of(nose)
    yield from ui.drag(pixel, shifted(pixel, -30, 6), release=False)
    ui.screenshot("face")
    yield from release(ui)
    assert np.linalg.norm(points() - before, axis=1).max() > 0.005
    crown = ui.pixel_of(nose + (0, 0.06, 0.14))
    settings().radius = 0.15
    yield from ui.drag(crown, shifted(crown, 0, 15))
    assert ui.addon("blender_addon.edit.seams").is_crossed(bpy.context.object)
    yield from ui.redraw()
    ui.screenshot("seam_notice")
    with ui.in_viewport():
        bpy.ops.elbowroom.reset_sliders()
    assert (points() == before).all()


def scenario_a_drag_that_misses_the_mesh_moves_nothing_and_a_click_still_selects(ui):
    yield from ball(ui)
    sphere, before, miss = bpy.context.object, points(), shifted(ui.center, -330, 0)
    yield from ui.drag(miss, shifted(miss, 60, 80))
    yield
    ui.screenshot("missed")
    assert (points() == before).all() and sphere.select_get() and not ui.window.modal_operators

    with ui.in_viewport():
        bpy.ops.mesh.primitive_cube_add(size=0.4, location=(1.5, 0, 0))
    cube, pixel = bpy.context.object, ui.pixel_of((0, 0, 0))
    yield from ui.redraw()
    yield from ui.drag(pixel, shifted(pixel, -60, 40))  # On a mesh that is not the active one.
    assert sphere.location[:] == (0, 0, 0) and cube.location[:] == (1.5, 0, 0)
    yield from ui.click(shifted(pixel, 0, 30))
    yield
    assert bpy.context.object == sphere and (points() == before).all()


def scenario_after_reset_the_highlighted_slider_takes_the_grab_and_no_button_moves(ui):
    yield from ball(ui)
    obj, pixel = bpy.context.object, ui.pixel_of(FRONT)
    with ui.in_viewport():
        bpy.ops.object.mode_set(mode="EDIT")
        bpy.ops.mesh.edge_split()
        bpy.ops.object.mode_set(mode="OBJECT")
        bpy.ops.elbowroom.add_slider(name="Nose")
    yield from ui.open_sidebar()
    yield from ui.move((ui.sidebar.x + 8, ui.center[1]))
    for _ in range(60):  # Scroll the sidebar to its end.
        ui.send("WHEELDOWNMOUSE", "PRESS")
    yield from ui.move(pixel)
    yield from ui.redraw()
    rest, panel = points(), ui.screenshot("before_seam", ui.sidebar).copy()
    yield from ui.drag(pixel, shifted(pixel, -60, 0))
    yield from ui.redraw()
    assert ui.addon("blender_addon.edit.seams").is_crossed(obj)
    changed = np.flatnonzero((ui.screenshot("after_seam", ui.sidebar) != panel)[:, 20:-50].any(axis=(1, 2)))
    assert 0 < changed.max() < 70, changed.max()  # Only the closed Poke panel, at the very bottom, gives way.

    with ui.in_viewport():
        bpy.ops.elbowroom.reset_sliders()
    yield from ui.redraw()
    ui.screenshot("after_reset")
    yield from ui.drag(pixel, shifted(pixel, 0, 60))
    assert obj.active_shape_key.name == "Nose" and obj.active_shape_key.value == 1
    with ui.in_viewport():
        bpy.ops.elbowroom.reset_sliders()
    assert (points() == rest).all()


def scenario_a_scanned_head_is_mirrored_and_its_slider_split(ui):
    with ui.in_viewport():
        bpy.ops.object.delete()
        bpy.ops.import_scene.gltf(filepath=str(ui.shared_file("models/head_lee_perry_smith.glb")))
        bpy.ops.wm.tool_set_by_id(name=TOOL)
        bpy.ops.elbowroom.add_slider(name="Smile")
    rest = points()
    nose = rest[rest[:, 1].argmin()]
    settings().radius, settings().mirror = 0.7, True
    yield from ui.open_sidebar()
    yield from ui.look_at(nose + (0.9, 0, 0), 9, (0, -1, 0))
    yield from ui.move((ui.sidebar.x + 8, ui.center[1]))
    for _ in range(60):  # Scroll the sidebar to its end.
        ui.send("WHEELDOWNMOUSE", "PRESS")
    yield
    corner = ui.pixel_of(rest[vertex_at(nose + (0.5, 0.4, -0.7))])
    yield from ui.drag(corner, shifted(corner, 14, 22))
    yield from ui.redraw()
    ui.screenshot("smile")
    rise = (points() - rest)[:, 2]
    assert rise.max() > 0.1 and abs(rise @ rest[:, 0] / rise.sum() - nose[0]) < 0.03
    yield from ui.search("Split Slider")
    bpy.context.object.data.shape_keys.key_blocks["Smile.R"].value = 0
    yield from ui.redraw()
    ui.screenshot("half_a_smile")
    assert not (points() - rest)[rest[:, 0] < nose[0] - 0.35].any() and (points() - rest)[:, 2].max() > 0.1

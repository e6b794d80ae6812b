"""Accepting, grouping and isolating in the real window."""

from pathlib import Path

import bpy

from support.clash_scenes import collection_of, cube, select


def stud_wall():
    bpy.data.batch_remove(list(bpy.data.objects))
    studs = [cube(f"Stud {number}", (0.6 * number - 2, 0, 1)) for number in range(8)]
    for stud in studs:
        stud.scale = 0.05, 0.1, 1
    collection_of("Frame", *studs)
    cube("Pipe", (0, 0, 1.2)).scale = 2.6, 0.03, 0.03
    cube("Tank", (0, -1.5, 0.5), size=1), cube("Crate", (0.6, -1.6, 0.3), size=0.6)
    select()


def latest(ui):
    return ui.addon("blender_addon.findings.store").still()


def run(ui, text):
    yield from ui.move(ui.center)
    yield from ui.search(text)
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()


def start(ui):
    stud_wall()
    yield from ui.open_sidebar()
    yield from ui.look_at((0.5, 0, 1), 8)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Wall")
    yield from run(ui, "Elbow Room Scan")
    assert len(latest(ui).rows) == 9


def shown(ui):
    return {
        obj.name for obj in ui.window.view_layer.objects if obj.visible_get(viewport=ui.area.spaces.active)
    }


def scenario_accept_group_and_rescan(ui):
    yield from start(ui)
    state = bpy.context.window_manager.elbowroom_list
    yield from run(ui, "Show Next Finding")
    yield from run(ui, "Accept Finding")
    yield from ui.type("welded on")
    ui.screenshot("dialog")
    for _ in range(2):
        yield from ui.key("RET")
    yield from ui.redraw()
    (acceptance,) = latest(ui).status.review.accepted.values()
    assert acceptance.note == "welded on" and len(latest(ui).rows) == 8
    yield from ui.key("Z", ctrl=True)
    assert len(latest(ui).rows) == 9
    yield from ui.key("Z", ctrl=True, shift=True)
    assert len(latest(ui).rows) == 8
    state.show_accepted = True
    yield from run(ui, "Show Next Finding")
    ui.screenshot("accepted", ui.sidebar)

    state.by_object, state.active_group = True, 1
    yield from ui.redraw()
    ui.screenshot("groups", ui.sidebar)
    assert (latest(ui).chosen_group, len(latest(ui).rows)) == ("Pipe", 8)

    state.by_object = False
    bpy.data.objects["Stud 0"].location.y = 1
    cube("Valve", (1.3, 0, 1.2), size=0.2)
    yield from run(ui, "Repeat Last Scan")
    ui.screenshot("rescan", ui.sidebar)
    status = latest(ui).status
    assert [key.text for key in (*status.new, *status.resolved)] == ["Pipe and Valve", "Pipe and Stud 0"]


def scenario_accepting_what_is_not_yet_measured_goes_in_slices(ui):
    stud_wall()
    yield from ui.open_sidebar()
    request = ui.addon("blender_addon.scene.request")
    job = ui.addon("blender_addon.findings.session").scan(
        request.Request(request.Scope("VISIBLE")), lambda: None
    )
    while not latest(ui):
        next(job)
    job.close()
    ui.addon("blender_addon.ui.job_operator").SLICE_SECONDS = 0
    yield from ui.move(ui.center)
    with ui.in_viewport():
        bpy.ops.elbowroom.accept_finding("INVOKE_DEFAULT", all_listed=True)
    yield
    yield from ui.key("RET")
    ui.send("RET", "PRESS")
    yield
    assert ui.window.modal_operators and len(latest(ui).rows) == 9
    ui.addon("blender_addon.ui.job_operator").SLICE_SECONDS = 1
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert len(latest(ui).status.accepted) == 9 and not latest(ui).rows


def scenario_isolate_and_come_back(ui):
    yield from start(ui)
    space, everything = ui.area.spaces.active, shown(ui)
    yield from run(ui, "Show Next Finding")
    yield from ui.look_at((3, 2, 1), 11)
    yield from run(ui, "Isolate Pair")
    assert shown(ui) == {"Tank", "Crate"} and space.region_3d.view_distance < 6
    ui.screenshot("isolated")
    yield from run(ui, "Show Next Finding")
    assert shown(ui) == set(latest(ui).chosen) != {"Tank", "Crate"}
    yield from run(ui, "Repeat Last Scan")
    assert len(latest(ui).rows) == 9
    yield from run(ui, "Isolate Pair")
    assert shown(ui) == everything and not space.local_view
    assert (tuple(space.region_3d.view_location), space.region_3d.view_distance) == ((3, 2, 1), 11)

    select(bpy.data.objects["Tank"])
    with ui.in_viewport():
        bpy.ops.view3d.localview(frame_selected=False)
    assert shown(ui) == {"Tank"}
    yield from run(ui, "Isolate Pair")
    assert shown(ui) == set(latest(ui).chosen)
    yield from run(ui, "Clear Findings")
    assert not latest(ui)
    assert shown(ui) == {"Tank"}, f"the earlier local view is not back: {shown(ui)}"


def scenario_ignore(ui):
    panel = ui.addon("blender_addon.features.review.panel").ELBOWROOM_PT_review
    bpy.utils.unregister_class(panel)
    panel.bl_options = set()  # A script cannot open a panel.
    bpy.utils.register_class(panel)
    yield from start(ui)
    select(bpy.data.objects["Crate"])
    yield from run(ui, "Ignore Selected Objects")
    assert len(latest(ui).rows) == 8
    collection_of("Services", bpy.data.objects["Pipe"])
    with ui.in_viewport():
        bpy.ops.elbowroom.ignore_collections("INVOKE_DEFAULT", collection_a="Frame")
    yield from ui.redraw()
    ui.screenshot("collections")
    yield from ui.key("ESC")
    bpy.ops.elbowroom.ignore_collections(collection_a="Frame", collection_b="Services")
    yield from ui.redraw()
    ui.screenshot("ignored", ui.sidebar)
    assert not latest(ui).rows


def export_page(ui, name):
    """Returns once the file browser has closed, with the pictures still being drawn."""
    windows = bpy.context.window_manager.windows
    yield from ui.move(ui.center)
    yield from ui.search("Export Report")
    yield from ui.until(lambda: len(windows) == 2, seconds=20)
    with bpy.context.temp_override(window=windows[1], area=windows[1].screen.areas[0]):
        browser = bpy.context.space_data.params
        browser.directory, browser.filename = b"/tmp/work/", name
        bpy.ops.file.execute()
    yield from ui.until(lambda: len(windows) == 1 and ui.window.modal_operators, seconds=20)


def scenario_a_page_is_drawn_in_slices_and_can_be_cancelled(ui):
    yield from start(ui)
    ui.addon("blender_addon.ui.job_operator").SLICE_SECONDS = 0
    yield from export_page(ui, "cancelled.html")
    yield from ui.key("ESC")
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from export_page(ui, "whole.html")
    ui.screenshot("drawing")
    yield from ui.until(lambda: not ui.window.modal_operators)
    assert [page.name for page in Path("/tmp/work").glob("*.html")] == ["whole.html"]
    assert Path("/tmp/work/whole.html").read_text().count("<img") == 9

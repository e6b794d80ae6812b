"""Rules and floating objects in the real window."""

import bpy

from support.clash_scenes import cube, select
from support.move_scenes import floor


def run(ui, text):
    yield from ui.move(ui.center)
    yield from ui.search(text)
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from ui.redraw()


def scenario_allow_drop_and_undo(ui):
    bpy.data.batch_remove(list(bpy.data.objects))
    floor(4)
    for number, depth in enumerate((0.5, 0.1, 0.08, 0.05), 1):
        cube(f"Plant.00{number}", (1.5 * number - 4, 0, 0.5 - depth), size=1)
    lamp = cube("Lamp", (0, 2, 2), size=0.6).name
    select()
    bpy.context.scene.elbowroom_clashes.floating = True
    yield from ui.open_sidebar()
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="Garden")
    yield from run(ui, "Elbow Room Scan")
    latest = ui.addon("blender_addon.findings.store").still
    for _ in range(2):
        yield from run(ui, "Show Next Finding")
    yield from run(ui, "Allow Findings Like This")
    assert [pair[1] for pair in latest().rows] == ["Plant.001", lamp]
    yield from ui.key("Z", ctrl=True)
    assert len(latest().rows) == 5
    yield from ui.key("Z", ctrl=True, shift=True)
    yield from run(ui, "Show Next Finding")
    ui.screenshot("beyond")
    yield from run(ui, "Show Next Finding")
    ui.screenshot("floating")
    yield from run(ui, "Drop Floating Group")
    assert abs(bpy.data.objects[lamp].location.z - 0.3) < 0.01 and len(latest().rows) == 1

    yield from ui.search("Elbow Room Add Rule")
    yield from ui.redraw()
    ui.screenshot("dialog")
    yield from ui.move((ui.center[0] - 300, ui.center[1] - 110))  # Over its buttons.
    yield from ui.key("RET")
    panel = ui.addon("blender_addon.features.review.rules_panel").ELBOWROOM_PT_rules
    fields = {"bl_label": "Rules", "bl_category": "Rules", "draw": panel.draw}
    bpy.utils.register_class(opened := type("TEST_PT_rules", panel.__bases__, fields))
    yield from ui.open_sidebar("Rules")
    ui.screenshot("panel", ui.sidebar)
    bpy.utils.unregister_class(opened)
    assert [rule.max_intrusion for rule in latest().status.stored_review.rules] == [None, 0.002]

"""The sliced job runner, driven through an operator that works until it is told to stop."""

import time
from types import SimpleNamespace

import bpy


def add_operator(ui):
    state = SimpleNamespace(steps=0, closed=0, ending=None, unlocked=False)
    progress = ui.addon("core.base.jobs").Progress

    class TEST_OT_toil(ui.addon("blender_addon.ui.job_operator").JobOperator):
        bl_idname = "test.toil"
        bl_label = "Toil Away"

        def job(self, context):
            try:
                while not state.ending:
                    if state.unlocked:
                        self.unlock_scene()
                    time.sleep(0.005)
                    state.steps += 1
                    yield progress("Toiling", 0.42)
                if state.ending == "error":
                    raise ValueError("out of elbow grease")
                context.scene["toiled"] = True
            finally:
                state.closed += 1

    bpy.utils.register_class(TEST_OT_toil)
    bpy.types.VIEW3D_MT_view.append(lambda menu, context: menu.layout.operator("test.toil"))
    return state


def start(ui):
    yield from ui.move(ui.center)
    yield from ui.search("toil away")
    assert ui.window.modal_operators


def assert_over(ui, state, runs=1):
    steps = state.steps
    yield
    assert (state.closed, state.steps) == (runs, steps)
    assert not ui.window.modal_operators
    assert not [handler for handler in bpy.app.handlers.undo_pre if "job_operator" in handler.__module__]


def status_bar(ui):
    return ui.screenshot()[:24, :500]


def scenario_progress_navigation_and_endings(ui):
    state = add_operator(ui)
    idle = status_bar(ui)
    yield from start(ui)
    ui.screenshot("progress")
    assert (status_bar(ui) != idle).any()

    view = ui.area.spaces.active.region_3d
    distance, rotation = view.view_distance, view.view_rotation.copy()
    yield from ui.key("WHEELUPMOUSE")
    yield from ui.drag(ui.center, (ui.center[0] + 80, ui.center[1]), "MIDDLEMOUSE")
    assert view.view_distance < distance and view.view_rotation != rotation
    yield from ui.key("DEL")
    assert "Cube" in bpy.data.objects and not state.closed

    yield from ui.key("ESC")
    yield from assert_over(ui, state)
    assert "toiled" not in bpy.context.scene
    yield from ui.move(ui.center)
    assert (status_bar(ui) == idle).all()

    yield from start(ui)
    state.unlocked = True
    yield
    yield from ui.key("DEL")
    assert "Cube" not in bpy.data.objects
    yield from ui.key("Z", ctrl=True)
    assert "Cube" in bpy.data.objects and state.closed == 1
    yield from start(ui)
    assert state.closed == 2 and len(ui.window.modal_operators) == 1, "a second run replaces the first"
    state.ending = "done"
    yield
    yield from assert_over(ui, state, runs=3)
    assert bpy.context.scene["toiled"]

    state.ending = None
    yield from start(ui)
    state.ending = "error"
    yield
    yield from assert_over(ui, state, runs=4)
    ui.screenshot("error")


def scenario_blender_pulls_the_rug(ui):
    state = add_operator(ui)
    with ui.in_viewport():
        bpy.ops.ed.undo_push(message="First")
        bpy.ops.ed.undo_push(message="Second")
    yield from start(ui)
    with ui.in_viewport():
        bpy.ops.ed.undo()
    assert state.closed == 1
    yield
    yield from assert_over(ui, state)

    bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/saved.blend")
    yield from start(ui)
    bpy.ops.wm.open_mainfile(filepath="/tmp/work/saved.blend")
    yield from assert_over(ui, state, runs=2)

    with ui.in_viewport():
        bpy.ops.wm.window_new()
    yield
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
        bpy.ops.test.toil("INVOKE_DEFAULT")
    yield
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[1]):
        bpy.ops.wm.window_close()
    yield from assert_over(ui, state, runs=3)

    yield from start(ui)
    bpy.ops.preferences.addon_disable(module="bl_ext.user_default.elbowroom")
    bpy.utils.unregister_class(bpy.types.TEST_OT_toil)
    yield from ui.move(ui.center)  # Blender drops the dead handler at the next event.
    yield from assert_over(ui, state, runs=4)
    with ui.in_viewport():
        bpy.ops.object.select_all(action="SELECT")
    yield from ui.key("DEL")
    assert not bpy.context.scene.objects, "the keyboard works again"

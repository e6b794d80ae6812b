"""Enabling the add-on only registers it."""

import subprocess
import sys
from collections import Counter

import bpy
import pytest

import elbowroom
from elbowroom.blender_addon.ui.drawing import overlay
from support.clash_scenes import cube, our_handlers, scan, select
from support.faults import is_ours


def calls_during(work):
    """The functions of ours that ran, as (module, name), and the number of calls to each built-in."""
    ours, built_in = set(), Counter()

    def note(frame, event, function):
        if event == "call" and is_ours(frame):
            ours.add((frame.f_globals["__name__"], frame.f_code.co_name))
        elif event == "c_call":
            built_in[getattr(function, "__module__", None), function.__name__] += 1

    sys.setprofile(note)
    try:
        work()
    finally:
        sys.setprofile(None)
    return ours, built_in


def started(built_in):
    """Timers, draw handlers and subscriptions, none of which Blender can list."""
    timers = built_in["bpy.app.timers", "register"]
    others = ("draw_handler_add", "draw_cursor_add", "subscribe_rna")
    return timers + sum(count for (_, name), count in built_in.items() if name in others)


def use_the_features():
    scan()
    bpy.context.window_manager.elbowroom_show_bounds.obb = True


@pytest.fixture(autouse=True)
def two_cubes(empty_file):
    select(cube("A"), cube("B", (1, 0, 0)))
    yield
    elbowroom.unregister()
    elbowroom.register()


def test_enabling_does_no_geometry_and_starts_nothing():
    elbowroom.unregister()
    ours, built_in = calls_during(elbowroom.register)
    assert ("elbowroom.blender_addon.ui.registration", "register") in ours
    assert not [
        call for call in ours if call[0].startswith(("elbowroom.core", "elbowroom.blender_addon.scene"))
    ]
    assert not our_handlers() and not started(built_in)


def test_a_timer_would_be_noticed():
    _, built_in = calls_during(lambda: bpy.app.timers.register(use_the_features))
    bpy.app.timers.unregister(use_the_features)
    assert started(built_in) == 1


def test_disabling_stops_what_was_started():
    _, starting = calls_during(use_the_features)
    assert our_handlers() and overlay._shown and started(starting)
    elbowroom.unregister()
    assert not our_handlers() and not overlay._shown


def test_a_script_that_never_disables_it_exits_cleanly(tmp_path):
    script = f"""
import bpy, elbowroom
elbowroom.register()
bpy.ops.mesh.primitive_cube_add(location=(1, 0, 0))
bpy.ops.wm.save_as_mainfile(filepath={str(tmp_path / "two.blend")!r})
bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)
assert bpy.ops.elbowroom.scan() == {{"FINISHED"}}
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_a_failure_part_way_leaves_nothing_registered(monkeypatch):
    elbowroom.unregister()
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(bpy.utils, "register_tool", lambda *_, **__: 1 / 0)
        elbowroom.register()
    assert not [name for name in dir(bpy.types) if name.startswith("ELBOWROOM_")]
    assert not [name for name in bpy.types.Scene.bl_rna.properties.keys() if "elbowroom" in name]  # noqa: SIM118

"""Runs inside Blender: plays scenarios from a timer, then quits. Arguments: `-- FILE NAME...`.

It stops at the first that fails, since that may have left the window in any state.
"""

import ctypes
import faulthandler
import runpy
import sys
import traceback
from pathlib import Path

import bpy

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE), str(HERE.parent), str(HERE.parents[1])]

from ui import PACKAGE, UI, Skip  # noqa: E402

script, *names = sys.argv[sys.argv.index("--") + 1 :]
given_files = set(Path.cwd().iterdir())


def set_preferences():
    """Nothing that pops up or animates, and nothing costly for software rendering."""
    preferences = bpy.context.preferences
    preferences.use_preferences_save = False  # Windows share a profile.
    preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    preferences.view.smooth_view = 0
    preferences.system.use_region_overlap = False
    preferences.system.viewport_aa = "OFF"


def start_afresh(ui):
    """Factory settings and scene, the extension imported anew, and nothing that a scenario added."""
    with bpy.context.temp_override(window=ui.window):
        bpy.ops.wm.read_factory_settings()
    set_preferences()
    for name in dir(bpy.types):
        if name.startswith("TEST_"):
            bpy.utils.unregister_class(getattr(bpy.types, name))
        elif "_MT_" in name and (draws := getattr(getattr(bpy.types, name).draw, "_draw_funcs", None)):
            draws[:] = [draw for draw in draws if draw.__code__.co_filename != script]
    for name in [name for name in sys.modules if name.startswith((PACKAGE, "support"))]:
        del sys.modules[name]
    for file in set(Path.cwd().iterdir()) - given_files:
        if file.is_file() and file.suffix != ".ppm":
            file.unlink()
    bpy.ops.preferences.addon_enable(module=PACKAGE)
    yield
    yield from ui.redraw()


def announce(text):
    """On both streams, behind all that Blender has printed so far."""
    ctypes.CDLL(None).fflush(None)
    for stream in sys.stdout, sys.stderr:
        print(f"\nSCENARIO {text}", file=stream, flush=True)


def steps():
    for name in names:
        ui = UI()
        try:
            if name != names[0]:
                yield from start_afresh(ui)  # What goes wrong here counts against the one before.
            announce(f"BEGINS: {name}")
            ui.addon("blender_addon")
            yield from ui.move(ui.center)
            yield from runpy.run_path(script)[f"scenario_{name}"](ui)
            yield from ui.redraw()
            announce("PASSED")
        except Skip as reason:
            announce(f"SKIPPED: {reason}")
        except Exception:
            traceback.print_exc()
            ui.screenshot(f"scenario_{name}_failed")
            return


def turns():
    """A timer runs before the redraw, so a step shows on screen only after a second turn."""
    for _ in steps():
        if hasattr(sys, "last_value"):  # Set when Blender prints an exception from a callback.
            break
        yield 0.02
        yield 0.02
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.wm.quit_blender()


faulthandler.enable()
set_preferences()
pauses = turns()
bpy.app.timers.register(lambda: next(pauses, None), first_interval=0.3, persistent=True)

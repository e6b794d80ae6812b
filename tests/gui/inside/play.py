"""Runs inside Blender: plays one scenario from a timer, then quits. Arguments: `-- FILE FUNCTION`."""

import faulthandler
import runpy
import sys
import traceback
from pathlib import Path

import bpy

HERE = Path(__file__).parent
sys.path[:0] = [str(HERE), str(HERE.parents[1])]

from ui import UI, Skip  # noqa: E402

script, function = sys.argv[-2:]


def set_preferences():
    """Nothing that pops up or animates, and nothing costly for software rendering."""
    preferences = bpy.context.preferences
    preferences.use_preferences_save = False  # Scenarios share a profile.
    preferences.view.show_splash = preferences.view.show_tooltips = preferences.view.use_save_prompt = False
    preferences.view.smooth_view = 0
    preferences.system.use_region_overlap = False
    preferences.system.viewport_aa = "OFF"


def steps():
    ui = UI()
    try:
        ui.addon("blender_addon")
        yield from ui.move(ui.center)
        yield from runpy.run_path(script)[function](ui)
        yield from ui.redraw()
        print("SCENARIO PASSED", flush=True)
    except Skip as reason:
        print(f"SCENARIO SKIPPED: {reason}", flush=True)
    except Exception:
        traceback.print_exc()
        ui.screenshot(f"{function}_failed")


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

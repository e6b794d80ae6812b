"""What a scenario can do to Blender's window.

A scenario is a generator that starts in the factory scene. Each `yield` lets Blender handle events and
redraw. Methods that are generators are called with `yield from`:

    def scenario_scan(ui):
        yield from ui.search("Scan")
        yield from ui.until(lambda: not ui.window.modal_operators)
        assert ui.count(ui.screenshot("scan"), colors.RED) > 100

Positions are window pixels (x, y) from the bottom left, as in Blender. Screenshots are indexed [y, x].
"""

import importlib
import sys
import time
from pathlib import Path

import bpy
import numpy as np
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

PACKAGE = "bl_ext.user_default.elbowroom"

_DIGITS = ["ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE"]
_KEYS = {" ": "SPACE", ".": "PERIOD", "-": "MINUS"} | dict(zip("0123456789", _DIGITS, strict=True))


class Skip(Exception):
    pass


class UI:
    def __init__(self):
        self.mouse = (0, 0)

    # These are looked up each time, since undo and File > Open replace them.

    @property
    def window(self):
        return bpy.context.window_manager.windows[0]

    @property
    def area(self):
        return next(area for area in self.window.screen.areas if area.type == "VIEW_3D")

    @property
    def viewport(self):
        return next(region for region in self.area.regions if region.type == "WINDOW")

    @property
    def sidebar(self):
        return next(region for region in self.area.regions if region.type == "UI")

    @property
    def center(self):
        return self.viewport.x + self.viewport.width // 2, self.viewport.y + self.viewport.height // 2

    def addon(self, module):
        """A module of the installed extension, such as `blender_addon.drawing`."""
        assert PACKAGE in sys.modules, "the extension is not enabled"
        return importlib.import_module(f"{PACKAGE}.{module}")

    def shared_file(self, name):
        path = Path(__file__).parents[4] / "shared" / name
        if not path.exists():
            raise Skip(f"needs ../shared/{name}")
        return path

    def in_viewport(self):
        """`with ui.in_viewport():` gives operators the context of the 3D viewport."""
        return bpy.context.temp_override(window=self.window, area=self.area, region=self.viewport)

    def pixel_of(self, point):
        """Where a world point is in the window."""
        x, y = location_3d_to_region_2d(self.viewport, self.area.spaces.active.region_3d, Vector(point))
        return round(self.viewport.x + x), round(self.viewport.y + y)

    def send(self, kind, value="NOTHING", **modifiers):
        """Queue one event at the mouse's position."""
        self.window.event_simulate(kind, value, x=int(self.mouse[0]), y=int(self.mouse[1]), **modifiers)

    def move(self, position, **modifiers):
        self.mouse = position
        self.send("MOUSEMOVE", **modifiers)
        yield

    def key(self, kind, **modifiers):
        """Press and release: `ui.key("Z", ctrl=True)`."""
        self.send(kind, "PRESS", **modifiers)
        self.send(kind, "RELEASE")
        yield

    def type(self, text):
        for character in text:
            kind = _KEYS.get(character, character.upper())
            self.send(kind, "PRESS", unicode=character)
            self.send(kind, "RELEASE")
        yield

    def click(self, position, button="LEFTMOUSE", **modifiers):
        yield from self.move(position)
        for value in "PRESS", "RELEASE":
            self.send(button, value, **modifiers)
            yield

    def drag(self, start, end, button="LEFTMOUSE", release=True):
        yield from self.move(start)
        self.send(button, "PRESS")
        yield
        for position in np.linspace(start, end, 4)[1:]:
            yield from self.move(position.round())
        if release:
            self.send(button, "RELEASE")
            yield

    def search(self, text):
        """Press F3, type, and run the first match. The mouse must be over the viewport."""
        yield from self.key("F3")
        yield from self.type(text)
        yield from self.key("RET")

    def until(self, condition, seconds=120):
        deadline = time.monotonic() + seconds
        while not condition():
            assert time.monotonic() < deadline, f"still waiting after {seconds} s"
            yield
        yield

    def redraw(self):
        for area in self.window.screen.areas:
            area.tag_redraw()
        yield

    def open_sidebar(self, tab="Elbow Room"):
        self.area.spaces.active.show_region_ui = True
        yield from self.redraw()  # Tabs exist only once they have been drawn.
        self.sidebar.active_panel_category = tab
        yield from self.redraw()

    def look_at(self, point, distance, direction=(0.5, -1.0, 0.6)):
        """View a point from the side that `direction` points to."""
        view = self.area.spaces.active.region_3d
        view.view_location, view.view_distance = point, distance
        view.view_rotation = Vector(direction).to_track_quat("Z", "Y")
        yield from self.redraw()

    def use_light_theme(self):
        theme = bpy.utils.preset_find("Blender_Light", "interface_theme", ext=".xml")
        with self.in_viewport():
            bpy.ops.script.execute_preset(filepath=theme, menu_idname="USERPREF_MT_interface_theme_presets")
        yield from self.redraw()

    def use_scale(self, scale):
        """As on a high-DPI screen."""
        bpy.context.preferences.view.ui_scale = scale
        yield
        yield from self.redraw()

    def screenshot(self, name=None, region=None):
        """The window, or one region, as uint8 (height, width, 3). With a name, it is also saved."""
        # Blender's own screenshots are black under Xvfb, so read the server's frame buffer, an XWD file.
        dump = Path("/tmp/work/Xvfb_screen0").read_bytes()
        width, height = np.frombuffer(dump, ">u4", count=2, offset=16).tolist()
        pixels = np.frombuffer(dump[-4 * width * height :], np.uint8).reshape(height, width, 4)
        pixels = pixels[::-1, :, 2::-1]
        if region:
            pixels = pixels[region.y : region.y + region.height, region.x : region.x + region.width]
        if name:
            header = f"P6 {pixels.shape[1]} {pixels.shape[0]} 255\n".encode()
            Path(f"/tmp/work/{name}.ppm").write_bytes(header + pixels[::-1].tobytes())
        return pixels

    @staticmethod
    def mask(pixels, color, within=12):
        """Which pixels have a colour, given from 0 to 1 as in `drawing.colors`."""
        return (np.abs(pixels - np.array(color[:3]) * 255) <= within).all(axis=-1)

    def count(self, pixels, color, within=12):
        return int(self.mask(pixels, color, within).sum())

    @staticmethod
    def around(pixels, position, radius=8):
        """The part of a whole screenshot near a position."""
        x, y = position
        return pixels[max(y - radius, 0) : y + radius + 1, max(x - radius, 0) : x + radius + 1]

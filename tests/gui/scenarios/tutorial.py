"""docs/tutorial.md in the real window. Its pictures, and the README's, are these screenshots."""

import time
from pathlib import Path

import bpy
from scenarios.clashes import click_row, first_row, latest, scan_from_search, settle

from support.clash_scenes import select

SCENE = Path(__file__).parents[3] / "examples" / "plant_room.blend"


def open_the_room(ui):
    bpy.ops.wm.open_mainfile(filepath=str(SCENE))
    yield from ui.redraw()
    ui.window.cursor_warp(0, 0)
    ui.area.spaces.active.show_region_tool_header = ui.area.spaces.active.overlay.show_text = False
    yield from ui.open_sidebar()


def run(ui, name):
    yield from ui.move(ui.center)
    yield from ui.search(name)
    yield from ui.until(lambda: not ui.window.modal_operators)
    yield from settle(ui)


def choose(ui, *names):
    yield from click_row(ui, (yield from first_row(ui)), *names)
    yield from ui.move(ui.center)


def fold_check(ui):
    yield from ui.click((ui.sidebar.x + 60, ui.sidebar.y + ui.sidebar.height - 16))
    folded = time.monotonic() + 0.5  # The panels below slide up.
    yield from ui.until(lambda: time.monotonic() > folded)


def movers(ui):
    return [latest(ui).findings[row].b for row in latest(ui).rows]


def scenario_the_room_with_a_clearance(ui):
    yield from open_the_room(ui)
    bpy.context.scene.elbowroom_clashes.clearance = 0.1
    yield from scan_from_search(ui)
    ui.screenshot("clashes", ui.area)
    assert latest(ui).length_heading == "Intrusion/Gap"


def scenario_scan_read_fix_and_accept(ui):
    yield from open_the_room(ui)
    yield from scan_from_search(ui)
    ui.screenshot("tutorial-scan", ui.area)
    assert movers(ui) == ["Valve", "Crate.001", "Beam", "Tank"]

    yield from fold_check(ui)
    yield from choose(ui, "Tank", "Floor")
    ui.screenshot("tutorial-row", ui.area)
    yield from run(ui, "Apply Push")
    assert movers(ui) == ["Valve", "Crate.001", "Beam"]

    select(bpy.data.objects["Pipe"])
    yield from run(ui, "Elbow Room Separate")
    select(bpy.data.objects["Crate.001"])
    yield from ui.key("DEL")
    yield from ui.look_at((0.3, 0, 0.9), 7, (0.3, -1, 0.25))
    yield from run(ui, "Repeat Last Scan")
    ui.screenshot("tutorial-fixed", ui.area)
    assert movers(ui) == ["Valve"]

    yield from choose(ui, "Valve", "Tank")
    yield from run(ui, "Accept Finding")
    yield from ui.type("Float valve")
    ui.screenshot("tutorial-accept", ui.area)
    for _ in range(2):
        yield from ui.key("RET")
    yield from ui.until(lambda: not latest(ui).rows, seconds=20)

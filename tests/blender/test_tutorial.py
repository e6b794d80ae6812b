"""The steps of docs/tutorial.md, and every figure that it quotes in bold."""

import re
import runpy
import shutil

import bpy
import numpy as np
import pytest

from elbowroom.blender_addon.findings import notices, store
from elbowroom.blender_addon.findings.verdicts import figures
from elbowroom.blender_addon.ui.units import format_distance
from support.clash_scenes import select
from support.command_line import run_command
from support.reopening import changed_rows
from support.shared import PROJECT

ops = bpy.ops.elbowroom
EXAMPLES = PROJECT / "examples"
TUTORIAL = (PROJECT / "docs" / "tutorial.md").read_text(encoding="utf-8")


def listed():
    return [store.still().findings[row] for row in store.still().rows]


def choose(name):
    ops.show_finding(index=[each.b for each in listed()].index(name))
    return store.still().findings[store.still().chosen]


def length(value):
    return format_distance(value, bpy.context.scene)


def test_the_steps_give_the_figures_that_are_quoted(tmp_path, capfd):
    model = shutil.copy(EXAMPLES / "plant_room.blend", tmp_path)
    first_status = run_command(capfd, tmp_path / "first.json", "check", model).status
    bpy.ops.wm.open_mainfile(filepath=model)
    objects = bpy.data.objects

    ops.scan()
    rows = [(f"{each.b}, {each.a}", each.verdict.title()) for each in listed()]
    assert rows == re.findall(r"^\| (\S+, \S+) \| (\w+) \|", TUTORIAL, re.MULTILINE)
    seen = [notices.headline(store.still()), f"{store.still().counts['touching']} Touching"]

    tank = choose("Tank")
    seen += [*figures(tank, bpy.context.scene).values(), length(tank.tolerance)]

    ops.apply_push()
    assert [each.b for each in listed()] == ["Valve", "Crate.001", "Beam"]
    select(objects["Pipe"])
    before = objects["Pipe"].location.copy()
    ops.separate()
    seen.append(length(before.z - objects["Pipe"].location.z))
    assert changed_rows() == ["Beam+Pipe"]
    select(objects["Crate.001"])
    bpy.ops.object.delete()
    ops.rescan()
    seen.append(notices.headline(store.still()))
    assert len(store.still().status.resolved) == 2

    choose("Valve")
    ops.accept_finding(note="Float valve")
    seen.append(notices.headline(store.still()))

    ops.export_report(filepath=str(tmp_path / "plant_room.html"))
    page = (tmp_path / "plant_room.html").read_text(encoding="utf-8")
    assert "Float valve" in page and page.count("<img") == 1
    bpy.ops.wm.save_mainfile()
    seen += [str(run_command(capfd, tmp_path / "last.json", "check", model).status), str(first_status)]

    bpy.ops.wm.open_mainfile(filepath=model)
    ops.scan(clearance=0.15)
    near = [each for each in listed() if each.verdict == "near"]
    assert [{each.a, each.b} - {"Pipe"} for each in near] == [{"Hanger"}, {"Cable Tray"}]
    assert "touching" in [each.verdict for each in listed()]
    seen += [length(0.15), *(length(each.gap) for each in near)]

    quoted = re.findall(r"\*\*(.+?)\*\*", TUTORIAL)
    assert seen == [text for text in quoted if re.search(r"\d", text)]


def test_the_saved_example_is_what_its_script_makes():
    def vertices():
        bpy.context.view_layer.update()
        return {
            obj.name: np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
            for obj in bpy.data.objects
        }

    runpy.run_path(str(EXAMPLES / "plant_room.py"))["build"]()
    made = vertices()
    bpy.ops.wm.open_mainfile(filepath=str(EXAMPLES / "plant_room.blend"))
    saved = vertices()
    assert made.keys() == saved.keys()
    for name in made:
        assert saved[name] == pytest.approx(made[name], abs=1e-5), name

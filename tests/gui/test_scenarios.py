"""Each scenario is a test of its own, but those of one file are played in one window."""

import re
from collections import defaultdict
from pathlib import Path

import pytest
from PIL import Image

from support.real_blender import INSIDE_PROJECT, SCREEN, virtual_screen
from support.shared import PROJECT

# Read as text, because only Blender can import them. The mark keeps a file's in one process of pytest.
SCENARIOS = [
    pytest.param(file.stem, name, marks=pytest.mark.xdist_group(file.stem))
    for file in sorted(Path(__file__).with_name("scenarios").glob("*.py"))
    for name in re.findall(r"^def scenario_(\w+)", file.read_text(encoding="utf-8"), re.MULTILINE)
]

# Blender carries on after an exception in a callback, or a button that names nothing, and only prints it.
COMPLAINT = re.compile(
    r"Traceback \(most recent|rna_uiItem|property not found|unknown operator|Blender ended with status"
)


def play(blender, folder, script, names):
    """What each scenario printed. It plays the first, and as many more as come before one fails."""
    with virtual_screen(folder) as display:
        done = blender.run(
            *("-noaudio", "--window-geometry", "0", "0", *map(str, SCREEN), "--enable-event-simulate"),
            *("--python-exit-code", "1", "--python", f"{INSIDE_PROJECT}/tests/gui/inside/play.py"),
            *("--", script, *names),
            folder=folder,
            display=display,
            timeout=240 + 60 * len(names),
        )
    gallery = PROJECT / "build" / "screenshots" / Path(script).stem
    for shot in folder.glob("*.ppm"):
        gallery.mkdir(parents=True, exist_ok=True)
        with Image.open(shot) as image:
            image.save(gallery / f"{shot.stem}.png", compress_level=1)
    outputs = defaultdict(str)
    for stream in done.stdout, done.stderr:
        parts = [names[0], *re.split(r"^SCENARIO BEGINS: (\w+)$", stream, flags=re.MULTILINE)]
        for name, text in zip(parts[::2], parts[1::2], strict=True):
            outputs[name] += text
    if done.returncode:
        outputs[list(outputs)[-1]] += f"\nBlender ended with status {done.returncode}"
    return dict(outputs)


def has_passed(output):
    return "SCENARIO PASSED" in output and not COMPLAINT.search(output)


@pytest.fixture(scope="session")
def played():
    return defaultdict(dict)


@pytest.mark.parametrize(("file", "name"), SCENARIOS)
def test_scenario(blender, played, request, tmp_path, file, name):
    if name not in played[file]:
        items = request.session.items[request.session.items.index(request.node) :]
        chosen = [item.callspec.params for item in items if item.originalname == "test_scenario"]
        names = [each["name"] for each in chosen if each["file"] == file]
        played[file] |= play(blender, tmp_path, f"{INSIDE_PROJECT}/tests/gui/scenarios/{file}.py", names)
    output = played[file][name]
    if (skipped := re.search(r"^SCENARIO SKIPPED: (.*)", output, re.M)) and not COMPLAINT.search(output):
        pytest.skip(skipped[1])
    if not has_passed(output):
        pytest.fail(f"Screenshots are in build/screenshots/{file}\n{output}", pytrace=False)
    print(output)


TWO_SCENARIOS = """
import bpy, os

def scenario_messy(ui):
    bpy.data.objects.remove(bpy.data.objects["Cube"])
    ui.addon("core").mess = True
    yield from ui.use_scale(2)

def scenario_faulty(ui):
    is_fresh = "Cube" in bpy.data.objects and bpy.context.preferences.view.ui_scale == 1
    if is_fresh and not hasattr(ui.addon("core"), "mess"):
        {}
    yield from ui.redraw()
"""


@pytest.mark.parametrize(
    ("fault", "sign"),
    [
        ("bpy.types.SpaceView3D.draw_handler_add(lambda: 1 / 0, (), 'WINDOW', 'POST_VIEW')", "ZeroDivision"),
        ("bpy.app.timers.register(lambda: 1 / 0)", "ZeroDivision"),
        ("os._exit(3)", "status 3"),
    ],
    ids=["draw handler", "timer", "crash"],
)
def test_a_scenario_starts_afresh_and_a_fault_fails_it_alone(blender, tmp_path, fault, sign):
    (tmp_path / "harness.py").write_text(TWO_SCENARIOS.format(fault))
    outputs = play(blender, tmp_path, "harness.py", ["messy", "faulty"])
    assert has_passed(outputs["messy"]), outputs
    assert not has_passed(outputs["faulty"]) and sign in outputs["faulty"], outputs

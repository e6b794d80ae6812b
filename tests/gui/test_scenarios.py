import re
from pathlib import Path

import pytest
from PIL import Image

from support.real_blender import INSIDE_PROJECT, SCREEN, virtual_screen
from support.shared import PROJECT

# Read as text, because only Blender can import them.
SCENARIOS = [
    (file.stem, name)
    for file in sorted(Path(__file__).with_name("scenarios").glob("*.py"))
    for name in re.findall(r"^def scenario_(\w+)", file.read_text(encoding="utf-8"), re.MULTILINE)
]

# Blender carries on after an exception in a callback, or a button that names nothing, and only prints it.
COMPLAINT = re.compile(r"Traceback \(most recent|rna_uiItem|property not found|unknown operator")


def play(blender, folder, script, name):
    with virtual_screen(folder) as display:
        done = blender.run(
            *("-noaudio", "--window-geometry", "0", "0", *map(str, SCREEN), "--enable-event-simulate"),
            *("--python-exit-code", "1", "--python", f"{INSIDE_PROJECT}/tests/gui/inside/play.py"),
            *("--", script, f"scenario_{name}"),
            folder=folder,
            display=display,
        )
    output = done.stdout + done.stderr
    gallery = PROJECT / "build" / "screenshots" / Path(script).stem
    for shot in folder.glob("*.ppm"):
        gallery.mkdir(parents=True, exist_ok=True)
        with Image.open(shot) as image:
            image.save(gallery / f"{shot.stem}.png")
    if skipped := re.search(r"^SCENARIO SKIPPED: (.*)", output, re.MULTILINE):
        pytest.skip(skipped[1])
    if done.returncode or "SCENARIO PASSED" not in output or COMPLAINT.search(output):
        pytest.fail(f"status {done.returncode}; screenshots are in {gallery}\n{output}", pytrace=False)
    print(output)


@pytest.mark.parametrize(("file", "name"), SCENARIOS)
def test_scenario(blender, tmp_path, file, name):
    play(blender, tmp_path, f"{INSIDE_PROJECT}/tests/gui/scenarios/{file}.py", name)


@pytest.mark.parametrize(
    "fault",
    [
        "bpy.types.SpaceView3D.draw_handler_add(lambda: 1 / 0, (), 'WINDOW', 'POST_VIEW')",
        "bpy.app.timers.register(lambda: 1 / 0)",
    ],
    ids=["draw handler", "timer"],
)
def test_an_exception_in_a_callback_fails_the_scenario(blender, tmp_path, fault):
    (tmp_path / "harness.py").write_text(
        f"import bpy\ndef scenario_fault(ui):\n    {fault}\n    yield from ui.redraw()\n"
    )
    with pytest.raises(pytest.fail.Exception, match="ZeroDivisionError"):
        play(blender, tmp_path, "harness.py", "fault")

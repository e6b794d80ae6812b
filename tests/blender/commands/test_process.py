"""What shows only from outside the process: its streams, its status, and that it ends."""

import contextlib
import json
import os
import subprocess
import sys

import pytest

from support.command_line import add_cube, save
from support.shared import PROJECT

ENTRY = "import sys; from elbowroom.blender_addon.cli import main; sys.exit(main())"


def run(*arguments, entry=ENTRY, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(
        [sys.executable, "-c", entry, "check", *arguments], text=True, timeout=200, **options
    )


@pytest.fixture
def model(tmp_path):
    add_cube("벽"), add_cube("B", (1.9, 0, 0))
    return save(tmp_path / "model.glb")


def test_the_example_has_one_of_each_verdict(blend, tmp_path):
    subprocess.run([sys.executable, PROJECT / "examples" / "plant_room.py", blend], check=True, timeout=200)
    done = run(blend, "--clearance", "100mm", "--report", tmp_path / "report.json")
    assert (done.returncode, done.stderr) == (1, "") and done.stdout.startswith("Model ")
    assert done.stdout.endswith("4 clashes (1 duplicate, 1 contained, 2 penetrating, 3 touching, 1 near)\n")


def test_a_terminal_gets_a_progress_bar_and_an_ascii_pipe_any_name(model):
    screen, terminal = os.openpty()
    done = run(model, stderr=terminal, env=os.environ | {"PYTHONIOENCODING": "ascii"})
    os.close(terminal)
    shown = b""
    with open(screen, "rb", buffering=0) as stream, contextlib.suppress(OSError):
        while chunk := stream.read(4096):
            shown += chunk
    assert shown.startswith(b"\r[") and b"%" in shown and shown.endswith(b" \r")
    assert done.returncode == 1 and done.stdout.startswith("Model ") and r"\ubcbd" in done.stdout
    assert "\r" not in done.stdout and done.stdout.endswith("1 clash (1 penetrating)\n")


def test_a_closed_pipe_changes_neither_report_nor_status(model, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(model, "--report", tmp_path / "report.json", stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")
    assert len(json.loads((tmp_path / "report.json").read_bytes())["findings"]) == 1


def test_without_bpy(model):
    done = run(model, entry=f"import sys; sys.modules['bpy'] = None; {ENTRY}")
    assert done.returncode == 2 and "pip install bpy" in done.stderr and done.stderr.count("\n") == 1

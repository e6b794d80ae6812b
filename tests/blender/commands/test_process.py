"""What shows only from outside the process: its streams, its status, and that it ends."""

import contextlib
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support.clash_scenes import cube
from support.command_line import PROGRAM, save
from support.shared import PROJECT

ENTRY = PROGRAM[-1]


def run(*arguments, entry=ENTRY, **options):
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run(
        [sys.executable, "-c", entry, "check", *arguments], text=True, timeout=200, **options
    )


@pytest.fixture
def model(tmp_path):
    cube("벽"), cube("B", (1.9, 0, 0))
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


def test_it_ends_after_a_driver_that_python_ran_and_has_the_last_word(blend, tmp_path):
    cube("Still")
    cube("Driven").driver_add("location", 0).driver.expression = "frame % 9"
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    done = run(save(blend), env=os.environ | {"TMPDIR": str(scratch)})
    assert (done.returncode, done.stderr) == (1, "") and done.stdout.endswith("1 clash (1 penetrating)\n")
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("sent", "cause"), [(signal.SIGSEGV, "Blender crashed"), (signal.SIGTERM, "interrupted")]
)
def test_a_crash_or_a_stop_while_the_model_is_read(tmp_path, sent, cause):
    model = tmp_path / "model.obj"
    os.mkfifo(model)  # It holds the worker at the point where it opens the model.
    command = subprocess.Popen([*PROGRAM, "check", model], stderr=subprocess.PIPE, text=True)
    with model.open("w"):
        worker = int(Path(f"/proc/{command.pid}/task/{command.pid}/children").read_text())
        os.kill(worker if sent == signal.SIGSEGV else command.pid, sent)
        error = command.communicate(timeout=200)[1]
    assert command.returncode == 2 and cause in error and error.count("\n") == 1
    assert not Path(f"/proc/{worker}").exists()


def test_without_bpy(model):
    done = run(model, entry=f"import sys; sys.modules['bpy'] = None; {ENTRY}")
    assert done.returncode == 2 and "pip install bpy" in done.stderr and done.stderr.count("\n") == 1

"""What `elbowroom colliders` writes, imported and simulated by Godot 4 itself."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

from support.exporting import run_colliders

GODOT = os.environ.get("ELBOWROOM_GODOT")

pytestmark = pytest.mark.skipif(not GODOT, reason="needs ELBOWROOM_GODOT, the path of a Godot 4 program")

# At Godot's own settings, bodies may sink a centimetre into each other, which is more than the mug's wall.
PROJECT = """config_version=5
[physics]
common/physics_ticks_per_second=240
3d/solver/contact_max_allowed_penetration=0.001
"""


def godot(folder, *arguments):
    command = [GODOT, "--headless", "--path", folder, *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_a_falling_mug_catches_a_ball_and_the_arch_is_open(capfd, model_of, tmp_path):
    project = tmp_path / "project"
    project.mkdir()
    model = model_of(mug=(0, 0, 0.1), arch=(10, 0, 1.75))
    outcome = run_colliders(capfd, model, project / "model.glb", "--moving", "mug")
    assert outcome.status == 0, outcome
    hulls = {name: int(count) for name, count in re.findall(r"^(mug|arch) +(\d+)", outcome.out, re.M)}
    (project / "project.godot").write_text(PROJECT)
    shutil.copy(Path(__file__).with_name("trial.gd"), project)

    godot(project, "--import")
    seen = json.loads(godot(project, "--fixed-fps", "60", "--script", "trial.gd").split("SEEN ")[1])

    assert {name: body for name, body in seen.items() if isinstance(body, dict) and "class" in body} == {
        "mug_Body": {"class": "RigidBody3D", "shapes": hulls["mug"], "drawn": 1},
        "arch_Body": {"class": "StaticBody3D", "shapes": hulls["arch"], "drawn": 1},
    }
    assert seen["mug height"] == pytest.approx(0.0475, abs=0.003)  # It fell, and stands on the floor.
    x, y, z = seen["ball"]
    assert np.hypot(x + 0.019, y) < 0.025 and -0.03 < z < -0.015 and seen["ball speed"] < 0.01
    assert seen["blocked"] == {"doorway": False, "pillar": True, "top": True}

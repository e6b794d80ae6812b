"""What `elbowroom colliders` writes, compiled and simulated by MuJoCo itself."""

import bpy
import numpy as np
import pytest

from support.clash_scenes import cube, object_of
from support.command_line import save
from support.exporting import add_ell, run_colliders

mujoco = pytest.importorskip("mujoco")

HULLS = np.array([0, 0, 0, 1, 0, 0], np.uint8)  # The groups that a ray sees.


def test_a_falling_mug_catches_a_ball(capfd, model_of, tmp_path):
    outcome = run_colliders(capfd, model_of(mug=(0, 0, 0.1)), tmp_path / "mug.xml", "--moving", "mug")
    assert outcome.status == 0, outcome
    (tmp_path / "trial.xml").write_text(
        """<mujoco><include file="mug.xml"/><worldbody><geom type="plane" size="1 1 1"/>
        <body name="ball" pos="-0.019 0 0.18"><freejoint/><geom size="0.015" condim="6"/></body>
        </worldbody></mujoco>"""
    )
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "trial.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_step(model, data, 2000)

    assert data.body("mug").xpos[2] == pytest.approx(0.0475, abs=0.003)
    x, y, z = data.body("ball").xpos - data.body("mug").xpos
    assert np.hypot(x + 0.019, y) < 0.025 and -0.03 < z < -0.015
    assert np.linalg.norm(data.qvel[6:9]) < 0.01


def test_an_untidy_scene_compiles_with_everything_in_its_place(capfd, tmp_path):
    bpy.context.scene.unit_settings.scale_length = 0.01
    ell = add_ell('<椅子 & "x">', (100, 0, 0))
    ell.scale, ell.rotation_euler = (-10, 10, 20), (0, 0, np.pi / 2)
    object_of("world", [(0, 0, 0), (50, 0, 0), (50, 50, 0), (0, 50, 0)], [range(4)], location=(-100, 0, 0))
    object_of("Shard\x01", [(0, 0, 0), (50, 0, 0), (0, 50, 0)], [range(3)], location=(-200, 0, 0))
    crate = cube("Crate", (0, 300, 0), 100)
    bpy.ops.rigidbody.object_add()
    crate.rigid_body.mass = 7
    cube("Lid", (0, 0, 60), 20).parent = crate
    outcome = run_colliders(capfd, save(tmp_path / "model.blend"), tmp_path / "scene.xml")
    assert outcome.status == 0, outcome
    model = mujoco.MjModel.from_xml_path(str(tmp_path / "scene.xml"))
    data = mujoco.MjData(model)
    mujoco.mj_forward(model, data)

    def top_at(x, y):
        distance = mujoco.mj_ray(model, data, [x, y, 5], [0, 0, -1], HULLS, True, -1, np.zeros(1, np.int32))
        return None if distance < 0 else pytest.approx(5 - distance, abs=0.002)

    names = {model.body(index).name for index in range(1, model.nbody)}
    assert names == {'<椅子 & "x">', "world_1", "Shard_", "Crate"}
    assert model.njnt == 1 and model.body("Crate").mass == pytest.approx(7)
    assert top_at(0.95, -0.25) == 0.2 and top_at(0.85, -0.05) == 0.2 and top_at(0.87, -0.15) is None
    assert top_at(-0.75, 0.25) == 0.0035 and top_at(0, 3) == 0.7

import itertools

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import expm

from elbowroom import core
from elbowroom.core.deform import oscillator_step, settling_time
from support.sheets import sheet, smooth_falloff


def test_a_released_dent_is_a_damped_oscillator():
    vertices, triangles = sheet()
    deformer = core.Deformer(core.Mesh(vertices, triangles), np.diag([2, 2, 2, 1]))
    springs = core.Springs(deformer, stiffness=40, damping=3)
    springs.apply_force((0, 0, 0), (0, 0, -8), radius=1)
    springs.step(100)  # Long enough to come to rest under the force.
    dent = -8 / 40 * smooth_falloff(2 * np.linalg.norm(vertices, axis=1), 1)
    assert_allclose(deformer.world_vertices[:, 2], dent, atol=1e-12)

    rate, time = np.sqrt(40 - 1.5**2), 0
    for step in np.random.default_rng(0).uniform(0, 0.3, 20):
        springs.step(step)
        time += step
        left = np.exp(-1.5 * time) * (np.cos(rate * time) + 1.5 / rate * np.sin(rate * time))
        assert_allclose(deformer.world_vertices[:, 2], dent * left, atol=1e-12)


@pytest.mark.parametrize("stiffness", [0, 1e-12, 0.3, 25, 25 + 1e-9, 900])
@pytest.mark.parametrize("damping", [0, 1e-9, 2, 10, 300])
def test_a_step_is_the_matrix_exponential(stiffness, damping):
    system = np.array([[0, 1, 0], [-stiffness, -damping, 1], [0, 0, 0]])
    for time in 0, 1e-6, 0.02, 2 * np.pi / 5, 3:
        assert_allclose(oscillator_step(stiffness, damping, time), expm(system * time)[:2], 1e-6, 1e-9)


def test_no_stiffness_or_time_step_adds_energy():
    sizes = [1e-30, 1e-6, 1, 1e6, 1e15, 1e150]
    for stiffness, damping, time in itertools.product(sizes, [0, *sizes], sizes):
        step = np.array(oscillator_step(stiffness, damping, time))
        assert np.isfinite(step).all()
        scale = np.array([np.sqrt(stiffness), 1])
        assert np.linalg.norm(scale[:, None] * step[:, :2] / scale, 2) <= 1 + 1e-9


@pytest.mark.parametrize("damping", [1, 19, 20, 21, 200])
def test_a_spring_has_settled_by_its_settling_time(damping):
    end = settling_time(100, damping, 0.005)
    assert max(abs(oscillator_step(100, damping, t).offset[0]) for t in np.linspace(end, 2 * end)) < 0.007
    assert max(abs(oscillator_step(100, damping, t).offset[0]) for t in np.linspace(end / 2, end)) > 0.005

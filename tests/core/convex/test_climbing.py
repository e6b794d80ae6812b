import gc
import weakref

import numpy as np
import pytest

from elbowroom import core
from elbowroom.core.base import finish
from elbowroom.core.convex import climbing

RANDOM = np.random.default_rng(0)
CLOUD = RANDOM.normal(size=(2000, 3))
BALL = CLOUD / np.linalg.norm(CLOUD, axis=1, keepdims=True)
ANGLES = np.linspace(0, 2 * np.pi, 600, endpoint=False)
CIRCLE = np.stack([np.cos(ANGLES), np.sin(ANGLES), 0 * ANGLES], axis=1)
CLOUDS = [
    BALL,
    CLOUD + 1000,
    BALL * (1, 1e-3, 1e-6),
    CLOUD.round(),
    CIRCLE,
    CIRCLE * (1, 0, 0),
    CIRCLE * 0,
    np.concatenate([CIRCLE, CIRCLE + (0, 0, 1)]),
    np.concatenate([CIRCLE, [(0, 0, 1), (0.2, 0, -0.1)]]),
    CIRCLE + ANGLES[:, None] * (0, 0, 0.2),
]


def test_climbing_reaches_the_top_of_each_of_many_hulls():
    hulls = [core.Hull(cloud) for cloud in CLOUDS]
    finish(climbing.prepare_hulls(hulls))
    directions = np.concatenate([BALL[:400], CLOUD[:100].round()])
    numbers = np.arange(len(hulls)).repeat(len(directions))
    points = climbing.ClimbedHulls(hulls).support(numbers, np.tile(directions.T, len(hulls)))
    for cloud, found in zip(CLOUDS, points.T.reshape(len(hulls), -1, 3), strict=True):
        centred = cloud - (cloud.min(axis=0) + cloud.max(axis=0)) / 2
        assert (found * directions).sum(axis=1) == pytest.approx(
            (centred @ directions.T).max(axis=0), abs=1e-9
        )


@pytest.mark.parametrize("cloud", [BALL, CLOUDS[8]], ids=["ball", "cone"])
def test_a_query_looks_at_few_points(cloud, monkeypatch):
    hull, looked_at, expand = core.Hull(cloud), [], climbing.expand_ranges
    finish(climbing.prepare_hulls([hull]))
    monkeypatch.setattr(climbing, "expand_ranges", lambda s, n: looked_at.append(n.sum()) or expand(s, n))
    climbing.ClimbedHulls([hull]).support(np.zeros(len(BALL), int), BALL.T)
    assert 0 < sum(looked_at) / len(BALL) < 30


def test_preparing_does_not_keep_a_hull_alive():
    hull = core.Hull(BALL[:200])
    finish(climbing.prepare_hulls([hull]))
    reference = weakref.ref(hull)
    del hull
    gc.collect()
    assert reference() is None

"""Hulls that are large enough to be searched along their edges."""

import gc
import weakref

import numpy as np
import pytest

from elbowroom import core
from support.convex_scenes import separate_all
from support.internals import spy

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
    """A vast slab faces each hull from every direction, so the gap is set by the hull's top."""
    directions = np.concatenate([BALL[:400], CLOUD[:100].round()])
    directions = directions[directions.any(axis=1)]
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)
    frames = np.linalg.svd(directions[:, None])[2].swapaxes(1, 2)
    frames[..., 0] = directions
    slab, pairs, gaps = core.Box((1, 20, 20)), [], []
    for cloud in CLOUDS:
        hull, poses = core.Hull(cloud), np.tile(np.eye(4), (len(directions), 1, 1))
        poses[:, :3, :3], poses[:, :3, 3] = frames, cloud[0] + 13 * directions
        pairs += [((hull, np.eye(4)), (slab, pose)) for pose in poses]
        gaps += list(12 - ((cloud - cloud[0]) @ directions.T).max(axis=0))
    assert separate_all(pairs).distance == pytest.approx(gaps, abs=1e-9)


@pytest.mark.parametrize("cloud", [BALL, CLOUDS[8]], ids=["ball", "cone"])
def test_a_query_looks_at_few_points(cloud, monkeypatch):
    hull, point, poses = core.Hull(cloud), core.Sphere(0), core.transforms.compose(5 * BALL)
    core.separation(hull, np.eye(4), point, poses)  # Prepares it.
    climbs = spy(monkeypatch, "convex.climbing.expand_ranges")
    queries = spy(monkeypatch, "convex.climbing._cells")
    core.separation(hull, np.eye(4), point, poses)
    assert 0 < sum(counts.sum() for _, counts in climbs) / sum(len(each) for _, each in queries) < 30


def test_preparing_does_not_keep_a_hull_alive():
    hull = core.Hull(BALL)
    core.separation(hull, np.eye(4), core.Sphere(1), np.eye(4) + 3 * np.eye(4, k=3))
    reference = weakref.ref(hull)
    del hull
    gc.collect()
    assert reference() is None

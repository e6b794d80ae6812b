"""Tubes that pass through themselves. It needs only NumPy, so window tests can use it."""

import numpy as np


def tube(path, radius=0.2, segments=12):
    """A closed tube round a path of (n, 3) points."""
    ahead = np.gradient(path, axis=0)
    ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
    sides = [np.array([0.1, 0.2, 1.0])]
    for direction in ahead:
        side = sides[-1] - direction * (sides[-1] @ direction)
        sides.append(side / np.linalg.norm(side))
    angle, side = np.arange(segments)[:, None, None] * 2 * np.pi / segments, np.array(sides[1:])
    points = path + radius * (np.cos(angle) * side + np.sin(angle) * np.cross(ahead, side))
    count = segments * len(path)
    here = np.pad(
        np.arange(count).reshape(segments, -1), ((0, 0), (1, 1)), constant_values=(count, count + 1)
    )
    beside = np.roll(here, -1, axis=0)
    quads = np.stack([here[:, :-1], beside[:, :-1], beside[:, 1:], here[:, 1:]], axis=-1)
    triangles = quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    have_area = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    return np.vstack([points.reshape(-1, 3), path[[0, -1]]]), triangles[have_area]


def bent_tube(seed, rings=60):
    """It wanders in a small space, so it folds at tight bends and runs through itself."""
    random, along = np.random.default_rng(seed), np.linspace(0, 1, rings)[:, None, None]
    waves = np.sin(random.uniform(2, 11, (3, 3)) * along + random.uniform(0, 7, (3, 3)))
    return tube(0.35 * waves.sum(axis=2), random.uniform(0.08, 0.25))


def loop(rise, rings=80, segments=16):
    """A tube of radius 0.2 that crosses over itself at (0, 0), with its axes about `rise` apart there."""
    t = np.linspace(-1.6, 1.6, rings)
    return tube(
        np.column_stack([2 * (t * t - 1), 2 * t * (t * t - 1), rise / 2 * np.tanh(4 * t)]), 0.2, segments
    )

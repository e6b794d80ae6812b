"""Meshes for tests of reshaping, as (vertices, triangles)."""

import numpy as np


def sheet(cells=20, jitter=0.0, seed=0):
    """A flat square from -1 to 1. `jitter` is in cells."""
    line = np.linspace(-1, 1, cells + 1)
    x, y = np.meshgrid(line, line, indexing="ij")
    vertices = np.stack([x, y, 0 * x], axis=-1).reshape(-1, 3)
    vertices[:, :2] += np.random.default_rng(seed).uniform(-1, 1, (len(vertices), 2)) * jitter * 2 / cells
    return vertices, _lattice_triangles(cells, cells)


def globe(segments=32, rings=16):
    """A unit sphere as a game engine stores it: split down one side, with a copy of each pole a segment."""
    down, around = np.meshgrid(
        np.linspace(0, np.pi, rings + 1), np.linspace(0, 2 * np.pi, segments + 1), indexing="ij"
    )
    vertices = np.stack([np.sin(down) * np.cos(around), np.sin(down) * np.sin(around), np.cos(down)], axis=-1)
    return vertices.reshape(-1, 3), _lattice_triangles(rings, segments)


def lips(gap=0.02, cells=20):
    """A sheet folded back over itself at x = -1. The first half of the vertices is the lower lip."""
    vertices, triangles = sheet(cells)
    upper = vertices + np.where(vertices[:, :1] > -1, (0, 0, gap), 0)
    return np.concatenate([vertices, upper]), np.concatenate([triangles, triangles[:, ::-1] + len(vertices)])


def smooth_falloff(distances, radius):
    t = np.clip(1 - distances / radius, 0, 1)
    return 3 * t**2 - 2 * t**3


def _lattice_triangles(rows, columns):
    index = np.arange((rows + 1) * (columns + 1)).reshape(rows + 1, -1)
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3)

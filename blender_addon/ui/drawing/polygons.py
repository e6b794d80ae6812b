"""Flat shapes in pixels. Markers are made of these because Blender 4.2 has no shader for sized points."""

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader

from ....core.base import Floats
from .colors import Color


def regular(corners: int, turn: float = 0.0) -> Floats:
    """Shape (corners, 2), on the unit circle. The first corner is `turn` radians from +X."""
    angles = turn + np.arange(corners) * (2 * np.pi / corners)
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def fill(polygons: Floats, color: Color) -> None:
    """Draw convex polygons, shape (n, corners, 2)."""
    if not len(polygons):
        return
    fan = [corner for second in range(1, polygons.shape[1] - 1) for corner in (0, second, second + 1)]
    positions = np.ascontiguousarray(polygons[:, fan].reshape(-1, 2), dtype=np.float32)
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    shader.bind()
    shader.uniform_float("color", color)
    gpu.state.blend_set("ALPHA")
    batch_for_shader(shader, "TRIS", {"pos": positions}).draw(shader)  # type: ignore[dict-item]

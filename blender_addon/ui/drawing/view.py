"""From world space to a viewport's pixels."""

from dataclasses import dataclass

import bpy
import numpy as np

from ....core.base import Bools, Floats


def ui_scale() -> float:
    """Pixels to one interface unit: the screen's density times the user's Resolution Scale."""
    assert bpy.context.preferences
    return bpy.context.preferences.system.ui_scale or 1.0  # It is 0 with no window.


@dataclass(frozen=True)
class Projection:
    matrix: Floats  # World to clip space.
    width: int
    height: int
    scale: float

    @classmethod
    def of(cls, context: bpy.types.Context) -> "Projection":
        assert context.region and context.region_data
        matrix = np.array(context.region_data.perspective_matrix, dtype=np.float64)
        return cls(matrix, context.region.width, context.region.height, ui_scale())

    def project(self, points: Floats) -> tuple[Floats, Bools]:
        """The pixels, (n, 2), of points, (n, 3), and which of those points are in view."""
        clip = points @ self.matrix[:, :3].T + self.matrix[:, 3]
        w = clip[:, 3:]
        pixels = (clip[:, :2] / np.maximum(np.abs(w), 1e-12) + 1) * (self.width / 2, self.height / 2)
        return pixels, (np.abs(clip[:, :3]) < w).all(axis=1)

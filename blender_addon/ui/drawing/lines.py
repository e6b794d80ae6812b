"""Line segments in the scene."""

from functools import cached_property

import gpu
import numpy as np
from gpu_extras.batch import batch_for_shader
from mathutils import Matrix
from numpy.typing import ArrayLike

from ....core.base import Floats
from . import colors
from .colors import Color
from .view import Projection

_DASHES = 7  # To a segment.
_HIDDEN_OPACITY = 0.35


class Lines:
    """Segments, shape (n, 2, 3). They are sent to the GPU once, so keep the object between redraws.

    They show through objects: in full, or faintly with `fade_hidden`. `matrix` places them, and can
    be assigned at no cost.
    """

    def __init__(
        self,
        segments: ArrayLike,
        color: Color,
        width: float = 2.0,
        *,
        dashed: bool = False,
        fade_hidden: bool = False,
        matrix: ArrayLike | None = None,
    ) -> None:
        ends = np.asarray(segments, dtype=np.float64).reshape(-1, 2, 3)
        self.segments = _dashes(ends) if dashed else ends
        self.color, self.width, self.fade_hidden, self.matrix = color, width, fade_hidden, matrix

    def draw(self, view: Projection) -> None:
        if not len(self.segments):
            return
        with gpu.matrix.push_pop():  # type: ignore[attr-defined]
            if self.matrix is not None:
                gpu.matrix.multiply_matrix(Matrix(np.asarray(self.matrix).tolist()))
            if self.fade_hidden:
                self._stroke(view, colors.faded(self.color, _HIDDEN_OPACITY))
                gpu.state.depth_test_set("LESS_EQUAL")
            self._stroke(view, self.color)
            gpu.state.depth_test_set("NONE")

    def _stroke(self, view: Projection, color: Color) -> None:
        shader = _shader()
        shader.bind()
        shader.uniform_float("viewportSize", (view.width, view.height))
        for width, paint in (self.width + 2, colors.edge_of(color)), (self.width, color):
            shader.uniform_float("lineWidth", width * view.scale)
            shader.uniform_float("color", paint)
            self._batch.draw(shader)

    @cached_property
    def _batch(self) -> gpu.types.GPUBatch:
        positions = np.ascontiguousarray(self.segments.reshape(-1, 3), dtype=np.float32)
        return batch_for_shader(_shader(), "LINES", {"pos": positions})  # type: ignore[dict-item]


def _shader() -> gpu.types.GPUShader:
    return gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")  # Vulkan and Metal have no other wide lines.


def _dashes(segments: Floats) -> Floats:
    along = np.linspace(0.0, 1.0, 2 * _DASHES)[:, None]
    dashes: Floats = segments[:, :1] * (1 - along) + segments[:, 1:] * along
    return dashes.reshape(-1, 2, 3)

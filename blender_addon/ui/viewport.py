"""The 3D viewport under the mouse."""

from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from mathutils import Vector

from ...core.base import Floats, unit


@dataclass(frozen=True)
class Viewport:
    """Valid for one event only."""

    space: bpy.types.SpaceView3D
    region: bpy.types.Region
    mouse: Vector  # In the region's pixels.

    @classmethod
    def at(
        cls, context: bpy.types.Context, place: tuple[int, int], event: bpy.types.Event
    ) -> "Viewport | None":
        """The viewport that is uncovered at `place`, in the window's pixels."""
        for area in context.screen.areas if context.screen else ():
            under = [
                region
                for region in area.regions
                if 0 <= place[0] - region.x < region.width and 0 <= place[1] - region.y < region.height
            ]
            main = next((region for region in under if region.type == "WINDOW"), None)
            space = area.spaces.active
            covered = any(region.type in ("UI", "HUD", "HEADER", "TOOL_HEADER") for region in under)
            if isinstance(space, bpy.types.SpaceView3D) and main and not covered:
                return cls(space, main, Vector((event.mouse_x - main.x, event.mouse_y - main.y)))
        return None

    @classmethod
    def of(cls, context: bpy.types.Context, event: bpy.types.Event) -> "Viewport":
        """The viewport that a modal operator started in, wherever the mouse is now."""
        space, region = context.space_data, context.region
        if not (isinstance(space, bpy.types.SpaceView3D) and region):
            raise ValueError("The viewport that the move started in is gone")
        return cls(space, region, Vector((event.mouse_x - region.x, event.mouse_y - region.y)))

    @property
    def camera(self) -> bpy.types.RegionView3D:
        camera: Any = self.region.data
        assert isinstance(camera, bpy.types.RegionView3D)
        return camera

    @property
    def axes(self) -> Floats:
        """Rows: right, up, and toward the viewer."""
        return unit(np.array(self.camera.view_matrix)[:3, :3].T).T

    def mouse_at_depth_of(self, point: Floats, pixel: Vector | None = None) -> Floats:
        """The world point under the mouse, or under `pixel`, that is as far away as `point`."""
        matrix = np.array(self.camera.perspective_matrix, dtype=np.float64)
        screen = (
            np.array(self.mouse if pixel is None else pixel) * 2 / (self.region.width, self.region.height) - 1
        )
        rows = matrix[:2] - screen[:, None] * matrix[3]
        shift = np.linalg.solve([*rows[:, :3], self.axes[2]], [*-(rows[:, :3] @ point + rows[:, 3]), 0.0])
        return point + shift

    def sight_to(self, point: Floats) -> Floats:
        """Along the line of sight through a point, at any length and either way."""
        if not self.camera.is_perspective:
            return np.array(self.axes[2])
        eye: Floats = np.array(self.camera.view_matrix.inverted().translation)
        return point - eye

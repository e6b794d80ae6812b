"""Draws sample items with no window, into the .npy file that is its argument.

It runs as a process of its own, because Blender aborts if it cannot start the GPU.
"""

import sys

import bpy  # Makes the modules below importable.
import numpy as np

# isort: split
import gpu
from mathutils import Matrix

from elbowroom.blender_addon.ui.drawing import Arrows, Labels, Lines, Points, colors, overlay
from elbowroom.blender_addon.ui.drawing.view import Projection

SIZE = 200

# The view shows -1 to 1 on X and Y, so one unit is 100 pixels.
ITEMS = [
    Lines([[(-0.9, 0.8, 0), (0.9, 0.8, 0)]], colors.RED, width=4),
    Lines(
        [[(0, 0, 0), (1, 0, 0)]], colors.GREEN, width=4, dashed=True, matrix=Matrix.Translation((-1, 0.6, 0))
    ),
    Lines([], colors.RED),
    Points([(-0.5, 0.2, 0), (0.5, 0.2, 5)], colors.PINK, size=12),
    Arrows([(-0.5, -0.2, 0), (0.8, 0, -0.5)], [(0.2, -0.2, 0), (0.8, 0, 0.5)], colors.ORANGE),
    Labels([(-0.9, -0.9, 0)], ["250 mm"], colors.BLUE),
]


def start_gpu():
    if hasattr(gpu, "init"):
        gpu.init()
        return
    settings = bpy.context.scene.render
    settings.engine, settings.resolution_x, settings.resolution_y = "BLENDER_WORKBENCH", 4, 4
    bpy.ops.render.render()


def picture(scale):
    view = Projection(np.eye(4), SIZE, SIZE, scale)
    target = gpu.types.GPUOffScreen(SIZE, SIZE)
    with target.bind():
        frame = gpu.state.active_framebuffer_get()
        frame.clear(color=(1, 1, 1, 1))
        gpu.matrix.load_identity()
        gpu.matrix.load_projection_matrix(Matrix())
        overlay.draw_in_scene(ITEMS, view)
        gpu.matrix.load_projection_matrix(Matrix.LocRotScale((-1, -1, 0), None, [2 / SIZE] * 3))
        overlay.draw_on_screen(ITEMS, view)
        values = frame.read_color(0, 0, SIZE, SIZE, 4, 0, "UBYTE")
    values.dimensions = SIZE * SIZE * 4
    return np.array(values, np.uint8).reshape(SIZE, SIZE, 4)[..., :3]


start_gpu()
np.save(sys.argv[1], [picture(1.0), picture(2.0)])
ITEMS.clear()

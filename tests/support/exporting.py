"""Small scenes for `elbowroom colliders`, and the command run on them in this process."""

import bpy
import numpy as np

from elbowroom.blender_addon import cli
from elbowroom.tests.support.command_line import Outcome


def add_mesh(name, vertices, faces, location=(0, 0, 0)):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), [], [list(map(int, face)) for face in faces])
    obj = bpy.data.objects.new(name, mesh)
    obj.location = location
    bpy.context.scene.collection.objects.link(obj)
    return obj


def add_ell(name, location=(0, 0, 0)):
    """A prism 1 high, on an L whose arms are 3 and 2 long, and 1 wide."""
    outline = [(0, 0), (3, 0), (3, 1), (1, 1), (1, 2), (0, 2)]
    sides = [(n, (n + 1) % 6, (n + 1) % 6 + 6, n + 6) for n in range(6)]
    vertices = [(x, y, z) for z in (0, 1) for x, y in outline]
    return add_mesh(name, vertices, [range(5, -1, -1), range(6, 12), *sides], location)


def run_colliders(capfd, model, output, *arguments):
    capfd.readouterr()
    status = cli.main(["colliders", str(model), "--output", str(output), *arguments])
    return Outcome(status, *capfd.readouterr(), None)

"""Mixed concave props, and heaps of them in Blender."""

import numpy as np

from support import meshes
from support.convex_oracle import signed_volume
from support.move_scenes import mesh_object


def concave_props():
    """Each is 1 wide."""
    bars = [meshes.box((1, 0.25, 0.25), (0, -0.375, 0)), meshes.box((0.25, 1, 0.25), (-0.375, 0, 0))]
    vase = [(0, -0.5), (0.4, -0.5), (0.12, 0), (0.4, 0.5), (0, 0.5)]
    return [
        meshes.torus(0.38, 0.12, 16),
        meshes.moved(meshes.bowl(0.5, 0.08, 16), meshes.pose((0, 0, 0.25))),
        meshes.sleeve(0.25, 0.35, 1.0, 12),
        meshes.joined(*bars),
        meshes.lathe(vase, 12),
    ]


def heap(count, seed=0, filled=0.1):
    """Props at random in a cube that stands on z = 0, and fill this part of it."""
    random, shapes = np.random.default_rng(seed), concave_props()
    side = (count * np.mean([abs(signed_volume(*shape)) for shape in shapes]) / filled) ** (1 / 3)
    props = []
    for index in range(count):
        place = random.uniform(0, side, 3) - (side / 2, side / 2, 0)
        props.append(mesh_object(f"Prop {index}", shapes[index % len(shapes)], place))
        props[-1].rotation_euler = random.uniform(0, 2 * np.pi, 3)
    return props

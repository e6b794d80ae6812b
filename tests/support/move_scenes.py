"""Scenes for the tools that move objects, and what a fresh look at the scene says afterwards."""

import bpy
import numpy as np

from . import meshes
from .clash_scenes import cube, link

CLASHES = ("penetrating", "contained", "duplicate")


def mesh_object(name, mesh, location=(0, 0, 0)):
    data = bpy.data.meshes.new(name)
    data.from_pydata(np.asarray(mesh[0]).tolist(), [], np.asarray(mesh[1]).tolist())
    obj = link(bpy.data.objects.new(name, data))
    obj.location = location
    return obj


def slab(name, location, half_sizes):
    obj = cube(name, location)
    obj.scale = half_sizes
    return obj


def floor(half_width=10.0):
    """Its top is at z = 0."""
    return slab("Floor", (0, 0, -0.5), (half_width, half_width, 0.5))


def empty(name, location=(0, 0, 0)):
    obj = link(bpy.data.objects.new(name, None))
    obj.location = location
    return obj


def adopt(parent, child):
    """As Ctrl-P does: the child stays where it is."""
    bpy.context.view_layer.update()
    child.parent, child.matrix_parent_inverse = parent, parent.matrix_world.inverted()


def where(*objects):
    bpy.context.view_layer.update()
    return np.array([obj.matrix_world.translation for obj in objects]).squeeze()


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


def volume(mesh):
    return abs(np.linalg.det(np.asarray(mesh[0])[mesh[1]]).sum()) / 6


def heap(count, seed=0, filled=0.1):
    """Props at random in a cube that stands on z = 0, and fill this part of it."""
    random, shapes = np.random.default_rng(seed), concave_props()
    side = (count * np.mean([volume(shape) for shape in shapes]) / filled) ** (1 / 3)
    props = []
    for index in range(count):
        place = random.uniform(0, side, 3) - (side / 2, side / 2, 0)
        props.append(mesh_object(f"Prop {index}", shapes[index % len(shapes)], place))
        props[-1].rotation_euler = random.uniform(0, 2 * np.pi, 3)
    return props


def clashing(document):
    """The names in a report's clashes, but for those that rest on a guess."""
    certain = (
        each for each in document["findings"] if each["verdict"] in CLASHES and not each.get("assumed")
    )
    return {name for each in certain for name in (each["a"], each["b"])}

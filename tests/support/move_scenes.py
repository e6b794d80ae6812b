"""Scenes for the tools that move objects, and what a fresh look at the scene says afterwards."""

from itertools import pairwise

import bpy
import numpy as np

from support.clash_scenes import cube, link, object_of, select

CLASHES = ("penetrating", "contained", "duplicate")


def mesh_object(name, mesh, location=(0, 0, 0)):
    return object_of(name, *mesh, location=location)


def turned(name, profile, location):
    """(radius, z) points, spun about Z by a Screw modifier."""
    points, edges = [(radius, 0, z) for radius, z in profile], list(pairwise(range(len(profile))))
    obj = object_of(name, points, edges=edges, location=location)
    screw = obj.modifiers.new("Screw", "SCREW")
    screw.steps, screw.use_merge_vertices = 32, True
    return obj


def bowl(location):
    """Of radius 1 and 0.05 thick, with its rim at the origin's height."""
    angle = np.linspace(0, np.pi / 2, 12)
    arc = np.column_stack([np.sin(angle), -np.cos(angle)])
    return turned("Bowl", np.vstack([arc, 0.95 * arc[::-1]]), location)


def slab(name, location, half_sizes):
    obj = cube(name, location)
    obj.scale = half_sizes
    return obj


def floor(half_width=10.0):
    """Its top is at z = 0."""
    return slab("Floor", (0, 0, -0.5), (half_width, half_width, 0.5))


def props_in_a_crate(kinds, count, width=7.0, seed=0):
    """The crate's five sides, and Blender's primitives of these kinds, turned at random and overlapping."""
    random, half, props = np.random.default_rng(seed), width / 2, []
    sides = [floor(half + 0.4)]
    for x, y in (1, 0), (-1, 0), (0, 1), (0, -1):
        sides.append(
            slab("Wall", ((half + 0.2) * x, (half + 0.2) * y, 8), (0.2 if x else half, 0.2 if y else half, 8))
        )
    for number in range(count):
        place = *random.uniform(1 - half, half - 1, 2), random.uniform(1, 7)
        getattr(bpy.ops.mesh, f"primitive_{kinds[number % len(kinds)]}_add")(
            location=place, rotation=random.uniform(0, 6, 3)
        )
        props.append(bpy.context.object)
    return sides, props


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


def clashing(document):
    """The names in a report's clashes, but for those that rest on a guess."""
    certain = (
        each for each in document["findings"] if each["verdict"] in CLASHES and not each.get("assumed")
    )
    return {name for each in certain for name in (each["a"], each["b"])}


def move(operator, *objects, **arguments):
    select(*objects)
    assert getattr(bpy.ops.elbowroom, operator)(**arguments) == {"FINISHED"}

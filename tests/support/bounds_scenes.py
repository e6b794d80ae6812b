"""Looking at bounds in Blender: the objects that Add Bounds makes, and the work that the overlay does."""

import bpy
import numpy as np

from support.clash_scenes import select

KINDS = ["AABB", "OBB", "SPHERE", "CAPSULE", "HULL"]


def world_points(obj):
    """As displayed."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def add_bounds(*objects, **arguments):
    """The new objects, by name."""
    select(*objects)
    before = set(bpy.data.objects)
    assert bpy.ops.elbowroom.add_bounds(**arguments) == {"FINISHED"}
    bpy.context.view_layer.update()
    return sorted(set(bpy.data.objects) - before, key=lambda obj: obj.name)


def point_object(name, points, edges=()):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(points, edges, [])
    obj = bpy.data.objects.new(name, mesh)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def count_calls(owner, name, calls, set_attribute=setattr):
    """Note in `calls` each time that the real function runs."""
    real = getattr(owner, name)

    def counted(*arguments, **keywords):
        calls.append(name)
        return real(*arguments, **keywords)

    set_attribute(owner, name, counted)

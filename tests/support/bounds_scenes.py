"""Looking at bounds in Blender: the objects that Add Bounds makes, and the work that the overlay does."""

from itertools import pairwise

import bmesh
import bpy
import numpy as np

from support.clash_scenes import object_of, prism, select

KINDS = ["AABB", "OBB", "SPHERE", "CAPSULE", "HULL"]


def world_points(obj):
    """As displayed."""
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return np.array([evaluated.matrix_world @ vertex.co for vertex in evaluated.data.vertices])


def add_bounds(*objects, **arguments):
    """The new objects, by name."""
    select(*objects)
    before = {obj.session_uid for obj in bpy.data.objects}
    assert bpy.ops.elbowroom.add_bounds(**arguments) == {"FINISHED"}
    bpy.context.view_layer.update()
    return sorted(
        (obj for obj in bpy.data.objects if obj.session_uid not in before), key=lambda obj: obj.name
    )


def ell(name):
    """Three unit cubes in an L, with the notch at (1.5, 1.5)."""
    return prism(name, [(0, 0), (2, 0), (2, 1), (1, 1), (1, 2), (0, 2)])


def vessel(name, profile):
    """A profile of (radius, height), spun about Z."""
    obj = object_of(name, [(r, 0, z) for r, z in profile], edges=list(pairwise(range(len(profile)))))
    editable = bmesh.new()
    editable.from_mesh(obj.data)
    bmesh.ops.spin(editable, geom=editable.edges[:], axis=(0, 0, 1), angle=2 * np.pi, steps=16)
    bmesh.ops.remove_doubles(editable, verts=editable.verts[:], dist=1e-5)
    bmesh.ops.recalc_face_normals(editable, faces=editable.faces[:])
    editable.to_mesh(obj.data)
    editable.free()
    return obj


def count_calls(owner, name, calls, set_attribute=setattr):
    """Note in `calls` each time that the real function runs."""
    real = getattr(owner, name)

    def counted(*arguments, **keywords):
        calls.append(name)
        return real(*arguments, **keywords)

    set_attribute(owner, name, counted)

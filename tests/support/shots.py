"""Animated garments in Blender, and measures of a fix over frames that use none of the add-on's code."""

import math

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from scipy.spatial import cKDTree

from support.garments import trunk, tube
from support.sculpting import activate, mesh_object, shown, values


def go_to(moment):
    bpy.context.scene.frame_set(math.floor(moment), subframe=moment % 1)


def sleeve_on_an_arm(bends=((1, 0), (8, 0), (18, 70), (28, 0), (40, 0)), segments=16, rows=13):
    """The sleeve is weighted more softly than the arm, so the arm comes through. Bends are in degrees."""
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    bpy.context.scene.collection.objects.link(rig)
    activate(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    for name, start in ("Upper", -0.3), ("Lower", 0):
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = (0, 0, start), (0, 0, start + 0.3)
    bpy.ops.object.mode_set(mode="OBJECT")
    elbow = rig.pose.bones["Lower"]
    elbow.rotation_mode = "XYZ"
    for frame, degrees in bends:
        elbow.rotation_euler.x = math.radians(degrees)
        elbow.keyframe_insert("rotation_euler", frame=frame)
    arm = mesh_object(*trunk(0.04, 0.6, segments, 2 * rows - 1), "Arm")
    sleeve = mesh_object(*tube(0.046, 0.4, segments, rows), "Sleeve")
    for obj, blend in (arm, 0.1), (sleeve, 0.3):
        upper, lower = (obj.vertex_groups.new(name=name) for name in ("Upper", "Lower"))
        for vertex in obj.data.vertices:
            share = min(max(0.5 + vertex.co.z / blend, 0), 1)
            upper.add([vertex.index], 1 - share, "REPLACE")
            lower.add([vertex.index], share, "REPLACE")
        obj.modifiers.new("Armature", "ARMATURE").object = rig
        obj.parent = rig
    go_to(1)
    return activate(sleeve, arm), arm


def played(obj, moments):
    """The displayed vertices at each moment."""
    return np.array([go_to(moment) or shown(obj) for moment in moments])


def _triangles(obj):
    mesh = obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
    return values(mesh.loop_triangles, "vertices").astype(int)


def tree(obj):
    return BVHTree.FromPolygons(shown(obj).tolist(), _triangles(obj).tolist())


def clipping_moments(obj, others, moments):
    return [at for at in moments if go_to(at) or any(tree(obj).overlap(tree(each)) for each in others)]


def self_crossings(obj):
    """How many pairs of faces cross that have no corner in common, with seams sewn up."""
    points, triangles = shown(obj), _triangles(obj)
    first = np.array([min(near) for near in cKDTree(points).query_ball_point(points, 1e-6)])
    corners = [set(face) for face in first[triangles].tolist()]
    return sum(not corners[a] & corners[b] for a, b in tree(obj).overlap(tree(obj)) if a < b)

"""A rigged arm in a sleeve. It needs only what the Blender program has."""

import math

import bpy
import numpy as np

from support.clash_scenes import link, object_of


def _tube(name, radius, length, segments, rows, capped):
    turns, heights = np.arange(segments) * 2 * np.pi / segments, np.linspace(-length / 2, length / 2, rows)
    points = [(radius * np.cos(turn), radius * np.sin(turn), z) for z in heights for turn in turns]
    here = np.arange(rows * segments).reshape(rows, segments)
    beside = np.roll(here, -1, axis=1)
    faces = np.stack([here[:-1], beside[:-1], beside[1:], here[1:]], axis=2).reshape(-1, 4).tolist()
    return object_of(name, points, faces + ([here[0, ::-1], here[-1]] if capped else []))


def sleeve_on_an_arm(bends=((1, 0), (8, 0), (18, 70), (28, 0), (40, 0)), segments=16, rows=13):
    """The sleeve is weighted more softly than the arm, so the arm comes through. Bends are in degrees."""
    rig = link(bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig")))
    bpy.context.view_layer.objects.active = rig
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
    arm = _tube("Arm", 0.04, 0.6, segments, 2 * rows - 1, capped=True)
    sleeve = _tube("Sleeve", 0.046, 0.4, segments, rows, capped=False)
    for obj, blend in (arm, 0.1), (sleeve, 0.3):
        upper, lower = (obj.vertex_groups.new(name=name) for name in ("Upper", "Lower"))
        for vertex in obj.data.vertices:
            share = min(max(0.5 + vertex.co.z / blend, 0), 1)
            upper.add([vertex.index], 1 - share, "REPLACE")
            lower.add([vertex.index], share, "REPLACE")
        obj.modifiers.new("Armature", "ARMATURE").object = rig
        obj.parent = rig
        obj.select_set(True)
    rig.select_set(False)
    bpy.context.view_layer.objects.active = sleeve
    bpy.context.scene.frame_set(1)
    return sleeve, arm

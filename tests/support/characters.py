"""A small rigged character with several clips."""

import math

import bpy
import numpy as np

from support.animations import animate
from support.clash_scenes import cube
from support.move_scenes import mesh_object
from support.tubes import tube


def arm():
    """A tube along Z from 0 to 2 that bends at 1, on a rig. Past a right angle the elbow folds."""
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.name, upper = "Rig", rig.data.edit_bones[0]
    upper.name, lower = "Upper", rig.data.edit_bones.new("Lower")
    lower.head, lower.tail, lower.parent = (0, 0, 1), (0, 0, 2), upper
    bpy.ops.object.mode_set(mode="OBJECT")
    obj = mesh_object("Arm", tube(np.linspace((0, 0, 0), (0, 0, 2), 15), 0.2, 8))
    groups = [obj.vertex_groups.new(name=name) for name in ("Upper", "Lower")]
    for vertex in obj.data.vertices:
        share = float(np.clip(vertex.co.z * 2 - 1.5, 0, 1))
        for group, weight in zip(groups, (1 - share, share), strict=True):
            group.add([vertex.index], weight, "REPLACE")
    obj.parent, obj.modifiers.new("Rig", "ARMATURE").object = rig, rig
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    return rig


def add_clip(rig, name, bone, degrees, stash=True):
    """An action that turns one bone about X, at {frame: degrees}. It is left unassigned."""
    animate(rig.pose.bones[bone], "rotation_euler", {f: (math.radians(d), 0, 0) for f, d in degrees.items()})
    data = rig.animation_data
    action, action.name = data.action, name
    if stash:
        track = data.nla_tracks.new()
        track.strips.new(name, 1, action)
        track.name, track.mute = "[Action Stash]", True
    action.use_fake_user, data.action = True, None
    rig.pose.bones[bone].rotation_euler = 0, 0, 0
    return action


def character():
    """The arm stands 0.1 deep in a socket. Reach bends it into a wall, Fold into itself, and Idle hardly."""
    rig = arm()
    cube("Socket", (0, 0, -0.4), 1)
    wall = cube("Wall", (0, 1.2, 1.5), 1)
    wall.scale.z = 2
    add_clip(rig, "Reach", "Lower", {1: 0, 3: -40})
    add_clip(rig, "Fold", "Lower", {11: 0, 13: 140, 15: 0}, stash=False)
    add_clip(rig, "Idle", "Upper", {1: 0, 2: 0.5})
    return rig


def pose_of(rig):
    """All that a scan must leave as it was."""
    data, scene = rig.animation_data, bpy.context.scene
    bpy.context.view_layer.update()
    bones = [np.round(bone.matrix, 5).tolist() for bone in rig.pose.bones]
    action = data.action and data.action.name
    return action, data.use_nla, data.action_influence, rig.data.pose_position, scene.frame_current, bones

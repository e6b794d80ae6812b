"""Scenes for the tools that turn things. The window's scenarios use them too, so they need no SciPy."""

from math import asin, atan2, hypot

import bpy
import numpy as np

from support.move_scenes import adopt, empty, floor, mesh_object

_FACES = [[0, 1, 3, 2], [4, 6, 7, 5], [0, 4, 5, 1], [2, 3, 7, 6], [0, 2, 6, 4], [1, 5, 7, 3]]


def _box(*ranges):
    corners = np.array(np.meshgrid(*ranges, indexing="ij"), dtype=float).reshape(3, -1).T
    return corners, np.array(_FACES)[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


DOOR, WALL = _box((0.1, 1), (-0.02, 0.02), (0, 2)), _box((-2, 2), (0.6, 0.8), (0, 2.5))


def stop_at(distance):
    """The door's angle at a wall that is this far from its hinge."""
    return asin(distance / hypot(1, 0.02)) - atan2(0.02, 1)


def door_scene():
    floor(2.5), mesh_object("Wall", WALL)
    return mesh_object("Door", DOOR)


def door_angle():
    bpy.context.view_layer.update()
    x, y, _ = bpy.data.objects["Door"].matrix_world.col[0].xyz
    return atan2(y, x)


def elbow(path):
    """The robot arm, with everything beyond its elbow under an empty whose Y is the servo's shaft."""
    bpy.ops.import_scene.gltf(filepath=str(path))
    servo = bpy.data.objects["upper_arm_link:sts3215_03a_v1"]
    joint = empty("Elbow", (np.array(servo.matrix_world) @ (0.0125, 0, 0, 1))[:3])
    for obj in bpy.data.objects:
        if obj.name.startswith(("lower_arm", "wrist", "gripper", "moving_jaw")):
            adopt(joint, obj)
    return joint

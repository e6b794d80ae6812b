"""Small animations, and their scans as a script sees them."""

import math

import bpy
import numpy as np

from support.clash_scenes import add, cube, report

CURVES = ["BEZIER", "LINEAR", "SINE", "CUBIC", "EXPO", "BACK", "BOUNCE", "ELASTIC", "CONSTANT"]


def go_to(moment):
    bpy.context.scene.frame_set(math.floor(moment), subframe=moment % 1)


def curves_of(block):
    animation = block.animation_data
    if hasattr(animation.action, "fcurves"):
        return animation.action.fcurves
    return animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves


def animate(owner, path, keys, interpolation="LINEAR"):
    """Key a property at {frame: value}."""
    for frame, value in keys.items():
        setattr(owner, path, value)
        owner.keyframe_insert(path, frame=frame)
    for curve in curves_of(owner.id_data):
        if curve.data_path == owner.path_from_id(path):
            for key in curve.keyframe_points:
                key.interpolation = interpolation
    return owner


def block(name, location, size):
    obj = cube(name, location, size=1)
    obj.scale = size
    return obj


def ball(name="Ball", location=(0, 0, 0), radius=0.05):
    return add(bpy.ops.mesh.primitive_uv_sphere_add, name, location, radius=radius, segments=16, ring_count=8)


def wall():
    return block("Wall", (0, 0, 0), (0.01, 4, 4))


def shot_through_wall(first=1, last=2, interpolation="LINEAR"):
    wall()
    return animate(ball(), "location", {first: (-5, 0, 0), last: (5, 0, 0)}, interpolation)


def random_scene(seed, last=4):
    """Thin, fast things among still ones: eased, spinning, on parents, on drivers and deforming."""
    random = np.random.default_rng(seed)
    sizes = [(0.02, 2, 2), (2.5, 0.04, 0.1), (0.5, 0.5, 0.5), (0.05, 0.05, 3)]

    def thing(name, kind):
        if kind < len(sizes):
            obj = block(name, (0, 0, 0), sizes[kind])
        elif kind == len(sizes):
            obj = add(
                bpy.ops.mesh.primitive_torus_add, name, minor_radius=0.05, major_segments=12, minor_segments=4
            )
        else:
            obj = add(bpy.ops.mesh.primitive_plane_add, name)
        obj.location, obj.rotation_euler = random.uniform(-1.5, 1.5, 3), random.uniform(-3, 3, 3)
        return obj

    def move(owner, path, spread, shape=3):
        frames = [1, *sorted(random.choice(np.arange(2, last), 1).tolist()), last]
        keys = {frame: random.uniform(-spread, spread, shape) for frame in frames}
        animate(owner, path, keys, random.choice(CURVES))

    for number in range(2):
        thing(f"Still {number}", random.integers(6))
    movers = [thing(f"Mover {number}", random.integers(6)) for number in range(3)]
    for mover in movers[:2]:
        move(mover, "location", 3)
        move(mover, "rotation_euler", random.choice([1, 8]))
    pivot = add(bpy.ops.object.empty_add, "Pivot")
    pivot.driver_add("rotation_euler", 2).driver.expression = f"frame * {random.uniform(1, 9):.3f}"
    movers[1].parent = pivot
    movers[2].shape_key_add()
    key = movers[2].shape_key_add()
    bend = random.uniform(-1, 1, (3, 3)) * 0.2 + np.eye(3)
    shift = random.uniform(-3, 3, 3) / movers[2].scale
    for point in key.data:
        point.co = bend @ point.co + shift
    key.slider_min = -1
    move(key, "value", 1, None)


def scan_animation(first=1, last=2, **arguments):
    arguments = {"frame_start": first, "frame_end": last, "tolerance": 0.001} | arguments
    assert bpy.ops.elbowroom.scan_animation(**arguments) == {"FINISHED"}
    return report()


def intervals(document):
    """Of the pairs that clash, by their two names in alphabetical order."""
    return {
        tuple(sorted((each["a"], each["b"]))): each["frames"]
        for each in document["findings"]
        if each["frames"]
    }

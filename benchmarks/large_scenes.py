"""Made scenes, far larger than the outside models. Each of the first two pairs differs by ten in size."""

import bpy
import numpy as np

from elbowroom.core.base import Floats

RANDOM = np.random.default_rng(0)


def rock(triangles: int) -> bpy.types.Mesh:
    """A lumpy ring about 1 across, unlike any other."""
    count = round((triangles / 2) ** 0.5)
    u, v = (axis.ravel() for axis in np.meshgrid(*[np.arange(count) * 2 * np.pi / count] * 2))
    thickness = 0.15 + 0.03 * np.sin(3 * u + RANDOM.uniform(0, 7)) * np.cos(2 * v)
    radius = 0.35 + thickness * np.cos(v)
    here = np.arange(count * count).reshape(count, count)
    right, below = np.roll(here, -1, axis=1), np.roll(here, -1, axis=0)
    corners = np.stack([here, right, np.roll(right, -1, axis=0), below], axis=-1).ravel()
    mesh = bpy.data.meshes.new("Rock")
    mesh.vertices.add(count * count)
    mesh.loops.add(len(corners))
    mesh.polygons.add(count * count)
    mesh.vertices.foreach_set(
        "co", np.c_[radius * np.cos(u), radius * np.sin(u), thickness * np.sin(v)].ravel()
    )
    mesh.loops.foreach_set("vertex_index", corners)
    mesh.polygons.foreach_set("loop_start", np.arange(0, len(corners), 4))
    mesh.update()
    return mesh


def field(count: int, spacing: float) -> Floats:
    """Places on a jittered grid, so that each thing has the same chance of a clash at any count."""
    x, y = np.divmod(np.arange(count), round(count**0.5))
    return np.c_[x, y, 0 * x] * spacing + RANDOM.uniform(-0.2, 0.2, (count, 3))


def add(data: bpy.types.Mesh) -> bpy.types.Object:
    obj = bpy.data.objects.new(f"{RANDOM.integers(2**60):x}", data)
    bpy.context.scene.collection.objects.link(obj)
    return obj


def objects(count: int, triangles: int, spacing: float) -> None:
    for place in field(count, spacing):
        obj = add(rock(triangles))
        obj.location, obj.rotation_euler = place, RANDOM.uniform(0, 7, 3)


def instances(count: int, meshes: int) -> None:
    for places in np.array_split(RANDOM.permutation(field(count, 1.15)), meshes):
        points = bpy.data.meshes.new("Points")
        points.from_pydata(places.tolist(), [], [])
        parent = add(points)
        parent.instance_type, parent.show_instancer_for_viewport = "VERTS", False
        child = add(rock(500))
        child.parent, child.rotation_euler = parent, RANDOM.uniform(0, 7, 3)


SCENES = {
    "1,000 objects, 0.5M triangles": lambda: objects(1_000, 500, 1.15),
    "10,000 objects, 5M triangles": lambda: objects(10_000, 500, 1.15),
    "10 objects, 0.5M triangles": lambda: objects(10, 50_000, 0.8),
    "10 objects, 5M triangles": lambda: objects(10, 500_000, 0.8),
    "100,000 instances of 10 meshes": lambda: instances(100_000, 10),
}

"""A grab on a million-vertex grid, beside a KDTree and beside the bare cost of showing new positions.

python benchmarks/sculpt.py
"""

import bpy
import numpy as np
from mathutils.kdtree import KDTree
from timing import best_times

import elbowroom
from elbowroom.blender_addon.edit.cage import Cage
from elbowroom.blender_addon.edit.grab import Grab
from elbowroom.core.deform import Brush

SIDE = 1000
RADIUS = 2 / (SIDE - 1) * np.sqrt(10_000 / np.pi)
POINT = np.array([0.1, 0.2, 0.0])


def main():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=SIDE - 1, y_subdivisions=SIDE - 1)
    obj, view_layer = bpy.context.object, bpy.context.view_layer
    mesh = obj.data
    flat = np.empty(3 * SIDE**2, np.float32)
    mesh.attributes["position"].data.foreach_get("vector", flat)
    points = flat.reshape(-1, 3).tolist()

    def build_tree():
        tree = KDTree(len(points))
        for index, point in enumerate(points):
            tree.insert(point, index)
        tree.balance()

    def start(connected=False, shape_key=""):
        cage = Cage(obj)
        return Grab(cage, cage.nearest(POINT), Brush(RADIUS, connected=connected), shape_key)

    def whole_operator():
        bpy.ops.elbowroom.grab_vertex(location=POINT, target=POINT + (0, 0, 1e-4), radius=RADIUS)

    def write_positions():
        mesh.attributes["position"].data.foreach_set("vector", flat)
        mesh.update()
        view_layer.update()

    def drag_step():
        grab.move_to(POINT + (0, 0, 0.1))
        view_layer.update()

    def write_key():
        grab.edit.key.points.foreach_set("co", flat)
        mesh.update()
        view_layer.update()

    def show(name, ours, peer_name, peer):
        print(f"{name:<32}{ours * 1e3:7.1f} ms   {ours / peer:5.2f} x {peer_name} ({peer * 1e3:.1f} ms)")

    print(f"Blender {bpy.app.version_string}, {len(points):,} vertices")
    tree, *starts = best_times(build_tree, start, lambda: start(connected=True), whole_operator)
    for name, seconds in zip(("start", "start, connected", "grab_vertex from a script"), starts, strict=True):
        show(name, seconds, "KDTree", tree)

    grab = start()
    ours, peer = best_times(drag_step, write_positions, turns=30)
    show(f"drag step, {len(grab.edit.vertices):,} vertices", ours, "writing positions", peer)
    grab.cancel()

    grab = start(shape_key="Slider")
    ours, peer = best_times(drag_step, write_key, turns=15)
    show("drag step into a shape key", ours, "writing the key", peer)


if __name__ == "__main__":
    elbowroom.register()
    try:
        main()
    finally:
        elbowroom.unregister()

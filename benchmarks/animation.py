"""Scan Animation beside a script that checks whole frames with `BVHTree` and rebuilds only the movers.

python benchmarks/animation.py
"""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from timing import best_times

import elbowroom
from elbowroom.blender_addon.findings import store

FRAMES, MOVERS, STILLS = 250, 10, 500


def build(spacing: float) -> list[bpy.types.Object]:
    """Movers of 5,000 triangles fly eased, tumbling paths through a field of boxes, balls and posts."""
    bpy.ops.wm.read_homefile(use_empty=True)
    random, add = np.random.default_rng(1), bpy.ops.mesh
    room = spacing * np.array([10, 10, 5])
    for number, cell in enumerate(np.ndindex(10, 10, 5)):
        make = (add.primitive_cube_add, add.primitive_uv_sphere_add, add.primitive_cylinder_add)[number % 3]
        make(location=(cell + random.uniform(0.3, 0.7, 3)) * spacing, rotation=random.uniform(0, 3, 3))
        bpy.context.object.scale = random.uniform(0.3, 0.6, 3)
    movers = []
    for number in range(MOVERS):
        if number % 2:
            add.primitive_torus_add(major_segments=50, minor_segments=50, major_radius=0.7, minor_radius=0.2)
        else:
            add.primitive_uv_sphere_add(segments=50, ring_count=51, radius=0.7)
        movers.append(mover := bpy.context.object)
        for frame in np.linspace(1, FRAMES, 5).round():
            mover.location, mover.rotation_euler = random.uniform(0, 1, 3) * room, random.uniform(-4, 4, 3)
            mover.keyframe_insert("location", frame=frame)
            mover.keyframe_insert("rotation_euler", frame=frame)
    return movers


def tree_and_box(obj: bpy.types.Object) -> tuple[BVHTree, np.ndarray]:
    evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh, matrix = evaluated.data, np.array(evaluated.matrix_world)
    points, triangles = np.empty(3 * len(mesh.vertices), "f"), np.empty(3 * len(mesh.loop_triangles), "i")
    mesh.attributes["position"].data.foreach_get("vector", points)
    mesh.loop_triangles.foreach_get("vertices", triangles)
    points = points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    tree = BVHTree.FromPolygons(points.tolist(), triangles.reshape(-1, 3).tolist(), all_triangles=True)
    return tree, np.array([points.min(axis=0), points.max(axis=0)])


def whole_frame_script(movers: list[bpy.types.Object]) -> set[tuple[int, int]]:
    scene, hits = bpy.context.scene, set()
    stills = [tree_and_box(obj) for obj in scene.objects if obj not in movers]
    still_boxes = np.array([box for _, box in stills])
    for frame in range(1, FRAMES + 1):
        scene.frame_set(frame)
        moving = [tree_and_box(obj) for obj in movers]
        every, boxes = moving + stills, np.concatenate([[box for _, box in moving], still_boxes])
        for number, (tree, (low, high)) in enumerate(moving):
            near = np.flatnonzero(((low <= boxes[:, 1]) & (high >= boxes[:, 0])).all(axis=1))
            hits.update(
                (number, other) for other in near.tolist() if other > number and tree.overlap(every[other][0])
            )
    return hits


def measure(label: str, spacing: float) -> None:
    movers, hits = build(spacing), set()

    def scan() -> None:
        bpy.ops.elbowroom.scan_animation(frame_start=1, frame_end=FRAMES)
        found[:] = [each.frames for each in store.animated().result.findings if each.is_clash]
        bpy.ops.elbowroom.clear_animation()

    found: list[tuple] = []
    ours, peer = best_times(scan, lambda: hits.update(whole_frame_script(movers)), turns=1)
    print(
        f"{label}: {ours:.1f} s for {len(found)} pairs in {sum(map(len, found))} intervals; "
        f"the script {peer:.1f} s for {len(hits)} pairs; ratio {ours / peer:.2f}"
    )


if __name__ == "__main__":
    elbowroom.register()
    try:
        print(f"{FRAMES} frames, {MOVERS} movers of 5,000 triangles, {STILLS} still objects")
        measure("Still objects 6 m apart", 6.0)
        measure("Still objects 3 m apart", 3.0)
    finally:
        elbowroom.unregister()

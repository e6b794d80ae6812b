"""Live beside rebuilding a BVHTree, and a repeated scan beside a cold one, among 1,000 objects.

python benchmarks/live.py
"""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree
from timing import best_times, clock

import elbowroom
from elbowroom.blender_addon.features.live.follower import follower_of
from elbowroom.blender_addon.findings import session, store
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.core.base import finish
from elbowroom.core.scan import Scanner

OBJECTS, REACH, POSES = 1000, 8.0, 40


def build_scene():
    """Rings and monkeys, each with a mesh of its own, and one ring of 60,000 triangles."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.ops.mesh.primitive_torus_add(major_radius=0.4, minor_radius=0.15)
    bpy.ops.mesh.primitive_monkey_add(size=0.8)
    patterns = [obj.data for obj in bpy.data.objects]
    bpy.data.batch_remove(list(bpy.data.objects))
    random, props = np.random.default_rng(0), []
    for index in range(OBJECTS - 1):
        props.append(bpy.data.objects.new(f"Prop {index}", patterns[index % 2].copy()))
        props[-1].location, props[-1].rotation_euler = (
            random.uniform(-REACH, REACH, 3),
            random.uniform(0, 6, 3),
        )
        bpy.context.scene.collection.objects.link(props[-1])
    bpy.ops.mesh.primitive_torus_add(
        major_segments=250, minor_segments=120, major_radius=1.2, minor_radius=0.4
    )
    bpy.context.view_layer.update()
    return bpy.context.object, props


def tree_from_lists(obj):
    """The usual script, with its lists made by NumPy."""
    points = np.empty(3 * len(obj.data.vertices), np.float32)
    obj.data.attributes["position"].data.foreach_get("vector", points)
    triangles = np.empty(3 * len(obj.data.loop_triangles), np.int32)
    obj.data.loop_triangles.foreach_get("vertices", triangles)
    matrix = np.array(obj.matrix_world)
    world = points.reshape(-1, 3) @ matrix[:3, :3].T + matrix[:3, 3]
    return BVHTree.FromPolygons(world.tolist(), triangles.reshape(-1, 3).tolist(), all_triangles=True)


def tree_from_bmesh(obj):
    import bmesh  # It exists only once bpy is loaded.

    copy = bmesh.new()
    copy.from_mesh(obj.data)
    copy.transform(obj.matrix_world)
    tree = BVHTree.FromBMesh(copy)
    copy.free()
    return tree


def seconds_of(work):
    """For work that can be done only once. The dependency graph is brought up to date first."""
    bpy.context.view_layer.update()
    start = clock()
    work()
    return clock() - start


def verdicts_of(findings):
    return {(finding.a, finding.b): finding.verdict for finding in findings}


def until_verdicts(request):
    """What the scan operators do before they start on the pushes."""
    before = store.still()
    for _ in session.scan(request, lambda: None):
        if store.still() is not before:
            return


def show(name, ours, peer_name, peer):
    print(f"{name:<34}{ours * 1e3:8.1f} ms   {ours / peer:5.3f} x {peer_name} ({peer * 1e3:.1f} ms)")


def time_live(mover, props):
    trees = [tree_from_bmesh(prop) for prop in props]
    bpy.ops.elbowroom.live()
    current, follower = store.still(), follower_of(bpy.context)

    def update():
        follower.catch_up()

    def peer(build):
        tree = build(mover)
        return [tree.overlap(other) for other in trees]

    times, clashes = [], 0
    for step, place in enumerate(np.linspace((-REACH, -2, -1), (REACH, 2, 1), POSES)):
        mover.rotation_euler.x = 0.05 * step
        turns = []
        for nudge in 0, 1e-3, 2e-3:
            mover.location = place + nudge
            turns.append(seconds_of(update))
        peers = best_times(lambda: peer(tree_from_lists), lambda: peer(tree_from_bmesh), turns=3)
        times.append([min(turns), *peers])
        clashes += sum(mover.name in pair for pair in current.findings)
        if step % 10 == 9:
            fresh = finish(current.request.scan(finish(current.request.read()), Scanner()))
            assert verdicts_of(current.findings.values()) == verdicts_of(fresh)
    print(f"{POSES} poses, {clashes / POSES:.1f} clashes with the mover in each; verdicts as a fresh scan's")
    for name, average in ("median", np.median), ("mean", np.mean):
        ours, from_lists, from_bmesh = average(times, axis=0)
        show(f"Live's verdict update, {name}", ours, "FromPolygons and overlap", from_lists)
        show("", ours, "FromBMesh and overlap", from_bmesh)


def time_rescan(props):
    cold, repeated, anew = [], [], []
    for prop in props[:5]:
        session.clear()
        request = Request(Scope("VISIBLE"))
        cold.append(seconds_of(lambda request=request: until_verdicts(request)))
        prop.location.x += 0.2
        repeated.append(seconds_of(lambda request=request: until_verdicts(request)))
        prop.location.x += 0.2
        anew.append(seconds_of(lambda: until_verdicts(Request(Scope("VISIBLE")))))
    show("Repeat Last Scan, verdicts", np.median(repeated), "a cold scan", np.median(cold))
    show("Scan again, verdicts", np.median(anew), "a cold scan", np.median(cold))

    session.clear()
    whole = seconds_of(bpy.ops.elbowroom.scan)
    for name, operator in (
        ("Repeat Last Scan", bpy.ops.elbowroom.rescan),
        ("Scan again", bpy.ops.elbowroom.scan),
    ):
        props[0].location.x += 0.2
        show(f"{name}, with pushes", seconds_of(operator), "a cold scan", whole)


def main():
    mover, props = build_scene()
    print(f"Blender {bpy.app.version_string}, {OBJECTS:,} objects")
    time_rescan(props)
    time_live(mover, props)


if __name__ == "__main__":
    elbowroom.register()
    try:
        main()
    finally:
        elbowroom.unregister()

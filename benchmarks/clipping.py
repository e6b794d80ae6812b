"""Fix Clipping against Blender's Shrinkwrap, which moves only vertices and has no falloff.

Over frames, it is set against one Scan Animation of the same shot, which it has to make at least twice."""

import bpy
from timing import best_times

import elbowroom


def sphere(segments, radius, x):
    bpy.ops.mesh.primitive_uv_sphere_add(
        segments=segments, ring_count=segments // 2, radius=radius, location=(x, 0, 0)
    )
    return bpy.context.object


def compare(segments):
    bpy.ops.wm.read_homefile(use_empty=True)
    body, garment = sphere(160, 0.2, 0), sphere(segments, 0.21, 0.025)
    body.select_set(True)

    def fix():
        bpy.ops.elbowroom.fix_clipping()
        garment.shape_key_clear()

    def shrinkwrap():
        modifier = garment.modifiers.new("Shrinkwrap", "SHRINKWRAP")
        modifier.target, modifier.wrap_mode, modifier.offset = body, "OUTSIDE", 0.002
        body.data.update()  # Drops its tree, which the fix has to build too.
        bpy.context.evaluated_depsgraph_get()
        garment.modifiers.remove(modifier)

    ours, theirs = best_times(fix, shrinkwrap, turns=2)
    print(f"{len(garment.data.loop_triangles):,} triangles: {ours:.2f} s, {ours / theirs:.0f}x Shrinkwrap")


def compare_over_frames():
    bpy.ops.wm.read_homefile(use_empty=True)
    sphere(64, 0.2, 0)
    for frame, x in (1, 0), (10, 0), (20, 0.025), (30, 0), (40, 0):
        bpy.context.object.location.x = x
        bpy.context.object.keyframe_insert("location", frame=frame)
    body, garment = bpy.context.object, sphere(64, 0.21, 0)
    garment["elbowroom_hollow"] = True
    body.select_set(True)

    def fix():
        bpy.ops.elbowroom.fix_clipping(frame_start=1, frame_end=40)
        garment.shape_key_clear()

    ours, theirs = best_times(
        fix, lambda: bpy.ops.elbowroom.scan_animation(frame_start=1, frame_end=40), turns=1
    )
    print(f"40 frames: {ours:.1f} s, {ours / theirs:.1f}x a scan")


if __name__ == "__main__":
    elbowroom.register()
    try:
        for segments in 64, 240:
            compare(segments)
        compare_over_frames()
    finally:
        elbowroom.unregister()

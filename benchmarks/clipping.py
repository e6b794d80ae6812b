"""Fix Clipping against Blender's Shrinkwrap, which moves only vertices and has no falloff."""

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


if __name__ == "__main__":
    elbowroom.register()
    try:
        for segments in 64, 240:
            compare(segments)
    finally:
        elbowroom.unregister()

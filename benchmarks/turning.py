"""Range of Motion of a robot's elbow, beside Scan Animation of the same swing. It needs ../shared/models.

python benchmarks/turning.py
"""

import sys
from math import degrees, radians
from pathlib import Path

import bpy
from timing import best_times

import elbowroom
from elbowroom.blender_addon.features.moves import range_display
from elbowroom.blender_addon.findings import store
from elbowroom.blender_addon.scene.animation.curves import curves_of

PROJECT = Path(__file__).resolve().parents[1]
sys.path.append(str(PROJECT / "tests"))
from support.clash_scenes import select  # noqa: E402
from support.turn_scenes import elbow  # noqa: E402

SWING, FRAMES = 110, 44  # Degrees each way, and the frames that the whole swing takes.


def fresh_elbow() -> bpy.types.Object:
    """Neither side may find the meshes prepared by the other."""
    bpy.ops.wm.read_homefile(use_empty=True)
    return elbow(PROJECT.parent / "shared/models/asm_so101_arm.glb")


def by_range_of_motion() -> tuple[float, float, float]:
    select(fresh_elbow())
    (seconds,) = best_times(lambda: bpy.ops.elbowroom.range_of_motion(axis="Y"), turns=1)
    free = range_display.shown_in(bpy.context).swing.free
    return seconds, degrees(free.low), degrees(free.high)


def by_animation() -> tuple[float, float, float]:
    joint = fresh_elbow()
    for frame, angle in (0, -SWING), (FRAMES, SWING):
        joint.rotation_euler.y = radians(angle)
        joint.keyframe_insert("rotation_euler", frame=frame)
    for curve in curves_of(joint.animation_data):
        curve.keyframe_points[0].interpolation = "LINEAR"
    select(*joint.children)  # Only the pairs that Range of Motion looks at.
    (seconds,) = best_times(
        lambda: bpy.ops.elbowroom.scan_animation(scope="SELECTED_VS_REST", frame_start=0, frame_end=FRAMES),
        turns=1,
    )
    clashes = (each for each in store.animated().result.findings if each.is_clash)
    ends = [(2 * frame / FRAMES - 1) * SWING for each in clashes for span in each.frames for frame in span]
    return seconds, max(end for end in ends if end < 0), min(end for end in ends if end > 0)


if __name__ == "__main__":
    elbowroom.register()
    try:
        ours, peer = by_range_of_motion(), by_animation()
        for name, (seconds, low, high) in ("Range of Motion", ours), ("Scan Animation", peer):
            print(f"{name}: {seconds:.1f} s, from {low:.3f} to {high:.3f} degrees")
        apart = max(abs(ours[k] - peer[k]) for k in (1, 2))
        print(f"Ratio {ours[0] / peer[0]:.3f}; {apart:.3f} degrees apart")
    finally:
        elbowroom.unregister()

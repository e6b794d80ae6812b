"""Settle on thirty monkeys, tori and cones in a crate, beside 120 frames of Bullet with mesh shapes.

Run: python benchmarks/settling.py
"""

import sys
from pathlib import Path

import bpy
from timing import best_times

import elbowroom

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
from support.clash_scenes import select  # noqa: E402
from support.move_scenes import props_in_a_crate  # noqa: E402

FRAMES = 120


def heap(seed: int) -> tuple[list[bpy.types.Object], list[bpy.types.Object]]:
    bpy.ops.wm.read_homefile(use_empty=True)
    return props_in_a_crate(["monkey", "torus", "cone"], 30, seed=seed)


def by_settle(seed: int) -> float:
    select(*heap(seed)[1])
    return best_times(bpy.ops.elbowroom.settle, turns=1)[0]


def by_bullet(seed: int) -> float:
    for objects, kind, shape in zip(heap(seed), ("PASSIVE", "ACTIVE"), ("BOX", "MESH"), strict=True):
        select(*objects)
        bpy.ops.rigidbody.objects_add(type=kind)
        for obj in objects:
            obj.rigid_body.collision_shape = shape
    return best_times(lambda: [bpy.context.scene.frame_set(1 + k) for k in range(FRAMES)], turns=1)[0]


if __name__ == "__main__":
    elbowroom.register()
    try:
        for seed in range(2):
            ours, peer = by_settle(seed), by_bullet(seed)
            print(f"Heap {seed}: Settle {ours:.1f} s, Bullet {peer:.1f} s, ratio {ours / peer:.2f}")
    finally:
        elbowroom.unregister()

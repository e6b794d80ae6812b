"""Separate on hundreds of objects. It exits with 1 if a figure is worse than docs/performance.md says.

Needs bpy and ../shared/models. Run: python benchmarks/heaps.py
"""

import sys
from pathlib import Path

import bpy
import numpy as np
from peer import shared

import elbowroom
from elbowroom import core
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.core.base import finish

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.heaps import heap
from support.move_scenes import floor, move, where

MOST_TRAVEL = 0.175  # The mean, in widths of a prop.


def clashing() -> set[str]:
    findings = core.scan(finish(read_bodies()).bodies)
    return {name for each in findings if each.is_clash and not each.assumed for name in (each.a, each.b)}


def heap_of_props() -> bool:
    floor()
    props = heap(200)
    before, caught = where(*props), len(clashing())
    move("separate", *props)
    left, travel = len(clashing()), np.linalg.norm(where(*props) - before, axis=1).mean()
    print(f"200 props: {caught} objects in a clash before, {left} after, at a mean travel of {travel:.3f}")
    return left == 0 and travel < MOST_TRAVEL


def jungle() -> bool:
    bpy.ops.import_scene.gltf(filepath=str(shared("models/asm_jungle_level.glb")))
    # Names say nothing here. What is larger than this is terrain, cliffs and water.
    candidates = sorted(name for name in clashing() if max(bpy.data.objects[name].dimensions) < 40)
    picked = np.random.default_rng(0).choice(candidates, 100, replace=False).tolist()
    move("separate", *(bpy.data.objects[name] for name in picked))
    left = clashing().intersection(picked)
    print(f"100 plants and rocks of the jungle: {len(left)} in a clash afterwards")
    return not left


def main() -> int:
    elbowroom.register()
    try:
        held = []
        for case in heap_of_props, jungle:
            bpy.data.batch_remove(list(bpy.data.objects))
            held.append(case())
    finally:
        elbowroom.unregister()
    return int(not all(held))


if __name__ == "__main__":
    sys.exit(main())

"""How time and memory grow with the scene.

Each scene is built and scanned through the add-on in a process of its own. Time is to the
verdicts. Memory is the growth of the process's peak. Needs bpy. Run: python benchmarks/scale.py
"""

import json
import resource
import subprocess
import sys

import bpy
from large_scenes import SCENES
from timing import clock

import elbowroom
from elbowroom.blender_addon.findings import session, store
from elbowroom.blender_addon.scene.request import Request, Scope


def measure(scene: str) -> dict[str, float]:
    bpy.ops.wm.read_homefile(use_empty=True)
    SCENES[scene]()
    bpy.context.view_layer.update()
    memory_before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    start = clock()
    for _ in session.scan(Request(Scope("VISIBLE")), lambda: None):
        if store.still():
            break
    seconds = clock() - start
    megabytes = (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - memory_before) / 1024
    return {"seconds": seconds, "megabytes": megabytes}


def main() -> None:
    rows = []
    for scene in SCENES:
        output = subprocess.run(
            [sys.executable, __file__, scene], capture_output=True, text=True, check=True
        ).stdout
        rows.append(row := json.loads(next(line for line in output.splitlines() if line.startswith("{"))))
        print(f"{scene:32} {row['seconds']:6.2f}s {row['megabytes']:6.0f} MB")
        if len(rows) % 2 == 0:
            time_ratio, memory_ratio = (row[key] / rows[-2][key] for key in ("seconds", "megabytes"))
            print(f"{'  against a tenth of the size':32} {time_ratio:6.1f}x {memory_ratio:6.1f}x")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        elbowroom.register()
        print(json.dumps(measure(sys.argv[1])), flush=True)
        elbowroom.unregister()
    else:
        main()

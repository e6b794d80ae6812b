"""The longest that each long job holds Blender's interface: its longest step between two yields.

Each scene gets a process of its own. A job is cancelled once it has run for a while, since its
later steps are like the earlier ones. Needs bpy and ../shared/models. Run: python benchmarks/slices.py
"""

import subprocess
import sys
import tempfile
from functools import partial

import bpy
from large_scenes import SCENES
from peer import shared
from scan import MODELS
from timing import clock

import elbowroom
from elbowroom.blender_addon.commands.models.importers import load
from elbowroom.blender_addon.commands.models.importing import Import
from elbowroom.blender_addon.ui import job_operator

SECONDS, CHOSEN = 25, 8
BUILDERS = {name: partial(load, Import(shared(f"models/{file}")), 24) for name, file in MODELS.items()} | {
    name: build for name, build in SCENES.items() if "0.5M" not in name
}


def stepped(name, job):
    """Stands in for `finish`, by which an operator runs its job when a script calls it."""
    start = last = clock()
    stage, steps = "its start", []
    for progress in job:
        steps.append((clock() - last, stage))
        stage, last = progress.stage, clock()
        if last - start > SECONDS:
            job.close()
            break
    longest, stage = max([*steps, (clock() - last, "its end")])
    print(f"| {name:15} {longest:5.2f} s of {clock() - start:5.1f} s, at {stage}", flush=True)


def select(objects):
    for obj in bpy.context.selected_objects:
        obj.select_set(False)
    for obj in objects:
        obj.select_set(True)
    bpy.context.view_layer.objects.active = objects[0]
    bpy.context.view_layer.update()


def measure(scene, folder):
    bpy.ops.wm.read_homefile(use_empty=True)
    BUILDERS[scene]()
    # An instanced child is the pattern of ten thousand bodies, so one more object is moved instead.
    bpy.ops.mesh.primitive_monkey_add(size=1, location=(1, 1, 0))
    mover = bpy.context.object
    meshes = [obj for obj in bpy.data.objects if obj.type == "MESH" and obj.data.polygons and obj != mover]
    chosen = [mover, *(obj for obj in meshes if not (obj.parent and obj.parent.is_instancer))][:CHOSEN]
    mover.keyframe_insert("location", frame=1)
    mover.location.x += 3
    mover.keyframe_insert("location", frame=10)
    bpy.context.scene.frame_set(1)
    operators = bpy.ops.elbowroom
    for name, objects, operator in [
        ("Scan", chosen, operators.scan),
        ("Export HTML", chosen, partial(operators.export_report, filepath=f"{folder}/report.html")),
        ("Scan Animation", chosen, partial(operators.scan_animation, frame_start=1, frame_end=10)),
        ("Separate", chosen, operators.separate),
        ("Drop", chosen, operators.drop),
        ("Add Bounds", chosen, partial(operators.add_bounds, kind="OBB")),
    ]:
        select(objects)
        job_operator.finish = partial(stepped, name)
        operator()


if __name__ == "__main__":
    if len(sys.argv) > 1:
        elbowroom.register()
        with tempfile.TemporaryDirectory() as folder:
            measure(sys.argv[1], folder)
        elbowroom.unregister()
    else:
        for scene in BUILDERS:
            output = subprocess.run(
                [sys.executable, __file__, scene], capture_output=True, text=True, check=True
            ).stdout
            print(
                scene, *(line for line in output.splitlines() if line.startswith("|")), sep="\n", flush=True
            )

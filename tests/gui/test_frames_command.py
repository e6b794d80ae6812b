"""`--jobs` in the installed extension, where each process is a Blender program."""

MAKE_MODEL = """
import bpy
bpy.ops.mesh.primitive_cube_add(size=0.1)
bpy.context.object.driver_add("location", 0).driver.expression = "frame * 10 - 25"
bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/shot.blend")
"""


def test_jobs(blender, tmp_path):
    blender.run("--background", "--python-expr", MAKE_MODEL, folder=tmp_path)
    check = ("--command", "elbowroom", "check", "shot.blend", "--frames", "1-4", "--jobs", "2")
    done = blender.run(*check, folder=tmp_path)
    assert done.returncode == 1 and "2.395 to 2.605" in done.stdout, done


def test_jobs_in_a_still_check(blender, tmp_path):
    make = MAKE_MODEL.replace(
        "bpy.ops.wm", "for x in 5, 6.9, 8.7: bpy.ops.mesh.primitive_cube_add(location=(x, 0, 0))\nbpy.ops.wm"
    )
    blender.run("--background", "--python-expr", make, folder=tmp_path)
    check = ("--command", "elbowroom", "check", "shot.blend")
    single, spread = (blender.run(*check, "--jobs", jobs, folder=tmp_path) for jobs in "12")
    assert spread.returncode == 1 and "0.2 m" in spread.stdout and spread.stdout == single.stdout, spread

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

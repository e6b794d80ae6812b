"""`blender --command elbowroom`, in the installed extension."""

import json

import pytest

MAKE_MODELS = """
import bpy
bpy.ops.mesh.primitive_cube_add(location=(2.5, 0, 0))
bpy.ops.export_scene.gltf(filepath="/tmp/work/두 cubes.glb")
script = bpy.data.texts.new("setup.py")
script.write("open('/tmp/work/ran', 'w')")
script.use_module = True
bpy.context.object.location.x = 1.5
bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/clash.blend")
bpy.data.objects["Cube"].location.x = 9
bpy.context.object.driver_add("location", 0).driver.expression = "bpy.context.scene.frame_current"
bpy.ops.wm.save_as_mainfile(filepath="/tmp/work/driven.blend")
"""


@pytest.fixture(scope="module")
def folder(blender, tmp_path_factory):
    folder = tmp_path_factory.mktemp("models")
    done = blender.run("--background", "--python-exit-code", "1", "--python-expr", MAKE_MODELS, folder=folder)
    assert done.returncode == 0, done.stdout + done.stderr
    return folder


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["두 cubes.glb"], 0, "No clashes"),
        (["두 cubes.glb", "--clearance", "60cm"], 1, "500 mm"),
        (["absent.glb"], 2, "No such file"),
        (["clash.blend", "--shape", "blob"], 2, "--shape"),
        (["--help"], 0, "Exit status"),
    ],
)
def test_exit_status(blender, folder, arguments, status, text):
    done = blender.run("--command", "elbowroom", "check", *arguments, folder=folder)
    assert done.returncode == status and text in (done.stderr if status == 2 else done.stdout), done
    assert "Traceback" not in done.stderr


def test_the_command_has_the_last_word(blender, folder):
    farewell = ("--python-expr", "import atexit; atexit.register(print, 'Goodbye')")
    done = blender.run(*farewell, "--command", "elbowroom", "check", "driven.blend", folder=folder)
    assert done.returncode == 2 and done.stdout.endswith("No clashes\n"), done
    assert done.stderr.endswith("needs Python, and was not evaluated\n")


def test_scripts_are_not_run_even_where_blender_is_told_to(blender, folder):
    check = ("--command", "elbowroom", "check", "clash.blend", "--report", "report.json")
    done = blender.run("--enable-autoexec", *check, folder=folder)
    assert done.returncode == 1 and done.stdout.startswith("Model "), done
    (finding,) = json.loads((folder / "report.json").read_bytes())["findings"]
    assert finding["push"] == pytest.approx([0.5, 0, 0], abs=0.002)
    assert not (folder / "ran").exists()

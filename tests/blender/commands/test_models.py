"""Every kind of file, sound and damaged."""

import json
import os
import random
import struct

import bpy
import pytest

from support.clash_scenes import cube
from support.command_line import save

SUFFIXES = ["blend", "glb", "gltf", "obj", "stl", "ply", "fbx", "abc", "usd", "usda", "usdc", "usdz"]
FORMATS = [pytest.param(suffix, {}, id=suffix) for suffix in SUFFIXES] + [
    pytest.param(suffix, {"ascii_format": True}, id=f"text {suffix}") for suffix in ("stl", "ply")
]


@pytest.mark.parametrize(("suffix", "options"), FORMATS)
def test_a_model_with_an_awkward_name(check, tmp_path, suffix, options):
    cube("벽 A"), cube("Café", (1.9, 0.2, 0.3))
    folder = tmp_path / "내 models é"
    folder.mkdir()
    model = save(folder / f"plain.{suffix}", **options).rename(folder / f"집 Entrée 1.{suffix.upper()}")
    before = {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file()
    }

    outcome = check(os.path.relpath(model), *["--parts"] * (suffix in ("stl", "ply")))
    assert (outcome.status, outcome.verdicts, outcome.err) == (1, ["penetrating"], "")
    assert (
        outcome.out.startswith(f"Model      {model.name}: 2 meshes\n") and len(outcome.out.splitlines()) == 10
    )
    assert outcome.report["findings"][0]["intrusion"] == pytest.approx(0.1, abs=0.002)
    assert suffix not in ("blend", "glb", "fbx") or "벽 A" in outcome.out
    assert before == {
        file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir() if file.is_file()
    }


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_missing_empty_and_foreign_files(check, tmp_path, suffix):
    cube("A"), cube("Left from before")
    model = tmp_path / f"model.{suffix}"
    check(model).assert_refused("No such file")
    model.touch()
    check(model).assert_refused("the file is empty")
    for content in random.Random(0).randbytes(3000), b"<html>Not found</html>\n":
        model.write_bytes(content)
        outcome = check(model, "--parts")
        outcome.assert_refused(model.name)
        assert (outcome.out, outcome.report) == ("", None)


@pytest.mark.parametrize(
    ("suffix", "options"), [entry for entry in FORMATS if entry.id not in ("obj", "abc")]
)
def test_a_file_that_is_cut_short(check, tmp_path, suffix, options):
    """An OBJ has no length and no ending, and an Alembic crashes Blender. They have tests of their own."""
    for index in range(12):
        cube(f"Cube {index}", (3 * index, 0, 0))
    model = save(tmp_path / f"model.{suffix}", **options)
    content = model.read_bytes()
    assert check(model, "--parts").status == 0
    for fraction in 0.5, 0.93:
        model.write_bytes(content[: int(len(content) * fraction)])
        check(model, "--parts").assert_refused(f"cannot read {model}")


def test_other_things_than_models(check, tmp_path):
    check(tmp_path).assert_refused("directory")
    (tmp_path / "notes.txt").write_text("hello")
    check(tmp_path / "notes.txt").assert_refused(".blend .glb")


def test_a_gltf_without_its_buffer(check, tmp_path):
    cube("A"), cube("B")
    model = save(tmp_path / "model.gltf")
    model.with_suffix(".bin").unlink()
    check(model).assert_refused("model.bin")


def test_a_missing_library_is_never_called_clear(check, blend, tmp_path):
    cube("Linked")
    library = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    cube("A"), cube("B", (5, 0, 0))
    with bpy.data.libraries.load(str(library), link=True) as (_, linked):
        linked.objects = ["Linked"]
    bpy.context.collection.objects.link(linked.objects[0])
    assert check(save(blend)).verdicts == ["duplicate"]
    library.unlink()
    check(blend).assert_refused("library.blend")


def test_scripts_are_not_run_and_drivers_that_need_them_are_named(check, blend, tmp_path, monkeypatch):
    witness = tmp_path / "ran"
    script = f"open({str(witness)!r}, 'w').close()"
    text = bpy.data.texts.new("setup.py")
    text.write(script)
    cube("Still")
    driver = cube("Driven", (5, 0, 0)).driver_add("location", 0).driver
    driver.expression = "frame / 2"
    text.use_module = True
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)
    outcome = check(save(blend))
    assert outcome.verdicts == ["penetrating"] and outcome.report["notices"] == []

    bpy.data.objects["Driven"].animation_data.drivers[0].driver.expression = f"{script} or 9"
    outcome = check(save(blend))
    assert "not evaluated (on Driven)" in outcome.out and "Driven" in outcome.report["notices"][0]
    assert not witness.exists()


@pytest.mark.parametrize(("order", "name"), [("<", "little"), (">", "big")])
def test_a_ply_of_another_program_is_whole_only_to_its_last_byte(check, tmp_path, order, name):
    header = (
        f"ply\nformat binary_{name}_endian 1.0\ncomment element of surprise\nelement vertex 7\n"
        "property double x\nproperty float32 y\nproperty float z\nproperty uchar red\n"
        "element face 2\nproperty list uint int vertex_indices\nproperty short flags\nend_header\n"
    )
    corners = [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 5), (1, 0, 5), (1, 1, 5), (0, 1, 5)]
    content = header.encode() + b"".join(struct.pack(f"{order}dffB", *corner, 10) for corner in corners)
    content += struct.pack(f"{order}I3ihI4ih", 3, 0, 1, 2, 0, 4, 3, 4, 5, 6, 0)
    model = tmp_path / "model.ply"
    model.write_bytes(content)
    assert check(model, "--parts").status == 0
    model.write_bytes(content[:-1])
    check(model, "--parts").assert_refused("cut short")


def test_a_blend_is_checked_as_it_was_saved(check, blend):
    cube("In another scene"), cube("Its twin")
    window = bpy.context.window
    window.scene = scene = bpy.data.scenes.new("Second")
    window.view_layer = scene.view_layers.new("Tidy")
    cube("Still"), cube("Hidden here").hide_set(True)
    mover = cube("Mover")
    for frame, x in (1, 9), (20, 2):
        mover.location.x = x
        mover.keyframe_insert("location", frame=frame)
    scene.frame_set(20)
    bpy.ops.object.mode_set(mode="EDIT")
    save(blend)
    bpy.ops.wm.read_homefile(use_empty=True)
    outcome = check(blend)
    assert (outcome.status, outcome.verdicts) == (0, ["touching"])


@pytest.mark.parametrize(
    ("of_the_layer", "of_a_prim"),
    [("subLayers = [@gone.usda@]", ""), ("", "references = @gone.usda@"), ("", "payload = @gone.usda@")],
)
def test_a_usd_that_misses_a_layer_is_never_called_clear(check, tmp_path, of_the_layer, of_a_prim):
    model = tmp_path / "model.usda"
    model.write_text(
        f'#usda 1.0\n(\n{of_the_layer}\n)\ndef Xform "Rest" (\n{of_a_prim}\n)\n{{}}\ndef Cube "A" {{}}\n'
        'def Cube "B" {\ndouble3 xformOp:translate = (5, 0, 0)\n'
        'uniform token[] xformOpOrder = ["xformOp:translate"]\n}\n'
    )
    check(model).assert_refused("gone.usda is referred to")


@pytest.mark.parametrize(("suffix", "options"), [entry for entry in FORMATS if entry.id != "abc"])
def test_a_file_whose_end_is_zeros(check, tmp_path, suffix, options):
    """As a download leaves it that has set the room aside, and then breaks off."""
    for index in range(12):
        cube(f"Cube {index}", (3 * index, 0, 0), size=1 + index / 10)
    model = save(tmp_path / f"model.{suffix}", **options)
    damaged = model.with_suffix(".bin") if suffix == "gltf" else model
    content = damaged.read_bytes()
    for fraction in 0.6, 0.9:
        damaged.write_bytes(content[: int(len(content) * fraction)].ljust(len(content), b"\0"))
        check(model, "--parts").assert_refused(f"cannot read {model}")


def usd_cubes(header, second="double3 xformOp:translate = (190, 0, 0)"):
    return (
        f'#usda 1.0\n(\n{header}\nupAxis = "Z"\n)\ndef Cube "A" {{\ndouble size = 200\n}}\n'
        f'def Cube "B" {{\ndouble size = 200\n{second}\n'
        'uniform token[] xformOpOrder = ["xformOp:translate"]\n}\n'
    )


@pytest.mark.parametrize(
    ("header", "options", "metres"),
    [("metersPerUnit = 0.001", [], 0.01), ("", [], 0.1), ("metersPerUnit = 0.01", ["--unit", "cm"], 0.1)],
)
def test_the_unit_of_a_usd(check, tmp_path, header, options, metres):
    model = tmp_path / "model.usda"
    moving = "double3 xformOp:translate.timeSamples = {1: (900, 0, 0), 3: (190, 0, 0)}"
    for text, frames in (usd_cubes(header), []), (usd_cubes(header, moving), ["--frames", "1-3"]):
        model.write_text(text)
        report = check(model, *options, *frames).report
        assert report["findings"][0]["intrusion"] * report["metres_per_unit"] == pytest.approx(metres, 0.01)


def test_a_usd_whose_unit_cannot_be_read_takes_no_length(check, tmp_path):
    cube("A"), cube("B", (2.1, 0, 0))
    model = save(tmp_path / "model.usdc")
    outcome = check(model, "--clearance", "20cm")
    if bpy.app.version < (4, 4):
        outcome.assert_refused("needs --unit")
        outcome = check(model, "--clearance", "20cm", "--unit", "m")
    assert outcome.verdicts == ["near"]


TEXT_FBX = """; FBX 7.4.0 project file
FBXHeaderExtension: {
    FBXVersion: 7400
}
Objects: {
    Geometry: 1, "Geometry::", "Mesh" {
        Vertices: *12 {
            a: 0,0,0,100,0,0,0,100,0,0,0,100
        }
        PolygonVertexIndex: *12 {
            a: 0,2,-2,0,1,-4,1,2,-4,0,3,-3
        }
    }
    Model: 2, "Model::One", "Mesh" {
    }
    Model: 3, "Model::Twin", "Mesh" {
    }
}
Connections: {
    C: "OO",2,0
    C: "OO",3,0
    C: "OO",1,2
    C: "OO",1,3
}
"""


def test_a_text_fbx(check, tmp_path):
    model = tmp_path / "model.fbx"
    model.write_text(TEXT_FBX, encoding="utf-8-sig", newline="\r\n")
    if bpy.app.version < (4, 5):
        check(model).assert_refused("need Blender 4.5")
        return
    assert check(model).verdicts == ["duplicate"]
    model.write_text(TEXT_FBX[: TEXT_FBX.rindex("C:")])
    check(model).assert_refused("cut short")


def test_a_gltf_with_two_scenes(check, tmp_path):
    cube("A"), cube("B", (5, 0, 0)), cube("In the other scene")
    model = save(tmp_path / "model.gltf")
    model.write_text(
        json.dumps(json.loads(model.read_bytes()) | {"scenes": [{"nodes": [0, 1]}, {"nodes": [2]}]})
    )
    outcome = check(model)
    assert outcome.status == 0 and "Of 2 scenes" in outcome.out


def test_an_animated_instance_in_a_usd(check, tmp_path):
    model = tmp_path / "model.usda"
    model.write_text(
        '#usda 1.0\nclass Xform "Kind" {\ndef Cube "Arm" {\n'
        "double3 xformOp:translate.timeSamples = {1: (9, 0, 0), 3: (5, 0, 0)}\n"
        'uniform token[] xformOpOrder = ["xformOp:translate"]\n}\n}\n'
        'def Xform "Robot" (\ninstanceable = true\nreferences = </Kind>\n) {}\ndef Cube "Wall" {}\n'
    )
    outcome = check(model, "--frames", "1-3")
    assert (outcome.status, outcome.report["skipped"]) == (0, [])

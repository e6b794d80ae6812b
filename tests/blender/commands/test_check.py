"""Options, output and exit statuses."""

import math
import re

import bmesh
import bpy
import pytest

from elbowroom.blender_addon import cli
from elbowroom.blender_addon.commands import check as check_module
from elbowroom.blender_addon.commands.terminal import table
from support.clash_scenes import cube
from support.command_line import save


@pytest.mark.parametrize(
    ("x", "options", "status", "verdicts"),
    [
        (3, [], 0, []),
        (2, [], 0, ["touching"]),
        (1.9, [], 1, ["penetrating"]),
        (0, [], 1, ["duplicate"]),
        (1.99, ["--tolerance", "3 cm"], 0, ["touching"]),
        (2, ["--clearance", "0.1"], 1, ["touching"]),
        (2.19, ["--clearance", "0.3"], 1, ["near"]),
        (2.19, ["--clearance", "7in"], 0, []),
        (2.19, ["--clearance", "8in"], 1, ["near"]),
    ],
)
def test_exit_status(check, blend, x, options, status, verdicts):
    cube("A"), cube("B", (x, 0, 0))
    outcome = check(save(blend), *options)
    assert (outcome.status, outcome.verdicts, outcome.err) == (status, verdicts, "")
    assert ("Verdict" in outcome.out) == bool(status)


def test_what_is_printed(check, blend):
    cube("Floor", size=4), cube("Crate", (0, 0, 2.45), size=1), cube("Box", (0, 3, 0))
    outcome = check(save(blend), "--tolerance", "0.01mm")
    assert outcome.out.splitlines()[:5] == [
        "Model      model.blend: 3 meshes",
        "Size       4 m x 6 m x 4.95 m (1 unit = 1 m)",
        "Tolerance  0.00001 m (1e-05 units)",
        "Clearance  none",
        "",
    ]
    row = r"^penetrating +Floor +Crate +0.05\d* m +0.05\d* m³ +20% +0.05\d* m +\+Z$"
    assert re.search(row, outcome.out, re.MULTILINE)
    assert outcome.out.endswith("\n1 clash (1 penetrating, 1 touching)\n")
    assert outcome.report["model"] == "model.blend" and outcome.report["tolerance"] == pytest.approx(1e-5)


def test_findings_are_worst_first_and_pushes_can_be_left_out(check, blend):
    cube("Floor", size=10)
    for x, depth in (-3, 0.1), (0, 0.4), (3, 0.2):
        cube(f"Sunk {depth}", (x, 0, 6 - depth))
    findings = check(save(blend)).report["findings"]
    assert [finding["push"][2] for finding in findings] == pytest.approx([0.4, 0.2, 0.1], abs=0.002)
    outcome = check(blend, "--no-push")
    assert [finding["push"] for finding in outcome.report["findings"]] == [None] * 3
    assert outcome.status == 1 and "Push" not in outcome.out


def test_a_clearance_in_millimetres_in_a_millimetre_scene(check, blend, scene):
    scene.unit_settings.scale_length, scene.unit_settings.length_unit = 0.001, "MILLIMETERS"
    cube("A", size=1000), cube("B", (1250, 0, 0), size=1000)
    outcome = check(save(blend), "--clearance", "300mm")
    assert (outcome.status, outcome.verdicts) == (1, ["near"])
    assert " 250 mm" in outcome.out and "300 mm (300 units)" in outcome.out
    assert outcome.report["metres_per_unit"] == 0.001 and outcome.report["clearance"] == pytest.approx(300)
    assert outcome.report["findings"][0]["gap"] == pytest.approx(250)
    assert check(blend, "--clearance", "200mm").status == 0


@pytest.mark.parametrize(("unit", "metres", "gap"), [("mm", 0.001, "3 mm"), ("in", 0.0254, "3 in")])
def test_unit_says_what_a_model_unit_is(check, tmp_path, unit, metres, gap):
    cube("A"), cube("B", (5, 0, 0))
    model = save(tmp_path / "model.obj")
    assert check(model, "--clearance", f"4{unit}").status == 0
    outcome = check(model, "--clearance", f"4{unit}", "--unit", unit)
    assert outcome.status == 1 and f" {gap}\n" in outcome.out and outcome.report["metres_per_unit"] == metres


def test_one_stl_holding_two_parts(check, tmp_path):
    cube("A"), cube("B", (1.5, 0.3, 0.2))
    model = save(tmp_path / "model.stl")
    check(model).assert_refused("--parts")
    outcome = check(model, "--parts")
    assert (outcome.status, outcome.verdicts) == (1, ["penetrating"])


def add_room_with_a_doorway():
    room = cube("Room", size=6)
    mesh = bmesh.new()
    mesh.from_mesh(room.data)
    bmesh.ops.subdivide_edges(mesh, edges=mesh.edges, cuts=2, use_grid_fill=True)
    mesh.faces.remove(min(mesh.faces, key=lambda face: math.dist(face.calc_center_median(), (3, 0, -2))))
    mesh.to_mesh(room.data)


def test_hollow(check, blend):
    add_room_with_a_doorway(), cube("Chair", size=0.5)
    bpy.ops.mesh.primitive_cylinder_add(radius=0.2, depth=8, end_fill_type="NOTHING", location=(20, 0, 0))
    bpy.context.object.name = "Long Tube"
    bpy.ops.mesh.primitive_cylinder_add(radius=0.02, depth=6, location=(20, 0, 0))
    outcome = check(save(blend))
    assert outcome.verdicts == ["contained"] * 2 and "--hollow" in outcome.out
    assert all(finding["assumed"] for finding in outcome.report["findings"])
    assert check(blend, "--hollow", "Room").verdicts == ["contained"]
    outcome = check(blend, "--hollow", "Room", "--hollow", "Long Tube")
    assert (outcome.status, outcome.verdicts) == (0, [])
    check(blend, "--hollow", "Rom").assert_refused("'Rom'")


def test_shapes(check, blend):
    cube("Cube", size=1)
    bpy.ops.mesh.primitive_torus_add(major_radius=3, minor_radius=0.3)
    assert check(save(blend)).status == 0
    assert check(blend, "--shape", "hull").status == 1
    check(blend, "--shape", "physics").assert_refused("no visible rigid body")
    for obj in bpy.data.objects:
        bpy.context.view_layer.objects.active = obj
        bpy.ops.rigidbody.object_add()
        obj.rigid_body.collision_shape = "BOX"
    outcome = check(save(blend), "--shape", "physics")
    assert (outcome.status, outcome.report["shape"]) == (1, "physics")


def test_broken_geometry_is_never_called_clear(check, blend):
    cube("A"), cube("B", (5, 0, 0))
    bpy.ops.mesh.primitive_circle_add()
    outcome = check(save(blend))
    assert outcome.status == 0 and "Skipped: Circle has no faces" in outcome.out

    cube("Flat", (0, 9, 0)).scale.z = 0
    outcome = check(save(blend))
    outcome.assert_refused("Flat has zero scale")
    assert {skipped["name"] for skipped in outcome.report["skipped"]} == {"Circle", "Flat"}

    bpy.data.objects["B"].location.x = 1
    assert check(save(blend)).status == 1


def test_fewer_than_two_bodies(check, blend):
    check(save(blend)).assert_refused("no visible object")
    cube("A")
    outcome = check(save(blend), "--parts")
    outcome.assert_refused("only one")
    assert outcome.report is None


def test_far_from_the_origin_the_user_is_told_of_precision(check, blend):
    cube("A", (1e5, 0, 0)), cube("B", (1e5 + 2, 0, 0))
    outcome = check(save(blend), "--tolerance", "1mm")
    assert (outcome.status, outcome.verdicts) == (0, ["touching"]) and "Precision limits" in outcome.out


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--tolerance", "much"], "--tolerance: 'much' is not a length"),
        (["--tolerance", "-1"], "zero or more"),
        (["--clearance", "nan"], "--clearance"),
        (["--clearance", "2kg"], "'kg' is not a unit"),
        (["--unit", "cubit"], "'cubit' is not a unit"),
        (["--shape", "blob"], "--shape"),
        (["--report", "out.pdf"], "must end in .json"),
        (["--report", "absent/out.json"], "does not exist"),
        (["--tol", "1"], "unrecognized"),
    ],
)
def test_a_bad_option(check, blend, options, cause):
    cube("A"), cube("B")
    outcome = check(save(blend), *options)
    outcome.assert_refused(cause)
    assert (outcome.out, outcome.report) == ("", None)


def test_help_and_no_arguments(capfd):
    assert cli.main(["check", "--help"]) == 0 and "Exit status" in capfd.readouterr().out
    assert cli.main([]) == 2 and "COMMAND" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("error", "cause"), [(MemoryError("a\nb"), "MemoryError"), (KeyboardInterrupt(), "interrupted")]
)
def test_any_failure_is_status_2(check, blend, monkeypatch, error, cause):
    def fail(*arguments, **options):
        raise error

    cube("A"), cube("B", (5, 0, 0))
    monkeypatch.setattr(check_module.Scanner, "scan", fail)
    outcome = check(save(blend))
    outcome.assert_refused(cause)
    assert outcome.report is None and "No clashes" not in outcome.out


def test_tables_line_up_whatever_the_names():
    assert table([("Name", "Gap"), ("바닥재", "1"), ("a\x1b\n", "250")], align_right=[1]) == [
        "Name     Gap",
        "-------  ---",
        "바닥재     1",
        r"a\x1b\n  250",
    ]

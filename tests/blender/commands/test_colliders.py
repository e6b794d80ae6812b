"""A model that is exported with its colliders passes its own check."""

import bpy
import pytest

from support.clash_scenes import cube
from support.command_line import run_command, save


@pytest.mark.parametrize("naming", ["PLAIN", "UNREAL", "GODOT"])
@pytest.mark.parametrize(
    ("suffix", "kind"), [("fbx", "HULL"), ("glb", "SPHERE"), ("obj", "OBB"), ("usda", "CAPSULE")]
)
def test_what_add_bounds_made(check, capfd, tmp_path, naming, suffix, kind):
    for x in 0, 5:
        bpy.ops.mesh.primitive_monkey_add(location=(x, 0, 0))
    bpy.ops.object.select_all(action="SELECT")
    bpy.ops.elbowroom.add_bounds(kind=kind, naming=naming)
    options = {"evaluation_mode": "VIEWPORT", "export_custom_properties": False} if suffix == "usda" else {}
    model = save(tmp_path / f"model.{suffix}", **options)
    outcome = check(model)
    assert outcome.status == 0 and "2 meshes" in outcome.out and "Note: Left out as colliders" in outcome.out
    measured = run_command(capfd, tmp_path / "bounds.json", "bounds", model, "--kind", "aabb")
    assert len(measured.report["objects"]) == 2 and measured.report["notices"] == outcome.report["notices"]


@pytest.mark.parametrize(
    ("name", "is_collider"),
    [
        *(
            (name, True)
            for name in ("UCX_Ship", "USP_Ship_01.001", "UBX_Other", "a-colonly", "a_ConvColOnly.002")
        ),
        *((name, False) for name in ("Ship_Hull", "UCP_204", "Deck-col", "Deck-convcol", "protocolonly")),
    ],
)
def test_names(check, tmp_path, name, is_collider):
    cube("Ship"), cube("Quay", (9, 0, 0)), cube(name, (1, 0, 0))
    assert check(save(tmp_path / "model.glb")).status == (0 if is_collider else 1)

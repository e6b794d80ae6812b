"""`elbowroom colliders`, judged by reading its files back. Real engines read them in ../engines."""

import json
import re
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from elbowroom.blender_addon.commands.terminal import silence
from support.clash_scenes import cube, object_of
from support.command_line import save
from support.exporting import add_ell, run_colliders


@pytest.fixture
def export(capfd, tmp_path, blend):
    def run(name, *arguments):
        outcome = run_colliders(capfd, save(blend), tmp_path / name, *arguments)
        assert outcome.status == 0, outcome
        return tmp_path / name, outcome.out

    return run


def read_back(path):
    """Each mesh's triangles in the world, by name."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with silence():
        (bpy.ops.import_scene.fbx if path.suffix == ".fbx" else bpy.ops.import_scene.gltf)(filepath=str(path))
    bpy.context.view_layer.update()
    return {obj.name: corners(obj) for obj in bpy.data.objects if obj.type == "MESH"}


def corners(obj):
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    return points[[list(triangle.vertices) for triangle in obj.data.loop_triangles]]


def volume(triangles):
    return np.linalg.det(triangles - triangles[0, 0]).sum() / 6


def box(*triangles):
    points = np.concatenate(triangles).reshape(-1, 3)
    return np.array([points.min(axis=0), points.max(axis=0)])


def document_of(path):
    content = path.read_bytes()
    is_text = path.suffix == ".gltf"
    return json.loads(content if is_text else content[20 : 20 + int.from_bytes(content[12:16], "little")])


def bodies_in(path):
    """Each body's motion, and the box of each of its shapes, with Y up."""
    document = document_of(path)
    nodes, shapes = document["nodes"], document["extensions"]["OMI_physics_shape"]["shapes"]

    def physics(node):
        return node.get("extensions", {}).get("OMI_physics_body", {})

    def box_of(node):
        assert not {"mesh", "scale", "matrix"} & node.keys()
        mesh = document["meshes"][shapes[physics(node)["collider"]["shape"]]["convex"]["mesh"]]
        accessor = document["accessors"][mesh["primitives"][0]["attributes"]["POSITION"]]
        return [accessor["min"], accessor["max"]]

    return {
        node["name"]: (
            physics(node)["motion"],
            np.array([box_of(nodes[n]) for n in node["children"] if "collider" in physics(nodes[n])]),
        )
        for node in nodes
        if "motion" in physics(node)
    }


@pytest.mark.parametrize("name, engine", [("a.fbx", "unreal"), ("a.glb", "unreal"), ("a.fbx", "unity")])
def test_hulls_fit_a_mirrored_sheared_child_in_centimetres(export, check, name, engine):
    bpy.context.scene.unit_settings.scale_length = 0.01
    parent, ell = cube("Base", (-500, 0, 0), 10), add_ell("Stuhl für 椅子", (100, 20, 30))
    parent.scale, ell.parent, ell.scale, ell.rotation_euler = (
        (1, 1.5, 1),
        parent,
        (-10, 10, 10),
        (0.2, 0, 0.7),
    )
    ell.data.materials.append(bpy.data.materials.new("Oak"))
    bpy.context.view_layer.update()
    expected = corners(ell) / 100
    path, out = export(name, "--for", engine)
    meshes = read_back(path)

    mesh = meshes.pop("Stuhl für 椅子")
    hulls = [triangles for name, triangles in meshes.items() if "Stuhl für 椅子" in name]
    assert re.search(r"椅子 +2 +\d+ +[\d.e-]+ \w*m", out) and len(hulls) == 2
    assert box(mesh) == pytest.approx(box(expected), abs=1e-5)
    assert box(*hulls) == pytest.approx(box(expected), abs=0.005)
    assert volume(mesh) == pytest.approx(0.006, rel=1e-3)
    assert sum(map(volume, hulls)) == pytest.approx(0.006, rel=0.05)
    copy = bpy.data.objects["Stuhl für 椅子"]
    assert copy.parent.name == "Base" and copy.active_material.name == "Oak"
    outcome = check(path)
    assert outcome.status == 0 and "2 meshes" in outcome.out


def test_by_unreals_rule_each_collider_belongs_to_one_mesh(export):
    names = ["Chair", "chair_00", "Chair_01", "CHAIR", "Chair.002", "kit:Chair", "L" * 63]
    for number, name in enumerate(names):
        cube(name, (3 * number, 0, 0))
    path, out = export("a.fbx")
    meshes = read_back(path)

    drawn = [name for name in meshes if not name.startswith("UCX_")]
    assert len(drawn) == len(names) and len(meshes) == 2 * len(names) and "is written as kit_Chair" in out
    for collider in meshes.keys() - drawn:
        rest = collider[4:].lower().replace(".", "_")
        (owner,) = [
            name for name in drawn if name.lower().replace(".", "_") in (rest, rest.rpartition("_")[0])
        ]
        assert box(meshes[collider]) == pytest.approx(box(meshes[owner]), abs=1e-4)


@pytest.mark.parametrize("arguments, most", [((), 32), (("--max-vertices", "129"), 129)])
def test_by_unitys_rule_a_hull_is_convex_with_at_most_255_triangles(export, arguments, most):
    bpy.ops.mesh.primitive_uv_sphere_add()
    meshes = read_back(export("a.fbx", "--for", "unity", "--max-hulls", "1", *arguments)[0])
    points = np.unique(meshes["Sphere_Hull"].reshape(-1, 3), axis=0)
    assert most / 2 < len(points) <= most and len(meshes["Sphere_Hull"]) <= 255
    assert volume(meshes["Sphere_Hull"]) == pytest.approx(ConvexHull(points).volume, rel=1e-4)


def test_instances_curves_and_flat_objects_get_colliders_and_old_ones_go(export):
    rock = cube("Rock", size=1)
    kit = bpy.data.collections.new("Kit")
    rock.users_collection[0].objects.unlink(rock)
    kit.objects.link(rock)
    for number in 1, 2:
        bpy.ops.object.collection_instance_add(collection="Kit", location=(10 * number, 0, 0))
        bpy.context.object.name, bpy.context.object.scale = f"Pile {number}", (number,) * 3
    object_of("Floor", [(0, 0, 0), (4, 0, 0), (4, 4, 0), (0, 4, 0)], [range(4)])
    cube("UCX_Floor_00")
    bpy.ops.curve.primitive_bezier_curve_add(location=(0, 9, 0))
    bpy.context.object.name, bpy.context.object.data.bevel_depth = "Hose", 0.2
    path, out = export("a.glb", "--for", "unreal", "--max-hulls", "1")
    meshes = read_back(path)

    drawn = {"Floor", "Hose", "Pile 1 > Rock", "Pile 2 > Rock"}
    assert meshes.keys() == drawn | {f"UCX_{name}_00" for name in drawn}
    assert box(meshes["UCX_Pile 2 > Rock_00"]) == pytest.approx(
        np.array([[19, -1, -1], [21, 1, 1]]), abs=1e-3
    )
    assert np.ptp(box(meshes["UCX_Floor_00"]), axis=0) == pytest.approx([4, 4, 0.01], abs=1e-3)
    assert "not written: UCX_Floor_00" in out


def test_a_mirror_keeps_custom_normals_outward(export):
    box = cube("Cube")
    box.data.shade_smooth()
    box.data.normals_split_custom_set_from_vertices([vertex.co.normalized() for vertex in box.data.vertices])
    box.scale.x = -1
    read_back(export("a.glb")[0])
    mesh = bpy.data.objects["Cube"].data
    assert (
        min(loop.normal.dot(mesh.vertices[loop.vertex_index].co.normalized()) for loop in mesh.loops) > 0.999
    )


@pytest.mark.parametrize("name", ["a.glb", "a.gltf"])
def test_a_moving_prop_is_one_body_with_its_children(export, check, name):
    cube("Lid", (0, 0, 3)).parent = cube("Box", (5, 0, 0))
    cube("Wall", (-5, 0, 0))
    path, out = export(name, "--moving", "B*")
    bodies = bodies_in(path)

    assert bodies.keys() == {"Box_Body", "Wall_Body"} and bodies["Wall_Body"][0] == {"type": "static"}
    motion, boxes = bodies["Box_Body"]
    assert motion["type"] == "dynamic" and motion["centerOfMass"] == pytest.approx([0, 1.5, 0], abs=1e-3)
    assert boxes[:, :, 1] == pytest.approx(np.array([[-1, 1], [2, 4]]), abs=1e-3) and "moves with Box" in out
    outcome = check(path)
    assert outcome.status == 0 and "3 meshes" in outcome.out


def test_the_open_scene_is_exported_for_godot_and_left_as_it_was(tmp_path):
    crate = cube("Crate", (5, 0, 0))
    bpy.ops.rigidbody.object_add()
    crate.scale, crate.rigid_body.mass = (1, 2, 3), 7
    with pytest.raises(RuntimeError, match="no object to export has a collider"):
        bpy.ops.elbowroom.export_for_godot(filepath=str(tmp_path / "a.glb"))
    collider = cube("Crate-convcolonly", (0, 0, 1))
    collider.parent, collider.hide_viewport = crate, True
    cube("Other").select_set(False)
    crate.select_set(True)

    def state():
        blocks = [*bpy.data.objects, *bpy.data.meshes, *bpy.data.collections]
        return [block.name for block in blocks], bpy.context.selected_objects, bpy.context.object

    before = state()
    bpy.ops.elbowroom.export_for_godot(filepath=str(tmp_path / "a.glb"), selected=True)
    assert state() == before
    motion, boxes = bodies_in(tmp_path / "a.glb")["Crate_Body"]
    assert motion["mass"] == 7 and boxes == pytest.approx(np.array([[[-1, 0, -2], [1, 6, 2]]]), abs=1e-5)
    assert read_back(tmp_path / "a.glb").keys() == {"Crate"}


def test_an_object_that_cannot_be_read_gives_status_2_and_the_rest_is_written(capfd, blend, tmp_path):
    cube("<Good & 'sound'>")
    cube("Bad").data.vertices[0].co.x = np.nan
    run_colliders(capfd, save(blend), tmp_path / "a.xml").assert_refused("the rest was written, but Bad")
    assert [each.get("name") for each in ElementTree.parse(tmp_path / "a.xml").iter("body")] == [
        "<Good & 'sound'>"
    ]


@pytest.mark.parametrize(
    "output, arguments, cause",
    [
        ("model.glb", [], "it is the model itself"),
        ("none/a.glb", [], "does not exist"),
        ("a.obj", [], "must end in .glb"),
        ("a.fbx", ["--for", "godot"], "for Godot, its name must end in .glb"),
        ("a.fbx", ["--for", "unity", "--max-vertices", "130"], "129 at most"),
        ("a.fbx", ["--moving", "Box"], "cannot tell Unreal what moves"),
        ("a.glb", ["--max-hulls", "0"], "1 or more"),
        ("a.glb", ["--max-error", "5"], "such as 0.01 or 1%"),
    ],
)
def test_a_slip_is_refused_before_the_model_is_read(capfd, tmp_path, output, arguments, cause):
    model = tmp_path / "model.glb"
    model.write_bytes(b"not read")
    run_colliders(capfd, model, tmp_path / output, *arguments).assert_refused(cause)
    assert list(tmp_path.iterdir()) == [model] and model.read_bytes() == b"not read"

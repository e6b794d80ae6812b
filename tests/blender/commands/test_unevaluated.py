"""What Blender could not evaluate is never clear, on the command line or in the sidebar."""

import json
import shutil
import struct
from pathlib import Path

import bpy
import pytest

from support.animations import animate
from support.clash_scenes import cube
from support.command_line import run_command, save

NEEDS_PYTHON = "bpy.context.scene.frame_current"


@pytest.fixture
def car():
    cube("Wall", (20, 0, 0)), cube("Tree", (40, 0, 0))
    return cube("Car")


def drive(owner, path, *index, expression=NEEDS_PYTHON):
    driver = owner.driver_add(path, *index).driver
    driver.expression = expression
    return driver


def on_parent(car):
    car.parent = bpy.data.objects.new("Root", None)
    bpy.context.collection.objects.link(car.parent)
    drive(car.parent, "location", 0)


def on_shape_key(car):
    car.shape_key_add()
    drive(car.shape_key_add(), "value")


def on_texture(car):
    texture = car.modifiers.new("Dents", "DISPLACE").texture = bpy.data.textures.new("Noise", "CLOUDS")
    drive(texture, "noise_scale")


def on_nodes(car):
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = car.modifiers[0].node_group
    move, (source, result) = tree.nodes.new("GeometryNodeTransform"), tree.nodes[:2]
    tree.links.new(source.outputs[0], move.inputs[0]), tree.links.new(move.outputs[0], result.inputs[0])
    drive(move.inputs["Translation"], "default_value", 0)


def on_scene(car):
    bpy.context.scene["speed"] = 1.0
    drive(bpy.context.scene, '["speed"]')
    target = drive(car, "location", 0, expression="var").variables.new().targets[0]
    target.id_type, target.id, target.data_path = "SCENE", bpy.context.scene, '["speed"]'


@pytest.mark.parametrize("rig", [on_parent, on_shape_key, on_texture, on_nodes, on_scene])
def test_a_driver_that_needs_python(check, blend, car, rig):
    rig(car)
    save(blend)
    for options in [], ["--frames", "1-2"]:
        outcome = check(blend, *options)
        outcome.assert_refused("needs Python")
        assert [each["name"] for each in outcome.report["skipped"]] == ["Car"]
    assert check(blend, "--exclude", "Car").status == 0


def test_drivers_that_run_or_shape_nothing_are_no_obstacle(check, blend, car):
    drive(car, "location", 0, expression="frame % 10")
    drive(car, "color", 0)
    car.data.materials.append(bpy.data.materials.new("Paint"))
    drive(car.data.materials[0], "roughness")
    bpy.ops.object.light_add()
    drive(bpy.context.object, "location", 0)
    hidden = cube("Hidden")
    drive(hidden, "location", 0), hidden.hide_set(True)
    outcome = check(save(blend))
    assert (outcome.status, outcome.report["skipped"], outcome.report["notices"]) == (0, [], [])


def cached(suffix):
    def rig(car, folder):
        car.data.name = "Car"  # USD may name the object after its mesh.
        animate(car, "location", {1: (0, 0, 0), 3: (0, 3, 0)})
        bpy.context.scene.frame_end = 3
        path = save(folder / f"car.{suffix}", **{"export_animation": True} if suffix == "usdc" else {})
        bpy.ops.wm.read_homefile(use_empty=True)
        (bpy.ops.wm.usd_import if suffix == "usdc" else bpy.ops.wm.alembic_import)(filepath=str(path))
        return path

    return pytest.param(rig, id=suffix)


def point_cache(car, folder):
    path = folder / "car.pc2"
    path.write_bytes(b"POINTCACHE2\0" + struct.pack("<2i2fi", 1, 8, 0, 1, 1))
    with path.open("ab") as file:
        file.writelines(struct.pack("<3f", *vertex.co) for vertex in car.data.vertices)
    modifier = car.modifiers.new("Cache", "MESH_CACHE")
    modifier.cache_format, modifier.filepath = "PC2", "//car.pc2"
    return path


def height_map(car, folder):
    path = folder / "dents.png"
    bpy.data.images.new("Blank", 2, 2).save(filepath=str(path))
    texture = car.modifiers.new("Dents", "DISPLACE").texture = bpy.data.textures.new("Dents", "IMAGE")
    texture.image = bpy.data.images.load(str(path))
    return path


def baked_cloth(car, folder):
    cache = car.modifiers.new("Cloth", "CLOTH").point_cache
    save(folder / "model.blend")
    cache.frame_end, cache.use_disk_cache = 3, True
    bpy.ops.ptcache.bake_all()
    return folder / "blendcache_model"


def linked_action(car, folder):
    animate(car, "location", {1: (0, 0, 0), 3: (0, 3, 0)})
    path = folder / "moves.blend"
    bpy.data.libraries.write(str(path), {car.animation_data.action})
    with bpy.data.libraries.load(str(path), link=True) as (offered, linked):
        linked.actions = offered.actions
    car.animation_data.action = linked.actions[0]
    return path


def linked_collection(car, folder):
    path, props = folder / "props.blend", bpy.data.collections.new("Props")
    bpy.data.libraries.write(str(path), {props})
    with bpy.data.libraries.load(str(path), link=True) as (_, linked):
        linked.collections = ["Props"]
    bpy.data.objects.remove(car)
    bpy.ops.object.empty_add()
    empty = bpy.context.object
    empty.name, empty.instance_type, empty.instance_collection = "Car", "COLLECTION", linked.collections[0]
    return path


@pytest.mark.parametrize(
    "rig",
    [cached("abc"), cached("usdc"), point_cache, height_map, baked_cloth, linked_action, linked_collection],
)
def test_a_missing_file(check, capfd, blend, tmp_path, car, rig):
    needed = rig(car, tmp_path)
    assert check(save(blend)).status == 0
    bpy.ops.wm.read_homefile(use_empty=True)
    shutil.move(needed, tmp_path / "away")
    check(blend).assert_refused("Car ")
    check(blend, "--frames", "1-2").assert_refused("not found")
    run_command(capfd, tmp_path / "bounds.json", "bounds", blend, "--kind", "aabb").assert_refused(
        "not found"
    )

    bpy.ops.elbowroom.scan()
    assert "could not be checked" in capfd.readouterr().out
    bpy.ops.elbowroom.export_report(filepath=str(tmp_path / "sidebar.json"))
    assert [each["name"] for each in json.loads((tmp_path / "sidebar.json").read_bytes())["skipped"]] == [
        "Car"
    ]


@pytest.mark.parametrize("rig", [cached("abc")])
def test_a_damaged_cache_is_not_clear_in_jobs_or_when_merged(check, capfd, blend, tmp_path, car, rig):
    cache = rig(car, tmp_path)
    save(blend)
    cache.write_bytes(b"<html>Not found</html>")
    check(blend, "--frames", "1-2", "--jobs", "2").assert_refused("could not be read")
    run_command(capfd, tmp_path / "all.json", "merge", tmp_path / "report.json").assert_refused("Car needs")


def test_a_missing_picture_of_a_material_is_no_obstacle(check, blend, tmp_path, car):
    picture = height_map(car, tmp_path)
    car.modifiers.clear()
    material = bpy.data.materials.new("Paint")
    if not material.node_tree:
        material.use_nodes = True
    material.node_tree.nodes.new("ShaderNodeTexImage").image = bpy.data.images[picture.name]
    car.data.materials.append(material)
    picture.unlink()
    assert check(save(blend)).status == 0


def test_simulation_nodes_are_played_up_to_the_saved_frame(check, blend, scene, car):
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = car.modifiers[0].node_group
    source, result = tree.nodes[:2]
    kinds = "SimulationInput", "Transform", "SimulationOutput"
    start, move, end = (tree.nodes.new(f"GeometryNode{kind}") for kind in kinds)
    start.pair_with_output(end)
    move.inputs["Translation"].default_value = 4.9, 0, 0
    for one, other in (source, start), (start, move), (move, end), (end, result):
        tree.links.new(one.outputs["Geometry"], other.inputs["Geometry"])
    for frame in range(1, 5):
        scene.frame_set(frame)
    assert check(save(blend)).verdicts == ["penetrating"]


def test_a_sequence_of_caches_that_lacks_a_frame(check, blend, tmp_path, car):
    first = save(tmp_path / "car.001.abc", start=1, end=1, selected=True)
    for frame in 2, 4:
        shutil.copy(first, tmp_path / f"car.00{frame}.abc")
    bpy.data.objects.remove(car)
    bpy.ops.wm.alembic_import(filepath=str(first), is_sequence=True, set_frame_range=False)
    assert check(save(blend), "--frames", "1-2").status == 0
    check(blend, "--frames", "1-4").assert_refused("car.003.abc")


def test_a_missing_font(check, blend, tmp_path, car):
    font = shutil.copy(next(Path(bpy.utils.system_resource("DATAFILES")).glob("fonts/Inter*")), tmp_path)
    bpy.ops.object.text_add(location=(0, 9, 0))
    bpy.context.object.data.font = bpy.data.fonts.load(font)
    assert check(save(blend)).status == 0
    Path(font).unlink()
    check(blend).assert_refused("Text depends on")


@pytest.mark.skipif(bpy.app.version < (4, 5), reason="Import nodes came with Blender 4.5")
def test_a_file_that_geometry_nodes_import(check, blend, tmp_path, car):
    part = save(tmp_path / "part.stl", export_selected_objects=True)
    bpy.ops.node.new_geometry_nodes_modifier()
    tree = car.modifiers[0].node_group
    node = tree.nodes.new("GeometryNodeImportSTL")
    node.inputs["Path"].default_value = str(part)
    tree.links.new(node.outputs[0], tree.nodes[1].inputs[0])
    assert check(save(blend)).status == 0
    part.unlink()
    check(blend).assert_refused("Car has an error in its Geometry Nodes")

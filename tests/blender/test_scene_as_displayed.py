"""A scan sees what the viewport shows."""

import math

import bmesh
import bpy
import numpy as np
import pytest
from mathutils import Matrix

from elbowroom.blender_addon.findings import store
from elbowroom.blender_addon.findings import verdicts as wording
from support.clash_scenes import (
    add,
    collection_of,
    cube,
    instance,
    link,
    linked_copy,
    scan,
    scatter,
    select,
    verdicts,
)
from support.shared import shared_file


def wall_at(x):
    """A slab whose near face is at x."""
    wall = cube("Wall", (x + 0.5, 0, 0))
    wall.scale = (0.5, 40, 40)
    return wall


def reach_along_x():
    """How far the one other object reaches, by its gap to a wall."""
    if "Wall" not in bpy.data.objects:
        wall_at(20)
    (finding,) = scan(clearance=30)["findings"]
    return pytest.approx(20 - finding["gap"], abs=1e-4)


def names_scanned(**arguments):
    scan(**arguments)
    return sorted(body.name for body in store.still().reading.bodies)


def test_objects_that_share_a_mesh_are_where_each_is():
    twin = linked_copy(cube("A"), "B", (100, 0, 0))
    assert verdicts(scan()) == {}
    twin.location.x = 1
    assert verdicts(scan()) == {("A", "B"): "penetrating"}


def unapplied_scale():
    obj = cube("Thing")
    obj.data.transform(Matrix.Translation((1, 1, 1)))
    obj.scale = (2, 1, 3)
    return obj


def mirrored_parent():
    obj = add(bpy.ops.mesh.primitive_cone_add, "Thing", (-3, 0, 0), rotation=(0, 1, 0), vertices=5)
    obj.parent = link(bpy.data.objects.new("Parent", None))
    obj.parent.scale = (-1, 1, 1)
    return obj


def sheared_child():
    obj = add(bpy.ops.mesh.primitive_cube_add, "Thing", (1, 0, 0), rotation=(0.3, 0.2, 0.7))
    obj.parent = link(bpy.data.objects.new("Parent", None))
    obj.parent.scale = (3, 1, 0.5)
    return obj


@pytest.mark.parametrize("make", [unapplied_scale, mirrored_parent, sheared_child])
def test_a_transform_counts_as_if_applied(make):
    obj = make()
    bpy.context.view_layer.update()
    points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
    assert reach_along_x() == points[:, 0].max()
    cube("Pea", points.mean(axis=0), size=0.1)
    bpy.data.objects["Wall"].location.x = points[:, 0].max() + 0.45
    assert verdicts(scan()) == {("Pea", "Thing"): "contained", ("Thing", "Wall"): "penetrating"}


def test_array():
    array = cube("Thing").modifiers.new("Array", "ARRAY")
    assert reach_along_x() == 3
    array.count = 4
    assert reach_along_x() == 7
    array.show_viewport = False
    assert reach_along_x() == 1


def test_mirror():
    obj = cube("Thing")
    obj.data.transform(Matrix.Translation((-4, 0, 0)))
    obj.modifiers.new("Mirror", "MIRROR")
    assert reach_along_x() == 5


def test_subdivision():
    obj = cube("Thing")
    obj.modifiers.new("Subdivision", "SUBSURF").levels = 2
    reach = reach_along_x()
    select(obj)
    bpy.ops.object.modifier_apply(modifier="Subdivision")
    assert reach == max(vertex.co.x for vertex in obj.data.vertices) < 0.9


def test_armature():
    obj, rig = cube("Thing"), add(bpy.ops.object.armature_add, "Rig")
    obj.vertex_groups.new(name="Bone").add(range(8), 1.0, "REPLACE")
    obj.modifiers.new("Armature", "ARMATURE").object = rig
    assert reach_along_x() == 1
    rig.pose.bones["Bone"].location.x = 2.5
    assert reach_along_x() == 3.5


def test_shape_keys():
    obj = cube("Thing")
    obj.shape_key_add()
    key = obj.shape_key_add()
    key.data[7].co.x = 5
    for value, reach in (0.0, 1), (0.5, 3):
        key.value = value
        assert reach_along_x() == reach


@pytest.mark.parametrize("with_modifier", [False, True])
def test_a_mesh_being_edited(with_modifier):
    wall_at(20)
    obj = cube("Thing")
    if with_modifier:
        obj.modifiers.new("Triangulate", "TRIANGULATE")
    bpy.ops.object.mode_set(mode="EDIT")
    for x in 3, 6:
        bmesh.ops.create_cube(bmesh.from_edit_mesh(obj.data), size=1, matrix=Matrix.Translation((x, 0, 0)))
        bmesh.update_edit_mesh(obj.data)
        assert reach_along_x() == x + 0.5
    assert obj.mode == "EDIT"


def test_collection_instances_are_named_after_their_instancer():
    kit = collection_of("Kit", cube("Seat"), cube("Back", (0, 5, 0)), in_scene=False)
    instance(kit, "Left")
    instance(kit, "Right", (1.5, 0, 0))
    assert verdicts(scan()) == {
        ("Left > Seat", "Right > Seat"): "penetrating",
        ("Left > Back", "Right > Back"): "penetrating",
    }


def test_nested_instances_have_unique_names():
    kit = collection_of("Kit", cube("Seat"), in_scene=False)
    row = collection_of("Row", instance(kit, "One"), instance(kit, "Two", (1, 0, 0)), in_scene=False)
    instance(row, "Hall")
    cube("Hall > Seat #1", (20, 0, 0))
    assert names_scanned() == ["Hall > Seat #1", "Hall > Seat #1'", "Hall > Seat #2"]


def test_geometry_nodes_instances():
    scatter(add(bpy.ops.mesh.primitive_plane_add, "Field"))
    cube("Stone", (1.5, 1.5, 0.2), size=1)
    document = scan()
    assert verdicts(document) == {("Field #4", "Stone"): "penetrating"}
    assert document["skipped"] == []


def bevelled_curve():
    curve = add(bpy.ops.curve.primitive_bezier_circle_add, "Thing")
    curve.data.bevel_depth = 0.1
    return curve


def text():
    obj = add(bpy.ops.object.text_add, "Thing")
    obj.data.extrude = 0.1
    return obj


def metaballs():
    first = add(bpy.ops.object.metaball_add, "Thing")
    add(bpy.ops.object.metaball_add, "Thing.001", (1, 0, 0))
    return first


def nurbs_sphere():
    return add(bpy.ops.surface.primitive_nurbs_surface_sphere_add, "Thing")


@pytest.mark.parametrize("make", [bevelled_curve, text, metaballs, nurbs_sphere])
def test_other_kinds_of_object_take_part_once(make):
    make()
    cube("Crate", size=12)
    document = scan()
    assert verdicts(document) == {("Crate", "Thing"): "contained"}
    assert document["skipped"] == []


@pytest.mark.parametrize("make", [bevelled_curve, text])
def test_and_once_when_instanced(make):
    instance(collection_of("Kit", make(), in_scene=False), "Copy")
    assert names_scanned() == ["Copy > Thing"]


def test_selecting_one_metaball_takes_its_family():
    metaballs()
    select(bpy.data.objects["Thing.001"], cube("Crate", size=12))
    assert verdicts(scan(scope="SELECTED")) == {("Crate", "Thing"): "contained"}


def test_linked_objects_keep_their_names_unless_those_are_taken(tmp_path):
    library = str(tmp_path / "props.blend")
    originals = {cube("Crate"), cube("Barrel", (-1.5, 0, 0))}
    bpy.data.libraries.write(library, originals)
    bpy.data.batch_remove(originals)
    cube("Crate", (1.5, 0, 0))
    with bpy.data.libraries.load(library, link=True) as (_, wanted):
        wanted.objects = ["Crate", "Barrel"]
    for obj in wanted.objects:
        link(obj)
    assert verdicts(scan()) == {
        ("Crate", "Crate [props.blend]"): "penetrating",
        ("Barrel", "Crate [props.blend]"): "penetrating",
    }


def test_hidden_objects_are_left_out():
    cube("Shown")
    cube("Eye").hide_set(True)
    cube("Monitor").hide_viewport = True
    collection_of("Excluded", cube("In excluded"))
    hidden = collection_of("Hidden", cube("In hidden"))
    hidden.children.link(collection_of("Nested", cube("In nested"), in_scene=False))
    link(bpy.data.objects["Shown"], hidden)
    layers = bpy.context.view_layer.layer_collection.children
    layers["Excluded"].exclude = layers["Hidden"].hide_viewport = True
    instance(collection_of("Kit", cube("Seat"), in_scene=False), "Hidden copy").hide_set(True)
    assert names_scanned() == ["Shown"]


def test_bone_shapes_are_left_out():
    cube("Body")
    add(bpy.ops.object.armature_add, "Rig").pose.bones[0].custom_shape = cube("Widget")
    assert names_scanned() == ["Body"]


def test_the_gltf_importers_bone_shape_is_left_out():
    bpy.ops.import_scene.gltf(filepath=str(shared_file("models/anim_fox.glb")))
    assert names_scanned() == ["fox"]


@pytest.mark.parametrize("display", ["WIRE", "BOUNDS"])
@pytest.mark.parametrize("operand", ["OBJECT", "COLLECTION"])
def test_boolean_cutters_are_left_out_unless_selected(display, operand):
    wall, cutter = cube("Wall"), cube("Cutter", (1, 1, 1))
    boolean = wall.modifiers.new("Cut", "BOOLEAN")
    boolean.operand_type, boolean.object = operand, cutter
    boolean.collection = collection_of("Cutters", cutter)
    wall.display_type = cutter.display_type = display
    assert names_scanned() == ["Wall"]
    select(wall, cutter)
    assert verdicts(scan(scope="SELECTED")) == {("Cutter", "Wall"): "touching"}


def test_our_own_bounds_are_left_out():
    cube("Crate")
    cube("Crate bounds")["elbowroom_bounds"] = "AABB"
    assert names_scanned() == ["Crate"]


@pytest.mark.parametrize("shape", ["MESH", "HULL"])
def test_unusable_objects_are_skipped_and_the_rest_is_scanned(shape):
    cube("A"), cube("B", (1, 0, 0))
    add(bpy.ops.mesh.primitive_circle_add, "Wire")
    add(bpy.ops.curve.primitive_bezier_circle_add, "Path")
    link(bpy.data.objects.new("Void", bpy.data.meshes.new("Void")))
    cube("NaN").data.vertices[0].co.x = math.nan
    cube("Flat").scale.z = 0
    cube("Lost").location.x = math.nan
    add(bpy.ops.object.light_add, "Lamp")
    document = scan(shape=shape)
    assert verdicts(document) == {("A", "B"): "penetrating"}
    assert {entry["name"]: entry["reason"] for entry in document["skipped"]} == {
        "Wire": "has no faces",
        "Path": "has no faces",
        "Void": "has no faces",
        "NaN": "has a NaN or infinite vertex",
        "Flat": "has zero scale",
        "Lost": "has a NaN or infinite transform",
    }
    assert document["notices"] == ["3 objects are broken and could not be checked."]


def test_lengths_read_in_the_scenes_units(scene):
    scene.unit_settings.scale_length, scene.unit_settings.length_unit = 0.001, "MILLIMETERS"
    cube("A", size=100), cube("B", (350, 0, 0), size=100)
    document = scan(clearance=300)
    assert (document["metres_per_unit"], document["findings"][0]["gap"]) == (0.001, pytest.approx(250))
    assert wording.measure(store.still().findings["A", "B"], scene) == "250 mm"


@pytest.mark.parametrize("x", [0, 100_000])
def test_far_from_the_origin_precision_limits_the_tolerance(x):
    cube("A", (x + 0.003, 0, 0)), cube("B", (x + 2.003, 0, 0))
    document = scan()
    assert verdicts(document) == {("A", "B"): "touching"}
    assert any("limits the tolerance" in notice for notice in document["notices"]) == bool(x)

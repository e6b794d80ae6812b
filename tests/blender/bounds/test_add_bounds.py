"""Add Bounds: shapes, places, names and refusals."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Euler, Matrix
from scipy.spatial import ConvexHull

from elbowroom import core
from elbowroom.blender_addon.scene.objects import helper_objects
from support.bounds_scenes import KINDS, add_bounds, world_points
from support.clash_scenes import add, collection_of, cube, instance, object_of, scatter, select
from support.clouds import TETRAHEDRON, farthest_outside


def monkey():
    return add(bpy.ops.mesh.primitive_monkey_add, "Head", (1, 2, 3), rotation=(0.3, 0.5, 0.7))


def under(obj, scale):
    obj.parent = add(bpy.ops.object.empty_add, "Rig", (4, 0, 0), rotation=(0, 0, 0.4))
    obj.parent.scale = scale
    return obj


def scaled(obj, scale):
    obj.scale = scale
    return obj


PLACINGS = {
    "turned": monkey,
    "uneven": lambda: scaled(monkey(), (2, 1, 3)),
    "mirrored": lambda: scaled(monkey(), (-2, 2, 2)),
    "sheared": lambda: under(monkey(), (3, 1, 0.5)),
    "sheared and mirrored": lambda: under(monkey(), (-3, 1, 0.5)),
}
FITS = {
    "AABB": core.AABB.from_points,
    "OBB": core.oriented_bounds,
    "SPHERE": core.bounding_sphere,
    "CAPSULE": core.bounding_capsule,
    "HULL": core.bounding_hull,
}


def signed_volume(obj):
    corners = world_points(obj)[[list(polygon.vertices) for polygon in obj.data.polygons]]
    return np.linalg.det(corners).sum() / 6


@pytest.mark.parametrize("placing", PLACINGS)
def test_each_kind_encloses_its_source_and_follows_it(placing):
    source = PLACINGS[placing]()
    for kind in KINDS:
        (bound,) = add_bounds(source, kind=kind)
        points = world_points(source)
        assert farthest_outside(world_points(bound), points) < 1e-5
        assert signed_volume(bound) == pytest.approx(
            FITS[kind](points).volume, rel=0.03 if kind in ("SPHERE", "CAPSULE") else 1e-3
        )
        assert bound.parent == source and bound.display_type == "WIRE" and not bound.data.validate()
        assert [collection.name for collection in bound.users_collection] == ["Bounds"]
        assert bound.session_uid in helper_objects()
        source.rotation_euler.x += 1
        assert farthest_outside(world_points(bound), world_points(source)) < 1e-5


@pytest.mark.parametrize("placing", ["uneven", "mirrored"])
@pytest.mark.parametrize("suffix", ["fbx", "glb"])
def test_colliders_keep_their_place_through_export(tmp_path, placing, suffix):
    source = PLACINGS[placing]()
    made = [add_bounds(source, kind=kind, naming="UNREAL")[0] for kind in KINDS]
    before = {obj.name: world_points(obj) for obj in made}
    path, format_name = str(tmp_path / f"model.{suffix}"), "gltf" if suffix == "glb" else "fbx"
    getattr(bpy.ops.export_scene, format_name)(filepath=path)
    bpy.data.batch_remove(list(bpy.data.objects))
    getattr(bpy.ops.import_scene, format_name)(filepath=path)
    for name, points in before.items():
        after = world_points(bpy.data.objects[name])
        assert max(farthest_outside(after, points), farthest_outside(points, after)) < 1e-4


def test_a_box_with_its_rotation_applied():
    box = cube("Box")
    box.data.transform(Euler((0.3, 0.2, 0.1)).to_matrix().to_4x4() @ Matrix.Diagonal((2, 1, 0.5, 1)))
    assert tuple(add_bounds(box, kind="OBB")[0].dimensions) == pytest.approx((4, 2, 1), abs=1e-5)


def test_an_upright_box_gets_no_rotation():
    (bound,) = add_bounds(scaled(cube("Box"), (1, 3, 2)), kind="OBB")
    assert np.array(bound.matrix_world) == pytest.approx(np.eye(4), abs=1e-6)


def test_the_tetrahedron():
    (bound,) = add_bounds(object_of("Corners", TETRAHEDRON), kind="OBB")
    assert signed_volume(bound) == pytest.approx(1, abs=1e-5)


def test_instances_count():
    scattered = scatter(cube("Scatter"))
    assert np.ptp(world_points(add_bounds(scattered)[0]), axis=0) == pytest.approx([3, 3, 3])
    assert len(add_bounds(scattered, group="PART")) == 8
    kit = collection_of("Kit", cube("A"), cube("B", (5, 0, 0)), in_scene=False)
    (bound,) = add_bounds(instance(kit, "Room", (0, 9, 0)), kind="OBB")
    assert bound.parent.name == "Room" and signed_volume(bound) == pytest.approx(28)


def test_a_vertex_instancer_does_not_scatter_its_bound():
    carrier, child = cube("Carrier", (5, 0, 0)), cube("Child", size=1)
    child.parent, carrier.instance_type = carrier, "VERTS"
    (bound,) = add_bounds(carrier)
    carrier.location.y = 2
    assert world_points(bound).min(axis=0) == pytest.approx([3.5, 0.5, -1.5])
    entries = bpy.context.evaluated_depsgraph_get().object_instances
    assert sum(entry.object.original == bound for entry in entries) == 1


@pytest.mark.parametrize("kind", KINDS)
def test_a_point_a_line_and_a_plane(kind):
    line = object_of("Line", [(0, 0, 0), (0, 3, 0)], edges=[(0, 1)])
    plane = add(bpy.ops.mesh.primitive_plane_add, "Plane")
    made = add_bounds(line, plane, object_of("Point", [(1, 2, 3)]), kind=kind)
    for bound, size in zip(made, [(0, 3, 0), (2, 2, 0), (0, 0, 0)], strict=True):
        assert farthest_outside(world_points(bound), world_points(bound.parent)) < 1e-6
        if kind not in ("SPHERE", "CAPSULE"):
            assert np.ptp(world_points(bound), axis=0) == pytest.approx(size, abs=1e-6)


def test_per_part_and_around_the_whole_selection():
    row, other = cube("Row"), cube("Other", (0, 5, 0))
    array = row.modifiers.new("Array", "ARRAY")
    array.count, array.relative_offset_displace = 3, (2, 0, 0)
    parts = add_bounds(row, group="PART", naming="UNREAL")
    assert [part.name for part in parts] == ["UBX_Row_00", "UBX_Row_01", "UBX_Row_02"]
    assert [world_points(part).mean(axis=0)[0] for part in parts] == pytest.approx([0, 4, 8])
    (whole,) = add_bounds(*parts, row, other, group="WHOLE")
    assert whole.parent == other and np.ptp(world_points(whole), axis=0) == pytest.approx([10, 7, 2])


def test_names_never_get_a_suffix_from_blender():
    chair = cube("Chair")
    names = [add_bounds(chair, kind=kind, naming="UNREAL")[0].name for kind in KINDS]
    assert names == ["UBX_Chair_00", "UBX_Chair_01", "USP_Chair_00", "UCP_Chair_00", "UCX_Chair_00"]
    names = [add_bounds(chair, kind=kind, naming="GODOT")[0].name for kind in ("HULL", "OBB")]
    assert names == ["Chair-convcolonly", "Chair_01-convcolonly"]
    chair.name = "의자" * 100
    assert all(add_bounds(chair, naming="GODOT")[0].name.endswith("-convcolonly") for _ in range(2))


def test_an_unreal_sphere_has_its_vertices_at_the_true_radius():
    (bound,) = add_bounds(PLACINGS["uneven"](), kind="SPHERE", naming="UNREAL")
    sphere, points = core.bounding_sphere(world_points(bound.parent)), world_points(bound)
    assert np.ptp(points, axis=0) == pytest.approx([2 * sphere.radius] * 3, rel=1e-5)
    assert np.linalg.norm(points - sphere.center, axis=1) == pytest.approx(sphere.radius, rel=1e-5)


def test_hull_caps():
    ball = add(bpy.ops.mesh.primitive_uv_sphere_add, "Ball", rotation=(0, 0, math.pi / 4))
    (unity,) = add_bounds(ball, kind="HULL", hull_limit="UNITY")
    assert (
        200 < len(unity.data.polygons) <= 255
        and farthest_outside(world_points(unity), world_points(ball)) < 1e-6
    )
    assert signed_volume(unity) < 1.05 * ConvexHull(world_points(ball)).volume
    assert len(add_bounds(ball, kind="HULL", max_vertices=20)[0].data.vertices) <= 20
    assert len(add_bounds(ball, kind="HULL")[0].data.vertices) == len(ball.data.vertices)


def test_broken_objects_are_left_out_or_refused():
    squashed, broken = scaled(cube("Squashed"), (1, 0, 1)), cube("Broken")
    broken.data.vertices[0].co.x = math.nan
    assert [obj.name for obj in add_bounds(squashed, broken, cube("Good"))] == ["Good_AABB"]
    lamp = add(bpy.ops.object.light_add, "Lamp")
    for obj, cause in (squashed, "zero scale"), (broken, "NaN"), (lamp, "no geometry"):
        with pytest.raises(RuntimeError, match=cause):
            add_bounds(obj)
    select()
    with pytest.raises(RuntimeError, match="Select the objects"):
        bpy.ops.elbowroom.add_bounds()


def test_a_failure_half_way_adds_nothing():
    sources = cube("z" * 300), cube("Chair")
    with pytest.raises(RuntimeError, match="too long"):
        add_bounds(*sources, naming="UNREAL")
    assert (len(bpy.data.objects), len(bpy.data.meshes), len(bpy.data.collections)) == (2, 2, 0)


def test_the_empty_root_of_an_import_gets_a_hint():
    cube("Part").parent = root = add(bpy.ops.object.empty_add, "Root")
    with pytest.raises(RuntimeError, match="Select its children"):
        add_bounds(root)


@pytest.mark.parametrize("switch", ["exclude", "hide_viewport"])
def test_bounds_that_go_into_a_hidden_collection_are_pointed_out(switch, capfd):
    source = cube("Crate")
    add_bounds(source)
    setattr(bpy.context.view_layer.layer_collection.children["Bounds"], switch, True)
    assert "hidden" not in capfd.readouterr().out
    add_bounds(source, kind="OBB")
    assert "Warning: Added Crate_OBB to the collection Bounds. Bounds is hidden" in capfd.readouterr().out


def test_unreal_would_give_no_collider_to_a_second_mesh():
    chair = cube("Chair")
    cube("chair_00"), cube("Chair.01")
    assert add_bounds(chair, kind="HULL", naming="UNREAL")[0].name == "UCX_Chair_02"
    cube("CHAIR")
    with pytest.raises(RuntimeError, match="ignores case"):
        add_bounds(chair, naming="UNREAL")


def test_what_is_left_out_is_in_the_one_message_that_the_status_bar_shows(capfd):
    add_bounds(cube("Crate"), scaled(cube("Flat"), (1, 1, 0)))
    told = "Warning: Added Crate_AABB to the collection Bounds. Left out: Flat has zero scale\n"
    assert capfd.readouterr().out == told

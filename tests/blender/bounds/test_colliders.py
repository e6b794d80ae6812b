"""Colliders: sets of hulls, engines' limits, replacing, selected faces and flat objects."""

import re

import bmesh
import bpy
import numpy as np
import pytest
from scipy.spatial import ConvexHull

from elbowroom.blender_addon.scene.bounds import hull_sets
from elbowroom.blender_addon.scene.bounds.records import bulge_of
from support.bounds_scenes import add_bounds, count_calls, ell, world_points
from support.clash_scenes import add, collection_of, cube, instance, linked_copy, scan, select
from support.clouds import farthest_outside

OPS = bpy.ops.elbowroom


def volume(objects):
    return sum(ConvexHull(world_points(obj)).volume for obj in objects)


def names():
    return sorted(obj.name for obj in bpy.data.objects)


@pytest.mark.parametrize("scale", [(1, 1, 1), (3, 1, 0.5), (-2, 2, 2), (-1, 2, 3)])
def test_an_ell_gets_two_hulls_that_fill_it(scale):
    source = ell("Ell")
    source.location, source.rotation_euler, source.scale = (1, 2, 3), (0.3, 0.5, 0.7), scale
    hulls = add_bounds(source, kind="HULLS")
    assert len(hulls) == 2 and volume(hulls) == pytest.approx(3 * abs(np.prod(scale)), rel=0.02)
    for point in world_points(source):
        assert min(farthest_outside(world_points(hull), point[None]) for hull in hulls) < 1e-4
    colors = {tuple(hull.active_material.diffuse_color) for hull in hulls}
    assert len(colors) == 2 and all(0 < color[3] < 1 for color in colors)
    assert set(bpy.context.selected_objects) == set(hulls)


def test_the_error_is_a_length_in_the_world(capfd):
    source = ell("Ell")
    source.scale, source.location = (4, 4, 20), (9, 0, 0)
    (hull,) = add_bounds(source, kind="HULLS", max_hulls=1)
    # The hull spans the notch, and the middle of that face is half an arm from both walls.
    bulge = bulge_of(hull)
    assert bulge.length == pytest.approx(2, rel=0.01) and bulge.point[:2] == pytest.approx((15, 6), abs=0.4)
    assert float(re.search(r"worst bulge is (\S+) m", capfd.readouterr().out)[1]) == pytest.approx(
        2, rel=0.01
    )
    assert len(add_bounds(source, kind="HULLS", max_error=0.2)) == 1


def test_copies_are_decomposed_once(monkeypatch):
    first, calls = cube("A"), []
    second = linked_copy(first, "B", (5, 0, 0))
    second.rotation_euler, second.scale = (1, 2, 3), (-2, 2, 2)
    count_calls(hull_sets, "convex_parts_job", calls, monkeypatch.setattr)
    hulls = add_bounds(first, second, kind="HULLS")
    assert len(calls) == 1 and [volume([hull]) for hull in hulls] == pytest.approx([8, 64], rel=1e-3)


@pytest.mark.parametrize("group", ["OBJECT", "PART", "WHOLE"])
def test_modifiers_and_instances_in_each_group(group):
    row = cube("Row")
    row.modifiers.new("Array", "ARRAY").relative_offset_displace = (2, 0, 0)
    room = instance(collection_of("Kit", cube("A"), in_scene=False), "Room", (0, 6, 0))
    add_bounds(row, room, kind="HULLS", group=group)
    before = names()
    OPS.add_bounds(kind="HULLS", group=group)  # At once, with only the hulls selected.
    hulls = bpy.context.selected_objects
    centres = sorted(np.round(world_points(hull).mean(axis=0), 2).tolist() for hull in hulls)
    assert centres == [[0, 0, 0], [0, 6, 0], [4, 0, 0]] and names() == before
    assert {hull.parent for hull in hulls} == ({room} if group == "WHOLE" else {row, room})


@pytest.mark.parametrize("naming", ["UNREAL", "UNITY", "GODOT"])
def test_an_engine_caps_a_hull_unless_told_otherwise(naming):
    ball = add(bpy.ops.mesh.primitive_uv_sphere_add, "Ball", segments=12, ring_count=8)
    for arguments, low, high in (
        ({}, 20, 32),
        ({"max_vertices": 50}, 33, 50),
        ({"hull_limit": "NONE"}, 86, 86),
    ):
        (hull,) = add_bounds(ball, kind="HULL", naming=naming, **arguments)
        assert low <= len(hull.data.vertices) <= high


@pytest.mark.parametrize("kind", ["AABB", "OBB", "HULL", "HULLS"])
def test_a_flat_object_gets_a_centimetre(kind):
    floor = add(bpy.ops.mesh.primitive_plane_add, "Floor", (0, 0, 2))
    floor.scale = (5, 2, 30)
    (collider,) = add_bounds(floor, kind=kind, naming="GODOT")
    assert np.ptp(world_points(collider), axis=0) == pytest.approx([10, 4, 0.01], abs=1e-4)


def test_the_same_kind_is_replaced_where_the_user_keeps_it():
    crate = cube("Crate")
    add_bounds(crate, kind="SPHERE")
    export = collection_of("Export", *add_bounds(crate, kind="OBB"))
    crate.scale = (2, 1, 1)
    select(crate)
    bpy.ops.object.transform_apply()
    (box,) = add_bounds(crate, kind="OBB")
    assert names() == ["Crate", "Crate_OBB", "Crate_Sphere"] and len(bpy.data.meshes) == 3
    assert box.users_collection == (export,) and volume([box]) == pytest.approx(16)


WORK = {
    "reshaped": lambda obj: setattr(obj.data.vertices[0].co, "x", 3),
    "moved": lambda obj: setattr(obj.location, "x", 0.1),
    "modified": lambda obj: obj.modifiers.new("Mirror", "MIRROR"),
    "tagged": lambda obj: obj.__setitem__("surface", "wood"),
    "a parent": lambda obj: setattr(bpy.data.objects["Other"], "parent", obj),
    "a cutter": lambda obj: setattr(bpy.data.objects["Other"].modifiers.new("", "BOOLEAN"), "object", obj),
    "from an earlier release": lambda obj: obj.pop("elbowroom_collider"),
}


@pytest.mark.parametrize("work", WORK)
def test_a_collider_that_may_hold_work_is_kept(work, capfd):
    crate, _ = cube("Crate"), cube("Other", (5, 0, 0))
    WORK[work](*add_bounds(crate))
    add_bounds(crate), add_bounds(crate)
    assert names() == ["Crate", "Crate_AABB", "Crate_AABB_01", "Other"]
    assert "Kept Crate_AABB," in capfd.readouterr().out


def test_a_shared_mesh_stays_with_its_other_user():
    crate = cube("Crate")
    select(crate, *add_bounds(crate))
    bpy.ops.object.duplicate(linked=True)
    add_bounds(crate)
    assert len(crate.children) == 1 and len(bpy.data.objects["Crate_AABB.001"].data.vertices) == 8


def test_selected_faces_get_a_collider_of_their_own():
    source = ell("Ell")
    add_bounds(source, kind="HULL")
    select(source)
    bpy.ops.object.mode_set(mode="EDIT")
    for axis in 0, 1, 1:  # The end of each arm, and the second again.
        bpy.ops.mesh.select_all(action="DESELECT")
        editable = bmesh.from_edit_mesh(source.data)
        next(face for face in editable.faces if face.calc_center_median()[axis] > 1.9).select = True
        OPS.add_bounds(kind="HULL")
    assert bpy.context.mode == "EDIT_MESH"
    bpy.ops.mesh.select_all(action="DESELECT")
    assert not OPS.add_bounds.poll()
    bpy.ops.object.mode_set(mode="OBJECT")
    sizes = [np.ptp(world_points(obj), axis=0) for obj in source.children]
    assert np.array(sizes) == pytest.approx(np.array([(2, 2, 1), (0.01, 1, 1), (1, 0.01, 1)]), abs=1e-5)


@pytest.mark.parametrize("scope", ["VISIBLE", "SELECTED", "SELECTED_VS_REST"])
def test_a_scan_straight_afterwards_leaves_them_out(scope):
    crates = cube("A"), cube("B", (1, 0, 0))
    add_bounds(*crates[: 1 if scope == "SELECTED_VS_REST" else 2], kind="HULL")
    assert [{each["a"], each["b"]} for each in scan(scope=scope)["findings"]] == [{"A", "B"}]

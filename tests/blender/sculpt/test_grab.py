"""Which vertices a grab moves, and where to, under any transform, pose and modifier stack."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from numpy.testing import assert_allclose, assert_array_equal

from elbowroom.blender_addon.edit.cage import Cage
from elbowroom.core.deform import FALLOFFS
from support.meshes import split
from support.sculpting import (
    UP,
    activate,
    add_key,
    copies,
    mesh_object,
    nearest,
    pull,
    rig,
    shown,
    state,
    values,
)
from support.sheets import globe, lips, sheet, smooth_falloff

MOVE = np.array([0.05, -0.08, 0.2])


def grid(cells=30, **options):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=cells, y_subdivisions=cells, **options)
    return bpy.context.object


def half_sheet():
    vertices, triangles = sheet(10)
    return mesh_object(vertices * (0.5, 1, 1) + (0.5, 0, 0), triangles)


def expected_moves(points, vertex, radius=0.5):
    return np.outer(smooth_falloff(np.linalg.norm(points - points[vertex], axis=1), radius), MOVE)


@pytest.mark.parametrize("falloff", FALLOFFS)
def test_falloffs_match_proportional_editing(falloff):
    arrays, radius = sheet(30, jitter=0.3), 0.7
    ours, theirs = mesh_object(*arrays), mesh_object(*arrays)
    for obj in ours, theirs:
        obj.scale, obj.rotation_euler = (1, 1.7, 0.6), (0.3, 0.2, 1)
    before = shown(ours)
    vertex = nearest(before, (0.1, 0.1, 0))
    for items in theirs.data.polygons, theirs.data.edges, theirs.data.vertices:
        items.foreach_set("select", [False] * len(items))
    theirs.data.vertices[vertex].select = True
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(
        value=MOVE, use_proportional_edit=True, proportional_edit_falloff=falloff, proportional_size=radius
    )
    bpy.ops.object.mode_set(mode="OBJECT")
    pull(activate(ours), before[vertex], MOVE, radius, falloff=falloff)
    judged = np.abs(np.linalg.norm(before - before[vertex], axis=1) / radius - 1) > 1e-3
    assert (shown(theirs) != before).any(axis=1).sum() > 100
    assert_allclose(shown(ours)[judged], shown(theirs)[judged], atol=1e-5 * radius, rtol=0)


@pytest.mark.parametrize("radius", [0, 0.6])
@pytest.mark.parametrize("connected", [False, True])
def test_a_split_pole_and_seam_do_not_crack(radius, connected):
    obj = mesh_object(*globe(31))
    first, second = copies(shown(obj))
    _, moves = pull(obj, UP, MOVE, radius, connected=connected)
    assert_allclose(moves[:32] - MOVE, 0, atol=1e-6)
    assert_allclose(moves[first], moves[second], atol=1e-7)
    assert moves[32:].any() == bool(radius)


def test_nearest_and_radius_are_in_world_space():
    obj = mesh_object([(0.3, 0, 0), (0, 0.1, 0), (0.3, 0.15, 0), (0.8, 0, 0)], [(0, 3, 2, 1)])
    obj.scale = (1, 5, 1)
    vertex, moves = pull(obj, (0, 0, 0), radius=0.55, falloff="CONSTANT")
    assert vertex == 0
    assert_allclose(moves[:, 2], (1, 0, 0, 1))


def test_a_sheared_and_mirrored_child():
    obj, parent = grid(), bpy.data.objects.new("Parent", None)
    bpy.context.scene.collection.objects.link(parent)
    parent.scale, parent.location = (-2, 1, 0.5), (3, 4, 5)
    obj.parent, obj.rotation_euler = parent, (0.5, 0.4, 0.7)
    before = shown(obj)
    vertex, moves = pull(obj, (3, 4, 5), MOVE)
    assert_allclose(moves, expected_moves(before, vertex), atol=1e-5)


@pytest.mark.parametrize("radius", [0, 0.6])
@pytest.mark.parametrize("with_keys", [False, True])
def test_copies_that_a_pose_shows_apart_still_move_as_one(radius, with_keys):
    obj = mesh_object(*globe())
    if with_keys:
        add_key(obj, "Other", UP, value=0.5)
    first, second = copies(shown(obj))
    rig(obj)
    obj.vertex_groups["B"].remove(range(0, len(obj.data.vertices), 33))  # One side of the seam.
    vertex, moves = pull(obj, shown(obj)[8 * 33 + 32], MOVE, radius, connected=True)
    assert_allclose(moves[vertex], MOVE, atol=2e-5)
    stored = values(obj.data.vertices)
    assert_allclose(stored[first], stored[second], atol=1e-7)


def test_connected_leaves_the_upper_lip():
    obj = mesh_object(*lips())
    _, moves = pull(obj, (0.5, 0, 0), -UP, connected=True)
    lower, upper = np.split(moves.any(axis=1), 2)
    assert lower.sum() > 50 and not upper.any()


def test_lips_that_a_key_has_opened_are_not_a_seam():
    vertices, triangles = lips(gap=0)
    obj = mesh_object(vertices, triangles)
    add_key(obj, "Open", lips(gap=0.1)[0] - vertices, value=1)
    _, moves = pull(obj, (0.5, 0, 0), -UP, connected=True, shape_key="Pout")
    lower, upper = np.split(moves.any(axis=1), 2)
    assert lower.sum() > 50 and not upper.any()


@pytest.mark.parametrize("kind", ["quads", "quads on average", "loose triangles", "n-gons", "wire"])
def test_connected_distance_over_any_faces(kind):
    obj = mesh_object(*split(sheet(30))) if kind == "loose triangles" else grid()
    if kind == "quads on average":  # The first face gives a corner to the last, so none between is in step.
        faces = [list(face.vertices) for face in obj.data.polygons]
        faces[0].pop()
        faces[-1].insert(3, len(obj.data.vertices))
        obj = mesh_object([*shown(obj), (0.95, 1, 0)], faces)
    if kind in ("n-gons", "wire"):
        bpy.ops.object.mode_set(mode="EDIT")
        if kind == "wire":
            bpy.ops.mesh.delete(type="ONLY_FACE")
        else:
            bpy.ops.mesh.bevel(offset=0.015, affect="VERTICES")
        bpy.ops.object.mode_set(mode="OBJECT")
    before = shown(obj)
    vertex, moves = pull(obj, (0, 0, 0), radius=0.8, falloff="LINEAR", connected=True)
    distances = np.linalg.norm(before - before[vertex], axis=1, ord=1 if kind == "wire" else 2)
    assert_allclose((1 - moves[:, 2]) * 0.8, np.minimum(distances, 0.8), rtol=0.01, atol=1e-6)


@pytest.mark.parametrize("shape_key", ["", "New"])
@pytest.mark.parametrize("preserve_volume", [False, True])
def test_a_posed_mesh_moves_as_it_is_displayed(shape_key, preserve_volume):
    obj = grid(16)
    add_key(obj, "Other", np.outer(values(obj.data.vertices)[:, 0] ** 2, UP), value=0.6)
    rig(obj)
    obj.modifiers[0].use_deform_preserve_volume = preserve_volume
    obj.scale = (1, 2, 1)
    before = shown(obj)
    vertex, moves = pull(obj, before[150], MOVE, shape_key=shape_key)
    assert_allclose(moves, expected_moves(before, vertex), atol=2e-5)


def test_an_unkeyed_pose_and_key_value_are_respected_and_kept():
    obj = grid(8)
    key = add_key(obj, "Other", UP)
    bone = rig(obj).pose.bones["B"]
    bone.keyframe_insert("location")
    key.keyframe_insert("value")
    obj.modifiers.new("Triangulate", "TRIANGULATE")
    shown(obj)
    bone.location.z, key.value = 2, 0.5
    before = shown(obj)
    _, moves = pull(obj, before[40], MOVE, radius=100, falloff="CONSTANT")
    assert (bone.location.z, key.value) == (2, 0.5)
    assert_allclose(moves - MOVE, 0, atol=1e-4)


@pytest.mark.parametrize(
    "kind",
    ["SUBSURF", "MULTIRES", "SOLIDIFY", "BEVEL", "DECIMATE", "TRIANGULATE", "EDGE_SPLIT", "WELD", "NODES"],
)
@pytest.mark.parametrize("posed", [False, True])
def test_the_vertex_grabbed_is_the_cages(kind, posed):
    bpy.ops.mesh.primitive_cube_add()
    obj = bpy.context.object
    if posed:
        rig(obj)
    before = shown(obj)
    modifier = obj.modifiers.new(kind, kind)
    if kind == "NODES":
        use_node(modifier, "GeometryNodeSubdivisionSurface")
    counts = state(obj)[-2:]
    bpy.ops.elbowroom.grab_vertex(location=before[3] * 0.7, target=before[3] + MOVE)
    assert state(obj)[-2:] == counts
    obj.modifiers.remove(modifier)
    assert_allclose(shown(obj) - before, np.outer(np.arange(8) == 3, MOVE), atol=2e-5)


def use_node(modifier, kind):
    tree = modifier.node_group = bpy.data.node_groups.new("Tree", "GeometryNodeTree")
    for side in "INPUT", "OUTPUT":
        tree.interface.new_socket("Geometry", in_out=side, socket_type="NodeSocketGeometry")
    source, node, sink = (tree.nodes.new(name) for name in ("NodeGroupInput", kind, "NodeGroupOutput"))
    tree.links.new(source.outputs[0], node.inputs[0])
    tree.links.new(node.outputs[0], sink.inputs[0])
    return node


@pytest.mark.parametrize("kind", ["SIMPLE_DEFORM", "CAST", "WAVE", "LATTICE", "SMOOTH", "DISPLACE", "NODES"])
def test_the_vertex_lands_under_modifiers_that_bend(kind):
    obj = grid(12, location=(0.2, 0, 0))
    modifier = obj.modifiers.new(kind, kind)
    if kind == "LATTICE":
        bpy.ops.object.add(type="LATTICE", radius=3)
        modifier.object = bpy.context.object
        modifier.object.data.points[7].co_deform += Vector((0.4, 0.2, 0.5))
    if kind == "NODES":
        use_node(modifier, "GeometryNodeTransform").inputs["Rotation"].default_value = (1, 0.5, 0)
    vertex, moves = pull(activate(obj), (0.7, 0.4, 0), MOVE)
    assert_allclose(moves[vertex], MOVE, atol=2e-5)


def test_shrinkwrap_is_not_fought(capfd):
    floor, obj = grid(1, size=10), grid(10, location=(0, 0, 0.1))
    obj.modifiers.new("Shrinkwrap", "SHRINKWRAP").target = floor
    vertex, moves = pull(obj, (0, 0, 0), MOVE)
    assert_allclose(moves[vertex], MOVE * (1, 1, 0), atol=1e-4)
    assert np.abs(values(obj.data.vertices)[:, 2]).max() < 1e-3
    assert "short of the target" in capfd.readouterr().out


@pytest.mark.parametrize("side", [1, -1])
@pytest.mark.parametrize("posed", [False, True])
def test_either_half_of_a_mirror_can_be_grabbed(side, posed):
    obj = half_sheet()
    obj.modifiers.new("Mirror", "MIRROR")
    vertex = nearest(shown(obj), (0.7 * side, 0.2, 0))
    if posed:
        rig(obj)
    before = shown(obj)
    subdivision = obj.modifiers.new("Subdivision", "SUBSURF")
    bpy.ops.elbowroom.grab_vertex(location=before[vertex], target=before[vertex] + MOVE, radius=0.4)
    obj.modifiers.remove(subdivision)
    assert_allclose(shown(obj)[vertex] - before[vertex], MOVE, atol=2e-5)


def test_a_mirrors_centre_line_stays_closed():
    obj = half_sheet()
    modifier = obj.modifiers.new("Mirror", "MIRROR")
    vertex, moves = pull(obj, (0, 0, 0), MOVE)  # Unmerged vertices would change the count, and fail here.
    assert_allclose(moves[vertex], MOVE * (0, 1, 1), atol=1e-6)
    modifier.use_clip = True
    bpy.ops.elbowroom.grab_vertex(location=(0.2, 0.8, 0), target=(-0.5, 0.8, 0), radius=0.3)
    assert values(obj.data.vertices)[:, 0].min() == 0


def test_a_whole_mesh_under_mirror_is_not_held():
    obj = grid(10)
    before = shown(obj)
    obj.modifiers.new("Mirror", "MIRROR")
    bpy.ops.elbowroom.grab_vertex(location=(0, 0, 0), target=MOVE, radius=0.5)
    assert_allclose(values(obj.data.vertices) - before, expected_moves(before, 60), atol=1e-6)


def test_a_script_must_give_the_target():
    grid(2)
    with pytest.raises(RuntimeError, match="target must be given"):
        bpy.ops.elbowroom.grab_vertex(location=UP)


def test_a_vertex_that_is_cut_away_is_not_picked():
    obj = grid(9)
    obj.modifiers.new("Mirror", "MIRROR").use_bisect_axis[0] = True
    vertex, moves = pull(obj, (-0.6, 0.1, 0), MOVE, radius=0)
    assert_allclose(moves[vertex], MOVE, atol=2e-5)


def test_masked_vertices_follow_but_are_not_picked():
    obj = grid(10)
    before = shown(obj)
    obj.vertex_groups.new(name="Shown").add(np.flatnonzero(before[:, 0] > 0.1).tolist(), 1, "REPLACE")
    obj.modifiers.new("Mask", "MASK").vertex_group = "Shown"
    pull(obj, (0, 0, 0), MOVE)
    assert_allclose(
        values(obj.data.vertices) - before, expected_moves(before, nearest(before, (0.2, 0, 0))), atol=1e-6
    )


def test_a_copy_in_an_array_can_be_grabbed():
    obj = grid(4)
    obj.modifiers.new("Array", "ARRAY").count = 3
    vertex, moves = pull(obj, (4, 0, 0), MOVE)
    assert_allclose(moves[vertex], MOVE, atol=2e-5)


@pytest.mark.parametrize("connected", [False, True])
def test_mirror_x_is_symmetric_at_rest_whatever_the_pose(connected):
    obj = grid(20)
    rest = values(obj.data.vertices)
    rig(obj)
    vertex, moves = pull(obj, shown(obj)[nearest(rest, (0.2, 0, 0))], MOVE, mirror=True, connected=connected)
    assert_allclose(moves[vertex], MOVE, atol=2e-5)
    rows = (values(obj.data.vertices) - rest).reshape(21, 21, 3)
    assert_allclose(rows, rows[:, ::-1] * (-1, 1, 1), atol=1e-5)


@pytest.mark.parametrize("carry", [False, True])
def test_selected_meshes_are_carried_only_when_asked(carry):
    brow, face = grid(8, location=(0, 0, 0.05), rotation=(0, 0, 1)), grid(10)
    activate(face, brow)
    before = shown(brow)
    pull(face, (0, 0, 0), MOVE, carry=carry)
    weights = smooth_falloff(np.linalg.norm(before, axis=1), 0.5)
    assert_allclose(shown(brow) - before, np.outer(weights * carry, MOVE), atol=1e-6)


def test_connected_carries_only_what_lies_by_the_grabbed_lip():
    vertices, triangles = sheet(2)
    lower, upper = (mesh_object(vertices * 0.1 + (0.5, 0, z), triangles) for z in (-0.02, 0.22))
    mouth = mesh_object(*lips(gap=0.2))
    activate(mouth, lower, upper)
    pull(mouth, (0.5, 0, 0), -UP, connected=True, carry=True)
    assert shown(lower)[:, 2].max() < -0.7
    assert_allclose(shown(upper)[:, 2], 0.22, atol=1e-6)


def test_blender_sees_the_new_shape_at_once():
    obj = grid(4)
    assert obj.ray_cast((0.01, 0.01, 5), (0, 0, -1))[1].z == pytest.approx(0, abs=1e-6)
    assert obj.data.vertex_normals[7].vector.z == 1
    pull(obj, (0, 0, 0))
    assert obj.dimensions.z == 1
    assert obj.ray_cast((0.01, 0.01, 5), (0, 0, -1))[1].z > 0.9
    assert obj.data.vertex_normals[7].vector.z < 0.95


def test_a_nan_vertex_is_passed_over():
    obj = grid(6)
    obj.data.vertices[23].co.x = np.nan
    before = values(obj.data.vertices)
    bpy.ops.elbowroom.grab_vertex(location=(0, 0, 0), target=UP, radius=0.9, connected=True)
    after = values(obj.data.vertices)
    assert after[24, 2] == 1
    assert_array_equal(np.isnan(after), np.isnan(before))


@pytest.mark.parametrize("cause", ["zero scale", "no vertices", "Object Mode", "must be a mesh", "finite"])
def test_what_cannot_be_grabbed_is_refused_with_its_reason(cause):
    obj = mesh_object(np.zeros((0, 3)), []) if cause == "no vertices" else grid(2)
    if cause == "zero scale":
        obj.scale.y = 0
    elif cause == "Object Mode":
        bpy.ops.object.mode_set(mode="EDIT")
    elif cause == "must be a mesh":
        bpy.ops.object.empty_add()
    before = state(obj)
    with pytest.raises(RuntimeError, match=cause):
        bpy.ops.elbowroom.grab_vertex(target=(0, 0, np.nan if cause == "finite" else 1), shape_key="New")
    assert state(obj) == before


def test_the_cursor_snaps_to_the_posed_vertex(scene):
    obj = grid(4)
    rig(obj)
    points = shown(obj)
    bpy.ops.elbowroom.snap_cursor_to_vertex(location=points[7] + 0.01)
    assert_allclose(scene.cursor.location, points[7], atol=1e-6)
    scene.cursor.location = points[18] + 0.01
    bpy.ops.elbowroom.snap_cursor_to_vertex()
    assert_allclose(scene.cursor.location, points[18], atol=1e-6)


def test_normals_point_outward_across_seams_and_on_a_mirrored_half():
    obj = mesh_object(*globe())
    obj.data.transform(np.array([[1, 0, 0, 3], [0, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1.0]]).T.tolist())
    obj.modifiers.new("Mirror", "MIRROR")
    obj.scale = (1, -1, 1)
    cage = Cage(obj)
    for point, normal in [((3, 0, 1), UP), ((4, 0, 0), (1, 0, 0)), ((-4, 0, 0), (-1, 0, 0))]:
        assert_allclose(cage.normal(cage.nearest(np.array(point, float))), normal, atol=0.01)

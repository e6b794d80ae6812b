"""Custom normals in an edit to the mesh, and Weld Seams."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from elbowroom.blender_addon.edit import seams
from support.meshes import split
from support.sculpting import (
    UP,
    add_key,
    copies,
    import_model,
    key_of,
    mesh_object,
    offsets,
    pull,
    shown,
    state,
    values,
)
from support.sheets import globe, lips, sheet, smooth_falloff


def normals(obj):
    return values(obj.data.corner_normals, "vector")


def corner_vertices(obj):
    return values(obj.data.loops, "vertex_index", 1)[:, 0].astype(int)


def degrees(one, other):
    return np.degrees(np.arctan2(np.linalg.norm(np.cross(one, other), axis=1), (one * other).sum(axis=1)))


def creases(obj, pairs):
    """The angle between the normals of each pair of vertices."""
    by_vertex = np.zeros((len(obj.data.vertices), 3))
    by_vertex[corner_vertices(obj)] = normals(obj)
    return degrees(*by_vertex[pairs])


def split_globe(free=False):
    vertices, triangles = globe()
    triangles = triangles[
        np.linalg.norm(np.cross(*np.diff(vertices[triangles], axis=1).swapaxes(0, 1)), axis=1) > 1e-9
    ]
    obj = mesh_object(*split((vertices, triangles)))
    obj.data.shade_smooth()
    if free:
        obj.data.attributes.new("custom_normal", "FLOAT_VECTOR", "POINT").data.foreach_set(
            "vector", shown(obj).ravel()
        )
    else:
        obj.data.normals_split_custom_set_from_vertices(shown(obj).tolist())
    return obj


@pytest.mark.parametrize("free", [False, True], ids=["encoded", "plain vectors"])
@pytest.mark.parametrize("with_keys", [False, True])
def test_custom_normals_turn_with_the_surface(free, with_keys):
    if free and bpy.app.version < (4, 5):
        pytest.skip("plain vectors came in Blender 4.5")
    obj = split_globe(free)
    if with_keys:
        add_key(obj, "Other", UP)
    pairs, before, start = copies(shown(obj)), normals(obj), shown(obj)
    pull(obj, (1, 0, 0), (0.3, 0.1, 0.1), 0.7)
    assert creases(obj, pairs).max() < 1.5
    far = np.linalg.norm(start - (1, 0, 0), axis=1)[corner_vertices(obj)] > 1.1
    assert degrees(normals(obj), before)[far].max() < 0.05
    assert degrees(normals(obj), before).max() > 20

    turned = normals(obj)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.mesh.select_all(action="SELECT")
    bpy.ops.mesh.remove_doubles()
    bpy.ops.object.mode_set(mode="OBJECT")
    welded = mesh_object(values(obj.data.vertices), [face.vertices for face in obj.data.polygons])
    welded.data.shade_smooth()
    assert degrees(normals(welded), turned).max() < 1.5


def test_a_hard_edge_stays_hard():
    bpy.ops.mesh.primitive_cube_add()
    obj = bpy.context.object
    flat = normals(obj)
    obj.data.shade_smooth()
    obj.data.normals_split_custom_set(flat.tolist())
    pull(obj, (1, 1, 1), (0.3, 0.2, 0.4), 0)
    assert degrees(normals(obj), np.repeat(values(obj.data.polygons, "normal"), 4, axis=0)).max() < 1


@pytest.mark.parametrize("kind", ["smooth and split", "flat", "welded"])
def test_custom_normals_are_added_only_to_keep_a_seam_smooth(kind):
    obj = mesh_object(*(sheet(10) if kind == "welded" else split(sheet(10))))
    if kind != "flat":
        obj.data.shade_smooth()
    pairs = copies(shown(obj))
    pull(obj, (0, 0, 0), UP * 0.3)
    assert obj.data.has_custom_normals == (kind == "smooth and split")
    if obj.data.has_custom_normals:
        assert creases(obj, pairs).max() < 1.5


@pytest.mark.parametrize(
    "model", ["head_lee_perry_smith.glb", "char_makehuman_shapekeys.glb", "anim_fox.glb"]
)
@pytest.mark.parametrize("shape_key", ["", "Slider"])
@pytest.mark.parametrize("connected", [False, True])
def test_a_seam_of_a_real_model(scene, model, shape_key, connected):
    obj = import_model(model)
    scene.frame_set(30)
    mesh, before = obj.data, shown(obj)
    pairs = copies(values(mesh.vertices))
    others = (
        {key.name: values(key.data) - values(mesh.vertices) for key in mesh.shape_keys.key_blocks}
        if mesh.shape_keys
        else {}
    )
    uvs, corners, old_creases = (
        values(mesh.uv_layers[0].data, "uv", 2),
        corner_vertices(obj),
        creases(obj, pairs),
    )
    weights = [[(each.group, each.weight) for each in vertex.groups] for vertex in mesh.vertices]
    size = np.ptp(before, axis=0).max()
    move = np.array([0.01, -0.02, 0.015]) * size

    on_seam = pairs[0][before[pairs[0], 2].argmax()]
    vertex, moves = pull(obj, before[on_seam], move, 0.08 * size, shape_key=shape_key, connected=connected)
    assert_allclose(moves[vertex], move, atol=1e-5 * size)
    assert_allclose(moves[pairs[0]], moves[pairs[1]], atol=2e-7 * size)
    assert_array_equal(
        moves.any(axis=1)[np.linalg.norm(before - before[vertex], axis=1) > 0.0801 * size], False
    )
    assert_array_equal(values(mesh.uv_layers[0].data, "uv", 2), uvs)
    assert_array_equal(corner_vertices(obj), corners)
    assert weights == [[(each.group, each.weight) for each in vertex.groups] for vertex in mesh.vertices]
    for name, kept in others.items():
        assert_allclose(values(key_of(obj, name).data) - values(mesh.vertices), kept, atol=1e-6)
    assert seams.is_crossed(obj) == bool(shape_key)
    if mesh.has_custom_normals:
        assert creases(obj, pairs)[old_creases < 1].max() < 1.5


@pytest.mark.parametrize("model", ["head_lee_perry_smith.glb", "char_makehuman_shapekeys.glb"])
def test_shading_does_not_drift_over_many_grabs(model):
    obj = import_model(model)
    points, before = shown(obj), normals(obj)
    pairs, size = copies(points), np.ptp(points, axis=0).max()
    smooth, sharp = creases(obj, pairs) < 1, values(obj.data.edges, "use_edge_sharp", 1)
    top = pairs[0][points[pairs[0], 2].argmax()]
    for move in np.random.default_rng(0).normal(size=(8, 3)) * 0.004 * size:
        pull(obj, shown(obj)[top], move, 0.05 * size)
    far = np.linalg.norm(points - points[top], axis=1)[corner_vertices(obj)] > 0.15 * size
    assert degrees(normals(obj), before)[far].max() < 0.1
    assert creases(obj, pairs)[smooth].max() < 1.5
    assert_array_equal(values(obj.data.edges, "use_edge_sharp", 1), sharp)


@pytest.mark.parametrize(
    "model", ["head_lee_perry_smith.glb", "char_makehuman_shapekeys.glb", "anim_fox.glb"]
)
@pytest.mark.parametrize("shape_key", ["", "Slider"])
def test_a_real_model_stretched_and_with_another_key_on(scene, model, shape_key):
    obj = import_model(model)
    scene.frame_set(30)
    obj.scale = (1, 5, 1)
    swell = values(obj.data.vertices) * 0.05
    add_key(obj, "Swell", swell, value=1)
    before = shown(obj)
    size = np.ptp(before, axis=0).max()
    move, radius = np.array([0.01, -0.02, 0.015]) * size, 0.1 * size
    vertex, moves = pull(obj, before[500] + 0.003 * size, move, radius, shape_key=shape_key)
    weights = smooth_falloff(np.linalg.norm(before - before[vertex], axis=1), radius)
    assert_allclose(moves, np.outer(weights, move), atol=1e-5 * size)
    assert_allclose(offsets(obj, "Swell"), swell, atol=1e-6 * size)
    assert_array_equal(values(obj.data.vertices), values(key_of(obj, "Basis").data))
    if shape_key:
        assert not offsets(obj, shape_key)[weights == 0].any()


def test_the_lower_lip_of_a_real_face_leaves_the_upper():
    obj = import_model("char_makehuman_shapekeys.glb")
    points = shown(obj)
    drop = (values(key_of(obj, "mouth-open").data) - values(obj.data.vertices))[:, 2]
    mouth = np.flatnonzero((np.abs(points[:, 0]) < 1e-3) & (drop < drop.min() / 2))
    lower = mouth[(points[mouth, 2] - points[mouth, 1]).argmax()]
    upper = (drop > drop.min() / 5) & (np.linalg.norm(points - points[lower], axis=1) < 0.012)
    _, moves = pull(obj, points[lower], (0, 0, -0.01), 0.015, connected=True)
    assert upper.sum() > 5 and moves.any(axis=1).sum() > 10
    assert not moves[upper].any()


@pytest.mark.parametrize(
    "model", ["head_lee_perry_smith.glb", "char_makehuman_shapekeys.glb", "anim_fox.glb"]
)
def test_weld_seams_keeps_uvs_weights_keys_and_shading(scene, model, capfd):
    obj = import_model(model)
    scene.frame_set(30)
    mesh, points = obj.data, shown(obj)
    size = np.ptp(points, axis=0).max()
    pairs = copies(points)
    pull(
        obj, points[pairs[0][points[pairs[0], 2].argmax()]], UP * 0.02 * size, 0.08 * size, shape_key="Slider"
    )
    assert "Weld Seams" in capfd.readouterr().out

    def by_corner():
        at = corner_vertices(obj)
        shapes = [values(key.data)[at] for key in mesh.shape_keys.key_blocks]
        return np.hstack([values(mesh.uv_layers[0].data, "uv", 2), shown(obj)[at], *shapes])

    before, shading, names = by_corner(), normals(obj), {attribute.name for attribute in mesh.attributes}
    assert bpy.ops.elbowroom.weld_seams() == {"FINISHED"}
    assert not copies(values(mesh.vertices)).size and not seams.is_crossed(obj)
    assert_allclose(by_corner(), before, atol=1e-6 * size)
    assert degrees(normals(obj), shading).max() < 1.5
    assert not any("elbowroom" in name for name in {attribute.name for attribute in mesh.attributes} - names)
    if mesh.has_custom_normals:  # With the slider on, each vertex that was smooth still has one normal.
        evaluated = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
        some_corner = np.zeros(len(mesh.vertices), int)
        some_corner[corner_vertices(obj)] = np.arange(len(mesh.loops))
        partner = some_corner[corner_vertices(obj)]
        was_smooth = degrees(shading, shading[partner]) < 0.5
        assert degrees(normals(evaluated), normals(evaluated)[partner])[was_smooth].max() < 1.5


@pytest.mark.parametrize("difference", ["key", "weight", "back to back"])
def test_weld_seams_leaves_what_it_would_harm(difference):
    vertices, triangles = lips(gap=0, cells=4)
    half = len(vertices) // 2
    if difference != "back to back":  # Mirror one lip, so that its triangles differ.
        vertices[half:, 1] *= -1
    obj = mesh_object(vertices, triangles)
    free = (np.arange(len(vertices)) >= half) & (vertices[:, 0] > -1)
    if difference == "key":
        add_key(obj, "Open", np.outer(free, UP))
    elif difference == "weight":
        obj.vertex_groups.new(name="Jaw").add(np.flatnonzero(free).tolist(), 0.5, "REPLACE")
    bpy.ops.elbowroom.weld_seams()
    assert len(obj.data.vertices) == len(vertices) - (0 if difference == "back to back" else 5)
    assert len(obj.data.polygons) == len(triangles)


def test_weld_seams_marks_a_split_that_stood_for_a_hard_edge():
    vertices, triangles = split(sheet(2))
    vertices[:, 2] = np.abs(vertices[:, 0])
    obj = mesh_object(vertices, triangles)
    obj.data.shade_smooth()
    before = normals(obj)
    bpy.ops.elbowroom.weld_seams()
    assert len(obj.data.vertices) == 9
    assert sum(edge.use_edge_sharp for edge in obj.data.edges) == 2
    assert_allclose(normals(obj), before, atol=1e-4)


def test_weld_seams_refuses_a_mesh_that_a_modifier_is_bound_to():
    obj = mesh_object(*split(sheet(2)))
    obj.modifiers.new("Multires", "MULTIRES")
    bpy.ops.object.multires_subdivide(modifier="Multires")
    before = state(obj)
    with pytest.raises(RuntimeError, match="Multires depends on the vertex count"):
        bpy.ops.elbowroom.weld_seams()
    assert state(obj) == before

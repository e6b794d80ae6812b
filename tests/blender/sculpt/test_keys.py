"""Where an edit goes, and what it must leave alone."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from elbowroom.blender_addon.edit import shape_keys as keys
from elbowroom.blender_addon.edit.cage import Cage
from elbowroom.blender_addon.edit.grab import Grab
from elbowroom.blender_addon.edit.mesh_edit import Edit
from elbowroom.core.deform import Brush
from support.sculpting import (
    UP,
    activate,
    add_key,
    key_of,
    mesh_object,
    offsets,
    pull,
    rig,
    shown,
    state,
    values,
)
from support.sheets import sheet, smooth_falloff

FLAT = sheet(10)[0]
CENTER = 60
BULGE = np.outer(smooth_falloff(np.linalg.norm(FLAT, axis=1), 0.5), UP)
LEAN = np.outer(FLAT[:, 1], (0.1, 0, 0))
LIFT = np.tile(UP * 0.4, (len(FLAT), 1))


@pytest.fixture
def face():
    obj = mesh_object(*sheet(10), name="Face")
    add_key(obj, "Lean", LEAN)
    add_key(obj, "Lift", LIFT)
    return obj


@pytest.mark.parametrize("active", ["the basis", "absolute"])
def test_with_no_slider_active_the_mesh_and_basis_change_and_keys_keep_their_offsets(face, active):
    face.active_shape_key_index = 0 if active == "the basis" else 1
    face.data.shape_keys.use_relative = active != "absolute"
    _, moves = pull(face, (0, 0, 0))
    assert_allclose(moves, BULGE, atol=1e-6)
    assert_array_equal(values(face.data.vertices), values(key_of(face, "Basis").data))
    assert_allclose(offsets(face, "Lean"), LEAN, atol=1e-6)
    assert_allclose(offsets(face, "Lift"), LIFT, atol=1e-6)


@pytest.mark.parametrize("hidden", ["by Reset", "by hand", "muted"])
def test_the_active_key_takes_a_grab_though_it_is_not_showing(face, hidden):
    face.active_shape_key_index, lean = 1, key_of(face, "Lean")
    lean.value, lean.mute = float(hidden != "by hand"), hidden == "muted"
    if hidden == "by Reset":
        bpy.ops.elbowroom.reset_sliders()
    bpy.ops.elbowroom.grab_vertex(location=(0, 0, 0), target=(0, 0, 1))
    assert_allclose(values(key_of(face, "Basis").data), FLAT, atol=1e-6)
    assert_allclose(offsets(face, "Lean")[CENTER], UP, atol=1e-6)
    assert (lean.value, lean.mute) == (1, False)


def test_a_new_key_holds_only_the_new_edit(face):
    key_of(face, "Lift").value = 1
    face.data.vertices[0].co.z = 7  # Not shown, and not to be taken for the basis.
    _, moves = pull(face, (0, 0, 0.4), shape_key="Bulge")
    key = key_of(face, "Bulge")
    assert_allclose(moves, BULGE, atol=1e-6)
    assert_allclose(offsets(face, "Bulge"), BULGE, atol=1e-6)
    assert (key.value, key.slider_min, key.slider_max) == (1, -1, 1)
    assert_allclose(values(key_of(face, "Basis").data), FLAT, atol=1e-7)


@pytest.mark.parametrize("shape_key", ["", "Lift"])
@pytest.mark.parametrize("value", [0.25, -0.5, 1])
def test_a_key_that_is_partly_on_is_raised(face, shape_key, value):
    face.active_shape_key_index = 1 if shape_key else 2
    key = key_of(face, "Lift")
    key.slider_min, key.slider_max, key.value = -1, max(value, 0.5), value
    bpy.ops.elbowroom.grab_vertex(
        location=shown(face)[CENTER], target=UP * 1.4, radius=0.5, shape_key=shape_key
    )
    assert key.value == 1
    assert_allclose(shown(face), FLAT + LIFT + BULGE, atol=1e-6)
    assert_allclose(offsets(face, "Lift"), LIFT + BULGE, atol=1e-6)


@pytest.mark.parametrize("shape_key", ["", "Lean", "New"])
def test_a_pinned_key(face, shape_key):
    face.active_shape_key_index, face.show_only_shape_key = 2, True
    bpy.ops.elbowroom.grab_vertex(location=(0, 0, 0.4), target=(0, 0, 2), shape_key=shape_key)
    assert face.active_shape_key.name == (shape_key or "Lift")
    assert_allclose(shown(face)[CENTER], (0, 0, 2), atol=1e-6)


def test_the_basis_by_name_is_the_mesh(face):
    face.active_shape_key_index, key_of(face, "Lean").value = 1, 1
    pull(face, (0, 0, 0), radius=0, shape_key="Basis")
    assert face.data.vertices[CENTER].co.z == 1
    assert_allclose(offsets(face, "Lean"), LEAN, atol=1e-6)


def test_a_key_measured_from_the_sculpted_one_keeps_its_offsets(face):
    key_of(face, "Lift").relative_key = key_of(face, "Lean")
    key_of(face, "Lift").value = key_of(face, "Lean").value = 1
    kept = offsets(face, "Lift")
    vertex, moves = pull(face, (0, 0, 0), shape_key="Lean")
    assert_allclose(moves[vertex], UP, atol=1e-6)
    assert_allclose(offsets(face, "Lift"), kept, atol=1e-6)
    bpy.ops.elbowroom.remove_slider(slider="Lean")
    assert_allclose(offsets(face, "Lift"), kept, atol=1e-6)


@pytest.mark.parametrize("hold", ["vertex group", "driver", "keyframe", "mute"])
def test_the_vertex_lands_whatever_holds_the_key_back(face, hold):
    key = key_of(face, "Lean")
    if hold == "vertex group":
        face.vertex_groups.new(name="Half").add(range(len(FLAT)), 0.5, "REPLACE")
        key.vertex_group = "Half"
    elif hold == "driver":
        key.driver_add("value").driver.expression = "0.5"
    elif hold == "keyframe":
        key.value = 0.3
        key.keyframe_insert("value")
    else:
        key.mute = True
    vertex, moves = pull(face, (0, 0, 0), shape_key="Lean")
    assert_allclose(moves[vertex], UP, atol=1e-6)


@pytest.mark.parametrize("cause", ["locked", "driver", "lacks this vertex", "absolute", "relative to itself"])
def test_a_key_that_cannot_show_the_edit_is_refused(face, cause):
    key = key_of(face, "Lean")
    key.lock_shape = cause == "locked"
    face.data.shape_keys.use_relative = cause != "absolute"
    if cause == "driver":
        key.driver_add("value").driver.expression = "0"
    elif cause == "lacks this vertex":
        key.vertex_group = face.vertex_groups.new(name="Empty").name
    elif cause == "relative to itself":
        key.relative_key = key
    before = state(face)
    with pytest.raises(RuntimeError, match=cause):
        pull(face, (0, 0, 0), shape_key="Lean")
    assert state(face) == before


@pytest.mark.parametrize("shape_key", ["", "Lean", "New"])
def test_cancel_restores_exactly(face, shape_key):
    key_of(face, "Lean").value = 0.3
    eye = mesh_object(*sheet(3))
    rig(face)
    before = state(face), state(eye)
    cage = Cage(face)
    grab = Grab(cage, cage.nearest(np.zeros(3)), Brush(0.9), shape_key, [eye])
    for radius in 2, 0.1, 0.7:
        grab.set_brush(Brush(radius))
        grab.move_to(np.array([0.1, 0.2, 0.3]))
    assert state(face) != before[0] and state(eye) != before[1]
    grab.cancel()
    assert (state(face), state(eye)) == before


def test_an_error_midway_leaves_the_scene_as_it_was(face, monkeypatch):
    eye = mesh_object(*sheet(3))
    activate(face, eye)
    before = state(face), state(eye)
    monkeypatch.setattr(keys, "follow", lambda *_: 1 / 0)
    with pytest.raises(RuntimeError, match="ZeroDivisionError"):
        pull(face, (0, 0, 0), shape_key="New", carry=True)
    assert (state(face), state(eye)) == before


def test_any_world_offsets_can_be_written_to_a_posed_mesh(face):
    rig(face)
    before = shown(face)
    vertices = np.arange(0, len(FLAT), 3)
    moves = np.random.default_rng(0).normal(size=(len(vertices), 3)) * 0.1
    with Edit(face, "Eased") as edit:
        cage = Cage(face)
        assert_allclose(cage.world_points(), before, atol=1e-6)
        edit.write(vertices, np.einsum("kij,kj->ki", cage.to_mesh(vertices), moves))
    assert_allclose((shown(face) - before)[vertices], moves, atol=2e-5)


def test_a_shared_mesh_is_pointed_out_and_moved_once(face, scene, capfd):
    twin = bpy.data.objects.new("Twin", face.data)
    scene.collection.objects.link(twin)
    activate(face, twin)
    _, moves = pull(face, (0, 0, 0), carry=True)
    assert_allclose(moves, BULGE, atol=1e-6)
    assert "Face shares its mesh with Twin" in capfd.readouterr().out


def test_linked_data_is_refused(face, scene, tmp_path, capfd):
    path = str(tmp_path / "library.blend")
    bpy.data.libraries.write(path, {face.data})
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.meshes = ["Face"]
    linked = bpy.data.objects.new("Linked", wanted.meshes[0])
    scene.collection.objects.link(linked)
    before = state(linked)
    with pytest.raises(RuntimeError, match="linked from another file"):
        pull(activate(linked), (0, 0, 0))
    pull(activate(face, linked), (0, 0, 0), carry=True)
    assert "Linked was not carried" in capfd.readouterr().out
    assert state(linked) == before

"""Left and right: Mirror X on a scanned head, and splitting a slider."""

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.spatial import cKDTree

from support import meshes
from support.sculpting import (
    activate,
    add_key,
    import_model,
    key_of,
    mesh_object,
    offsets,
    pull,
    shown,
    state,
)


@pytest.fixture
def face():
    """Its plane of symmetry is X = 0.5."""
    return mesh_object(*meshes.moved(meshes.grid(2.0, 16), meshes.pose((0.5, 0, 0))), "Face")


def lifted(obj, name, value=0.0):
    key = add_key(obj, name, (0.02, 0, 0.1))
    key.slider_min, key.slider_max, key.value = -2, 3, value
    return key


@pytest.mark.geometry
def test_a_scanned_head_is_mirrored_and_split_at_its_nose():
    head = import_model("head_lee_perry_smith.glb")
    rest = shown(head)
    nose = rest[rest[:, 1].argmin()]
    assert nose[0] < -0.08
    _, moves = pull(head, nose + (0.9, 0.6, -0.2), (0.1, -0.2, 0.1), 0.6, mirror=True, shape_key="Cheeks")
    left, lengths = rest[:, 0] > nose[0], np.linalg.norm(moves, axis=1)
    apart, partner = cKDTree(rest).query((rest - nose) * (-1, 1, 1) + nose)
    paired = (apart < 0.02) & (lengths > 0)
    assert paired.sum() > 20 and lengths[~left].max() > 0.95 * lengths[left].max()
    assert np.abs(moves[partner] * (-1, 1, 1) - moves)[paired].max() < 0.1 * lengths.max()

    bpy.ops.elbowroom.split_slider()
    assert_allclose(offsets(head, "Cheeks.L") + offsets(head, "Cheeks.R"), offsets(head, "Cheeks"), atol=1e-6)
    aside = np.abs(rest[:, 0] - nose[0]) > 0.45
    assert (
        not offsets(head, "Cheeks.L")[~left & aside].any()
        and not offsets(head, "Cheeks.R")[left & aside].any()
    )
    _, moves = pull(head, nose, (0.2, -0.2, 0), 0.5, mirror=True, shape_key="Nose")
    assert np.abs(moves[:, 0]).max() < 0.002 and moves[:, 1].min() < -0.19


@pytest.mark.parametrize("blend", [0, 0.25, 1])
def test_the_halves_add_up_meet_on_the_centre_line_and_take_over_the_value(face, blend):
    x = shown(face)[:, 0] - 0.5
    base = add_key(face, "Base", (0, 0.3, 0), 0.25)
    lifted(face, "Smile", -1.5).relative_key = base
    before, whole = shown(face), offsets(face, "Smile")
    assert bpy.ops.elbowroom.split_slider(slider="Smile", blend=blend) == {"FINISHED"}
    left, right = offsets(face, "Smile.L"), offsets(face, "Smile.R")
    assert_allclose(left + right, whole, atol=1e-6)
    assert_allclose(shown(face), before, atol=1e-6)
    share = left[:, 2] / 0.1
    assert_allclose(share[x == 0], 0.5, atol=1e-3)
    assert ((share > 1e-5) & (share < 1 - 1e-5)).tolist() == (np.abs(x) < max(blend, 0.01)).tolist()
    assert (share[x > 0] > 0.5).all() and (offsets(face, "Smile") == whole).all()
    assert [(k.value, k.slider_min, k.slider_max) for k in face.data.shape_keys.key_blocks[2:]] == [
        (0, -2, 3),
        (-1.5, -2, 3),
        (-1.5, -2, 3),
    ]


def test_carried_meshes_are_split_at_the_same_plane_and_follow(face):
    eye = mesh_object(*meshes.grid(0.1, 2), "Eye")
    eye.location = (-0.3, 0, 0.02)
    activate(face, eye)
    pull(face, (1.25, 0, 0), radius=0.4, mirror=True, carry=True, shape_key="Brow")
    raised = shown(eye)
    bpy.ops.elbowroom.split_slider()
    assert raised[:, 2].min() > 0.5 and not offsets(eye, "Brow.L").any()
    assert_allclose(shown(eye), raised, atol=1e-6)
    key_of(face, "Brow.R").value = 0
    assert_allclose(shown(eye)[:, 2], 0.02, atol=1e-6)
    activate(eye)
    with pytest.raises(RuntimeError, match="Split that one"):
        bpy.ops.elbowroom.split_slider(slider="Brow")


def test_an_animated_slider_plays_on_and_an_empty_one_is_refused(face):
    lifted(face, "Smile", 0.5).keyframe_insert("value", frame=1)
    before = shown(face)
    bpy.ops.elbowroom.split_slider(slider="Smile")
    bpy.context.scene.frame_set(2)
    assert_allclose(shown(face), before)
    bpy.ops.elbowroom.add_slider()
    unchanged = state(face)
    with pytest.raises(RuntimeError, match="nothing to split"):
        bpy.ops.elbowroom.split_slider()
    assert state(face) == unchanged

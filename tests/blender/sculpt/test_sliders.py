import subprocess
import sys

import bpy
import numpy as np
import pytest
from numpy.testing import assert_allclose

from support.sculpting import (
    UP,
    activate,
    add_key,
    key_of,
    mesh_object,
    nearest,
    offsets,
    pull,
    shown,
    state,
    values,
)
from support.sheets import sheet, smooth_falloff

# It leaves abruptly, because the bpy 4.2 module crashes at exit once it has exported glTF.
EXPORT_WITHOUT_THE_ADDON = """
import bpy, os, sys
bpy.ops.wm.open_mainfile(filepath=f"{sys.argv[1]}/face.blend", use_scripts=False)
key = bpy.data.objects["Face"].data.shape_keys.key_blocks["Cheek"]
key.value = -0.5
bpy.context.view_layer.update()
follows = bpy.data.objects["Eye"].data.shape_keys.key_blocks["Cheek"].value == -0.5
bpy.ops.export_scene.gltf(filepath=f"{sys.argv[1]}/face.glb")
os._exit(0 if follows else 1)
"""


@pytest.fixture
def parts():
    """A face, an eye within reach of its centre, and a tooth out of reach."""
    vertices, triangles = sheet(2)
    eye = mesh_object(vertices * 0.1, triangles, "Eye")
    tooth = mesh_object(vertices * 0.1 + 5, triangles, "Tooth")
    return activate(mesh_object(*sheet(10), "Face"), eye, tooth), eye, tooth


def slider_values(obj):
    return {key.name: key.value for key in obj.data.shape_keys.key_blocks[1:]}


def test_a_slider_is_sculpted_into_and_runs_both_ways(parts):
    face = parts[0]
    flat = shown(face)
    bpy.ops.elbowroom.add_slider(name="Nose 코")
    _, moves = pull(face, (0, 0, 0))
    key_of(face, "Nose 코").value = -1
    assert_allclose(shown(face), flat - moves, atol=1e-6)
    bpy.ops.elbowroom.reset_sliders()
    assert_allclose(shown(face), flat)
    bpy.ops.elbowroom.sculpt_slider(slider="Nose 코")
    assert_allclose(shown(face), flat + moves)


def test_one_slider_drives_the_carried_meshes(parts):
    face, eye, tooth = parts
    rest = shown(eye)
    pull(face, (0, 0, 0), shape_key='Brow "left"', carry=True)
    moves = shown(eye) - rest
    assert moves[:, 2].min() > 0.5 and tooth.data.shape_keys is None
    key = face.active_shape_key
    key.name, key.value = "Brow", -0.5
    assert_allclose(shown(eye), rest - moves / 2, atol=1e-6)

    # Sculpting the follower raises the slider that it follows, and makes no loop of drivers.
    bpy.ops.elbowroom.grab_vertex(location=(0, 0, -0.5), target=(0, 0, 1))
    key.value = 0.5
    activate(eye, face)
    bpy.ops.elbowroom.grab_vertex(location=shown(eye)[4], target=(0, 0, 2), carry=True)
    assert key.value == 1 and shown(eye)[4, 2] == pytest.approx(2)
    assert face.data.shape_keys.animation_data is None

    activate(face)
    bpy.ops.elbowroom.remove_slider(slider="Brow")
    assert "Brow" not in slider_values(face) and not slider_values(eye)
    assert not eye.data.shape_keys.animation_data.drivers
    assert_allclose(shown(eye), rest)


def test_randomizing_repeats_by_seed_and_keeps_to_each_range(parts):
    face = parts[0]
    add_key(face, "Imported", UP)
    for name in "ABCDEFGH":
        bpy.ops.elbowroom.add_slider(name=name)
    results = []
    for seed in 1, 2, 1:
        bpy.ops.elbowroom.randomize_sliders(seed=seed)
        results.append(slider_values(face))
    assert results[0] == results[2] != results[1]
    assert -1 < min(results[0].values()) < 0 < results[0]["Imported"] < 1
    bpy.ops.elbowroom.remove_slider(slider="A")
    bpy.ops.elbowroom.randomize_sliders(seed=1, amount=0.5)
    assert key_of(face, "H").value == pytest.approx(results[0]["H"] / 2)


def test_a_slider_works_without_the_addon_and_survives_gltf(parts, tmp_path):
    face, eye, _ = parts
    pull(face, (0, 0, 0), (0.1, 0.2, 0.3), shape_key="Cheek", carry=True)
    exported = {obj.name: (values(obj.data.vertices), offsets(obj, "Cheek")) for obj in (face, eye)}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "face.blend"))
    subprocess.run([sys.executable, "-c", EXPORT_WITHOUT_THE_ADDON, tmp_path], check=True)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.gltf(filepath=str(tmp_path / "face.glb"))
    for name, (rest, moves) in exported.items():
        obj = bpy.data.objects[name]
        origins = [nearest(rest, point) for point in values(key_of(obj, "Basis").data)]
        assert moves.any()
        assert_allclose(offsets(obj, "Cheek"), moves[origins], atol=1e-6)


@pytest.mark.parametrize("damping", [0, 6])
def test_a_baked_poke_is_a_damped_oscillation_that_ends_at_rest(parts, scene, damping):
    face, eye, _ = parts
    flat, eye_at_rest = shown(face), shown(eye)
    scene.frame_set(10)
    bpy.ops.elbowroom.poke(radius=0.5, depth=0.4, stiffness=100, damping=damping, bake=True, carry=True)
    dent = -0.2 * smooth_falloff(np.linalg.norm(flat, axis=1), 0.5)
    rate = np.sqrt(100 - damping**2 / 4)
    for frame in range(10, 40, 3):
        scene.frame_set(frame)
        time = (frame - 10) / scene.render.fps
        swing = np.exp(-damping / 2 * time) * (np.cos(rate * time) + damping / 2 / rate * np.sin(rate * time))
        assert_allclose(shown(face)[:, 2], dent * swing, atol=1e-6)
        assert shown(eye)[4, 2] == pytest.approx(-0.2 * swing, abs=1e-6)
    for frame in 9, 300:
        scene.frame_set(frame)
        assert_allclose(shown(face), flat)
        assert_allclose(shown(eye), eye_at_rest)
    assert face.active_shape_key_index == 0


def test_a_poke_that_is_not_baked_leaves_nothing(parts):
    before = state(parts[0])
    bpy.ops.elbowroom.poke(radius=0.5)
    assert state(parts[0]) == before


def bake_poke(**options):
    bpy.ops.elbowroom.poke(location=(0, 0, 0), radius=0.5, bake=True, **options)


def test_a_removed_slider_does_not_leave_its_keyframes_to_the_next():
    face = mesh_object(*sheet(8))
    bake_poke()
    bake_poke()
    bpy.ops.elbowroom.remove_slider(slider="Poke 1")
    bpy.ops.elbowroom.add_slider(name="Poke 1")
    bpy.context.scene.frame_set(500)
    assert (key_of(face, "Poke 1").value, key_of(face, "Poke 2").value) == (1, 0)


def test_keyframes_that_another_mesh_plays_are_kept():
    face = mesh_object(*sheet(8))
    bake_poke()
    twin = mesh_object(*sheet(2), name="Twin")
    twin.data = face.data.copy()
    playing, animation = face.data.shape_keys.animation_data, twin.data.shape_keys.animation_data
    animation.action = playing.action
    activate(face)
    bpy.ops.elbowroom.remove_slider(slider="Poke 1")
    bpy.context.scene.frame_set(500)
    assert key_of(twin, "Poke 1").value == 0


def test_a_poke_does_not_inherit_the_keyframes_of_a_key_deleted_by_hand():
    face = mesh_object(*sheet(8))
    bake_poke()
    face.shape_key_remove(key_of(face, "Poke 1"))
    bpy.context.scene.frame_set(500)
    bake_poke()
    bpy.context.scene.frame_set(1)
    assert not shown(face)[:, 2].any()

"""Measure Gap, against closed forms."""

import bpy
import numpy as np
import pytest

from elbowroom.blender_addon.features.live import ruler
from support import meshes
from support.clash_scenes import collection_of, cube, instance, our_handlers, select
from support.move_scenes import adopt, empty, mesh_object


def measure(*objects):
    select(*objects)
    assert bpy.ops.elbowroom.measure_gap() == {"FINISHED"}
    return now()


def now():
    ruler.shown_in(bpy.context).settle()
    return ruler.shown_in(bpy.context).finding


@pytest.mark.parametrize("distance", [2.5, 40, 30_000])
def test_the_closest_points_at_any_distance(distance):
    found = measure(cube("A"), cube("B", (distance,) * 3))
    assert found.gap == pytest.approx(np.sqrt(3) * (distance - 2))
    assert np.sort([found.point_a, found.point_b], axis=0) == pytest.approx(
        np.outer([1, distance - 1], [1] * 3)
    )


def test_it_uses_the_true_shape_and_the_scenes_units(scene, capfd):
    scene.unit_settings.scale_length, scene.unit_settings.length_unit = 0.001, "MILLIMETERS"
    cube("Between", (0.5, 0, 0), size=0.1)
    measure(mesh_object("Sleeve", meshes.sleeve(1, 2, 1, 4)), mesh_object("Rod", meshes.rod(0.5, 3, 4)))
    assert "gap 0.3536 mm" in capfd.readouterr().out


def test_a_clash_is_not_given_as_a_gap(capfd):
    assert measure(cube("A"), cube("B", (1.7, 0, 0))).verdict == "penetrating"
    assert "penetrating" in capfd.readouterr().out


@pytest.mark.parametrize("seed", range(3))
def test_instances_and_the_children_of_an_empty(seed):
    left, right = np.random.default_rng(seed).uniform(0, 20, (2, 12, 3)).astype(np.float32)
    kit = collection_of("Kit", *(cube("Left", place, size=0.5) for place in left), in_scene=False)
    root = empty("Root")
    for place in right:
        adopt(root, cube("Right", place, size=0.5))
    expected = np.linalg.norm(np.maximum(np.abs(left[:, None] - right) - 0.5, 0), axis=2).min()
    assert measure(instance(kit, "Placed"), root).gap == pytest.approx(expected, abs=1e-5)


def test_it_follows_moves_edits_hiding_and_undo():
    first, second = cube("A"), cube("B", (5, 0, 0))
    measure(first, second)
    select()
    second.location.x = 7
    assert now().gap == pytest.approx(5)
    first.modifiers.new("Array", "ARRAY")
    assert now().gap == pytest.approx(3)
    second.hide_set(True)
    assert now() is None and not ruler._compose(bpy.context)
    second.hide_set(False)
    bpy.ops.ed.undo_push()
    bpy.data.objects.remove(second)
    bpy.ops.ed.undo_push()
    assert now() is None
    bpy.ops.ed.undo()
    assert now().gap == pytest.approx(3)
    bpy.ops.elbowroom.clear_gap()
    assert not our_handlers() and not ruler._overlay.is_on


def test_selections_that_cannot_be_measured_say_why():
    box = cube("A")
    with pytest.raises(RuntimeError, match="exactly two"):
        measure(box)
    with pytest.raises(RuntimeError, match="Empty has no faces"):
        measure(box, empty("Empty"))
    assert not our_handlers()

"""The overlay's bounds follow the scene, and do no more work than a change calls for."""

import math

import bpy
import numpy as np
import pytest

from elbowroom import core
from elbowroom.blender_addon.features.bounds import live, picture
from elbowroom.blender_addon.features.bounds.fitter import ACTIVE, WHOLE
from elbowroom.blender_addon.scene import instances
from elbowroom.blender_addon.scene.bounds import arrangement, subjects
from elbowroom.blender_addon.scene.bounds.kinds import excess_of
from elbowroom.blender_addon.ui.drawing.view import Projection
from support.bounds_scenes import KINDS, add_bounds, count_calls, world_points
from support.clash_scenes import add, collection_of, cube, instance, link, our_handlers, scatter, select


@pytest.fixture(autouse=True)
def switched_off(empty_file):
    yield
    live.stop()


@pytest.fixture
def calls(monkeypatch):
    calls = []
    for module, name in (
        (arrangement, "fit_job"),
        (subjects, "point_bounds_job"),
        (instances, "geometry_of"),
        (picture, "segments_of"),
    ):
        count_calls(module, name, calls, monkeypatch.setattr)
    return calls


def show(*kinds, **settings):
    for name, value in settings.items():
        setattr(bpy.context.scene.elbowroom_bounds, name, value)
    for kind in kinds:
        setattr(bpy.context.window_manager.elbowroom_show_bounds, kind.lower(), True)


def drawn():
    """What a viewport would be given, once all work is done."""
    bpy.context.view_layer.update()
    while live.fitter_of(bpy.context).is_busy:
        live.picture_of(bpy.context)
    return live.picture_of(bpy.context).lines


def bound_of(key, kind):
    drawn()
    fitter = live.fitter_of(bpy.context)
    return fitter.current(fitter.entries[getattr(key, "session_uid", key)].subjects[0], kind)


def drawn_points(kind=None):
    chosen = [lines for lines in drawn() if kind is None or lines.color == picture.COLORS[kind]]
    return np.concatenate([np.empty((0, 3)), *(lines.segments.reshape(-1, 3) for lines in chosen)])


def assert_true_to(obj):
    points = world_points(obj)
    fits = core.AABB.from_points, core.oriented_bounds, core.bounding_sphere, core.bounding_capsule
    for kind, fit in zip(KINDS, (*fits, core.bounding_hull), strict=True):
        bound = bound_of(obj, kind)
        assert bound.volume == pytest.approx(fit(points).volume, rel=1e-2 if kind == "CAPSULE" else 1e-4)
    for kind in "AABB", "OBB":
        bound = bound_of(obj, kind)
        assert core.OBB(bound.center, bound.matrix[:3, :3], bound.extents + 1e-5).contains(points).all()


def test_the_active_object_shows_what_eight_corners_cost():
    ball = add(bpy.ops.mesh.primitive_uv_sphere_add, "Ball", rotation=(0, 0, math.pi / 4))
    show("AABB")
    live.fitter_of(bpy.context, with_active=True)
    assert 2 * bound_of(ACTIVE, "AABB").extents == pytest.approx([2, 2, 2], abs=1e-5)
    assert 2 * bound_of(ACTIVE, "EIGHT_CORNER").extents == pytest.approx([8**0.5, 8**0.5, 2], abs=1e-5)
    assert excess_of(bound_of(ACTIVE, "EIGHT_CORNER"), bound_of(ACTIVE, "AABB")) == (
        pytest.approx(1, abs=1e-5),
        "volume",
    )
    ball.scale.x = 2
    assert 2 * bound_of(ACTIVE, "AABB").extents[:2] == pytest.approx([3.162, 3.162], rel=5e-3)
    assert bound_of(ACTIVE, "SPHERE").radius == pytest.approx(2)


def test_moves_refit_nothing_and_edits_do(calls):
    head = add(bpy.ops.mesh.primitive_monkey_add, "Head")
    head.scale = (1, 2, 3)
    show(*KINDS)
    assert_true_to(head)
    calls.clear()
    head.location = (30, 2, 1)
    assert_true_to(head)
    assert set(calls) == {"segments_of"}
    head.rotation_euler, head.scale = (1, 2, 3), (-2, 4, 6)
    assert_true_to(head)
    assert set(calls) == {"segments_of", "point_bounds_job"}
    head.scale.y = 1
    assert_true_to(head)
    assert calls.count("fit_job") == 3  # The hull only stretches.
    head.modifiers.new("Array", "ARRAY")
    assert_true_to(head)
    head.data.vertices[0].co.z = 5
    assert_true_to(head)


def test_edit_mode_and_playback(scene):
    box = cube("Box")
    show("OBB")
    drawn()
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.resize(value=(3, 1, 1))
    assert bound_of(box, "OBB").extents == pytest.approx([3, 1, 1])
    bpy.ops.object.mode_set(mode="OBJECT")
    box.shape_key_add()
    key = box.shape_key_add()
    for point in key.data:
        point.co.z *= 5
    for frame, value in (1, 0), (10, 1):
        key.value = box.location.y = value
        key.keyframe_insert("value", frame=frame)
        box.keyframe_insert("location", frame=frame)
    for frame, extents, y in (1, [3, 1, 1], 0), (10, [5, 3, 1], 1):
        scene.frame_set(frame)
        assert bound_of(box, "OBB").extents == pytest.approx(extents)
        assert bound_of(box, "OBB").center == pytest.approx([0, y, 0])


def test_of_a_thousand_objects_only_the_moved_one_is_recomputed(calls):
    first = cube("Box")
    for number in range(999):
        last = link(first.copy())
        last.location, last.rotation_euler = (3 * number + 3, 0, 0), (number, 1, 2)
    show("AABB", "OBB", scope="VISIBLE")
    before = drawn()
    assert len(drawn_points()) == 1000 * 2 * 24 and calls.count("fit_job") == 1
    calls.clear()
    assert drawn() == before and not calls
    last.rotation_euler.x += 1
    assert len(set(drawn()) - set(before)) == 2  # The lines of two kinds, in one bundle.
    assert sorted(calls) == ["point_bounds_job", "segments_of", "segments_of"]


def test_instances_follow_their_instancer_and_their_source(calls):
    part = cube("Part", (5, 0, 0))
    room = instance(collection_of("Kit", cube("Base"), part, in_scene=False), "Room")
    scattered = scatter(cube("Scatter"))
    show("OBB", scope="VISIBLE")
    assert bound_of(scattered, "OBB").extents == pytest.approx([1.5] * 3)
    calls.clear()
    room.location, room.rotation_euler = (100, 20, 3), (1, 2, 3)
    assert bound_of(room, "OBB").extents == pytest.approx([3.5, 1, 1]) and "fit_job" not in calls
    part.location.x = 7
    assert bound_of(room, "OBB").extents == pytest.approx([4.5, 1, 1], rel=1e-5)


def test_groupings(calls):
    row, other = cube("Row"), cube("Other", (0, 5, 0))
    row.modifiers.new("Array", "ARRAY").relative_offset_displace = (2, 0, 0)
    select(row, other)
    for group, boxes in ("OBJECT", 2), ("PART", 3), ("WHOLE", 1):
        show("AABB", "SPHERE", group=group)
        assert len(drawn_points("AABB")) == 24 * boxes
    calls.clear()
    bpy.ops.transform.translate(value=(1, 2, 3))
    assert bound_of(WHOLE, "AABB").center == pytest.approx([3, 4.5, 3]) and "fit_job" not in calls
    select(other)
    assert bound_of(WHOLE, "SPHERE").radius == pytest.approx(3**0.5)


def test_labels_are_in_scene_units_and_only_on_what_looks_large(scene):
    cube("Speck")
    cube("Box").scale = (125, 50, 0)
    scene.unit_settings.scale_length, scene.unit_settings.length_unit = 0.001, "MILLIMETERS"
    show("AABB", scope="VISIBLE")
    drawn()
    for half_width, texts in (200, ["250 mm", "100 mm"]), (5, ["2 mm"] * 3):
        view = Projection(np.diag([1 / half_width] * 3 + [1]), 800, 800, 1.0)
        assert [label.texts[0] for label in live.picture_of(bpy.context).labels(view, scene)] == texts


def test_nothing_stale_is_drawn():
    box = cube("Box")
    show("AABB", scope="VISIBLE")
    add_bounds(box, kind="SPHERE")
    assert len(drawn_points()) == 24
    bpy.ops.ed.undo_push()
    for hidden in True, False:
        box.hide_set(hidden)
        assert len(drawn_points()) == 24 * (not hidden)
    box.name, box.location.x = "Renamed", 5
    assert drawn_points()[:, 0].max() == 6
    box.data.vertices[0].co.x = math.nan
    assert not len(drawn_points())
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    assert drawn_points()[:, 0].max() == 1
    bpy.data.objects.remove(bpy.data.objects["Box"])
    assert not len(drawn_points())
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    assert len(drawn_points()) == 24


def test_handlers_exist_only_while_something_is_shown():
    assert not our_handlers()
    show("HULL")
    assert our_handlers()
    bpy.context.window_manager.elbowroom_show_bounds.hull = False
    assert not our_handlers()

"""The overlay's bounds follow the scene, and do no more work than a change calls for."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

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


@pytest.mark.parametrize("scale", [(1, 2, 3), (-1, 2, 0.5), (2, 1, 0)])
@pytest.mark.parametrize("parent_scale", [(1, 1, 1), (1, 3, 1)], ids=["square", "sheared"])
def test_the_local_box_is_blenders_and_the_eight_corner_box_holds_it(scale, parent_scale):
    parent = cube("Parent")
    head = add(bpy.ops.mesh.primitive_monkey_add, "Head", (4, 5, 6), rotation=(0.3, 0.5, 0.9))
    head.data.transform(Matrix.Translation((1, 2, 3)))
    head.parent, head.scale, parent.scale = parent, scale, parent_scale
    show("LOCAL", "EIGHT_CORNER")
    for x in 4, 40:
        head.location.x = x
        points = drawn_points("LOCAL")
        corners = np.array([head.matrix_world @ Vector(corner) for corner in head.bound_box])
        distances = np.linalg.norm(points[:, None] - corners, axis=2)
        assert max(distances.min(axis=0).max(), distances.min(axis=1).max()) < 1e-4
        assert 2 * bound_of(head, "EIGHT_CORNER").extents == pytest.approx(np.ptp(points, axis=0), abs=1e-4)
    box = bound_of(head, "LOCAL")
    assert 2 * box.extents == pytest.approx(head.dimensions, abs=1e-4)
    volume = np.ptp(head.bound_box, axis=0).prod() * abs(head.matrix_world.determinant())
    assert box.volume == pytest.approx(volume, abs=1e-4)
    view = Projection(np.diag([0.02, 0.02, 0.02, 1]), 8000, 8000, 1.0)
    _, centre, letters = live.picture_of(bpy.context).axes(view)
    assert centre.positions[0] == pytest.approx(corners.mean(axis=0), abs=1e-4) and letters.texts == "XYZ"
    for tip, axis in zip(letters.positions, np.array(head.matrix_world)[:3, :3].T, strict=True):
        along = tip - box.center
        assert along @ axis == pytest.approx(np.linalg.norm(along) * np.linalg.norm(axis), abs=1e-4)


def test_a_local_box_holds_instances_along_their_owners_axes():
    pair = collection_of("Pair", cube("Left", (-3, 0, 0)), cube("Right", (3, 0, 0)))
    bpy.data.objects["Left"].rotation_euler.z = math.pi / 4
    owner = instance(pair, "Owner")
    owner.rotation_euler = (0.4, 0.2, 1)
    select(owner)
    show("LOCAL")
    assert 2 * bound_of(owner, "LOCAL").extents == pytest.approx([7 + 2**0.5, 8**0.5, 2], abs=1e-5)


@pytest.mark.parametrize("distance", [3, math.inf])
def test_a_smooth_hull_is_drawn_as_its_outline(distance):
    add(bpy.ops.mesh.primitive_ico_sphere_add, "Ball", subdivisions=5, rotation=(1, 2, 3))
    show("HULL")
    assert not len(drawn_points())
    matrix = np.eye(4)
    matrix[3, 2] = -1 / distance  # From above.
    (lines,) = live.picture_of(bpy.context).outlines(Projection(matrix, 800, 800, 1.0))
    assert lines.segments[..., 2] == pytest.approx(1 / distance, abs=0.06)
    length = np.linalg.norm(np.diff(lines.segments[..., :2], axis=1), axis=2).sum()
    assert length == pytest.approx(2 * math.pi * (1 - distance**-2) ** 0.5, rel=0.05)


@pytest.mark.parametrize(
    ("shape", "vertices", "edges"), [("cylinder", 8, 24), ("cylinder", 64, 128), ("circle", 200, 200)]
)
def test_a_hull_keeps_its_sharp_edges(shape, vertices, edges):
    add(getattr(bpy.ops.mesh, f"primitive_{shape}_add"), "Shape", vertices=vertices)
    show("HULL")
    assert len(drawn_points()) == 2 * edges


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
    for half_width, texts in (200, ["X 250 mm", "Y 100 mm"]), (5, ["X 2 mm", "Y 2 mm", "Z 2 mm"]):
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

"""The reader's cache, its slices and its watcher."""

import gc
import weakref

import bpy
import numpy as np
import pytest

from elbowroom.blender_addon.scene import instances
from elbowroom.blender_addon.scene.bodies import read_bodies
from elbowroom.blender_addon.scene.changes import Watcher
from elbowroom.blender_addon.scene.instances import read_instances
from elbowroom.core.base import finish
from support.clash_scenes import add, collection_of, cube, instance, linked_copy, our_handlers, scatter


def shapes(*arguments, **options):
    reading = finish(read_bodies(*arguments, **options))
    return reading, {body.name: body.shape for body in reading.bodies}


@pytest.mark.parametrize("view", ["MESH", "HULL"])
@pytest.mark.parametrize("parts", [False, True])
def test_equal_geometry_is_one_shape_until_it_changes(view, parts):
    first = cube("A")
    linked_copy(first, "B", (5, 0, 0))
    other = cube("C", (9, 0, 0))
    _kept, before = shapes(view, parts=parts)
    assert before["A"] is before["B"] is before["C"]
    first.location.z = 3
    other.data.vertices[0].co.x -= 1
    _, after = shapes(view, parts=parts)
    assert after["A"] is after["B"] is before["A"] is not after["C"]


@pytest.mark.parametrize("view", ["MESH", "HULL"])
def test_loose_parts_are_found_in_slices_and_a_canceled_search_is_not_kept(view):
    row = cube("Row", size=0.777).modifiers.new("Array", "ARRAY")
    row.count, row.relative_offset_displace = 12, (2, 0, 0)
    _kept = finish(read_instances())
    job = read_bodies(view, parts=True)
    stage = "Finding loose parts" if view == "MESH" else "Preparing hulls"
    assert any(progress.stage == stage and progress.fraction > 0.5 for progress in job)
    job.close()
    assert len(shapes(view, parts=True)[1]) == 12


def test_new_faces_on_the_same_points_are_noticed():
    obj = cube("A")
    _kept, before = shapes()
    obj.data.flip_normals()
    obj.data.update()
    assert not np.array_equal(shapes()[1]["A"].triangles, before["A"].triangles)


@pytest.mark.parametrize("fill", ["TRIFAN", "NGON"])
def test_triangles_are_those_that_blender_draws(fill):
    mesh = add(bpy.ops.mesh.primitive_cone_add, "Cone", end_fill_type=fill).data
    drawn = [list(each.vertices) for each in mesh.loop_triangles]
    assert shapes()[1]["Cone"].triangles.tolist() == drawn


def test_the_cache_holds_nothing_that_no_result_uses():
    cube("A", size=1.234)
    geometry = weakref.ref(finish(read_instances())[0].geometry)
    gc.collect()
    assert geometry() is None


def test_placements_know_their_objects_and_keep_faceless_points():
    rock, wire = cube("Rock"), add(bpy.ops.mesh.primitive_circle_add, "Wire", vertices=7)
    field = scatter(add(bpy.ops.mesh.primitive_plane_add, "Field", (0, 0, 5)), rock)
    found = {each.name: each for each in finish(read_instances({field.session_uid, wire.session_uid}))}
    assert sorted(found) == [*(f"Field > Rock #{number}" for number in range(1, 5)), "Wire"]
    last = found["Field > Rock #4"]
    assert (last.owner, last.source) == (field.session_uid, rock.session_uid)
    assert last.matrix[:3, 3].tolist() == [1, 1, 5]
    assert found["Wire"].geometry.points.shape == (7, 3)


def test_hollow_names():
    instance(collection_of("Kit", cube("Room"), cube("Chair"), in_scene=False), "House")

    def hollow(*names):
        return sorted(body.name for body in shapes(hollow=names)[0].bodies if body.hollow)

    assert hollow() == []
    assert hollow("Room") == hollow("House > Room") == ["House > Room"]
    assert hollow("House") == ["House > Chair", "House > Room"]


@pytest.fixture
def paused_reading(monkeypatch):
    monkeypatch.setattr(instances, "_SLICE_SECONDS", 0.0)
    for number in range(5):
        cube(f"Cube {number}", (3 * number, 0, 0))
    job = read_instances()
    next(job), next(job)
    return job


def test_a_reading_in_slices_is_whole(paused_reading):
    assert [each.matrix[0, 3] for each in finish(paused_reading)] == [0, 3, 6, 9, 12]
    assert not our_handlers()


def test_a_change_between_slices_starts_the_reading_again(paused_reading):
    bpy.data.objects.remove(bpy.data.objects["Cube 0"])
    bpy.data.objects["Cube 1"].location.x = 4
    assert [each.matrix[0, 3] for each in finish(paused_reading)] == [4, 6, 9, 12]


def test_a_cancelled_reading_leaves_no_handler(paused_reading):
    assert our_handlers()
    paused_reading.close()
    assert not our_handlers()


def test_the_watcher_tells_moves_from_changes_of_shape(scene):
    mover, seat = cube("Mover"), cube("Seat")
    kit = collection_of("Kit", seat, in_scene=False)
    copy = instance(kit, "Copy")
    for frame in 1, 10:
        mover.location.x = frame
        mover.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    heard = []
    watcher = Watcher(heard.append)
    watcher.start()
    try:
        scene.frame_set(5)
        assert (heard[-1].moved, heard[-1].reshaped) == ({mover.session_uid}, set())
        seat.data.vertices[0].co.x = 3
        bpy.context.view_layer.update()
        assert heard[-1].reshaped == {seat.session_uid, copy.session_uid}
    finally:
        watcher.stop()
    assert not our_handlers()


def test_a_watcher_that_stops_itself_does_not_rob_other_handlers():
    heard = []
    watcher = Watcher(lambda changes: watcher.stop())
    watcher.start()
    bpy.app.handlers.depsgraph_update_post.append(lambda *_: heard.append(True))
    try:
        bpy.context.scene.frame_end = 7
        bpy.context.view_layer.update()
        assert heard
    finally:
        bpy.app.handlers.depsgraph_update_post.pop()
        watcher.stop()
    assert not our_handlers()

"""A tracker that starts from stored fingerprints knows which bodies have changed since they were taken."""

import json

import bpy
import pytest

from elbowroom import core
from elbowroom.blender_addon.scene.fingerprints import fingerprint
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.blender_addon.scene.tracker import SceneTracker
from elbowroom.core.base import finish
from support.clash_scenes import collection_of, cube, instance, our_handlers, select

NAMES = ["Same", "Moved", "Edited", "Gone", "Kit > Seat"]


def stale(tracker):
    return [name for name in NAMES if tracker.is_stale(name)]


@pytest.mark.parametrize("shape", ["MESH", "HULL"])
def test_fingerprints_outlast_the_session(shape, tmp_path):
    for number, name in enumerate(NAMES[:4]):
        cube(name, (3 * number, 0.1, 0)).rotation_euler = (1, 2, 3)
    instance(collection_of("Parts", cube("Seat"), in_scene=False), "Kit")
    request = Request(Scope("VISIBLE"), shape)
    first = SceneTracker(request)
    finish(first.read())
    stored = json.dumps(first.fingerprints())
    del first
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "saved.blend"))
    bpy.ops.wm.open_mainfile(filepath=bpy.data.filepath)

    tracker = SceneTracker(request, stored=json.loads(stored))
    tracker.start()
    assert stale(tracker) == NAMES, "nothing is taken for unchanged before it has been read"
    tracker.settle()
    assert stale(tracker) == [] and not tracker.is_outdated
    objects = bpy.data.objects
    objects["Moved"].location.z = 1e-4
    objects["Edited"].data.vertices[0].co.x = -2
    objects.remove(objects["Gone"])
    tracker.settle()
    assert stale(tracker) == ["Moved", "Edited", "Gone"]
    objects["Moved"].location.z = 0
    tracker.settle()
    assert stale(tracker) == ["Edited", "Gone"] and tracker.fingerprints() == json.loads(stored)
    tracker.stop()
    assert not our_handlers() and not tracker.is_working


def test_each_collision_shape_has_its_own_fingerprint():
    select(box := cube("Box"))
    bpy.ops.rigidbody.object_add()
    tracker, seen = SceneTracker(Request(Scope("VISIBLE"), "PHYSICS")), []
    for kind in "BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH", "BOX":
        box.rigid_body.collision_shape = kind
        finish(tracker.read())
        seen.append(tracker.fingerprints()["Box"])
    assert len(set(seen)) == 7 and seen[0] == seen[-1]


def test_an_animated_instancer_inside_an_instanced_collection_is_noticed(scene):
    inner = instance(collection_of("Nuts", cube("Nut"), in_scene=False), "Inner")
    instance(collection_of("Kit", inner, in_scene=False), "Outer")
    for frame in 2, 1:
        inner.location.x = frame
        inner.keyframe_insert("location", frame=frame)
    tracker = SceneTracker(Request(Scope("VISIBLE")))
    with tracker.starting():
        (nut,) = finish(tracker.read()).bodies
    for frame in 2, 1:
        scene.frame_set(frame)
        tracker.settle()
        assert tracker.is_stale(nut.name) == (frame == 2)
    tracker.stop()


def test_a_fingerprint_is_the_same_on_every_system():
    triangle = core.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    assert fingerprint(core.Body("A", triangle)) == "67df1b47e2fc26c0ffd6317b1133f7e3"

"""What the tracker and its fingerprints notice."""

import bpy
import pytest

from elbowroom import core
from elbowroom.blender_addon.scene.fingerprints import fingerprint
from elbowroom.blender_addon.scene.request import Request, Scope, resolve_scope
from elbowroom.blender_addon.scene.tracker import SceneTracker
from elbowroom.core.base import finish
from support.clash_scenes import collection_of, cube, instance, select


def test_each_collision_shape_has_its_own_fingerprint():
    select(box := cube("Box"))
    bpy.ops.rigidbody.object_add()
    tracker, seen = SceneTracker(Request(Scope("VISIBLE"), "PHYSICS")), []
    for kind in "BOX", "SPHERE", "CAPSULE", "CYLINDER", "CONE", "CONVEX_HULL", "MESH", "BOX":
        box.rigid_body.collision_shape = kind
        seen.append(fingerprint(*finish(tracker.read()).bodies))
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


@pytest.mark.parametrize("scope", ["VISIBLE", "SELECTED"])
@pytest.mark.parametrize("is_reshaped", [False, True])
def test_an_object_that_a_handler_puts_back_is_noticed(scene, scope, is_reshaped):
    select(box := cube("Box"))
    tracker = SceneTracker(Request(resolve_scope(bpy.context, scope)))
    with tracker.starting():
        finish(tracker.read())
    box.location.x = 5
    if is_reshaped:
        box.data.update()
    tracker.settle()
    bpy.app.handlers.frame_change_post.append(put_back := lambda *_: setattr(box, "location", (0, 0, 0)))
    try:
        scene.frame_set(2)
    finally:
        bpy.app.handlers.frame_change_post.remove(put_back)
    (body,) = finish(tracker.read()).bodies
    tracker.stop()
    assert body.matrix[0, 3] == 0


def test_a_fingerprint_is_the_same_on_every_system():
    triangle = core.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    assert fingerprint(core.Body("A", triangle)) == "67df1b47e2fc26c0ffd6317b1133f7e3"

"""Live, and the repeated scan that reads the scene the same way, each held to a scan from nothing."""

import bpy
import numpy as np
import pytest

from elbowroom import core
from elbowroom.blender_addon.features.live.follower import follower_of
from elbowroom.blender_addon.findings import overlay, store
from elbowroom.blender_addon.scene import instances
from elbowroom.core.base import finish
from elbowroom.core.scan import Scanner, scanner
from support import meshes
from support.clash_scenes import (
    add,
    collection_of,
    cube,
    instance,
    our_handlers,
    report,
    scan,
    scatter,
    select,
    verdicts,
)
from support.heaps import heap
from support.move_scenes import adopt, empty, floor, mesh_object


def go_live(**arguments):
    assert bpy.ops.elbowroom.live(tolerance=0.001, **arguments) == {"FINISHED"}


def catch_up():
    follower_of(bpy.context).catch_up()


def assert_as_a_fresh_scan():
    current = store.still()
    reading = finish(current.request.read())
    fresh = {(each.a, each.b): each for each in finish(current.request.scan(reading, Scanner()))}
    assert {pair: each.verdict for pair, each in current.findings.items()} == {
        pair: each.verdict for pair, each in fresh.items()
    }
    for pair, each in fresh.items():
        assert current.findings[pair].gap == pytest.approx(each.gap, abs=each.tolerance / 10)
        assert not current.is_stale(pair)
    assert {
        body.name: (body.shape, body.matrix.tobytes(), body.hollow) for body in current.reading.bodies
    } == {body.name: (body.shape, body.matrix.tobytes(), body.hollow) for body in reading.bodies}
    assert sorted(current.skipped) == sorted(reading.skipped)


def edits():
    """Builds an untidy scene, then changes one thing at each step, and says what."""
    floor()
    box, ring = cube("Box", (0, 0, 1)), mesh_object("Ring", meshes.torus(segments=12), (1.5, 0, 1))
    root, part, nut = empty("Root"), cube("Part", (0, 0, 0.4), size=1), cube("Nut", (0, 2, 0.1), size=0.5)
    adopt(root, ring)
    inner = instance(collection_of("Inner", nut, in_scene=False), "Nested")
    kit = collection_of("Kit", part, inner, in_scene=False)
    placed = instance(kit, "Placed", (4, 0, 0))
    rock = cube("Rock", (-6, 6, 3), size=0.8)
    scatter(cube("Field", (-5, 0, 1.2)), rock)
    text = add(bpy.ops.object.text_add, "Text", (0, 0, 1.5))
    add(bpy.ops.curve.primitive_bezier_circle_add, "Wire")
    yield "nothing"

    def setting(owner, name, value):
        setattr(owner, name, value)
        return f"{owner} {name}"

    yield setting(box, "location", (0.2, 0, 0.9))
    yield setting(root, "location", (1, 0, 0))
    yield setting(placed, "location", (3, 0, 0.2))
    yield setting(part, "location", (0, 0, 0))
    yield setting(inner, "location", (0, 1, -0.5))
    yield setting(part, "scale", (0, 1, 1))
    yield setting(part, "scale", (2, 1, 1))
    yield setting(part, "name", "Piece")
    yield setting(part, "hide_viewport", True)
    yield setting(part, "hide_viewport", False)
    yield setting(kit, "instance_offset", (0, 0, 0.3))
    yield setting(rock, "scale", (1, 1, 3))
    yield setting(text, "location", (0.1, 0, 1.4))
    yield setting(text.data, "extrude", 0.6)
    yield setting(bpy.data.objects["Wire"].data, "bevel_depth", 0.1)
    yield setting(box, "scale", (1, 0, 1))
    yield setting(box, "location", (0.3, 0, 0.9))
    yield setting(box, "scale", (1, 1, 1))
    yield setting(box, "name", "Crate")
    box.modifiers.new("Array", "ARRAY")
    yield "a modifier"
    box.hide_set(True)
    yield "hidden"
    box.hide_set(False)
    yield "shown"
    new = cube("New", (0.3, 0, 0.9), size=0.3)
    yield "added"
    box["elbowroom_hollow"] = True
    box.update_tag()
    yield "hollow"
    yield setting(new, "display_type", "WIRE")
    ring.modifiers.new("Cut", "BOOLEAN").object = new
    yield "a cutter"
    ring.modifiers.clear()
    yield "a cutter no more"
    yield setting(new, "name", "Placed > Piece")
    bpy.data.objects.remove(new)
    yield "deleted"
    collection_of("Layer", ring)
    yield "regrouped"
    layer = bpy.context.view_layer.layer_collection.children["Layer"]
    for name in "hide_viewport", "exclude":
        yield setting(layer, name, True)
        yield setting(layer, name, False)
    select(box)
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, -0.3))
    yield "in Edit Mode"
    bpy.ops.object.mode_set(mode="OBJECT")
    for frame, height, hidden in (1, 1, False), (5, 0, False), (9, 0, True):
        ring.location.z, ring.hide_viewport = height, hidden
        ring.keyframe_insert("location", frame=frame), ring.keyframe_insert("hide_viewport", frame=frame)
    for frame in 1, 5, 9, 3:
        bpy.context.scene.frame_set(frame)
        yield f"frame {frame}"
    bpy.ops.ed.undo_push()
    yield setting(box, "location", (9, 9, 9))
    bpy.ops.ed.undo_push()
    bpy.ops.ed.undo()
    yield "undone"


@pytest.mark.parametrize("settings", [{"clearance": 0.3}, {"shape": "HULL", "parts": True}], ids=str)
def test_live_equals_a_fresh_scan_after_every_kind_of_edit(settings):
    for step in edits():
        print(step)
        catch_up() if follower_of(bpy.context) else go_live(**settings)
        assert_as_a_fresh_scan()


def test_so_does_a_repeated_scan(monkeypatch):
    monkeypatch.setattr(Scanner, "refine", lambda *_, **__: iter(()))  # Pushes are not in question.
    for step in edits():
        print(step)
        bpy.ops.elbowroom.rescan() if store.still() else scan()
        assert_as_a_fresh_scan()


@pytest.mark.parametrize("scope", ["VISIBLE", "SELECTED_VS_REST"])
def test_through_a_crowd_with_pushes_that_separate(scope):
    heap(60, filled=0.02)
    mover = mesh_object("Mover", meshes.torus(1, 0.3, 48), (-4, 0, 2))
    select(mover)
    go_live(scope=scope, clearance=0.2)
    met = 0
    for x in np.linspace(-3, 3, 7):
        mover.location.x = x
        mover.rotation_euler.x += 0.4 * (x > 0)
        catch_up()
        assert_as_a_fresh_scan()
        current = store.still()
        current.tracker.settle()
        assert current.pushes_left == 0
        for each in current.findings.values():
            if each.is_clash and "Mover" in (each.a, each.b):
                met += 1
                a, b = current.body(each.a), current.body(each.b)
                assert meshes.verdict(a, meshes.pushed(b, each.push)) == "touching"
                assert np.linalg.norm(each.push) <= 1.1 * np.linalg.norm(core.push_out(a, b, 0.001))
    assert met > 5


def test_a_move_reads_no_mesh_and_judges_only_its_own_pairs(monkeypatch):
    boxes = [cube(f"Box {index}", (1.9 * index, 0, 0)) for index in range(8)]
    go_live()
    untouched, judged, judge = store.still().findings["Box 0", "Box 1"], [], scanner.narrow_phase
    monkeypatch.setattr(instances, "geometry_of", None)
    monkeypatch.setattr(scanner, "narrow_phase", lambda *given: judged.append(len(given[0])) or judge(*given))
    boxes[4].location.y = 0.5
    catch_up()
    assert judged == [2] and store.still().findings["Box 0", "Box 1"] is untouched


def test_the_last_push_is_carried_until_a_shorter_one_is_found():
    cube("A")
    box = cube("B", (1.7, 0, 0))
    go_live()

    def push():
        return store.still().findings["A", "B"].push

    box.location = (1.5, 0.2, 0)
    catch_up()
    assert push() == pytest.approx((0.5, -0.2, 0), abs=1e-3) and store.still().pushes_left == 1
    assert report()["findings"][0]["push"] == pytest.approx((0.5, 0, 0), abs=1e-3)
    box.rotation_euler.z = 0.3
    catch_up()
    assert push() is None


def test_pushes_arrive_though_the_object_never_stops(monkeypatch):
    monkeypatch.setattr("elbowroom.blender_addon.features.live.follower._SEARCH_TURN", 0.002)
    mesh_object("A", meshes.torus(segments=12))
    ring = mesh_object("B", meshes.torus(segments=12), (9, 0.1, 0.2))
    go_live()
    current, ring.location.x = store.still(), 1.0
    for _, _ in zip(range(100_000), current.tracker.work(), strict=False):
        found = next(iter(current.findings.values()), None)
        if found and found.push is not None:
            break
        ring.location.x += 1e-6
    a, b = current.body(found.a), current.body(found.b)
    assert current.pushes_left == 1
    assert meshes.verdict(a, meshes.pushed(b, found.push)) == "touching"


def test_the_outline_follows():
    cube("A")
    box = cube("B", (1.7, 0.5, 0.5))
    go_live()
    for x in 1.7, 1.2:
        box.location.x = x
        catch_up()
        overlay.compose(bpy.context), list(overlay._trace())
        # A quarter of the tolerance.
        assert overlay._picture.outlines["A", "B"][..., 0].min() == pytest.approx(x - 1, abs=1e-4)


def live_rigid_bodies(*boxes):
    for box in boxes:
        select(box)
        bpy.ops.rigidbody.object_add()
        box.rigid_body.collision_shape = "MESH"
    go_live(shape="PHYSICS")
    return boxes


def test_rigid_bodies_follow_their_collision_rules():
    boxes = live_rigid_bodies(cube("A"), cube("B", (3, 0, 0)))
    for x in 2.03, 1.8:
        boxes[1].location.x = x
        assert report()["findings"][0]["push"] == pytest.approx((2.08 - x, 0, 0), abs=2e-3)
    for box in boxes:
        box.rigid_body.type = "PASSIVE"
    assert verdicts(report()) == {}


def test_a_push_is_not_carried_over_a_change_of_margin():
    boxes = live_rigid_bodies(cube("A"), cube("B", (1.8, 0, 0)))
    boxes[0].rigid_body.collision_margin = 0.3
    catch_up()
    assert store.still().findings["A", "B"].push is None


def test_a_failure_is_never_shown_as_current_and_live_recovers():
    cube("A")
    box = cube("B", (1.7, 0, 0))
    go_live()
    box.location.x = 1e20
    assert "changed" in report()["notices"][0]
    assert "reaches beyond" in follower_of(bpy.context).failure and store.still().is_stale(("A", "B"))
    box.location.x = 2
    assert verdicts(report()) == {("A", "B"): "touching"} and not report()["notices"]


def test_an_update_is_dropped_when_another_scene_is_shown(scene):
    cube("A")
    box = cube("B", (1.7, 0, 0))
    go_live()
    box.modifiers.new("Bevel", "BEVEL")
    box.location.x = 2
    steps = follower_of(bpy.context).work()
    next(steps)
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    list(steps)
    assert store.every()[0].tracker.is_behind
    bpy.context.window.scene = scene
    assert verdicts(report()) == {("A", "B"): "touching"}


def test_it_toggles_outlives_a_scan_and_leaves_nothing_running():
    cube("A")
    box = cube("B", (1.7, 0, 0))
    assert not our_handlers()
    bpy.ops.elbowroom.live()
    assert scan(clearance=1)["findings"][0]["push"]
    box.location.x = 2.5
    assert verdicts(report()) == {("A", "B"): "near"}
    box.location.x = 2.0
    bpy.context.view_layer.update()
    follower = follower_of(bpy.context)
    bpy.ops.elbowroom.live()
    assert not follower_of(bpy.context) and not follower.is_working
    assert verdicts(report()) == {("A", "B"): "near"} and "changed" in report()["notices"][0]
    for end in bpy.ops.elbowroom.clear_findings, bpy.ops.wm.read_homefile:
        bpy.ops.elbowroom.live()
        end()
        assert not follower_of(bpy.context) and not overlay._overlay.is_on
    assert not our_handlers()


def test_live_keeps_what_is_new_and_resolved_since_the_scan_before():
    for name, x in zip("ABCD", (0, 1.5, 10, 11.5), strict=True):
        cube(name, (x, 0, 0))
    scan()
    go_live()
    for x, new, resolved in (-1.5, ["AD"], ["CD"]), (20, [], ["CD"]), (11.5, [], []):
        bpy.data.objects["D"].location.x = x
        catch_up()
        status = store.still().status
        assert status.has_earlier and not status.worse
        assert ["".join(key.names) for key in status.new] == new
        assert ["".join(key.names) for key in status.resolved] == resolved

"""Accepting, ignoring, grouping, and what changed since the scan before."""

import bpy
import pytest

from elbowroom.blender_addon.findings import notices, session, store
from elbowroom.blender_addon.scene.request import Request, Scope
from elbowroom.core.results import FindingKey
from support.animations import scan_animation, shot_through_wall
from support.clash_scenes import collection_of, cube, instance, report, scan, scatter, select
from support.reviewing import accept, having, statuses

ops = bpy.ops.elbowroom


def listed():
    return sorted("".join(sorted(pair)) for pair in store.still().rows)


def notes(document):
    return [each["accepted"]["note"] for each in document["findings"] if each["accepted"]]


def test_an_accepted_pair_leaves_the_list_and_comes_back_when_worse(row):
    scan()
    accept("B", "A", note="용접 <b>")
    assert listed() == ["BC", "CD"] and notices.headline(store.still()).startswith("2 open clashes")
    assert statuses(report()) == {"A+B": "accepted", "B+C": "open", "C+D": "open"}
    row[0].location.x = 0.009
    assert having("accepted", scan()) == ["A+B"]
    row[0].location.x = 0.012
    assert having("worse", scan()) == ["A+B"] and listed() == ["AB", "BC", "CD"]
    accept("A", "B")
    assert having("accepted", report()) == ["A+B"] and notes(report()) == ["용접 <b>"]
    bpy.context.window_manager.elbowroom_list.show_accepted = True
    assert listed() == ["AB", "BC", "CD"]
    ops.reopen_finding(a="A", b="B")
    assert not notes(report()) and "elbowroom_review" not in bpy.context.scene


def test_the_review_survives_rename_save_and_reopen(row, tmp_path):
    collection_of("Pipes", row[1]), collection_of("Walls", row[2])
    scan()
    row[0].name = "Renamed before"
    accept("Renamed before", "B", note="weld")
    ops.ignore_objects(object="D")
    ops.ignore_collections(collection_a="Walls", collection_b="Pipes")
    row[0].name, row[1].name, row[3].name, bpy.data.collections["Pipes"].name = "벽", "A", "Z", "Ducts"
    assert statuses(report()) == {"A+벽": "accepted"}
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "r.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "r.blend"))
    document = scan()
    assert statuses(document) == {"A+벽": "accepted"} and notes(document) == ["weld"]
    assert document["notices"] == ["Ignored objects: Z.", "Ignored collections: Walls against Ducts."]
    assert bpy.context.scene["elbowroom_review"]["format"] == 2


def test_undo_and_redo(row):
    bpy.ops.ed.undo_push(message="Start")
    scan()
    accept("A", "B")
    bpy.ops.ed.undo_push(message="Accept")
    cube("Far", (0, 9, 0))
    bpy.ops.ed.undo_push(message="Add")
    bpy.ops.ed.undo()
    assert listed() == ["BC", "CD"] and having("accepted", report()) == ["A+B"]
    bpy.ops.ed.undo()
    assert listed() == ["AB", "BC", "CD"]
    bpy.ops.ed.redo()
    assert listed() == ["BC", "CD"] and having("accepted", scan()) == ["A+B"]


def test_a_copy_or_a_namesake_inherits_nothing(row):
    scan()
    accept("A", "B")
    ops.ignore_objects(object="D")
    select(row[3])
    bpy.ops.object.duplicate()
    bpy.data.objects.remove(row[0])
    cube("A")
    assert statuses(scan()) == {"A+B": "open", "B+C": "open", "C+D.001": "open"}


def test_a_deleted_object_is_not_scanned_and_is_let_go(row):
    scan()
    accept("A", "B")
    select(row[0])
    bpy.ops.object.delete()
    assert sorted(statuses(scan())) == ["B+C", "C+D"]
    accept("B", "C")
    assert len(bpy.context.scene["elbowroom_review"]["accepted"]) == 1


def test_instances_and_parts_are_accepted_one_by_one():
    slab, rock = cube("Slab", (0, 0, -5.9), size=10), cube("Rock #1", (0, 0, 50), size=0.5)
    scatter(cube("Field"), rock)
    found = having("open", scan())
    assert len(found) == 4
    accept(*found[1].split("+"))
    slab.name, rock.name = "Ground", "Stone"
    assert having("accepted", scan()) == [found[1].replace("Rock #1 ", "Stone ").replace("Slab", "Ground")]
    bpy.data.objects["Field"].modifiers.clear()
    bpy.data.objects["Field"].modifiers.new("Array", "ARRAY").relative_offset_displace = (1.5, 0, 0)
    scan(parts=True)
    accept("Ground", "Field (part 2)")
    bpy.data.objects["Field"].name = "Bin"
    assert statuses(scan(parts=True)) == {"Bin (part 1)+Ground": "open", "Bin (part 2)+Ground": "accepted"}


def test_a_linked_object_can_be_accepted(tmp_path):
    bpy.data.libraries.write(str(tmp_path / "kit.blend"), {collection_of("Kit", cube("Chair"))})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "kit.blend"), link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    instance(wanted.collections[0], "Room"), cube("Wall", (1.5, 0, 0))
    scan()
    accept("Room > Chair", "Wall")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "r.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "r.blend"))
    assert statuses(scan()) == {"Room > Chair+Wall": "accepted"}


def test_accepting_before_the_push_is_found_stores_the_refined_depth():
    bpy.ops.mesh.primitive_torus_add(rotation=(0.4, 0.3, 0))
    bpy.ops.mesh.primitive_cone_add(vertices=5, location=(0.8, 0.1, 0.1), rotation=(1, 0.2, 0))
    job = session.scan(Request(Scope("VISIBLE")), lambda: None)
    while not store.still():
        next(job)
    job.close()
    (rough,) = store.still().findings.values()
    assert rough.push is None
    accept("Torus", "Cone")
    ops.scan()
    (finding,) = report()["findings"]
    assert finding["accepted"]["intrusion"] == finding["intrusion"] > rough.intrusion


def test_ignoring_follows_the_selection_and_membership(row):
    scan()
    select(row[0])
    ops.ignore_objects()
    assert listed() == ["BC", "CD"]
    ops.ignore_objects(ignore=False)
    frame = collection_of("Frame", row[0], row[1])
    ops.ignore_collections(collection_a="Frame", collection_b="Frame")
    assert listed() == ["BC", "CD"]
    frame.objects.link(row[2])
    bpy.context.view_layer.update()
    assert listed() == ["CD"]
    ops.clear_review()
    assert listed() == ["AB", "BC", "CD"]


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ({"format": 3, "later": [1, 2]}, "format 3, from a newer"),
        ({"format": 1, "accepted": 3}, "is damaged"),
    ],
)
def test_a_review_that_cannot_be_read_is_left_untouched(row, scene, stored, cause):
    scene["elbowroom_review"] = stored
    document = scan()
    assert len(having("open", document)) == 3 and [cause in text for text in document["notices"]] == [True]
    for edit in lambda: accept("A", "B"), ops.ignore_objects, ops.clear_review:
        with pytest.raises(RuntimeError, match=cause):
            edit()
    assert scene["elbowroom_review"].to_dict() == stored


def test_slips_are_refused(row, scene):
    scan()
    select()
    for edit, cause in [
        (ops.accept_finding, "Choose a finding"),
        (lambda: accept("A", "D"), "no finding of 'A' and 'D'"),
        (ops.ignore_objects, "Nothing is selected"),
        (lambda: ops.ignore_collections(collection_a="X", collection_b="X"), "No collection is named 'X'"),
    ]:
        with pytest.raises(RuntimeError, match=cause):
            edit()
    assert "elbowroom_review" not in scene


def test_a_rescan_says_what_is_new_worse_and_resolved(row):
    scan()
    assert not store.still().status.has_earlier
    row[0].location.x, row[3].location.x, row[1].name = -1, 5.2, "Bee"
    cube("E", (7, 0, 0))
    ops.rescan()
    status = store.still().status
    assert (status.new, status.worse, status.resolved) == (
        {FindingKey("D", "E")},
        {FindingKey("C", "D")},
        (FindingKey("A", "B"),),
    )
    bpy.context.window_manager.elbowroom_list.only_new = True
    assert listed() == ["CD", "DE"]
    bpy.data.objects.remove(bpy.data.objects["E"])
    row[1].hide_set(True)
    scan()
    assert store.still().status.resolved == (FindingKey("D", "E"),), "to hide an object resolves nothing"
    scan(clearance=0.5)
    assert not store.still().status.has_earlier


def test_a_copy_that_takes_an_objects_name_and_place_is_another_object(row):
    scan()
    copy = row[0].copy()
    bpy.data.objects.remove(row[0])
    copy.name = "A"
    bpy.context.scene.collection.objects.link(copy)
    ops.rescan()
    status = store.still().status
    assert (status.new, status.resolved) == ({FindingKey("A", "B")}, (FindingKey("A", "B"),))


def test_a_group_is_listed_and_accepted_as_one(row):
    cube("Pipe", (19.5, 9, 0)).scale = (21, 0.1, 0.1)
    for number in range(40):
        cube(f"Stud {number}", (number, 9, 0), size=0.5)
    scan()
    bpy.context.window_manager.elbowroom_list.by_object = True
    sizes = {name: len(findings) for name, findings in store.still().groups}
    assert sizes["Pipe"] == 40 and len(sizes) == len(bpy.context.window_manager.elbowroom_list.groups) == 3
    bpy.context.window_manager.elbowroom_list.active_group = list(sizes).index("Pipe")
    assert len(listed()) == 40
    ops.accept_finding(all_listed=True, note="drilled")
    assert listed() == ["AB", "BC", "CD"] and notes(report()) == ["drilled"] * 40


def test_an_animated_finding_is_accepted_too():
    shot_through_wall()
    scan_animation()
    accept("Ball", "Wall")
    assert statuses(scan_animation()) == {"Ball+Wall": "accepted"} and not store.animated().rows
    ops.ignore_objects(object="Wall")
    assert report()["findings"] == []

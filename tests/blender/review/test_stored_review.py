"""What the .blend keeps of a review: notes outlast absence, nothing is kept alive, and format 1 opens."""

import shutil
from pathlib import Path

import bpy
import pytest

from support.clash_scenes import collection_of, cube, instance, report, scan, select
from support.command_line import run_command, save
from support.reviewing import accept, having, statuses

ops = bpy.ops.elbowroom

RELEASED = Path(__file__).with_name("released")  # Written by release 0.1.0: see make.py there.


def notes(document):
    return sorted(each["accepted"]["note"] for each in document["findings"] if each["accepted"])


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=str(save(path)))


def test_a_deleted_object_leaves_the_file_and_undo_brings_its_note_back(row, tmp_path):
    scan()
    accept("A", "B", note="weld"), ops.ignore_objects(object="D")
    bpy.ops.ed.undo_push(message="Accept")
    select(row[0], row[3])
    bpy.ops.object.delete()
    assert sorted(bpy.data.objects.keys()) == ["B", "C"]
    bpy.ops.ed.undo_push(message="Delete")
    scan(), accept("B", "C")
    bpy.ops.ed.undo_push(message="Accept")
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "m.blend"), copy=True)
    bpy.ops.ed.undo(), bpy.ops.ed.undo()
    assert statuses(scan()) == {"A+B": "accepted", "B+C": "open"} and notes(report()) == ["weld"]
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "m.blend"))
    assert sorted(bpy.data.objects.keys()) == ["B", "C"]


def test_purge_takes_what_only_the_review_refers_to(row, scene):
    pipes = collection_of("Pipes", row[0])
    scan()
    accept("A", "B"), ops.ignore_collections(collection_a="Pipes", collection_b="Pipes")
    scene.collection.children.unlink(pipes)
    bpy.data.orphans_purge(do_recursive=True)
    assert "A" not in bpy.data.objects and not bpy.data.collections


@pytest.mark.parametrize("absence", ["unlinked", "excluded"])
def test_notes_outlast_a_collection_that_is_away(row, absence, tmp_path):
    collection_of("Pipes", row[0], cube("Cap", (-1, 0, 0))).use_fake_user = True
    scan()
    accept("A", "B", note="weld"), ops.ignore_objects(object="Cap")

    def show(is_shown):
        children = bpy.context.scene.collection.children
        if absence == "excluded":
            bpy.context.view_layer.layer_collection.children["Pipes"].exclude = not is_shown
        else:
            (children.link if is_shown else children.unlink)(bpy.data.collections["Pipes"])

    show(False), reopen(tmp_path / "m.blend")
    scan(), accept("C", "D", note="glue")
    reopen(tmp_path / "m.blend"), show(True)
    assert notes(scan()) == ["glue", "weld"] and having("open", report()) == ["B+C"]


@pytest.mark.parametrize("absence", ["file moved", "purged"])
def test_notes_outlast_a_library_that_is_away(absence, tmp_path):
    library, model = tmp_path / "kit.blend", tmp_path / "m.blend"
    bpy.data.libraries.write(str(library), {collection_of("Kit", cube("Chair"), cube("Rug", (0, 0, -1)))})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)

    def linked():
        with bpy.data.libraries.load(str(library), link=True) as (_, wanted):
            wanted.collections = ["Kit"]
        return wanted.collections[0]

    room = instance(linked(), "Room")
    cube("Wall", (1.5, 0, 0)), cube("Crate", (3, 0, 0))
    scan()
    accept("Room > Chair", "Wall", note="fitted"), accept("Room > Chair", "Room > Rug", note="soft")
    if absence == "purged":
        room.instance_collection = None
        bpy.data.libraries.remove(bpy.data.libraries[0])
    save(model), library.rename(tmp_path / "away")
    bpy.ops.wm.open_mainfile(filepath=str(model))
    scan(), accept("Crate", "Wall", note="stacked")
    save(model), (tmp_path / "away").rename(library)
    bpy.ops.wm.open_mainfile(filepath=str(model))
    if absence == "purged":
        bpy.data.objects["Room"].instance_collection = linked()
    assert notes(scan()) == ["fitted", "soft", "stacked"]


@pytest.mark.parametrize("active", ["Mine", "Location", None])
def test_the_keying_set_leaves_the_active_one_alone(row, scene, active):
    scene.keying_sets.new(idname="Mine", name="Mine")
    scene.keying_sets_all.active = active and scene.keying_sets_all[active]
    scan()
    for edit, count in (lambda: accept("A", "B"), 2), (ops.clear_review, 1):
        edit()
        assert getattr(scene.keying_sets_all.active, "bl_idname", None) == active
        assert len(scene.keying_sets) == count


def test_names_serve_if_the_keying_set_is_removed(row, scene):
    scan(), accept("A", "B", note="weld")
    scene.keying_sets.active_index = 0
    bpy.ops.anim.keying_set_remove()
    assert notes(scan()) == ["weld"]


def test_a_full_copy_of_the_scene_has_the_review_of_its_own_objects(row):
    scan(), accept("A", "B")
    bpy.ops.scene.new(type="FULL_COPY")
    assert having("accepted", scan()) == ["A.001+B.001"]


def test_every_measure_is_stored(tmp_path):
    cube("Plate", (0, 0, -0.01), 1).scale = 2, 2, 0.02
    cube("Rod", (0, 0, 0.49), 1).scale = 0.02, 0.02, 1
    bpy.context.scene.frame_set(7)
    scan(), accept("Plate", "Rod")
    reopen(tmp_path / "m.blend")
    bpy.data.objects["Rod"].name = "A pin"
    (found,) = scan()["findings"]
    for name in "intrusion", "volume", "buried", "places":
        assert found["accepted"][name] == found[name] is not None
    assert found["accepted"]["spells"]["intervals"] == [[7, 7]] and not found["accepted"]["swapped"]
    bpy.data.objects["A pin"].location.z = 0
    assert having("worse", scan()) == ["A pin+Plate"]


@pytest.fixture
def released(tmp_path):
    bpy.ops.wm.open_mainfile(filepath=shutil.copy(RELEASED / "reviewed.blend", str(tmp_path)))
    assert bpy.context.scene["elbowroom_review"]["format"] == 1


def test_a_review_of_format_1_opens_whole_and_is_upgraded_by_a_scan(released, tmp_path):
    for _ in range(2):
        document = scan()
        assert notes(document) == ["first rock", "용접"] and having("open", document) == ["Field #2+Wall"]
        assert document["notices"] == ["Ignored objects: Cap.", "Ignored collections: Crates against Crates."]
        assert bpy.context.scene["elbowroom_review"]["format"] == 2
        reopen(tmp_path / "again.blend")
    first, second = bpy.data.objects["Field"].data.vertices
    first.co, second.co = second.co.copy(), first.co.copy()
    bpy.data.objects["Post"].location.y -= 0.2
    assert statuses(scan()) == {"Field #1+Wall": "open", "Field #2+Wall": "accepted", "Post+Wall": "worse"}
    select(bpy.data.objects["Post"])
    bpy.ops.object.delete()
    assert "Post" not in bpy.data.objects


def test_the_command_line_reads_a_released_review_and_baseline(released, capfd, tmp_path):
    arguments = (
        tmp_path / "new.json",
        "check",
        tmp_path / "reviewed.blend",
        "--baseline",
        RELEASED / "reviewed.json",
    )
    outcome = run_command(capfd, *arguments)
    assert outcome.status == 0 and outcome.out.endswith("1 known, 2 accepted\n")
